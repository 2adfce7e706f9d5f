#include <algorithm>
#include <filesystem>

#include "inputs/data/data_source.hpp"
#include "inputs/loop/loop_data.hpp"
#include "inputs/plan/plan.hpp"
#include "inputs/samples/data_paths.hpp"
#include "inputs/samples/label_table.hpp"
#include "inputs/samples/sample_file.hpp"
#include "inputs/samples/sample_labels.hpp"
#include "inputs/sizes/shapes.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostNamedFiles = 5;

class FileSamples final : public SampleSet {
 public:
  explicit FileSamples(SampleRequest request)
      : request_(std::move(request)), prepared_(read_prepared(request_.paths)) {
    const std::optional<std::string> labels = take_labels_apart();
    list_files(labels);
    for (std::size_t file = 0; file < paths_.size(); ++file) survey(file);
    add_given_inputs();
    if (request_.cut == FileCut::kChunks) find_recordings();
    if (!request_.settings.data.empty()) describe(labels);
    if (request_.labels) labels_from = fmt::format("the array '{}'", *request_.labels);
    open_labels(labels);
  }

  DataSet sample(std::size_t index) override {
    const std::size_t file = file_of(index);
    DataSet set = opened(file).sample(index - starts_[file]);
    if (!given_.empty()) std::ranges::move(make_inputs(given_), std::back_inserter(set));
    return set;
  }

  std::vector<PlannedInput> recipes_of(std::size_t index) override {
    const std::size_t file = file_of(index);
    std::vector<PlannedInput> planned = opened(file).planned(index - starts_[file]);
    for (PlannedInput& input : planned) {
      if (prepared_) input.reason = "prepared from " + prepared_->samples[file].source;
    }
    for (const SampleInput& given : std::span(inputs).last(given_.size()))
      planned.push_back(given.first);
    return planned;
  }

  Tensor label(std::size_t index) override {
    const std::size_t file = file_of(index);
    if (!labels_)
      return with_class_numbers(opened(file).label(index - starts_[file]), request_.classes, index);
    std::vector<Shape> shapes;
    for (const SampleInput& input : opened(file).inputs())
      shapes.push_back(input.first.recipe.shape);
    return labels_->at(index, shapes, notes_of(index).framing);
  }

  std::optional<std::string> source_of(std::size_t index) const override {
    if (prepared_) return prepared_->samples[file_of(index)].source;
    return paths_.size() > 1 ? std::optional(paths_[file_of(index)]) : std::nullopt;
  }

  SampleNotes notes_of(std::size_t index) const override {
    if (!prepared_) return {};
    const std::size_t file = file_of(index);
    SampleNotes notes = prepared_->samples[file].notes;
    // A recording's last chunk is filled up with silence.
    if (const auto& chunk_ms = prepared_->chunk_ms; chunk_ms && notes.media_ms) {
      const double before = *chunk_ms * static_cast<double>(index - starts_[file]);
      notes.media_ms = std::clamp(*notes.media_ms - before, 0.0, *chunk_ms);
    }
    return notes;
  }

 private:
  // The request's labels, unless they name an array of the data.
  std::optional<std::string> take_labels_apart() {
    if (!request_.labels) return std::nullopt;
    const std::string& name = *request_.labels;
    const auto is_array = [&] {
      return names_in_archive(data_paths(request_.paths).front(), {name}, {}).contains(name);
    };
    std::error_code absent;
    const bool is_apart = prepared_ || std::filesystem::is_regular_file(name, absent) ||
                          (is_folder(name) && !is_array());
    return is_apart ? std::exchange(request_.labels, std::nullopt) : std::nullopt;
  }

  void list_files(const std::optional<std::string>& labels) {
    if (prepared_) {
      for (const PreparedSample& sample : prepared_->samples) paths_.push_back(sample.file);
      return;
    }
    paths_ = data_paths(request_.paths);
    // A folder's labels may lie among its samples.
    std::erase_if(paths_, [&, size = paths_.size()](const std::string& path) {
      std::error_code absent;
      return size > 1 && labels && std::filesystem::equivalent(path, *labels, absent);
    });
  }

  void describe(const std::optional<std::string>& labels) {
    const std::size_t found = recordings.empty() ? count : recordings.size();
    if (!prepared_) {
      Words others = files_passed_over(request_.paths, labels);
      data = {.kind = "tensors", .found = found, .used = found, .passed_over = others.size()};
      others.resize(std::min(others.size(), kMostNamedFiles));
      data->passed_over_names = std::move(others);
      return;
    }
    data = prepared_->data;
    for (const std::string& note : prepared_->notes) warnings.push_back({"prepared_data", note});
    const std::string reason = "prepared from " + prepared_->samples.front().source;
    for (SampleInput& input : std::span(inputs).first(inputs.size() - given_.size()))
      input.first.reason = reason;
  }

