#include "spec/data_set_source.hpp"

#include <filesystem>
#include <set>

#include "core/text.hpp"

namespace ort_runner {

std::optional<std::string> data_set_source(const InputPlan& plan, std::size_t set) {
  if (set < plan.cycle.size()) return sizes_text(plan.cycle[set]);
  std::set<std::string> files;
  std::set<std::string> folders;
  for (const InputRecipe& input : plan.recipes(set)) {
    if (!input.is_read()) continue;
    const std::string path = input.archive.value_or(input.file.value_or(""));
    files.insert(input.row > 0U ? fmt::format("{}, chunk {}", path, input.row.value()) : path);
    if (path.ends_with(".pb")) folders.insert(std::filesystem::path(path).parent_path().string());
  }
  if (folders.size() == 1 && !folders.begin()->empty()) return *folders.begin();
  return files.empty() ? std::nullopt : std::optional(list_text({files.begin(), files.end()}));
}

}  // namespace ort_runner
