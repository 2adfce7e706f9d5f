#include "spec/data_set_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/text.hpp"

namespace ort_runner {

std::optional<std::string> data_set_source(const InputPlan& plan, std::size_t set) {
  if (set < plan.cycle.size()) return sizes_text(plan.cycle[set]);
  if (set < plan.set_names.size()) return plan.set_names[set];
  std::set<std::string> files;
  std::set<std::string> folders;
  std::uint64_t chunk = 0;
  for (const InputRecipe& input : plan.recipes(set)) {
    if (!input.is_read()) continue;
    const std::string path = input.archive.value_or(input.file.value_or(""));
    files.insert(path);
    chunk = std::max(chunk, input.row.value_or(0));
    if (path.ends_with(".pb")) folders.insert(std::filesystem::path(path).parent_path().string());
  }
  if (folders.size() == 1 && !folders.begin()->empty()) return *folders.begin();
  if (files.empty()) return std::nullopt;
  const std::string names = list_text({files.begin(), files.end()});
  return chunk > 0 ? fmt::format("{}, chunk {}", names, chunk) : names;
}

}  // namespace ort_runner
