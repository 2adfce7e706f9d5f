#include "cli/case_list.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "cli/host/host.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "platform/system.hpp"
#include "spec/values.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostCases = 64;

struct Variant {
  std::string label;
  std::vector<std::string> words;
};

using Variants = std::vector<Variant>;

Setting run_setting(const std::string& name) {
  Words names;
  for (const Setting& row : settings_of(kRun)) {
    if (row.flag == "--" + name) return row;
    names.push_back(row.flag.substr(row.flag.rfind("--") + 2));
  }
  const auto meant = close_name(name, names);
  throw bad_input("--vary: there is no run flag --{0}. Did you mean {1}dim:{0} for an axis?", name,
                  meant ? *meant + ", or " : "");
}

// "threads=1,2", "dim:seq=16,64" or "fix-dims=off,on". The value "default" leaves the flag out.
Variants variants_of(std::string_view text, const Options& options) {
  static constexpr std::array<std::string_view, 6> kSwitch{"off", "on", "false", "true", "0", "1"};
  const auto [target, values] = parse_key_value(text);
  const std::size_t colon = target.find(':');
  std::string name = target.substr(0, colon);
  name.erase(0, name.find_first_not_of('-'));
  std::ranges::replace(name, '_', '-');
  const std::string key = colon == std::string::npos ? "" : target.substr(colon + 1) + "=";
  const std::string label = key.empty() ? name + "=" : key;
  const Setting row = run_setting(name);
  if (key.empty() && row.value.find('=') != std::string::npos) {
    throw bad_input("--vary {}: name the key after a colon, as in {}:NAME=a,b", shell_word(text),
                    name);
  }
  try {
    if (row.flag == "--dim" || row.value == "N") refuse_thousands(values);
    if (row.takes_several && split_entries(text).size() > 1) {
      throw bad_input("give each name a --vary of its own");
    }
  } catch (const Error& error) {
    throw bad_input("--vary {}: {}", shell_word(text), error.what());
  }
  const bool is_set_for_all = options.given_flags.contains(
      key.empty() ? row.flag : fmt::format("{} {}", row.flag, target.substr(colon + 1)));
  Variants variants;
  for (const std::string_view raw : split(values, ',')) {
    const std::string value(trim(raw));
    Variant variant{label + value};
    if (value.empty()) throw bad_input("--vary {}: a value is empty", shell_word(text));
    if (value != "default" && !row.value.empty()) variant.words = {row.flag, key + value};
    if (value != "default" && row.value.empty() && parse_choice(value, kSwitch) % 2 == 1)
      variant.words = {row.flag};
    if (variant.words.empty() && is_set_for_all) {
      throw bad_input("--vary {}: {} is also given for all cases. Remove it there.",
                      shell_word(text), row.flag);
    }
    // Without either flag, a language model generates.
    if (row.flag == "--generate" && value != "default" && variant.words.empty())
      variant.words = {"--single-call"};
    variants.push_back(std::move(variant));
  }
  return variants;
}

Variants combine(const Variants& outer, const Variants& inner) {
  if (inner.empty()) return outer;
  if (outer.size() * inner.size() > kMostCases) {
    throw bad_input("that makes more than {} cases. Vary fewer things at once.", kMostCases);
  }
  Variants all;
  for (const Variant& first : outer) {
    for (const Variant& second : inner) {
      all.push_back({std::string(trim(first.label + " " + second.label)), first.words});
      all.back().words.insert(all.back().words.end(), second.words.begin(), second.words.end());
    }
  }
  return all;
}

void number_repeats(std::vector<std::string>& labels) {
  std::map<std::string, int> seen;
  for (std::string& label : labels) {
    if (const int count = ++seen[label]; count > 1) label += fmt::format(" ({})", count);
  }
}

}  // namespace

std::vector<std::string> split_words(std::string_view text, const Host* host) {
  const bool is_posix = host != nullptr ? host->has_posix_shell() : kThisSystem.has_posix_shell;
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && trim(text.substr(i, 1)).empty()) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
    } else {
      // On Windows a backslash separates folders, so there it escapes only a quote.
      const bool escapes = c == '\\' && quote != '\'' && i + 1 < text.size() &&
                           (is_posix || text[i + 1] == '"' || text[i + 1] == '\'');
      words.back() += escapes ? text[++i] : c;
    }
  }
  if (quote != 0) throw bad_input("--case {}: a quote is not closed", shell_word(text));
  return words;
}

std::vector<std::string> labels_of_paths(const std::vector<std::string>& paths) {
  Words slashed;
  std::ranges::transform(paths, std::back_inserter(slashed), with_slashes);
  const std::size_t different = std::set(slashed.begin(), slashed.end()).size();
  std::vector<std::string> labels;
  for (std::size_t depth = 1; std::set(labels.begin(), labels.end()).size() < different; ++depth) {
    labels.clear();
    for (const std::string& path : slashed) {
      const auto parts = split(path, '/');
      labels.push_back(
          fmt::format("{}", fmt::join(std::span(parts).last(std::min(depth, parts.size())), "/")));
    }
  }
  number_repeats(labels);
  return labels;
}

Case case_with(const Options& options, const std::vector<std::string>& words) {
  Options own = options;
  own.given_flags.clear();
  own.models.clear();
  read_words(words, own);
  for (const Setting& row : settings_of(options.command)) {
    if (row.is_for_all_cases && own.given_flags.contains(row.flag)) {
      throw bad_input("{} is for the whole comparison. Give it outside --case and --vary.",
                      row.flag);
    }
  }
  own.given_flags.insert(options.given_flags.begin(), options.given_flags.end());
  return finished_case(own);
}

std::vector<LabelledCase> list_cases(const Options& options) {
  Variants all(1);
  Variants models;
  Words paths = options.models;
  for (std::string& path : paths) path = as_typed(path, options);
  const auto model_labels = labels_of_paths(paths);
  for (std::size_t i = 0; paths.size() > 1 && i < paths.size(); ++i) {
    models.push_back({model_labels[i], {"--model", paths[i]}});
  }
  all = combine(all, models);
  Variants whole_cases;
  for (const std::string& text : options.cases) {
    whole_cases.push_back({trim(text).empty() ? "defaults" : std::string(trim(text)),
                           split_words(text, options.host)});
  }
  all = combine(all, whole_cases);
  for (const std::string& text : options.variations) all = combine(all, variants_of(text, options));
  if (all.size() < 2) {
    throw bad_input(
        "{} needs two cases or more: give several models, --vary NAME=a,b or two --case 'FLAGS'",
        options.command == kAccuracy ? "accuracy" : "compare");
  }
  std::vector<std::string> labels;
  labels.reserve(all.size());
  for (const Variant& variant : all) labels.push_back(variant.label);
  number_repeats(labels);
  std::vector<LabelledCase> cases;
  cases.reserve(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    cases.push_back({labels[i], all[i].words, case_with(options, all[i].words)});
  }
  return cases;
}

}  // namespace ort_runner
