#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/bytes.hpp"

// Bounds-checked reading of FlatBuffers, the encoding of .ort files. Everything throws Malformed.
namespace ort_runner::flatbuffer {

class Table;

// Offsets may share their target, so a small file can unfold into a huge one. The buffer
// therefore hands out only a fixed multiple of its own size.
class Buffer {
 public:
  explicit Buffer(std::string_view bytes)
      : bytes_(bytes), budget_((std::uint64_t{4} * bytes.size()) + (1U << 20)) {}

  Table root();

  template <class T>
  T read(std::uint64_t position) {
    spend(sizeof(T));
    return read_at<T>(bytes_, position);
  }

  std::uint64_t follow(std::uint64_t position) { return position + read<std::uint32_t>(position); }
  std::string_view string_at(std::uint64_t position);

 private:
  void spend(std::uint64_t bytes);

  std::string_view bytes_;
  std::uint64_t budget_;
};

// A vector of tables, strings or numbers.
class Vector {
 public:
  Vector(Buffer& buffer, std::uint64_t first, std::uint32_t size)
      : buffer_(&buffer), first_(first), size_(size) {}

  std::uint32_t size() const { return size_; }
  Table table(std::uint32_t index) const;
  std::string_view string(std::uint32_t index) const;

  template <class T>
  T scalar(std::uint32_t index) const {
    return buffer_->read<T>(first_ + (std::uint64_t{sizeof(T)} * index));
  }

 private:
  std::uint64_t element(std::uint32_t index) const;

  Buffer* buffer_;
  std::uint64_t first_;
  std::uint32_t size_;
};

// Absent fields read as 0, "" or an empty vector.
class Table {
 public:
  Table(Buffer& buffer, std::uint64_t position) : buffer_(&buffer), position_(position) {}

  template <class T>
  T scalar(unsigned slot) const {
    const auto at = field(slot);
    return at ? buffer_->read<T>(*at) : T{};
  }

  std::optional<Table> table(unsigned slot) const;
  std::string_view string(unsigned slot) const;
  Vector vector(unsigned slot) const;

 private:
  std::optional<std::uint64_t> field(unsigned slot) const;

  Buffer* buffer_;
  std::uint64_t position_;
};

}  // namespace ort_runner::flatbuffer
