#pragma once

#include <map>
#include <optional>
#include <string>

#include "formats/npy.hpp"
#include "formats/zip.hpp"
#include "platform/file.hpp"

namespace ort_runner {

// "the array 'x' in 'a.npz'", or "'a.npy'" for an array without a name.
std::string array_text(const std::string& path, const std::string& name);

// A .npy array. It can be read one slice of its first axis at a time, so that it need not fit in
// memory. Going back starts over from its beginning. An array in Fortran order is held whole.
class ArrayRows {
 public:
  // Of a .npy file, or of an entry in an archive. The file must outlive it.
  ArrayRows(const MappedFile& file, std::string path, std::optional<ZipEntry> entry,
            std::string name);

  const NpyHeader& header() const { return header_; }
  std::string name() const { return array_text(path_, name_); }
  void adopt(ElementType wanted) { header_.adopt(wanted); }

  // Cuts the array into pieces of the shape `as`, and returns the one at `index`.
  Tensor row(std::uint64_t index, const Shape& as);

  // Only of an array that has not been read from yet.
  Tensor whole();

 private:
  auto naming_damage(const auto& action);
  void start();
  Tensor read(const NpyHeader& part);

  const MappedFile* file_;
  std::string path_;
  std::optional<ZipEntry> entry_;
  std::string name_;
  std::optional<ZipEntryReader> reader_;
  NpyHeader header_;
  std::uint64_t next_element_ = 0;
  std::optional<Tensor> held_;
  bool reads_rows_ = false;
};

// A zip archive of .npy files. Each array goes by its path in the archive, less ".npy". A lone
// .npy file counts as an archive of one array, whose name is empty.
class NpzArchive {
 public:
  explicit NpzArchive(std::string path);

  std::vector<std::string> names() const;

  // `wanted` gives raw bytes their type.
  Tensor load(const std::string& name, ElementType wanted = ElementType::kUndefined) const;

  // Reads only the header for now. The archive must outlive the result.
  ArrayRows rows(const std::string& name) const;

 private:
  std::string path_;
  MappedFile file_;
  std::map<std::string, std::optional<ZipEntry>> arrays_;
};

}  // namespace ort_runner
