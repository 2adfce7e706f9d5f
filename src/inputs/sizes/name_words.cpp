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

bool names_a_length(const std::string& words) {
  return std::ranges::any_of(split(words, ' '), [](std::string_view word) {
    const std::size_t at = word.rfind("len");
    if (at == std::string_view::npos) return false;
    const bool measures = at <= 1 || has_any(words_of(word.substr(0, at)),
                                             "seq,src,tgt,in,input,feat,feats,wav,audio,mel,text");
    return measures && has_any(words_of(word.substr(at)), "len,lens,length,lengths");
  });
}

bool counts_steps(const std::string& words) {
  return has_any(words,
                 "num frames,n frames,nframes,frame count,num samples,n samples,nsamples,"
                 "sample count,num tokens,n tokens,ntokens,token count");
}

}  // namespace ort_runner
