#include "model/tokens/unicode.hpp"

#include <algorithm>
#include <bit>

#include "model/tokens/unicode_tables.hpp"

namespace ort_runner {
namespace {

// Null if none holds it.
template <class Range, std::size_t Count>
const Range* range_with(char32_t letter, const std::array<Range, Count>& ranges) {
  const auto found = std::ranges::lower_bound(ranges, letter, {}, &Range::last);
  return found != ranges.end() && found->first <= letter ? &*found : nullptr;
}

char32_t small_letter(char32_t letter) {
  const CapitalRange* range = range_with(letter, kCapitalLetters);
  if (range == nullptr || (letter - range->first) % range->stride != 0) return letter;
  return static_cast<char32_t>(static_cast<int>(letter) + range->shift);
}

}  // namespace

std::u32string code_points(std::string_view text) {
  constexpr std::array<char32_t, 5> kLeastOfLength{0, 0x110000, 0x80, 0x800, 0x10000};
  std::u32string letters;
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    char32_t letter = lead & (0x7FU >> length);
    std::size_t read = 1;
    for (; read < length && at < text.size() && (text[at] & 0xC0) == 0x80; ++read)
      letter = (letter << 6U) | (static_cast<unsigned char>(text[at++]) & 0x3FU);
    const bool is_valid = read >= length && length < kLeastOfLength.size() &&
                          letter >= kLeastOfLength.at(length) && letter < 0x110000 &&
                          (letter < 0xD800 || letter > 0xDFFF);
    letters += is_valid ? letter : U'\uFFFD';
  }
  return letters;
}

std::string utf8_of(std::u32string_view letters) {
  std::string text;
  for (const char32_t letter : letters) {
    unsigned more = 0;
    for (const char32_t least : {0x80U, 0x800U, 0x10000U}) more += letter >= least ? 1 : 0;
    text += static_cast<char>((more == 0 ? 0 : 0xFF80U >> more) | (letter >> (6 * more)));
    while (more-- > 0) text += static_cast<char>(0x80U | ((letter >> (6 * more)) & 0x3FU));
  }
  return text;
}

std::u32string plain_text(std::string_view text) {
  std::u32string plain;
  for (const char32_t letter : code_points(text)) {
    if (range_with(letter, kSpaceLetters) != nullptr) {
      if (!plain.empty() && plain.back() != ' ') plain += ' ';
    } else if (range_with(letter, kPunctuationLetters) == nullptr) {
      plain += small_letter(letter);
    }
  }
  if (plain.ends_with(' ')) plain.pop_back();
  return plain;
}

std::vector<std::u32string_view> words_in(std::u32string_view plain) {
  const auto stands_alone = [](char32_t letter) {
    return letter == ' ' || range_with(letter, kUnspacedLetters) != nullptr;
  };
  std::vector<std::u32string_view> words;
  while (!plain.empty()) {
    const auto length = std::max<std::size_t>(
        static_cast<std::size_t>(std::ranges::find_if(plain, stands_alone) - plain.begin()), 1);
    if (plain.front() != ' ') words.push_back(plain.substr(0, length));
    plain.remove_prefix(length);
  }
  return words;
}

}  // namespace ort_runner
