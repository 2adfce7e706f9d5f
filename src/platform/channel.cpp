#include "platform/channel.hpp"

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

}  // namespace ort_runner
