#pragma once

#include <string>
#include <string_view>

namespace ort_runner {

// "attentionMask:0" gives " attention mask ", so that whole words can be looked for.
std::string words_of(std::string_view name);

// `wanted` is a list with commas, whose entries may have several words.
bool has_any(const std::string& words, std::string_view wanted);

// Of words from words_of(): "x_lens", "ilens", "seqlen".
bool names_a_length(const std::string& words);

// "num_frames", "n_samples"
bool counts_steps(const std::string& words);

}  // namespace ort_runner