  std::size_t file_of(std::size_t index) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(starts_, index) - starts_.begin()) - 1;
  }

  SampleFile& opened(std::size_t file) {
    if (!open_ || open_file_ != file) {
      open_.reset();
      open_ = std::make_unique<SampleFile>(paths_[file], request_, paths_.size() > 1,
                                           prepared_.has_value());
      open_file_ = file;
    }
    return *open_;
  }

  void survey(std::size_t file) {
    const SampleFile& held = opened(file);
    starts_.push_back(count);
    count += held.count();
    for (const std::string& name : held.unused_arrays()) {
      if (seen_arrays_.insert(name).second) unused_arrays.push_back(name);
    }
    const std::vector<SampleInput>& own = held.inputs();
    if (file == 0) inputs = own;
    if (request_.cut == FileCut::kWholeFiles) {
      // Nothing joins these into batches, so they may differ in any way that the model allows.
      std::ranges::transform(own, std::back_inserter(whole_files.emplace_back()),
                             &SampleInput::first);
      return;
    }
    const auto are_alike = [](const SampleInput& a, const SampleInput& b) {
      return a.first.recipe.name == b.first.recipe.name && a.least.size() == b.least.size();
    };
    if (!std::ranges::equal(inputs, own, are_alike)) {
      throw bad_input("'{}' does not hold the same inputs as '{}'. Save every file the same way.",
                      paths_[file], paths_.front());
    }
    for (std::size_t i = 0; i < own.size(); ++i) inputs[i].add_shape(own[i].least);
  }

  // Files of one chunk each make up one recording. Otherwise each file is one.
  void find_recordings() {
    recordings = count == paths_.size() && !prepared_ ? std::vector<std::size_t>{0} : starts_;
    for (std::size_t chunk = 0; request_.lists_chunks && chunk < count; ++chunk)
      whole_files.push_back(recipes_of(chunk));
  }

  // The inputs of --value, --range and --input. Their open axes take the sizes that the first
  // sample has under the same names.
  void add_given_inputs() {
    InputSettings settings = request_.settings;
    if (settings.values.empty() && settings.ranges.empty() && settings.files.empty()) return;
    std::vector<PlannedInput> read;
    read.reserve(inputs.size());
    for (const SampleInput& input : inputs) read.push_back(input.first);
    settings.archives.clear();
    settings.data.clear();
    const AxisSizes sizes = agreed_axis_sizes(read);
    for (const auto& [axis, size] : sizes) settings.dims[axis] = size;
    std::erase_if(settings.shapes,
                  [&](const auto& shape) { return !has_given_values(shape.first, settings); });
    std::vector<ValueInfo> given = request_.inputs;
    std::erase_if(given,
                  [&](const ValueInfo& input) { return !has_given_values(input.name, settings); });
    std::vector<Warning> about_other_inputs;
    const auto room = std::numeric_limits<std::uint64_t>::max();
    for (const PlannedInput& input :
         plan_inputs(given, settings, room, about_other_inputs).inputs) {
      const auto& axes = input.declared.axes;
      const bool has_batch = axes && !axes->empty() && sizes.contains(axes->front().name);
      inputs.emplace_back(input).is_shared = !has_batch;
      given_.push_back(input.recipe);
    }
  }

  void open_labels(const std::optional<std::string>& path) {
    const bool has_file_each = count == paths_.size();
    // The helper reads masks, and a column of the data's own table.
    std::error_code absent;
    const bool is_prepared =
        prepared_ && prepared_->labels_from && path &&
        (prepared_->samples.front().mask || !std::filesystem::exists(*path, absent));
    if (path && !is_prepared) {
      Words files;
      for (std::size_t i = 0; has_file_each && i < count; ++i)
        files.push_back(prepared_ ? prepared_->samples[i].source : paths_[i]);
      labels_ = labels_in(*path, request_, count, std::move(files));
    } else if (prepared_ && has_file_each && !request_.outputs.empty()) {
      labels_ = prepared_labels(*prepared_, request_, path.has_value(), warnings);
    }
    if (labels_) labels_from = labels_->origin;
  }

  SampleRequest request_;
  std::optional<Prepared> prepared_;
  Words paths_;
  std::vector<std::size_t> starts_;  // each file's first sample
  NameSet seen_arrays_;
  std::unique_ptr<SampleFile> open_;
  std::size_t open_file_ = 0;
  std::vector<InputRecipe> given_;
  std::unique_ptr<LabelSource> labels_;
};

}  // namespace

std::unique_ptr<SampleSet> open_samples(const SampleRequest& request) {
  return std::make_unique<FileSamples>(request);
}

}  // namespace ort_runner
