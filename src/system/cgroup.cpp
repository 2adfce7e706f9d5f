#include "system/cgroup.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "core/text.hpp"
#include "system/file.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

// The group's folder and each above it. A container sees only some of them; the rest do not exist.
std::vector<fs::path> group_folders(const fs::path& root, std::string_view controller) {
  std::vector<fs::path> folders;
  const std::string groups = read_text(root / "proc/self/cgroup").value_or("");
  for (const std::string_view line : split(groups, '\n')) {
    const auto fields = split(line, ':');
    if (fields.size() < 3) continue;
    const bool is_v2 = fields[1].empty();
    if (!is_v2 && std::ranges::count(split(fields[1], ','), controller) == 0) continue;
    folders.push_back(root / "sys/fs/cgroup" / (is_v2 ? "" : controller));
    const fs::path group(line.substr(fields[0].size() + fields[1].size() + 2));
    for (const fs::path& step : group.relative_path()) folders.push_back(folders.back() / step);
  }
  return folders;
}

// Empty for "max" and -1, which mean no limit.
std::optional<std::uint64_t> read_number(const fs::path& file, std::size_t word = 0) {
  const std::string text = read_text(file).value_or("");
  const auto words = split(text, ' ');
  return word < words.size() ? leading_number(words[word]) : std::nullopt;
}

template <class T>
void keep_smaller(std::optional<T>& least, T value) {
  least = std::min(least.value_or(value), value);
}

}  // namespace

std::optional<double> cgroup_cpu_quota(const fs::path& root) {
  std::optional<double> least;
  const auto consider = [&](std::optional<std::uint64_t> quota,
                            std::optional<std::uint64_t> period) {
    if (quota && period && *period > 0) {
      keep_smaller(least, static_cast<double>(*quota) / static_cast<double>(*period));
    }
  };
  for (const fs::path& folder : group_folders(root, "cpu")) {
    consider(read_number(folder / "cpu.max"), read_number(folder / "cpu.max", 1));
    consider(read_number(folder / "cpu.cfs_quota_us"), read_number(folder / "cpu.cfs_period_us"));
  }
  return least;
}

std::optional<std::uint64_t> cgroup_memory_limit(const fs::path& root) {
  std::optional<std::uint64_t> least;
  for (const fs::path& folder : group_folders(root, "memory")) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      if (const auto limit = read_number(folder / name)) keep_smaller(least, *limit);
    }
  }
  return least;
}

}  // namespace ort_runner
