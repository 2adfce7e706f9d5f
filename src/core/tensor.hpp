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

// "[1, 3, 224, 224]"
std::string shape_text(const Shape& shape);

// Empty if a size is negative or the product does not fit in 63 bits.
std::optional<std::uint64_t> element_count(const Shape& shape);
std::optional<std::uint64_t> byte_size(ElementType type, const Shape& shape);

// Row-major, little-endian data, aligned as the runtime aligns its own tensors.
class Tensor {
 public:
  // The data starts uninitialised.
  Tensor(ElementType type, Shape shape);

  ElementType type() const { return type_; }
  const Shape& shape() const { return shape_; }
  std::span<char> bytes() { return {data_.get(), size_}; }
  std::span<const char> bytes() const { return {data_.get(), size_}; }

 private:
  struct Free {
    void operator()(char* data) const;
  };

  ElementType type_;
  Shape shape_;
  std::size_t size_ = 0;
  std::unique_ptr<char, Free> data_;
};

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

}  // namespace ort_runner
