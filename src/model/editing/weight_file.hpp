#pragma once

#include "model/editing/stored_model.hpp"

namespace ort_runner {

// A hidden folder with one copy of the weights, to which any number of small models refer as their
// external data. The originals will not do: a runtime refuses data outside a model's folder, and
// data inside an .onnx file is not aligned. The folder goes with this object.
class WeightFile {
 public:
  explicit WeightFile(const std::filesystem::path& folder);

  // The TensorProto without its name, and with its data in this file unless that is small.
  const std::string& place(const StoredModel& model, std::string_view tensor);

  // Writes a model beside the weights, in place of the last one of that name. Returns its path.
  std::string save_model(const std::string& name, std::string_view bytes) const;

 private:
  StagedFile file_;
  std::uint64_t size_ = 0;
  std::map<const char*, std::string> placed_;
};

}  // namespace ort_runner
