#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

// Absent fields read as 0, "" or an empty list.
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
  std::vector<Table> tables(unsigned slot) const;
  std::vector<std::string> strings(unsigned slot) const;

  template <class T>
  std::vector<T> scalars(unsigned slot) const {
    return list<T>(slot, sizeof(T), [&](std::uint64_t at) { return buffer_->read<T>(at); });
  }

 private:
  std::optional<std::uint64_t> field(unsigned slot) const;

  // It grows as it is read, since a damaged file can claim any size.
  template <class T>
  std::vector<T> list(unsigned slot, std::uint64_t width, const auto& read_item) const {
    std::vector<T> items;
    const auto at = field(slot);
    const std::uint64_t start = at ? buffer_->follow(*at) : 0;
    const std::uint32_t size = at ? buffer_->read<std::uint32_t>(start) : 0;
    while (items.size() < size) items.push_back(read_item(start + 4 + (width * items.size())));
    return items;
  }

  Buffer* buffer_;
  std::uint64_t position_;
};

}  // namespace ort_runner::flatbuffer
