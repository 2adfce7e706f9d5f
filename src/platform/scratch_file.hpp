#pragma once

#include <span>

#include "platform/file.hpp"

namespace ort_runner {

// Room on a folder's disk. It has no name there, so not even a crash leaves it behind. Everything
// throws std::system_error.
class ScratchFile {
 public:
  explicit ScratchFile(const std::filesystem::path& folder);

  void append(std::string_view bytes);
  void read(std::uint64_t offset, std::span<char> bytes) const;

  // Writes it out and drops it from the page cache, so that neither happens during a measurement.
  void leave_memory() const;

 private:
  Descriptor file_;
};

}  // namespace ort_runner
