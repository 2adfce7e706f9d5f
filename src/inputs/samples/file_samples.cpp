#include <algorithm>
#include <filesystem>

#include "inputs/data/data_source.hpp"
#include "inputs/loop/loop_data.hpp"
#include "inputs/plan/plan.hpp"
#include "inputs/samples/data_paths.hpp"
#include "inputs/samples/label_table.hpp"
#include "inputs/samples/sample_file.hpp"
#include "inputs/sizes/shapes.hpp"

namespace ort_runner {
namespace {

class FileSamples final : public SampleSet {
 public:
  explicit FileSamples(SampleRequest request) : request_(std::move(request)) {
    std::optional<std::string> label_file;
    if (std::error_code absent;
        request_.labels && std::filesystem::is_regular_file(*request_.labels, absent)) {
      label_file = std::exchange(request_.labels, std::nullopt);
    }
    paths_ = data_paths(request_.paths);
    // A folder's labels may lie among its samples.
    std::erase_if(paths_, [&, size = paths_.size()](const std::string& path) {
      std::error_code absent;
      return size > 1 && label_file && std::filesystem::equivalent(path, *label_file, absent);
    });
    for (std::size_t file = 0; file < paths_.size(); ++file) survey(file);
    add_given_inputs();
    if (request_.cut == FileCut::kChunks) find_recordings();
    if (request_.labels) labels_from = fmt::format("the array '{}'", *request_.labels);
    if (label_file) open_labels(*label_file);
  }

  DataSet sample(std::size_t index) override {
    const std::size_t file = file_of(index);
    DataSet set = opened(file).sample(index - starts_[file]);
    if (!given_.empty()) std::ranges::move(make_inputs(given_), std::back_inserter(set));
    return set;
  }

  Tensor label(std::size_t index) override {
    return with_class_numbers(stored_label(index), request_.classes, index);
  }

  std::optional<std::string> source_of(std::size_t index) const override {
    return paths_.size() > 1 ? std::optional(paths_[file_of(index)]) : std::nullopt;
  }

 private:
  Tensor stored_label(std::size_t index) {
    if (label_array_) return label_in(*label_array_, index, count);
    if (label_table_) return label_table_->at(index);
    const std::size_t file = file_of(index);
    return opened(file).label(index - starts_[file]);
  }

  std::size_t file_of(std::size_t index) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(starts_, index) - starts_.begin()) - 1;
  }

  SampleFile& opened(std::size_t file) {
    if (!open_ || open_file_ != file) {
      open_.reset();
      open_ = std::make_unique<SampleFile>(paths_[file], request_, paths_.size() > 1);
      open_file_ = file;
    }
    return *open_;
  }

  void survey(std::size_t file) {
    const SampleFile& data = opened(file);
    starts_.push_back(count);
    count += data.count();
    for (const std::string& name : data.unused_arrays()) {
      if (seen_arrays_.insert(name).second) unused_arrays.push_back(name);
    }
    const std::vector<SampleInput>& own = data.inputs();
    if (file == 0) inputs = own;
    if (request_.cut == FileCut::kWholeFiles) {
      // Nothing joins these into batches, so they may differ in any way that the model allows.
      std::ranges::transform(own, std::back_inserter(whole_files.emplace_back()),
                             &SampleInput::first);
      return;
    }
    for (std::size_t row = 0; request_.lists_chunks && row < data.count(); ++row)
      whole_files.push_back(data.chunk(row));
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
    recordings = count == paths_.size() ? std::vector<std::size_t>{0} : starts_;
    for (std::vector<PlannedInput>& chunk : whole_files) {
      for (const SampleInput& given : std::span(inputs).last(given_.size()))
        chunk.push_back(given.first);
    }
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

  void open_labels(const std::string& path) {
    const std::string data = fmt::format("'{}'", list_text(request_.paths));
    const MappedFile file(path, "labels");
    labels_from = fmt::format("'{}'", path);
    if (file.bytes().starts_with("PK\x03\x04")) {
      throw bad_input(
          "--labels '{}' is an archive or a workbook. Give a .npy or CSV file, or the name of an "
          "array in the data.",
          path);
    }
    if (is_npy(file.bytes()))
      return check_label_count(label_array_.emplace(label_file_.emplace(path).rows("")), count,
                               data);
    const bool has_file_each = count == paths_.size();
    label_table_.emplace(path, file.bytes(), count,
                         has_file_each ? std::span(paths_) : std::span<std::string>(),
                         request_.classes);
    labels_from = label_table_->origin();
  }

  SampleRequest request_;
  Words paths_;
  std::vector<std::size_t> starts_;  // each file's first sample
  NameSet seen_arrays_;
  std::unique_ptr<SampleFile> open_;
  std::size_t open_file_ = 0;
  std::vector<InputRecipe> given_;
  std::optional<NpzArchive> label_file_;
  std::optional<ArrayRows> label_array_;
  std::optional<LabelTable> label_table_;
};

}  // namespace

std::unique_ptr<SampleSet> open_samples(const SampleRequest& request) {
  return std::make_unique<FileSamples>(request);
}

}  // namespace ort_runner
