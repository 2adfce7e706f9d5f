#include "experiment/output_store.hpp"

namespace ort_runner {
namespace {

// Small outputs are written and read together, since a system call costs as much as their model.
constexpr std::size_t kStoreBlockBytes = 64 << 10;

}  // namespace

void OutputStore::add(const std::vector<NamedTensor>& outputs) {
  const std::size_t start = unwritten_.size();
  put_plain(std::uint64_t{0}, unwritten_);
  put_tensors(outputs, unwritten_);
  const std::uint64_t size = unwritten_.size() - start;
  std::memcpy(&unwritten_[start], &size, sizeof size);
  size_ += size;
  if (unwritten_.size() < kStoreBlockBytes) return;
  file_.append(view_of_bytes(unwritten_));
  unwritten_ = Bytes();
}

std::string_view OutputStore::bytes_at(std::uint64_t position, std::uint64_t size) const {
  const std::uint64_t written = size_ - unwritten_.size();
  if (position >= written) return slice(view_of_bytes(unwritten_), position - written, size);
  if (position < block_start_ || position + size > block_start_ + block_.size()) {
    block_start_ = position;
    block_.resize(static_cast<std::size_t>(
        std::min(std::max<std::uint64_t>(size, kStoreBlockBytes), written - position)));
    file_.read(position, block_);
  }
  return slice(block_, position - block_start_, size);
}

std::vector<NamedTensor> OutputStore::next(std::uint64_t& position) const {
  const auto size = read_at<std::uint64_t>(bytes_at(position, sizeof(std::uint64_t)), 0);
  std::string_view body = bytes_at(position, size).substr(sizeof size);
  position += size;
  std::vector<NamedTensor> outputs = take_tensors(body);
  if (size > kStoreBlockBytes) std::string().swap(block_);
  return outputs;
}

void OutputStore::leave_memory() const {
  // Less disturbs nothing, and is not worth the wait for the disk.
  constexpr std::uint64_t kNoticeableBytes = 4 << 20;
  if (size_ >= kNoticeableBytes) file_.leave_memory();
}

}  // namespace ort_runner
