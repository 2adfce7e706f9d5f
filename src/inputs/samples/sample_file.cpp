#include "inputs/samples/sample_file.hpp"

#include <filesystem>

#include "inputs/data/data_source.hpp"
#include "inputs/plan/archive_inputs.hpp"
#include "inputs/plan/conversions.hpp"
#include "inputs/plan/data_files.hpp"
#include "inputs/plan/plan.hpp"

namespace ort_runner {
namespace {

bool may_feed(NpyHeader array, const ValueType& declared) {
  array.adopt(declared.element);
  return array.type == declared.element || may_convert(array.type, declared.element);
}

Words names_of_inputs(const std::vector<const ValueInfo*>& inputs) {
  Words names;
  for (const ValueInfo* input : inputs) names.push_back(input->name);
  return names;
}

}  // namespace

bool is_given_by_flag(const std::string& input, const InputSettings& settings) {
  return settings.values.contains(input) || settings.ranges.contains(input) ||
         settings.files.contains(input);
}

void check_label_count(const ArrayRows& labels, std::size_t samples, std::string_view data) {
  const Shape& shape = labels.header().shape;
  const std::int64_t count = shape.empty() ? 1 : shape.front();
  if (samples == 1 || std::cmp_equal(count, samples)) return;
  throw bad_input("{} is {}, which makes {}, but {} has {}. Give one label for each sample.",
                  labels.name(), shape_text(shape), count_text(count, "label"), data,
                  count_text(samples, "sample"));
}

Tensor label_in(ArrayRows& labels, std::size_t row, std::size_t samples) {
  const Shape& shape = labels.header().shape;
  return samples == 1 ? labels.whole(shape) : labels.row(row, {shape.begin() + 1, shape.end()});
}

SampleFile::SampleFile(std::string path, const SampleRequest& request, bool is_one_of_many)
    : path_(std::move(path)), request_(&request) {
  if (std::error_code unreadable; std::filesystem::is_directory(path_, unreadable)) {
    const InputSettings settings{.archives = {path_}};
    std::vector<Warning> none;
    test_data_ = plan_data_files(start_inputs(request.inputs, settings, none), settings, none);
  } else if (lone_array_.emplace(path_, "data").bytes().starts_with("\x93NUMPY")) {
    const auto needed = needed_inputs();
    if (needed.size() != 1) {
      throw bad_input(
          "'{}' is one array, but the model takes {}: {}. Save them together with "
          "numpy.savez(path, **{{name: array, ...}}).",
          path_, count_text(needed.size(), "input"), list_text(names_of_inputs(needed)));
    }
    take(*needed.front(), {*lone_array_, path_, std::nullopt, fmt::format("'{}'", path_)});
  } else {
    lone_array_.reset();
    open_archive();
  }
  layout_ = layout_of(held_, is_one_of_many);
  if (labels_) check_label_count(*labels_, count(), "that file");
  if (!request.labels || labels_) return;
  throw bad_input(
      "--labels {}: there is no such file, and '{}' has no array of that name{}. Check the name.",
      *request.labels, path_,
      unused_.empty() ? "" : fmt::format(" (beside the inputs it has {})", list_text(unused_)));
}

std::vector<const ValueInfo*> SampleFile::needed_inputs() const {
  std::vector<const ValueInfo*> needed;
  for (const ValueInfo& input : request_->inputs) {
    if (!input.type.may_be_absent() && !request_->optional_inputs.contains(input.name) &&
        !is_given_by_flag(input.name, request_->settings))
      needed.push_back(&input);
  }
  return needed;
}

void SampleFile::open_archive() {
  const NpzArchive& archive = archive_.emplace(path_);
  std::set<std::string> names;
  for (const ValueInfo& input : request_->inputs) names.insert(input.name);
  if (request_->labels) names.insert(*request_->labels);
  KeyValues arrays = match_names(archive.names(), names);
  if (const auto labels = arrays.find(request_->labels.value_or("")); labels != arrays.end()) {
    labels_ = archive.rows(labels->second);
    // An input can be its own label.
    if (std::ranges::count(request_->inputs, labels->first, &ValueInfo::name) == 0)
      arrays.erase(labels);
  }
  std::vector<const ValueInfo*> missing = needed_inputs();
  std::erase_if(missing, [&](const ValueInfo* input) { return arrays.contains(input->name); });
  if (missing.size() == 1 && needed_inputs().size() == 1) {
    // People call a model's only input "x" or "images", whatever the model calls it.
    const ValueType& declared = missing.front()->type;
    Words fitting;
    for (const auto& [name, entry] : arrays) {
      if (names.contains(name)) continue;
      const NpyHeader header = archive.header(entry);
      if (arrays.size() == 1 ||
          (may_feed(header, declared) && may_hold_samples(header.shape, declared)))
        fitting.push_back(name);
    }
    if (fitting.size() == 1) {
      arrays[missing.front()->name] = arrays.extract(fitting.front()).mapped();
      missing.clear();
    }
  }
  if (!missing.empty()) {
    throw bad_input(
        "'{}' has no array for the input {}; it holds {}. Save it with numpy.savez(path, "
        "**{{name: array, ...}}), or give an input that never changes with --value.",
        path_, list_text(names_of_inputs(missing)), list_text(archive.names()));
  }
  for (const ValueInfo& input : request_->inputs) {
    if (is_given_by_flag(input.name, request_->settings)) continue;
    if (const auto entry = arrays.extract(input.name)) take(input, archive.rows(entry.mapped()));
  }
  for (const auto& [name, entry] : arrays) unused_.push_back(name);
}

void SampleFile::take(const ValueInfo& input, ArrayRows array) {
  if (input.type.kind != ValueKind::kTensor) {
    throw bad_input("the input '{}' is a {}, which only ONNX test data can hold samples of",
                    input.name, type_name(input.type));
  }
  array.adopt(input.type.element);
  const NpyHeader& header = array.header();
  if (!may_feed(header, input.type)) {
    throw bad_input(
        "the input '{}' is {} in the model, but {} is {}. Prepare it as the model expects, and "
        "convert it with astype() before saving.",
        input.name, type_name(input.type), array.name(),
        header.type == ElementType::kUndefined ? header.descr : type_name(header.type));
  }
  held_.push_back({array.name(), header.shape, &input});
  arrays_.push_back(std::move(array));
}

DataSet SampleFile::sample(std::size_t row) {
  if (test_data_) return make_inputs(test_data_->recipes());
  DataSet set;
  set.reserve(arrays_.size());
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    const auto& [shape, is_row] = layout_.parts[i];
    set.push_back(
        {held_[i].input->name, is_row ? arrays_[i].row(row, shape) : arrays_[i].whole(shape)});
  }
  return set;
}

Tensor SampleFile::label(std::size_t row) { return label_in(labels_.value(), row, count()); }

std::vector<SampleInput> SampleFile::inputs() const {
  std::vector<SampleInput> inputs;
  if (test_data_) {
    for (const PlannedInput& input : test_data_->inputs)
      inputs.push_back({input, input.recipe.shape, input.recipe.shape});
  }
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    const auto& [shape, is_row] = layout_.parts[i];
    const ValueInfo& input = *held_[i].input;
    const bool is_shared = !is_row && count() > 1;
    inputs.push_back({{{input.name, arrays_[i].header().type, shape, path_},
                       input.type,
                       fmt::format("read from {}{}", held_[i].name,
                                   is_shared ? ", the same for every sample" : "")},
                      shape,
                      shape,
                      is_shared});
  }
  return inputs;
}

}  // namespace ort_runner
