#include "worker/protocol.hpp"

#include <unistd.h>

#include <cerrno>

namespace ort_runner {
namespace {

bool read_all(int socket, std::span<char> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::read(socket, bytes.data(), bytes.size());
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
  return true;
}

}  // namespace

bool send_message(int socket, const Json& message) {
  std::string body;
  Json::to_cbor(message, body);
  const std::size_t size = body.size();
  body.insert(0, reinterpret_cast<const char*>(&size), sizeof size);
  return write_all(socket, body);
}

std::optional<Json> receive_message(int socket) {
  std::size_t size = 0;
  if (!read_all(socket, {reinterpret_cast<char*>(&size), sizeof size})) return std::nullopt;
  std::string body(size, '\0');
  if (!read_all(socket, body)) return std::nullopt;
  return Json::from_cbor(body);
}

}  // namespace ort_runner
