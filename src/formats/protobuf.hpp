#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The protobuf wire format. A generated parser would copy every weight; this one hands out views.
namespace ort_runner::protobuf {

enum class WireType : std::uint8_t { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };

// Its accessors throw Malformed when the field is of another wire type.
class Field {
 public:
  Field(std::uint64_t number, WireType type, std::uint64_t value, std::string_view bytes)
      : number_(number), type_(type), value_(value), bytes_(bytes) {}

  std::uint64_t number() const { return number_; }
  std::int64_t integer() const;
  std::string_view bytes() const;

  // One occurrence of a repeated integer field, packed or not.
  void append_integers(std::vector<std::int64_t>& values) const;

  // The bytes of one occurrence of a float or double field, packed or not.
  std::string_view fixed_bytes() const { return bytes_; }

 private:
  std::uint64_t number_;
  WireType type_;
  std::uint64_t value_;
  std::string_view bytes_;
};

class Reader {
 public:
  explicit Reader(std::string_view message) : rest_(message) {}

  // Empty at the end of the message. Throws Malformed.
  std::optional<Field> next();

  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

// The first field of that number; empty if there is none.
std::string_view bytes_of(std::string_view message, std::uint64_t number);
std::optional<std::int64_t> integer_of(std::string_view message, std::uint64_t number);

// One encoded field each; a message is their concatenation.
std::string integer_field(std::uint64_t number, std::int64_t value);
std::string bytes_field(std::uint64_t number, std::string_view bytes);

// What comes before the bytes of such a field.
std::string field_start(std::uint64_t number, std::uint64_t size);

// Calls `use` with each field, and with all of its encoding.
void for_each_field(std::string_view message,
                    const std::function<void(const Field&, std::string_view whole)>& use);

// The message, with each field of that number replaced by what `change` makes of it.
std::string with_changed(std::string_view message, std::uint64_t number,
                         const std::function<std::string(std::string_view)>& change);

}  // namespace ort_runner::protobuf
