#pragma once

#include "platform/scratch_file.hpp"
#include "worker/tensor_bytes.hpp"

namespace ort_runner {

// The outputs of one data set after another, on disk. Everything throws std::system_error.
class OutputStore {
 public:
  explicit OutputStore(const std::filesystem::path& folder) : file_(folder) {}

  void add(const std::vector<NamedTensor>& outputs);

  // Those at `position`, which starts at 0 and is moved on to the next data set's.
  std::vector<NamedTensor> next(std::uint64_t& position) const;

  std::uint64_t size() const { return size_; }

  // For after a pass over it, since a timed process comes next.
  void leave_memory() const;

 private:
  std::string_view bytes_at(std::uint64_t position, std::uint64_t size) const;

  ScratchFile file_;
  std::uint64_t size_ = 0;
  Bytes unwritten_;
  mutable std::string block_;
  mutable std::uint64_t block_start_ = 0;
};

}  // namespace ort_runner
