#pragma once

#include "formats/npz.hpp"
#include "inputs/samples/given_arrays.hpp"
#include "inputs/samples/sample_set.hpp"

namespace ort_runner {

// An .npz archive, a .npy array, or one folder of ONNX test data. Opening it reads only headers.
class SampleFile {
 public:
  // The request's labels, if it has any, are an array of this file. The request must outlive it.
  // A prepared file is one sample, or one recording.
  SampleFile(std::string path, const SampleRequest& request, bool is_one_of_many, bool is_prepared);

  std::size_t count() const { return count_; }
  DataSet sample(std::size_t row);
  Tensor label(std::size_t row);

  // The inputs of one sample, for a worker to read.
  std::vector<PlannedInput> planned(std::size_t row) const;

  // Those that it is the source of, in the model's order.
  const std::vector<SampleInput>& inputs() const { return inputs_; }
  const Words& unused_arrays() const { return unused_; }

 private:
  bool cuts_rows() const { return request_->cut != FileCut::kWholeFiles; }

  void open_test_data();
  void open_archive();
  [[noreturn]] void refuse_for_want_of(const Words& missing) const;
  void rename_only_fit(KeyValues& arrays, const NameSet& known);
  void take_from_archive(const Words& entries, PlannedInput input);
  void take(const std::string& path, std::span<const NpyHeader> arrays, PlannedInput input);

  std::string path_;
  const SampleRequest* request_;
  std::vector<PlannedInput> wanted_;  // the request's inputs that no flag gives
  std::optional<NpzArchive> archive_;
  std::optional<std::string> renamed_input_;  // one whose array has another name
  std::vector<SampleInput> inputs_;
  std::vector<ArrayRows> rows_;  // one for each input, or none if the file is one sample
  std::optional<ArrayRows> labels_;
  std::size_t count_ = 1;
  Words unused_;
};

// Throws unless the array has a label for each sample of `data`.
void check_label_count(const ArrayRows& labels, std::size_t samples, std::string_view data);
Tensor label_in(ArrayRows& labels, std::size_t row, std::size_t samples);

}  // namespace ort_runner
