#include "inputs/sizes/name_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/text.hpp"

namespace ort_runner {

std::string words_of(std::string_view name) {
  std::string words = " ";
  bool after_lower = false;
  for (const unsigned char c : name) {
    const bool is_letter = std::isalpha(c) != 0;
    if (words.back() != ' ' && (!is_letter || (after_lower && std::isupper(c) != 0))) words += ' ';
    if (is_letter) words += static_cast<char>(std::tolower(c));
    after_lower = std::islower(c) != 0;
  }
  return words.back() == ' ' ? words : words + ' ';
}

bool has_any(const std::string& words, std::string_view wanted) {
  return std::ranges::any_of(split(wanted, ','), [&](std::string_view word) {
    return contains(words, fmt::format(" {} ", word));
  });
}

}  // namespace ort_runner
