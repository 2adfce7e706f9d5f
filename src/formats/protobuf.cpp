#include "formats/protobuf.hpp"

#include "core/bytes.hpp"

namespace ort_runner::protobuf {
namespace {

std::string_view take(std::string_view& rest, std::uint64_t size) {
  const std::string_view taken = slice(rest, 0, size);
  rest.remove_prefix(taken.size());
  return taken;
}

std::uint64_t take_varint(std::string_view& rest) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<unsigned char>(take(rest, 1).front());
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  throw Malformed("a number is too long");
}

std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

std::string key(std::uint64_t number, WireType type) {
  return varint(number << 3 | static_cast<std::uint64_t>(type));
}

std::optional<Field> first_field(std::string_view message, std::uint64_t number) {
  for (Reader reader(message); const auto field = reader.next();) {
    if (field->number() == number) return field;
  }
  return std::nullopt;
}

}  // namespace

std::int64_t Field::integer() const {
  if (type_ != WireType::kVarint) throw Malformed("a field that must be a number is not one");
  return static_cast<std::int64_t>(value_);
}

std::string_view Field::bytes() const {
  if (type_ != WireType::kBytes) throw Malformed("a field that must have a length has none");
  return bytes_;
}

void Field::append_integers(std::vector<std::int64_t>& values) const {
  if (type_ != WireType::kBytes) {
    values.push_back(integer());
    return;
  }
  for (std::string_view rest = bytes_; !rest.empty();) {
    values.push_back(static_cast<std::int64_t>(take_varint(rest)));
  }
}

std::optional<Field> Reader::next() {
  if (rest_.empty()) return std::nullopt;
  const std::uint64_t tag = take_varint(rest_);
  const std::uint64_t number = tag >> 3;
  if (number == 0) throw Malformed("a field has the number 0");
  switch (const auto type = static_cast<WireType>(tag & 7)) {
    case WireType::kVarint: return Field(number, type, take_varint(rest_), {});
    case WireType::kFixed64: return Field(number, type, 0, take(rest_, 8));
    case WireType::kFixed32: return Field(number, type, 0, take(rest_, 4));
    case WireType::kBytes: {
      const std::uint64_t size = take_varint(rest_);
      return Field(number, type, 0, take(rest_, size));
    }
  }
  throw Malformed("a field has an unknown encoding");
}

std::string_view bytes_of(std::string_view message, std::uint64_t number) {
  const auto field = first_field(message, number);
  return field ? field->bytes() : std::string_view();
}

std::optional<std::int64_t> integer_of(std::string_view message, std::uint64_t number) {
  const auto field = first_field(message, number);
  return field ? std::optional(field->integer()) : std::nullopt;
}

std::string integer_field(std::uint64_t number, std::int64_t value) {
  return key(number, WireType::kVarint) + varint(static_cast<std::uint64_t>(value));
}

std::string bytes_field(std::uint64_t number, std::string_view bytes) {
  return field_start(number, bytes.size()).append(bytes);
}

std::string field_start(std::uint64_t number, std::uint64_t size) {
  return key(number, WireType::kBytes).append(varint(size));
}

void for_each_field(std::string_view message,
                    const std::function<void(const Field&, std::string_view)>& use) {
  Reader reader(message);
  for (std::string_view before = message; const auto field = reader.next(); before = reader.rest())
    use(*field, before.substr(0, before.size() - reader.rest().size()));
}

std::string with_changed(std::string_view message, std::uint64_t number,
                         const std::function<std::string(std::string_view)>& change) {
  std::string changed;
  for_each_field(message, [&](const Field& field, std::string_view whole) {
    if (field.number() == number) {
      changed += bytes_field(number, change(field.bytes()));
    } else {
      changed += whole;
    }
  });
  return changed;
}

}  // namespace ort_runner::protobuf
