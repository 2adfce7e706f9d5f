#include "experiment/outputs/tensor_store.hpp"

#include <algorithm>
#include <cstring>

namespace ort_runner {
namespace {

// Small tensors are written and read in blocks, since a system call can cost more than an
// inference.
constexpr std::size_t kStoreBlockBytes = 64 << 10;

}  // namespace

void TensorStore::use_file(const auto& use) {
  try {
    use(file_ ? *file_ : file_.emplace(folder_));
  } catch (const std::system_error& error) {
    throw StoreError(Cause::kOther,
                     fmt::format("{} could not be kept in '{}' ({}); free some space, or name "
                                 "another folder with --output-dir",
                                 contents_, folder_.string(), error.code().message()));
  }
}

void TensorStore::add(std::span<const NamedTensor> tensors) {
  const std::size_t start = unwritten_.size();
  put_plain(std::uint64_t{0}, unwritten_);
  put_tensors(tensors, unwritten_);
  const std::uint64_t size = unwritten_.size() - start;
  std::memcpy(&unwritten_[start], &size, sizeof size);
  size_ += size;
  if (unwritten_.size() < kStoreBlockBytes) return;
  use_file([&](ScratchFile& file) { file.append(view_of_bytes(unwritten_)); });
  unwritten_ = Bytes();
}

std::string_view TensorStore::next_bytes(std::uint64_t size) {
  const std::uint64_t written = size_ - unwritten_.size();
  if (position_ >= written) return slice(view_of_bytes(unwritten_), position_ - written, size);
  if (position_ < block_start_ || position_ + size > block_start_ + block_.size()) {
    std::string block = std::exchange(block_, {});
    block.resize(static_cast<std::size_t>(
        std::min(std::max<std::uint64_t>(size, kStoreBlockBytes), written - position_)));
    use_file([&](const ScratchFile& file) { file.read(position_, block); });
    block_ = std::move(block);
    block_start_ = position_;
  }
  return slice(block_, position_ - block_start_, size);
}

std::vector<NamedTensor> TensorStore::next() {
  const auto size = read_at<std::uint64_t>(next_bytes(sizeof(std::uint64_t)), 0);
  std::string_view body = next_bytes(size).substr(sizeof size);
  position_ += size;
  std::vector<NamedTensor> tensors = take_tensors(body);
  if (size > kStoreBlockBytes) std::string().swap(block_);
  return tensors;
}

void TensorStore::leave_memory() {
  // A smaller file disturbs nothing, and is not worth the wait for the disk.
  constexpr std::uint64_t kNoticeableBytes = 4 << 20;
  if (size_ >= kNoticeableBytes) use_file([](const ScratchFile& file) { file.leave_memory(); });
}

}  // namespace ort_runner
