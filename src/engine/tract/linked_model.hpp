#pragma once

#include <optional>
#include <string>

#include "platform/file.hpp"

namespace ort_runner {

// tract refuses external data that is a link out of the model's folder, as it is in a hub's cache.
// ONNX Runtime takes it if it lies beside the model's own target. For such a model, this is a
// temporary folder of hard links, or of copies where the file system has none.
class LinkedModel {
 public:
  explicit LinkedModel(const std::string& path);

  // The given path, where nothing had to be done.
  const std::string& path() const { return path_; }

 private:
  std::optional<StagedFile> stage_;
  std::string path_;
};

}  // namespace ort_runner
