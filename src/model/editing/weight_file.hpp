#pragma once

#include "formats/tensor_proto.hpp"
#include "model/editing/stored_model.hpp"

namespace ort_runner {

// A hidden folder with one copy of the weights, to which any number of small models refer as their
// external data. The originals will not do: a runtime refuses data outside a model's folder, and
// data inside an .onnx file is not aligned. The folder goes with this object.
class WeightFile {
 public:
  explicit WeightFile(const std::filesystem::path& folder, std::string name = "weights.bin");

  // The TensorProto without its name, and with its data in this file unless that is small.
  // Equal data is stored once. `model` must outlive this object.
  const std::string& place(const StoredModel& model, std::string_view tensor);

  // Moves the weights and the saved models into that folder, which holds this object's.
  void move_into(const std::filesystem::path& folder);

  // Writes a model beside the weights, in place of the last one of that name. Returns its path.
  std::string save_model(const std::string& name, std::string_view bytes) const;

 private:
  std::uint64_t offset_of(const StoredModel& model, std::string_view tensor);

  std::string name_;
  StagedFile file_;
  std::uint64_t size_ = 0;
  std::map<const char*, std::string> placed_;
  std::map<std::uint64_t, std::uint64_t> offsets_;  // by the digest of the data
};

// A TensorProto's shape and type, to which its name and its data can be added.
std::string tensor_start(const TensorHeader& header);

}  // namespace ort_runner
