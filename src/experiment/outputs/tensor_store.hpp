#pragma once

#include "core/error.hpp"
#include "platform/scratch_file.hpp"
#include "worker/tensor_bytes.hpp"

namespace ort_runner {

struct StoreError : Error {
  using Error::Error;
};

// The tensors of one call after another, on disk. A fault of the disk is thrown as a StoreError.
class TensorStore {
 public:
  // `contents` names them in errors: "the reference's outputs".
  TensorStore(std::filesystem::path folder, std::string contents)
      : folder_(std::move(folder)), contents_(std::move(contents)) {}

  void add(std::span<const NamedTensor> tensors);
  void clear() { *this = TensorStore(folder_, contents_); }

  // They are read back in the order in which they were added.
  void rewind() { position_ = 0; }
  std::vector<NamedTensor> next();

  // `place` is what size() was before they were added.
  void go_to(std::uint64_t place) { position_ = place; }
  std::uint64_t place() const { return position_; }

  std::uint64_t size() const { return size_; }

  // Takes the file out of the page cache, so that it does not disturb the next timed process.
  void leave_memory();

 private:
  void use_file(const auto& use);
  std::string_view next_bytes(std::uint64_t size);

  std::filesystem::path folder_;
  std::string contents_;
  std::optional<ScratchFile> file_;  // once there is a block to write
  std::uint64_t size_ = 0;
  std::uint64_t position_ = 0;
  Bytes unwritten_;
  std::string block_;  // what was read last
  std::uint64_t block_start_ = 0;
};

}  // namespace ort_runner
