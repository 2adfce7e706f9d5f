#include "experiment/loop/media_length.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/elements.hpp"
#include "inputs/data/data_source.hpp"
#include "inputs/sizes/name_words.hpp"

namespace ort_runner {
namespace {

Tensor tensor_of(const InputRecipe& recipe) {
  return std::move(make_inputs({recipe}).front().tensor);
}

// Padding is the last frame over and over: silence, zeros, or either after normalising each band.
std::size_t frames_before_padding(const Tensor& signal) {
  const auto frames = static_cast<std::size_t>(signal.shape().back());
  std::size_t filled = 0;
  for (std::size_t row = 0; row < signal.count(); row += frames) {
    const std::uint64_t last = bits_at(signal, row + frames - 1);
    std::size_t end = frames;
    while (end > filled && bits_at(signal, row + end - 1) == last) --end;
    filled = end;
  }
  // One frame that is like no other is media.
  return filled + 1 == frames ? frames : filled;
}

// The share that a given mask shows, over frames or over samples.
double unmasked_share(const std::vector<InputRecipe>& set) {
  for (const InputRecipe& recipe : set) {
    const std::string words = words_of(recipe.name);
    if (!recipe.is_read() || !has_any(words, "mask") || has_any(words, "decoder")) continue;
    const Tensor mask = tensor_of(recipe);
    if (mask.count() == 0) continue;
    // The media comes first, whichever value marks it.
    std::size_t shown = mask.count();
    while (bits_at(mask, shown - 1) != bits_at(mask, 0)) --shown;
    if (shown < mask.count()) return static_cast<double>(shown) / static_cast<double>(mask.count());
  }
  return 1;
}

}  // namespace

void measure_clips(const InputPlan& inputs, Media& media) {
  if (!media.padded_input) return;
  const double window_ms = media.call_ms.value();
  std::vector<double> lengths;
  for (const std::vector<InputRecipe>& set : inputs.all_sets()) {
    const InputRecipe& signal = *std::ranges::find(set, *media.padded_input, &InputRecipe::name);
    if (!signal.is_read()) break;
    const auto filled = static_cast<double>(frames_before_padding(tensor_of(signal)));
    if (filled == 0) break;
    lengths.push_back(std::min(window_ms * filled / static_cast<double>(signal.shape.back()),
                               window_ms * unmasked_share(set)));
  }
  if (lengths.size() < inputs.set_count()) {
    media.source = "a full window of " + media.source;
    return;
  }
  media.set_ms = std::move(lengths);
  media.source =
      fmt::format("'{}' less its padding, in a window of {}", *media.padded_input, media.source);
}

}  // namespace ort_runner
