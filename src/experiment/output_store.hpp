#pragma once

#include "core/tensor.hpp"
#include "platform/scratch_file.hpp"

namespace ort_runner {

// The outputs of one data set after another, on disk. Everything throws std::system_error.
class OutputStore {
 public:
  explicit OutputStore(const std::filesystem::path& folder) : file_(folder) {}

  void add(const std::vector<NamedTensor>& outputs);

  // Those at `position`, which starts at 0 and is moved on to the next data set's.
  std::vector<NamedTensor> next(std::uint64_t& position) const;

  // For after a pass over it, since a timed process comes next.
  void leave_memory() const;

 private:
  ScratchFile file_;
  std::uint64_t size_ = 0;
};

}  // namespace ort_runner
