#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "platform/file.hpp"

namespace ort_runner {

// One end of a connection between two processes. A call's result tells if the other end has gone.
class Channel {
 public:
  explicit Channel(Descriptor socket = Descriptor()) : socket_(std::move(socket)) {}

  // A message travels behind its length, which takes eight bytes.
  bool send(std::string message) const;
  std::optional<std::string> receive() const;

  // Bytes whose number both ends know.
  bool write(std::string_view bytes) const;
  bool read(std::span<char> bytes) const;

  const Descriptor& descriptor() const { return socket_; }

 private:
  Descriptor socket_;
};

}  // namespace ort_runner
