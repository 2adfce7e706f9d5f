#include "worker/protocol.hpp"

#include "worker/tensor_bytes.hpp"

namespace ort_runner {

Json tensors_to_message(const std::vector<NamedTensor>& tensors) {
  Bytes bytes;
  put_tensors(tensors, bytes);
  return Json::binary(std::move(bytes));
}

std::vector<NamedTensor> tensors_from_message(const Json& message) {
  std::string_view rest = view_of_bytes(message.get_binary());
  return take_tensors(rest);
}

// CBOR is parsed a byte at a time, so a last field that is binary follows the message instead.
bool send_message(const Channel& channel, const Json& message) {
  std::string body;
  const auto last = std::prev(message.end());
  if (!last->is_binary()) {
    Json::to_cbor(message, body);
    return channel.send(std::move(body));
  }
  Json head{{"following", last.key()}, {"size", last->get_binary().size()}};
  for (auto field = message.begin(); field != last; ++field) head[field.key()] = *field;
  Json::to_cbor(head, body);
  return channel.send(std::move(body)) && channel.write(view_of_bytes(last->get_binary()));
}

std::optional<Json> receive_message(const Channel& channel) {
  const auto body = channel.receive();
  if (!body) return std::nullopt;
  std::optional<Json> message(std::in_place, Json::from_cbor(*body));
  if (!message->contains("following")) return message;
  Bytes bytes(message->at("size").get<std::size_t>());
  if (!channel.read({reinterpret_cast<char*>(bytes.data()), bytes.size()})) return std::nullopt;
  const std::string key = message->at("following");
  (*message)[key] = Json::binary(std::move(bytes));
  return message;
}

}  // namespace ort_runner
