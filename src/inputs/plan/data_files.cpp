#include "inputs/plan/data_files.hpp"

#include <filesystem>

#include "core/text.hpp"
#include "formats/tensor_file.hpp"
#include "inputs/plan/archive_inputs.hpp"
#include "inputs/sizes/shapes.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

using Inputs = std::vector<PlannedInput>;
using Numbered = std::map<std::uint64_t, std::string>;

// The entries called <prefix><number><suffix>, so that 10 follows 9.
Numbered numbered_entries(const std::string& folder, std::string_view prefix,
                          std::string_view suffix) {
  Numbered found;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with(prefix) || !name.ends_with(suffix)) continue;
    const auto digits =
        std::string_view(name).substr(prefix.size(), name.size() - prefix.size() - suffix.size());
    const auto number = leading_number(digits);
    if (number && digits.find_first_not_of("0123456789") == std::string_view::npos) {
      found[*number] = entry.path().string();
    }
  }
  if (error) throw bad_input("cannot read the folder '{}': {}", folder, error.message());
  return found;
}

// A tensor that carries an input's name goes to that input; the rest go by their numbers.
Inputs match_folder(const std::string& folder, const InputSettings& settings, Inputs inputs) {
  const Numbered files = numbered_entries(folder, "input_", ".pb");
  std::vector<std::string> names;
  for (const PlannedInput& input : inputs) names.push_back(input.recipe.name);
  if (files.size() != inputs.size()) {
    throw bad_input(
        "'{}' holds {} named input_N.pb, but the model takes {}: {}. Give --inputs an .npz "
        "archive, or a folder of .npz archives, of input_N.pb files or of test_data_set_N folders.",
        folder, count_text(files.size(), "file"), count_text(inputs.size(), "input"),
        list_text(names));
  }
  std::size_t position = 0;
  for (const auto& [number, path] : files) {
    const std::string name = read_file_header(path, inputs[position].declared).name;
    const auto named = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    PlannedInput& input = inputs[named < names.size() ? named : position];
    if (input.recipe.file) {
      throw bad_input(
          "'{}' and '{}' are both for the input '{}'. Give each tensor its input's name.",
          *input.recipe.file, path, input.recipe.name);
    }
    match_file(path, settings, input);
    ++position;
  }
  return inputs;
}

}  // namespace

// Hidden files are what a copy from macOS or an unfinished download leaves behind.
Words files_in(const std::string& folder, std::string_view extension) {
  Words paths;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::string name = lower_case(entry.path().filename().string());
    if (name.ends_with(extension) && !name.starts_with('.')) paths.push_back(entry.path().string());
  }
  std::ranges::sort(paths, is_naturally_before);
  return paths;
}

Words data_set_paths(const InputSettings& settings) {
  Words paths;
  for (const std::string& path : settings.archives) {
    Words inside;
    if (std::error_code absent; fs::is_directory(path, absent)) {
      for (const auto& [number, folder] : numbered_entries(path, "test_data_set_", "")) {
        inside.push_back(folder);
      }
      if (inside.empty() && numbered_entries(path, "input_", ".pb").empty())
        inside = files_in(path, ".npz");
    } else if (contains(path, "*") && !fs::exists(path, absent)) {
      throw bad_input(
          "there is no file '{}': the pattern matches nothing, or the shell did not expand it. "
          "Give --inputs the folder itself.",
          path);
    }
    if (inside.empty()) inside = {path};
    paths.insert(paths.end(), inside.begin(), inside.end());
  }
  return paths;
}

InputPlan plan_data_files(const Inputs& inputs, const InputSettings& settings,
                          std::vector<Warning>& warnings) {
  if (!settings.files.empty() || !settings.values.empty() || !settings.ranges.empty()) {
    throw bad_input(
        "--inputs gives every input, so it cannot be combined with --input, --value or --range. "
        "Use "
        "--input for each input that is read from a file.");
  }
  std::vector<Inputs> sets;
  for (const std::string& path : data_set_paths(settings)) {
    if (std::error_code unreadable; fs::is_directory(path, unreadable)) {
      sets.push_back(match_folder(path, settings, inputs));
    } else {
      match_archive(path, settings, sets.emplace_back(inputs));
    }
  }
  if (settings.fill || settings.int_fill_max) {
    warnings.push_back({"unused_flag",
                        "--fill and --int-fill-max are ignored: every input is "
                        "read from the --inputs file."});
  }
  InputPlan plan{.inputs = sets.front()};
  Inputs of_all_sets = sets.front();
  for (std::size_t i = 1; i < sets.size(); ++i) {
    auto& recipes = plan.further_sets.emplace_back();
    for (const PlannedInput& input : sets[i]) {
      recipes.push_back(of_all_sets.emplace_back(input).recipe);
    }
  }
  plan.axis_sizes = agreed_axis_sizes(of_all_sets);
  return plan;
}

}  // namespace ort_runner
