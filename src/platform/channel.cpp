#include "platform/channel.hpp"

#include <unistd.h>

#include <cerrno>

namespace ort_runner {

bool Channel::send(std::string message) const {
  const std::uint64_t size = message.size();
  return write(message.insert(0, reinterpret_cast<const char*>(&size), sizeof size));
}

std::optional<std::string> Channel::receive() const {
  std::uint64_t size = 0;
  if (!read({reinterpret_cast<char*>(&size), sizeof size})) return std::nullopt;
  std::string message(static_cast<std::size_t>(size), '\0');
  return read(message) ? std::optional(std::move(message)) : std::nullopt;
}

bool Channel::read(std::span<char> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::read(socket_.get(), bytes.data(), bytes.size());
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
  return true;
}

}  // namespace ort_runner
