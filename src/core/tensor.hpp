#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/element_type.hpp"

namespace ort_runner {

using Shape = std::vector<std::int64_t>;

// Far above any real tensor's. It bounds the cost of a bad file.
inline constexpr std::size_t kMaxRank = 64;

// "[1, 3, 224, 224]"
std::string shape_text(const Shape& shape);

// Empty if a size is negative or the product does not fit in 63 bits.
std::optional<std::uint64_t> element_count(const Shape& shape);
std::optional<std::uint64_t> byte_size(ElementType type, const Shape& shape);

// Row-major, little-endian data, aligned as the runtime aligns its own tensors. Elements smaller
// than a byte are packed, lowest bits first. A tensor of strings has no bytes.
class Tensor {
 public:
  // The data starts uninitialised.
  Tensor(ElementType type, Shape shape);

  ElementType type() const { return type_; }
  const Shape& shape() const { return shape_; }
  std::span<char> bytes() { return {data_.get(), size_}; }
  std::span<const char> bytes() const { return {data_.get(), size_}; }
  std::span<std::string> strings() { return strings_; }
  std::span<const std::string> strings() const { return strings_; }
  std::size_t count() const { return count_; }

 private:
  struct Free {
    void operator()(char* data) const;
  };

  ElementType type_;
  Shape shape_;
  std::size_t size_ = 0;
  std::size_t count_ = 0;
  std::vector<std::string> strings_;
  std::unique_ptr<char, Free> data_;
};

// An optional is fed as what it holds, or left out when it is kAbsent.
enum class Container : std::uint8_t { kNone, kSequence, kMap, kSequenceOfMaps, kAbsent };

// A plain tensor, or a container of several: a sequence's items, or a map's keys and then its
// values. The first of them is `tensor`.
struct NamedTensor {
  std::string name;
  Tensor tensor;
  Container container = Container::kNone;
  std::vector<Tensor> rest;
};

// The name of one of a container's tensors in an archive: "x/0", "x/keys", "x/0/values".
std::string part_name(const std::string& name, Container container, std::size_t part);

// The inputs of one inference, in the model's order.
using DataSet = std::vector<NamedTensor>;

}  // namespace ort_runner
