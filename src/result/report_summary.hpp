#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <utility>

// Nine tenths of a report are its guide and its samples. Stepping over them is far quicker than
// parsing them.
namespace ort_runner {

template <class Char>
class JsonScanner {
 public:
  using Text = std::basic_string_view<Char>;

  explicit JsonScanner(Text text) : text_(text) {}

  bool has_at(std::size_t at, std::string_view word) const {
    return at <= text_.size() && std::ranges::equal(text_.substr(at, word.size()), word);
  }

  // Each of these gives the text's size if that ends too soon.
  std::size_t after_separators(std::size_t at) const {
    while (at < text_.size() && (text_[at] <= ' ' || text_[at] == ':' || text_[at] == ',')) ++at;
    return at;
  }

  std::size_t after_string(std::size_t quote) const {
    while ((quote = text_.find(Char{'"'}, quote + 1)) != Text::npos) {
      if ((quote - text_.find_last_not_of(Char{'\\'}, quote - 1)) % 2 == 1) return quote + 1;
    }
    return text_.size();
  }

  std::size_t after_brackets(std::size_t at) const {
    for (std::size_t depth = 0; at < text_.size();) {
      const Char c = text_[at];
      at = c == '"' ? after_string(at) : at + 1;
      if (c == '{' || c == '[') ++depth;
      if ((c == '}' || c == ']') && --depth == 0) break;
    }
    return at;
  }

 private:
  Text text_;
};

template <class Char>
bool may_be_report(std::basic_string_view<Char> text) {
  constexpr std::string_view kKey = R"("schema_version")";
  const auto head = text.substr(0, 64);
  return head.find(Char{'{'}) < head.find(Char{'['}) &&
         text.find(std::basic_string<Char>(kKey.begin(), kKey.end())) != text.npos;
}

// With null in place of each bulky object, and such lists empty.
template <class Char>
std::basic_string<Char> summary_of(std::basic_string_view<Char> text) {
  constexpr std::string_view kSamples = R"("samples_ms")";
  constexpr std::string_view kSets = R"("sample_sets")";
  constexpr std::array<std::string_view, 5> kBulky{R"("documentation")", kSamples, R"("warmup_ms")",
                                                   R"("profile")", R"("part_profiles")"};
  const JsonScanner<Char> scanner(text);
  const auto has_sets_at = [&](std::size_t at) {
    return scanner.has_at(at, kSets) &&
           !scanner.has_at(scanner.after_separators(at + kSets.size()), "[]");
  };
  std::basic_string<Char> kept;
  std::size_t copied = 0;
  for (std::size_t at = 0; (at = text.find(Char{'"'}, at)) != text.npos;) {
    const std::size_t key = std::exchange(at, scanner.after_string(at));
    if (!scanner.has_at(at, ":") ||
        std::ranges::none_of(kBulky, [&](auto name) { return scanner.has_at(key, name); }))
      continue;
    const std::size_t value = scanner.after_separators(at);
    if (!scanner.has_at(value, "[") && !scanner.has_at(value, "{")) continue;
    at = scanner.after_brackets(value);
    if (scanner.has_at(key, kSamples) && has_sets_at(scanner.after_separators(at))) continue;
    const std::string_view nothing = text[value] == '[' ? "[]" : "null";
    kept.append(text.substr(copied, value - copied)).append(nothing.begin(), nothing.end());
    copied = at;
  }
  kept.append(text.substr(copied));
  return kept;
}

}  // namespace ort_runner
