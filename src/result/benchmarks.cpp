#include "result/benchmarks.hpp"

#include "core/error.hpp"
#include "result/output_folder.hpp"

namespace ort_runner {
namespace {

bool fits_pattern(std::string_view name, std::string_view pattern) {
  const bool has_wildcard = pattern.find_first_of("*?") != std::string_view::npos;
  return has_wildcard ? fits_wildcards(name, pattern) : contains(name, pattern);
}

}  // namespace

Benchmarks benchmarks_of(Result result) {
  if (auto* suite = std::get_if<Suite>(&result.body)) return std::move(suite->benchmarks);
  const ModelResult& model = result.first_run().model;
  Benchmarks one(1);
  one.front() = {.name = name_of_model(
                     with_slashes(model.folder ? *model.folder + "/model" : model.file.path)),
                 .kind = result.kind,
                 .created_at = std::move(result.created_at),
                 .command_line = std::move(result.command_line),
                 .body = measurement_of(std::move(result.body))};
  return one;
}

Measurement measurement_of(Result::Body body) {
  if (auto* run = std::get_if<Run>(&body)) return std::move(*run);
  if (auto* accuracy = std::get_if<Accuracy>(&body)) return std::move(*accuracy);
  return std::get<Comparison>(std::move(body));
}

Result result_of(Benchmark benchmark) {
  return {
      .schema_version = kSchemaVersion,
      .kind = benchmark.kind,
      .created_at = std::move(benchmark.created_at),
      .command_line = std::move(benchmark.command_line),
      .body = std::visit([](auto& held) { return Result::Body(std::move(held)); }, benchmark.body)};
}

std::set<std::string> chosen_names(const Words& names, const Words& patterns) {
  if (patterns.empty()) return {names.begin(), names.end()};
  std::set<std::string> chosen;
  for (const std::string& pattern : patterns) {
    const bool is_name = std::ranges::count(names, pattern) > 0;
    Words found;
    std::ranges::copy_if(names, std::back_inserter(found), [&](const std::string& name) {
      return is_name ? name == pattern : fits_pattern(name, pattern);
    });
    if (found.empty()) {
      throw bad_input("--only {}: no benchmark has such a name. There are {}.", shell_word(pattern),
                      list_text(names));
    }
    chosen.insert(found.begin(), found.end());
  }
  return chosen;
}

}  // namespace ort_runner
