#include "cli/loose_words.hpp"

#include <filesystem>
#include <span>

#include "platform/system.hpp"

namespace ort_runner {
namespace {

Words as_a_shell_would(const std::string& word) {
  return kThisSystem.has_posix_shell || word.starts_with('-') ? Words{word}
                                                              : expand_wildcards(word);
}

bool names_a_data_set(const std::string& path) {
  const std::string slashed = with_slashes(path);
  std::string_view word = slashed;
  if (word.ends_with('/')) word.remove_suffix(1);
  return lower_case(word).ends_with(".npz") ||
         word.substr(word.rfind('/') + 1).starts_with("test_data_set_");
}

// What goes between a NAME=VALUE and the next word, if that word is more of it.
std::optional<std::string_view> glue(const Setting& row, std::string_view value,
                                     std::string_view next) {
  if (next.starts_with('=')) return " ";
  if (!contains(value, "=")) return std::nullopt;
  const bool is_list = row.takes_several || row.file == FileRole::kVariation;
  const bool may_be_empty = !is_list && row.file == FileRole::kNone;
  if (value.ends_with(" =") || (value.ends_with('=') && !may_be_empty)) return "";
  if (is_list && value.ends_with(',')) return "";
  const std::size_t sign = next.rfind('=');
  const bool is_entry = row.takes_several && sign != std::string_view::npos &&
                        next.find_first_not_of("0123456789x,", sign + 1) == std::string_view::npos;
  return is_entry ? std::optional(",") : std::nullopt;
}

}  // namespace

Words expand_wildcards(const std::string& pattern) {
  namespace fs = std::filesystem;
  const auto is_pattern = [](const std::string& text) {
    return contains(text, "*") || contains(text, "?");
  };
  const fs::path whole = pattern;
  if (!is_pattern(whole.relative_path().string())) return {pattern};
  std::vector<fs::path> found{whole.root_path()};
  std::error_code unreadable;
  for (const fs::path& step : whole.relative_path()) {
    const std::string wanted = kThisSystem.name_without_case(step.string());
    for (const fs::path& folder : std::exchange(found, {})) {
      if (!is_pattern(wanted)) {
        if (fs::exists(folder / step, unreadable)) found.push_back(folder / step);
        continue;
      }
      for (const auto& entry : fs::directory_iterator(folder / ".", unreadable)) {
        const std::string name = kThisSystem.name_without_case(entry.path().filename().string());
        if (fits_wildcards(name, wanted) && name.starts_with('.') == wanted.starts_with('.'))
          found.push_back(folder / entry.path().filename());
      }
    }
  }
  Words paths;
  for (const fs::path& path : found) paths.push_back(path.string());
  std::ranges::sort(paths, is_naturally_before);
  return paths.empty() ? Words{pattern} : paths;
}

Words regroup_words(const Words& words, const std::vector<Setting>& rows) {
  Words regrouped;
  std::span<const std::string> rest = words;
  const auto take = [&] { return std::exchange(rest, rest.subspan(1)).front(); };
  const auto has_more = [&] { return !rest.empty() && !rest.front().starts_with("--"); };
  while (!rest.empty() && rest.front() != "--") {
    const std::string word = take();
    const std::string flag(split(word, '=').front());
    const auto row = std::ranges::find(rows, flag, &Setting::flag);
    const bool is_joined = word.size() > flag.size() + 1;
    if (row == rows.end() || row->value.empty() || (!is_joined && rest.empty())) {
      std::ranges::move(as_a_shell_would(word), std::back_inserter(regrouped));
      continue;
    }
    if (!is_joined && rest.size() > 1 && rest.front() == "=") take();
    Words values{is_joined ? word.substr(flag.size() + 1) : take()};
    while (contains(row->value, "=") && has_more()) {
      const auto between = glue(*row, values.front(), rest.front());
      if (!between) break;
      values.front().append(*between).append(take());
    }
    if (flag == "--inputs" || flag == "--data") {
      values = as_a_shell_would(values.front());
      while (has_more() && names_a_data_set(rest.front()))
        std::ranges::move(as_a_shell_would(take()), std::back_inserter(values));
    }
    std::ranges::sort(values, is_naturally_before);
    for (const std::string& value : values) regrouped.insert(regrouped.end(), {flag, value});
  }
  regrouped.insert(regrouped.end(), rest.begin(), rest.end());
  return regrouped;
}

}  // namespace ort_runner
