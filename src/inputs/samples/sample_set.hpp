#pragma once

#include <algorithm>
#include <memory>

#include "core/warning.hpp"
#include "inputs/samples/sample_notes.hpp"
#include "model/folder/class_names.hpp"
#include "spec/input_plan.hpp"
#include "spec/task_facts.hpp"

namespace ort_runner {

// What one input is like in every sample.
struct SampleInput {
  explicit SampleInput(PlannedInput planned)
      : first(std::move(planned)), least(first.recipe.shape), most(least) {}

  void set_shape(const Shape& shape) { first.recipe.shape = least = most = shape; }

  // Of a further sample, with the same rank.
  void add_shape(const Shape& shape) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      least.at(axis) = std::min(least.at(axis), shape[axis]);
      most.at(axis) = std::max(most.at(axis), shape[axis]);
    }
  }

  PlannedInput first;  // as the first sample has it, in its file's own type
  Shape least;         // each axis's smallest size over all samples
  Shape most;
  bool is_shared = false;  // every sample has the same, and a batch has it once
};

// The data for a model's inputs, one sample after another. Each is read or made when it is asked
// for, so that they need not fit in memory together. Ascending order is the quickest.
class SampleSet {
 public:
  virtual ~SampleSet() = default;

  // In the order and the types of `inputs`. A row that was cut from a batch keeps that axis.
  virtual DataSet sample(std::size_t index) = 0;

  // Only if `labels_from` is set.
  virtual Tensor label(std::size_t index) = 0;

  // The sample's file. Empty if all samples are from one file.
  virtual std::optional<std::string> source_of(std::size_t index) const = 0;

  // Empty for data that was given as tensors.
  virtual SampleNotes notes_of(std::size_t /*index*/) const { return {}; }

  // The inputs from which a worker can read the sample by itself. Empty unless it is in a file.
  virtual std::vector<PlannedInput> recipes_of(std::size_t /*index*/) { return {}; }

  std::size_t count = 0;
  std::optional<GivenData> data;  // for --data
  std::vector<Warning> warnings;  // about its preparation
  std::vector<SampleInput> inputs;
  // With FileCut::kWholeFiles or `lists_chunks`, the inputs of each sample, from which a worker can
  // read it by itself.
  std::vector<std::vector<PlannedInput>> whole_files;
  Words unused_arrays;  // those that no input takes
  std::optional<std::string> labels_from;
  // For the chunks of a stream: the first of each recording. Empty for samples that stand alone.
  std::vector<std::size_t> recordings;
};

enum class FileCut : std::uint8_t {
  kRows,        // --data: the rows along an array's first axis are samples
  kWholeFiles,  // --inputs: each file is one sample, as one call takes it
  kChunks,      // a stream: the rows are calls, and none of them is part of a batch
};

struct SampleRequest {
  Words paths;
  std::optional<std::string> labels;
  std::vector<ValueInfo> inputs;
  InputSettings settings;  // whose --value, --range and --input give further ones
  FileCut cut = FileCut::kRows;
  bool lists_chunks = false;       // in `whole_files`, which then grows with them
  ClassNames classes;              // for labels that are names
  std::vector<ValueInfo> outputs;  // where labels are wanted, which may then be folders' names
  std::optional<TaskKind> task;    // where it is known before any call, and bears on the labels
};

// Reads every file's headers, and throws if the data does not suit the inputs or the labels.
std::unique_ptr<SampleSet> open_samples(const SampleRequest& request);

// The plan's inputs with a new seed for each sample. There is only one if nothing is random.
std::unique_ptr<SampleSet> generated_samples(const InputPlan& plan);

// One recording: the plan's data sets if it has several, or else its inputs with new seeds.
std::unique_ptr<SampleSet> planned_chunks(const InputPlan& plan);

}  // namespace ort_runner
