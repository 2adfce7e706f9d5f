#pragma once

#include <set>
#include <span>

#include "inputs/samples/sample_set.hpp"

namespace ort_runner {

// Turns samples into one model's batches, with its names and types. The size of a batch is the one
// that the model fixes, or that --dim or --shape gives.
class Batcher {
 public:
  // Throws if the inputs cannot take the samples. The set must outlive it.
  Batcher(SampleSet& samples, std::vector<ValueInfo> inputs, const InputSettings& settings,
          const std::string& model);

  std::size_t size() const { return size_; }

  // A part of the same samples, which must outlive it too.
  void take_from(SampleSet& part) { samples_ = &part; }

  // A further input, which every batch gets as it is planned.
  void add_constant(PlannedInput input) { constants_.push_back(std::move(input)); }

  // The first sample of the recording that holds this one. Outside a stream, it is itself.
  std::size_t start_of_recording(std::size_t sample) const;

  // Joins up to size() samples. Copies of the last one fill the batch up.
  DataSet batch(std::span<const std::size_t> indices) const;

  // How a worker makes the batch of exactly size() samples, which must be in files.
  std::vector<PlannedInput> planned_batch(std::span<const std::size_t> indices) const;

  // For the report, with the shapes of the first batch.
  InputPlan plan() const;

  // Data sets of zeros to load a model with. One has the first batch's shapes. With `every_size`,
  // two more have the smallest and the largest.
  std::vector<std::vector<InputRecipe>> stand_ins(bool every_size) const;

 private:
  const SampleInput& source_of(std::size_t input) const {
    return samples_->inputs[sources_[input]];
  }
  bool is_joined(std::size_t input) const;
  Shape batched(std::size_t input, Shape shape) const;
  void check(std::size_t input, const InputSettings& settings, const std::string& model) const;
  void convert_for(std::size_t input, std::size_t sample, NamedTensor& value) const;

  SampleSet* samples_;
  std::vector<ValueInfo> inputs_;
  std::vector<std::size_t> sources_;  // for each of them, its place in a sample
  std::vector<PlannedInput> constants_;
  std::size_t size_ = 1;
};

// The outputs of a batch of `size`, for each of its first `count` samples. Those without an axis of
// that size are given whole to each, and named in `unsplit`.
std::vector<std::vector<NamedTensor>> split_outputs(std::vector<NamedTensor> outputs,
                                                    std::size_t size, std::size_t count,
                                                    const std::vector<ValueInfo>& declared,
                                                    std::set<std::string>& unsplit);

}  // namespace ort_runner
