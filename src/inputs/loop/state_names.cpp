#include "inputs/loop/state_names.hpp"

#include <algorithm>
#include <cctype>

#include "core/text.hpp"
#include "inputs/sizes/name_words.hpp"

namespace ort_runner {
namespace {

std::string stem_of(std::string_view name) {
  std::string words = words_of(name);
  constexpr std::string_view kLongPast = " past key values";
  if (words.starts_with(kLongPast)) words.erase(0, kLongPast.size());
  std::string stem;
  for (const std::string_view word : split(words, ' ')) {
    if (!has_any(words_of(word), "in,out,input,output,past,present,new,next,prev,old,updated")) {
      stem += word;
    }
  }
  for (const char c : name) {
    if (std::isdigit(static_cast<unsigned char>(c)) != 0) stem += c;
  }
  return stem;
}

}  // namespace

bool names_state(std::string_view name) {
  return has_any(words_of(name),
                 "state,states,cache,caches,cached,past,present,hidden,h,c,hx,cx,hn,cn,cell,mem,"
                 "memory,carry,acc,prev,previous,history,buffer");
}

bool have_one_stem(std::string_view output, std::string_view input) {
  return stem_of(output) == stem_of(input);
}

std::size_t name_likeness(std::string_view output, std::string_view input) {
  const std::string made = stem_of(output);
  const std::string taken = stem_of(input);
  if (made == taken) return std::string::npos;
  // One letter in common is chance, unless that is all of a name.
  const auto shared =
      static_cast<std::size_t>(std::ranges::mismatch(made, taken).in1 - made.begin());
  return shared > 1 || shared == taken.size() ? shared : 0;
}

}  // namespace ort_runner
