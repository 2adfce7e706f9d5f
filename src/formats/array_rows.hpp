#pragma once

#include <optional>

#include "formats/npy.hpp"
#include "formats/zip.hpp"
#include "platform/file.hpp"

namespace ort_runner {

// A .npy array that is read one slice of its first axis at a time, so that it need not fit in
// memory. Going back starts over from its beginning. An array in Fortran order is held whole.
class ArrayRows {
 public:
  // Of a .npy file, or of an entry in an archive. The file must outlive it. `name` is for errors.
  ArrayRows(const MappedFile& file, std::string path, std::optional<ZipEntry> entry,
            std::string name);

  const NpyHeader& header() const { return header_; }
  const std::string& name() const { return name_; }
  void adopt(ElementType wanted) { header_.adopt(wanted); }

  // Cuts the array into pieces of the shape `as`, and returns the one at `index`.
  Tensor row(std::uint64_t index, const Shape& as);

 private:
  void start();
  Tensor from_fortran_order(std::uint64_t first, const Shape& as);
  void read(std::span<char> out);
  Error damage(const std::exception& problem) const;

  const MappedFile* file_;
  std::string path_;
  std::optional<ZipEntry> entry_;
  std::string name_;
  std::optional<ZipEntryReader> reader_;
  NpyHeader header_;
  std::uint64_t next_element_ = 0;
  std::optional<Tensor> held_;
};

}  // namespace ort_runner
