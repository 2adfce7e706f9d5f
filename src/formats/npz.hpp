#pragma once

#include <map>
#include <string>

#include "formats/array_rows.hpp"

namespace ort_runner {

// A zip archive of .npy files. Each array goes by its path in the archive, less ".npy".
class NpzArchive {
 public:
  explicit NpzArchive(std::string path);

  std::vector<std::string> names() const;

  // Reads no data.
  NpyHeader header(const std::string& name) const;

  // `wanted` gives raw bytes their type.
  Tensor load(const std::string& name, ElementType wanted = ElementType::kUndefined) const;

  // For an array of its own. The archive must outlive the result.
  ArrayRows rows(const std::string& name) const;

 private:
  template <class Use>
  auto with_array(const std::string& name, const Use& use) const;

  std::string path_;
  MappedFile file_;
  std::map<std::string, ZipEntry> arrays_;
};

}  // namespace ort_runner
