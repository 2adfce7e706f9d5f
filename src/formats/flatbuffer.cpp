#include "formats/flatbuffer.hpp"

namespace ort_runner::flatbuffer {

Table Buffer::root() { return {*this, follow(0)}; }

std::string_view Buffer::string_at(std::uint64_t position) {
  const std::string_view text = slice(bytes_, position + 4, read<std::uint32_t>(position));
  spend(text.size());
  return text;
}

void Buffer::spend(std::uint64_t bytes) {
  if (bytes > budget_) throw Malformed("its parts refer to each other too often");
  budget_ -= bytes;
}

std::optional<std::uint64_t> Table::field(unsigned slot) const {
  const auto distance = static_cast<std::uint64_t>(buffer_->read<std::int32_t>(position_));
  const std::uint64_t vtable = position_ - distance;
  const unsigned entry = 4 + (2 * slot);
  if (entry >= buffer_->read<std::uint16_t>(vtable)) return std::nullopt;
  const auto offset = buffer_->read<std::uint16_t>(vtable + entry);
  return offset == 0 ? std::nullopt : std::optional(position_ + offset);
}

std::optional<Table> Table::table(unsigned slot) const {
  const auto at = field(slot);
  return at ? std::optional(Table(*buffer_, buffer_->follow(*at))) : std::nullopt;
}

std::string_view Table::string(unsigned slot) const {
  const auto at = field(slot);
  return at ? buffer_->string_at(buffer_->follow(*at)) : std::string_view();
}

std::vector<Table> Table::tables(unsigned slot) const {
  return list<Table>(slot, 4,
                     [&](std::uint64_t at) { return Table(*buffer_, buffer_->follow(at)); });
}

std::vector<std::string> Table::strings(unsigned slot) const {
  return list<std::string>(slot, 4, [&](std::uint64_t at) {
    return std::string(buffer_->string_at(buffer_->follow(at)));
  });
}

}  // namespace ort_runner::flatbuffer
