#include "core/tensor.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <limits>
#include <new>

#include "core/error.hpp"

namespace ort_runner {
namespace {

static_assert(std::endian::native == std::endian::little, "file formats are read in place");

constexpr std::size_t kAlignment = 64;
constexpr std::int64_t kLargestCount = INT64_MAX;

// The byte before the data says how far it lies from the block's start. glibc's aligned allocation
// asks for more than a freed block of the same size has, so with it the heap can grow by a tensor
// for each sample.
char* allocate_aligned(std::size_t size) {
  auto* const block = static_cast<char*>(::operator new(size + kAlignment, std::nothrow));
  if (block == nullptr) return nullptr;
  const std::size_t offset = kAlignment - (reinterpret_cast<std::uintptr_t>(block) % kAlignment);
  block[offset - 1] = static_cast<char>(offset);
  return block + offset;
}

}  // namespace

std::string shape_text(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

std::optional<std::uint64_t> element_count(const Shape& shape) {
  // A zero is applied last, so that it cannot hide an overflow of the other sizes.
  std::int64_t count = 1;
  bool empty = false;
  for (const std::int64_t size : shape) {
    empty = empty || size == 0;
    if (size < 0 || (size > 0 && count > kLargestCount / size)) return std::nullopt;
    if (size > 0) count *= size;
  }
  return empty ? 0 : count;
}

std::optional<std::uint64_t> byte_size(ElementType type, const Shape& shape) {
  const auto count = element_count(shape);
  const auto bits = static_cast<std::uint64_t>(element_bits(type));
  if (!count || (bits > 0 && *count > kLargestCount / bits)) return std::nullopt;
  return ((*count * bits) + 7) / 8;
}

Tensor::Tensor(ElementType type, Shape shape) : type_(type), shape_(std::move(shape)) {
  const auto size = byte_size(type_, shape_);
  if (size && *size <= std::numeric_limits<std::ptrdiff_t>::max()) {
    size_ = static_cast<std::size_t>(*size);
    data_.reset(allocate_aligned(size_));
  }
  if (!data_) {
    throw bad_input("a {} tensor of shape {} does not fit in memory; use smaller sizes",
                    type_name(type_), shape_text(shape_));
  }
  count_ = static_cast<std::size_t>(element_count(shape_).value_or(0));
  if (type_ == ElementType::kString) strings_.resize(count_);
}

void Tensor::Free::operator()(char* data) const { ::operator delete(data - data[-1]); }

std::string part_name(const std::string& name, Container container, std::size_t part) {
  const char* side = part % 2 == 0 ? "keys" : "values";
  switch (container) {
    case Container::kSequence: return fmt::format("{}/{}", name, part);
    case Container::kMap: return fmt::format("{}/{}", name, side);
    case Container::kSequenceOfMaps: return fmt::format("{}/{}/{}", name, part / 2, side);
    default: return name;
  }
}

}  // namespace ort_runner
