#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "core/tensor.hpp"

// numpy's .npy format, versions 1 to 3. Everything throws Malformed.
namespace ort_runner {

// Fills the span with the file's next bytes, or throws.
using ReadBytes = std::function<void(std::span<char>)>;

struct NpyHeader {
  std::string descr;                           // numpy's own spelling of the type: "<f4"
  ElementType type = ElementType::kUndefined;  // undefined where inputs cannot have that type
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;
  std::size_t item_size = 0;  // in the file
  bool is_unicode = false;

  // numpy has no float8 or 4-bit types. The ml_dtypes package saves each element as one raw byte,
  // which then means whatever the model takes.
  bool is_raw_byte = false;
  void adopt(ElementType wanted);
};

// Whether the bytes start as a .npy file does.
bool is_npy(std::string_view bytes);

// Reads up to the data, and checks that the header accounts for all `file_size` bytes.
NpyHeader read_npy_header(const ReadBytes& read, std::uint64_t file_size);

// Reads the data that follows the header.
Tensor read_npy_data(const ReadBytes& read, const NpyHeader& header);

// What comes before the data, for any type but strings.
std::string npy_header(ElementType type, const Shape& shape);

// Hands `write` the pieces of a .npy file, of which the first is its header.
void write_npy(const Tensor& tensor, const std::function<void(std::string_view)>& write);

}  // namespace ort_runner
