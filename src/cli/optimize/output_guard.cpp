#include "cli/optimize/output_guard.hpp"

#include "cli/report_file.hpp"
#include "core/error.hpp"
#include "result/output_folder.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

bool is_or_holds(const fs::path& place, const fs::path& file) {
  std::error_code absent;
  const fs::path outer = real_path(place);
  // A link is replaced along with its folder, wherever it points.
  const auto lies_in_it = [&](const fs::path& inner) {
    return std::ranges::mismatch(outer, inner).in1 == outer.end();
  };
  return fs::equivalent(place, file, absent) || lies_in_it(real_path(file)) ||
         lies_in_it(real_path(fs::absolute(file).parent_path()) / file.filename());
}

std::optional<std::string> needed_file_at(const fs::path& place,
                                          const std::vector<const ModelSet*>& models,
                                          const Options& options) {
  for (const ModelSet* model : models) {
    for (const ModelFile& file : model->all_files()) {
      if (is_or_holds(place, file.path))
        return fmt::format(
            "'{}', which is {}", file.path,
            model == models.front() ? "the original or its weights" : "a --candidate");
    }
  }
  std::vector<NamedPath> others = named_paths(options);
  std::erase_if(others, [](const NamedPath& other) { return other.is_written; });
  for (const auto& path : {options.report_path, options.output_dir}) {
    if (path) others.push_back({*path});
  }
  for (const NamedPath& other : others) {
    if (is_or_holds(place, other.path))
      return fmt::format("'{}', which this command uses", other.path);
  }
  return std::nullopt;
}

std::optional<std::string> stranger_in(const Delivery& delivery) {
  std::error_code absent;
  const fs::path& output = delivery.output();
  if (!fs::exists(output, absent)) return std::nullopt;
  if (!delivery.is_folder()) {
    if (!fs::is_regular_file(output, absent)) return "a folder, a pipe or a device";
    if (lower_case(output.extension().string()) == ".onnx") return std::nullopt;
    return "a file that is no model";
  }
  if (!fs::is_directory(output, absent)) return "a file, though the model is a folder";
  if (is_or_holds(output, fs::current_path())) return "the working directory";
  const std::vector<fs::path> ours = delivery.targets();
  for (const auto& entry : fs::recursive_directory_iterator(output)) {
    if (!entry.is_directory() && std::ranges::count(ours, entry.path()) == 0)
      return fmt::format("a folder with other files, such as '{}'",
                         entry.path().filename().string());
  }
  return std::nullopt;
}

}  // namespace

void guard_output(const Delivery& delivery, const std::vector<const ModelSet*>& models,
                  const Options& options) {
  const std::string typed = options.optimize.output.value_or("");
  std::vector<fs::path> places = delivery.targets();
  places.push_back(delivery.output());
  std::optional<std::string> lost;
  for (const fs::path& place : places) {
    if (!lost) lost = needed_file_at(place, models, options);
  }
  if (!lost) lost = stranger_in(delivery);
  if (lost) throw bad_input("--output '{}' would overwrite {}. Name another place.", typed, *lost);
  std::error_code error;
  fs::create_directories(delivery.output().parent_path(), error);
  if (const auto problem =
          error ? error.message() : why_unwritable(delivery.output().parent_path())) {
    throw bad_input("cannot write --output '{}': {}. Name a place in a writable folder.", typed,
                    *problem);
  }
}

}  // namespace ort_runner
