#pragma once

#include "formats/npz.hpp"
#include "inputs/samples/sample_layout.hpp"
#include "inputs/samples/sample_set.hpp"

namespace ort_runner {

// An .npz archive, a .npy array, or one folder of ONNX test data. Opening it reads only headers.
class SampleFile {
 public:
  // The request's labels, if it has any, are an array of this file. It must outlive this.
  SampleFile(std::string path, const SampleRequest& request, bool is_one_of_many);

  std::size_t count() const { return layout_.count; }
  DataSet sample(std::size_t row);
  Tensor label(std::size_t row);

  // Those that it has data for, in the model's order.
  std::vector<SampleInput> inputs() const;
  const Words& unused_arrays() const { return unused_; }

 private:
  void open_archive();
  void take(const ValueInfo& input, ArrayRows array);
  std::vector<const ValueInfo*> needed_inputs() const;

  std::string path_;
  const SampleRequest* request_;
  std::optional<NpzArchive> archive_;
  std::optional<MappedFile> lone_array_;
  std::optional<InputPlan> test_data_;
  std::vector<ArrayRows> arrays_;
  std::vector<HeldArray> held_;  // the same
  std::optional<ArrayRows> labels_;
  SampleLayout layout_;
  Words unused_;
};

// Whether --value, --range or --input gives it.
bool is_given_by_flag(const std::string& input, const InputSettings& settings);

// Throws unless the array has a label for each sample of `data`.
void check_label_count(const ArrayRows& labels, std::size_t samples, std::string_view data);
Tensor label_in(ArrayRows& labels, std::size_t row, std::size_t samples);

}  // namespace ort_runner
