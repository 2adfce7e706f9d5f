#include "inputs/samples/sample_file.hpp"

#include <algorithm>
#include <filesystem>

#include "formats/tensor_file.hpp"
#include "inputs/data/data_source.hpp"
#include "inputs/loop/loop_data.hpp"
#include "inputs/plan/conversions.hpp"
#include "inputs/plan/plan.hpp"
#include "inputs/samples/data_paths.hpp"
#include "inputs/samples/given_arrays.hpp"

namespace ort_runner {
namespace {

bool is_needed(const PlannedInput& input) { return !input.declared.may_be_absent(); }

// Takes the arrays that make up the input out of `arrays`, and returns their names in the archive.
// Those that it lacks are added to `missing`, unless it has none at all and may be left out.
Words extract_entries(const PlannedInput& planned, KeyValues& arrays, Words& missing) {
  const InputRecipe& input = planned.recipe;
  const auto part = [&](std::size_t i) { return part_name(input.name, input.container, i); };
  std::size_t parts = input.key_type == ElementType::kUndefined ? 1 : 2;
  if (input.container == Container::kSequence) {
    // An item after a gap counts too, so that the gap is noticed.
    for (const auto& [name, entry] : arrays) {
      const auto number = leading_number(name.substr(name.rfind('/') + 1)).value_or(0);
      const auto item = static_cast<std::size_t>(number);
      if (name == part(item)) parts = std::max(parts, std::min(item, arrays.size()) + 1);
    }
  }
  Words entries;
  Words lacking;
  for (std::size_t i = 0; i < parts; ++i) {
    const auto found = arrays.extract(part(i));
    (found ? entries : lacking).push_back(found ? found.mapped() : part(i));
  }
  if (is_needed(planned) || !entries.empty())
    missing.insert(missing.end(), lacking.begin(), lacking.end());
  return entries;
}

}  // namespace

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
  return samples == 1 ? labels.row(0, shape) : labels.row(row, {shape.begin() + 1, shape.end()});
}

SampleFile::SampleFile(std::string path, const SampleRequest& request, bool is_one_of_many,
                       bool is_prepared)
    : path_(std::move(path)), request_(&request) {
  for (const ValueInfo& input : request.inputs) {
    if (!has_given_values(input.name, request.settings)) wanted_.push_back(start_input(input));
  }
  if (is_folder(path_)) {
    open_test_data();
  } else {
    open_archive();
  }
  if (!rows_.empty() && request.cut == FileCut::kChunks) {
    count_ = cut_into_chunks(inputs_, request.settings);
  } else if (!rows_.empty() && !is_prepared) {
    count_ = cut_into_samples(inputs_, is_one_of_many);
  }
  if (labels_) check_label_count(*labels_, count(), "that file");
  if (!request.labels || labels_) return;
  throw bad_input(
      "--labels {}: there is no such file, and '{}' has no array of that name{}. Check the name.",
      *request.labels, path_,
      unused_.empty() ? "" : fmt::format(" (beside the inputs it has {})", list_text(unused_)));
}

// A tensor that carries an input's name goes to that input. The rest go by their numbers.
void SampleFile::open_test_data() {
  const std::vector<ValueInfo>& inputs = request_->inputs;
  const Words files = test_data_inputs(path_);
  if (files.empty() && !inputs.empty()) {
    throw bad_input(
        "the folder '{}' has no .npz or .npy files and no ONNX test data. Give pictures, sound "
        "or text with --data.",
        path_);
  }
  if (files.size() != inputs.size()) {
    throw bad_input(
        "'{}' holds {} named input_N.pb, but the model takes {}. Give one file for each.", path_,
        count_text(files.size(), "file"), count_text(inputs.size(), "input"));
  }
  KeyValues file_of;
  for (std::size_t i = 0; i < files.size(); ++i) {
    std::string name = read_file_header(files[i], inputs[i].type).name;
    if (std::ranges::count(inputs, name, &ValueInfo::name) == 0) name = inputs[i].name;
    if (file_of.emplace(name, files[i]).second) continue;
    throw bad_input("'{}' and '{}' are both for the input '{}'. Give each tensor its input's name.",
                    file_of.at(name), files[i], name);
  }
  for (PlannedInput input : wanted_) {
    const std::string& file = file_of.at(input.recipe.name);
    const auto arrays = point_at_file(file, input);
    take(file, arrays, std::move(input));
  }
}

