#pragma once

#include <map>
#include <string>

#include "formats/array_rows.hpp"

namespace ort_runner {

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
