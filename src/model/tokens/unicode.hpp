#pragma once

#include <string>
#include <string_view>
#include <vector>

// What counting words needs to know of Unicode.
namespace ort_runner {

// What is not UTF-8 becomes U+FFFD.
std::u32string code_points(std::string_view text);
std::string utf8_of(std::u32string_view letters);

// In lower case, without punctuation, and with one space between words.
std::u32string plain_text(std::string_view text);

// Of a plain text. In a script without spaces, such as Chinese or Thai, each character is one.
std::vector<std::u32string_view> words_in(std::u32string_view plain);

}  // namespace ort_runner
