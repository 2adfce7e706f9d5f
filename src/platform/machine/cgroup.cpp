#include "platform/machine/cgroup.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "core/text.hpp"
#include "platform/file.hpp"
#include "platform/machine/proc_text.hpp"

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

std::optional<double> quota_of(const fs::path& group) {
  auto quota = read_number(group / "cpu.max");
  auto period = read_number(group / "cpu.max", 1);
  if (!quota) {
    quota = read_number(group / "cpu.cfs_quota_us");
    period = read_number(group / "cpu.cfs_period_us");
  }
  if (!quota || period.value_or(0) == 0) return std::nullopt;
  return static_cast<double>(*quota) / static_cast<double>(*period);
}

}  // namespace

std::optional<double> cgroup_cpu_quota(const fs::path& root) {
  std::optional<double> least;
  for (const fs::path& folder : group_folders(root, "cpu")) {
    if (const auto quota = quota_of(folder)) keep_smaller(least, *quota);
  }
  return least;
}

std::optional<Throttling> cgroup_throttling(const fs::path& root) {
  std::optional<Throttling> total;
  for (const fs::path& folder : group_folders(root, "cpu")) {
    const std::string stat = quota_of(folder) ? read_word(folder / "cpu.stat") : "";
    const auto number = [&](std::string_view key) {
      return leading_number(find_field(stat, key, ' ').value_or(""));
    };
    if (!number("nr_throttled")) continue;
    if (!total) total = Throttling{};
    total->periods += *number("nr_throttled");
    total->ms += (static_cast<double>(number("throttled_usec").value_or(0)) / 1e3) +
                 (static_cast<double>(number("throttled_time").value_or(0)) / 1e6);
  }
  return total;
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
