#include "worker/protocol.hpp"

namespace ort_runner {

Json tensors_to_message(const std::vector<NamedTensor>& tensors) {
  Json message = Json::array();
  for (const NamedTensor& named : tensors) {
    const Tensor& tensor = named.tensor;
    message.push_back({{"name", named.name},
                       {"type", tensor.type()},
                       {"shape", tensor.shape()},
                       {"strings", std::vector(tensor.strings().begin(), tensor.strings().end())},
                       {"bytes", Json::binary(std::vector<std::uint8_t>(tensor.bytes().begin(),
                                                                        tensor.bytes().end()))}});
  }
  return message;
}

std::vector<NamedTensor> tensors_from_message(const Json& message) {
  std::vector<NamedTensor> tensors;
  for (const Json& item : message) {
    Tensor tensor(item.at("type"), item.at("shape"));
    std::ranges::copy(item.at("bytes").get_binary(), tensor.bytes().begin());
    std::ranges::copy(item.at("strings").get<std::vector<std::string>>(), tensor.strings().begin());
    tensors.push_back({item.at("name"), std::move(tensor)});
  }
  return tensors;
}

bool send_message(const Channel& channel, const Json& message) {
  std::string body;
  Json::to_cbor(message, body);
  return channel.send(std::move(body));
}

std::optional<Json> receive_message(const Channel& channel) {
  const auto body = channel.receive();
  return body ? std::optional<Json>(std::in_place, Json::from_cbor(*body)) : std::nullopt;
}

}  // namespace ort_runner