void SampleFile::open_archive() {
  const NpzArchive& archive = archive_.emplace(path_);
  NameSet known;
  for (const ValueInfo& input : request_->inputs) known.insert(input.name);
  for (const PlannedInput& input : wanted_)
    known.insert(part_name(input.recipe.name, input.recipe.container, 0));
  if (request_->labels) known.insert(*request_->labels);
  KeyValues arrays = match_names(archive.names(), known);
  if (request_->labels && arrays.contains(*request_->labels))
    labels_ = archive.rows(arrays.at(*request_->labels));
  if ((cuts_rows() && !request_->lists_chunks) || arrays.contains(""))
    rename_only_fit(arrays, known);
  if (arrays.contains("")) {
    throw bad_input(
        "'{}' is one .npy array, but the model takes {}. Save each under its name with "
        "numpy.savez(path, **{{name: array, ...}}).",
        path_, count_text(request_->inputs.size(), "input"));
  }

  Words missing;
  Words left_out;
  std::vector<Words> entries;
  for (const PlannedInput& input : wanted_) {
    entries.push_back(extract_entries(input, arrays, missing));
    if (entries.back().empty()) left_out.push_back(input.recipe.name);
  }
  for (const auto& [name, entry] : arrays) {
    if (name != request_->labels) unused_.push_back(name);
  }
  if (!missing.empty()) refuse_for_want_of(missing);
  refuse_misspelt_arrays(path_, unused_, left_out);
  for (std::size_t i = 0; i < wanted_.size(); ++i) take_from_archive(entries[i], wanted_[i]);
}

void SampleFile::refuse_for_want_of(const Words& missing) const {
  const Words held = unused_.empty() ? archive_.value().names() : unused_;
  std::string cure = fmt::format("Save the data for '{}' under that name", missing.front());
  if (cuts_rows()) cure += ", or give it with --value if it never changes";
  throw bad_input("'{}' has no array for the input {}; it holds {}{}. {}.", path_,
                  list_text(missing), held.empty() ? "nothing" : list_text(held),
                  unused_.empty() ? "" : ", which no input takes", cure);
}

// People call the samples of a model's only input "x" or "images", whatever the model calls it.
void SampleFile::rename_only_fit(KeyValues& arrays, const NameSet& known) {
  if (std::ranges::count_if(wanted_, is_needed) != 1) return;
  const PlannedInput& input = *std::ranges::find_if(wanted_, is_needed);
  if (arrays.contains(input.recipe.name)) return;
  const std::size_t others = arrays.size() - (labels_ ? 1 : 0);
  Words fitting;
  for (const auto& [name, entry] : arrays) {
    if (known.contains(name)) continue;
    NpyHeader array = archive_->rows(entry).header();
    array.adopt(input.recipe.type);
    if (others == 1 || (may_convert(array.type, input.recipe.type) &&
                        may_hold_samples(array.shape, input.declared)))
      fitting.push_back(name);
  }
  if (fitting.size() != 1) return;
  renamed_input_ = input.recipe.name;
  arrays[input.recipe.name] = arrays.extract(fitting.front()).mapped();
}

void SampleFile::take_from_archive(const Words& entries, PlannedInput input) {
  InputRecipe& recipe = input.recipe;
  if (cuts_rows() && entries.empty()) return;
  if (cuts_rows() && input.declared.kind != ValueKind::kTensor) {
    throw bad_input(
        "the input '{}' is a {}, so '{}' cannot be cut into samples for it. Save the samples as "
        "ONNX test data.",
        recipe.name, type_name(input.declared), path_);
  }
  recipe.archive = path_;
  if (entries.empty()) {
    recipe.container = Container::kAbsent;
    input.reason = "left out, as in " + std::filesystem::path(path_).filename().string();
    return take(path_, {}, std::move(input));
  }
  // A container's arrays have an ending such as "/0" after that.
  const std::size_t ending = part_name("", recipe.container, 0).size();
  recipe.entry = entries.front().substr(0, entries.front().size() - ending);
  if (recipe.container == Container::kSequence) recipe.items = std::ssize(entries);
  input.reason = read_from(path_);
  if (recipe.name == renamed_input_ && !recipe.entry.empty())
    input.reason += fmt::format(", where it is the array '{}'", recipe.entry);
  std::vector<NpyHeader> arrays;
  for (const std::string& entry : entries) {
    ArrayRows rows = archive_->rows(entry);
    rows.adopt(recipe.type);
    arrays.push_back(rows.header());
    if (cuts_rows()) rows_.push_back(std::move(rows));
  }
  take(path_, arrays, std::move(input));
}

void SampleFile::take(const std::string& path, std::span<const NpyHeader> arrays,
                      PlannedInput input) {
  // Samples go into batches, whose shapes the Batcher checks.
  take_arrays(path, arrays, cuts_rows() ? nullptr : &request_->settings, input);
  inputs_.emplace_back(std::move(input));
}

DataSet SampleFile::sample(std::size_t row) {
  DataSet set;
  set.reserve(inputs_.size());
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const InputRecipe& recipe = inputs_[i].first.recipe;
    if (rows_.empty()) {
      set.push_back(std::move(make_inputs({recipe}).front()));
    } else {
      set.push_back({recipe.name, rows_[i].row(inputs_[i].is_shared ? 0 : row, recipe.shape)});
    }
  }
  return set;
}

std::vector<PlannedInput> SampleFile::planned(std::size_t row) const {
  std::vector<PlannedInput> all;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    InputRecipe& recipe = all.emplace_back(inputs_[i].first).recipe;
    if (!rows_.empty() && recipe.shape != rows_[i].header().shape)
      recipe.row = inputs_[i].is_shared ? 0 : row;
  }
  return all;
}

Tensor SampleFile::label(std::size_t row) { return label_in(labels_.value(), row, count()); }

}  // namespace ort_runner
