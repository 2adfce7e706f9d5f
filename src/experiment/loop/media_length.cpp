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
// Where that frame is as common elsewhere, as with padding in front or with noise that sometimes
// reaches the floor, the end of the media does not show.
std::optional<double> unpadded_share(const Tensor& signal) {
  const auto frames = static_cast<std::size_t>(signal.shape().back());
  std::vector<bool> is_like_last(frames, true);
  for (std::size_t row = 0; row < signal.count(); row += frames) {
    const std::uint64_t last = bits_at(signal, row + frames - 1);
    for (std::size_t at = 0; at < frames; ++at) {
      if (is_like_last[at] && bits_at(signal, row + at) != last) is_like_last[at] = false;
    }
  }
  std::size_t filled = frames;
  while (filled > 0 && is_like_last[filled - 1]) --filled;
  const std::size_t padded = frames - filled;
  const auto alike =
      static_cast<std::size_t>(std::count(is_like_last.begin(), is_like_last.end(), true));
  if (filled == 0 || padded < 2 || alike - padded >= padded) return std::nullopt;
  return static_cast<double>(filled) / static_cast<double>(frames);
}

// The share that a given mask shows, over frames or over samples.
std::optional<double> unmasked_share(const std::vector<InputRecipe>& set) {
  for (const InputRecipe& recipe : set) {
    const std::string words = words_of(recipe.name);
    if (!recipe.is_read() || !has_any(words, "mask") || has_any(words, "decoder")) continue;
    const Tensor mask = tensor_of(recipe);
    std::size_t marked = 0;
    for (std::size_t i = 0; i < mask.count(); ++i) marked += element_at(mask, i) != 0 ? 1 : 0;
    if (mask.count() == 0) continue;
    const double share = static_cast<double>(marked) / static_cast<double>(mask.count());
    // A padding mask that starts with zeros marks the padding, and any other marks the media.
    if (has_any(words, "padding") && element_at(mask, 0) == 0) return 1 - share;
    if (marked > 0) return share;
  }
  return std::nullopt;
}

// Spectra always fill a window, even where the export leaves their length open.
bool has_free_length(const ModelInfo& encoder, const InputRecipe& signal) {
  const auto input = std::ranges::find(encoder.inputs, signal.name, &ValueInfo::name);
  if (signal.shape.size() > 2 || input == encoder.inputs.end()) return false;
  const std::vector<Axis> axes = input->type.axes.value_or(std::vector<Axis>());
  return axes.empty() || axes.back().is_open();
}

std::optional<double> filled_share(const ModelInfo& encoder, const std::vector<InputRecipe>& set,
                                   const InputRecipe& signal) {
  if (!signal.is_read()) return std::nullopt;
  const auto unpadded = unpadded_share(tensor_of(signal));
  const auto unmasked = unmasked_share(set);
  if (!unpadded && !unmasked && !has_free_length(encoder, signal)) return std::nullopt;
  return std::min(unpadded.value_or(1), unmasked.value_or(1));
}

}  // namespace

void measure_clips(const ModelInfo& encoder, const InputPlan& inputs, Media& media) {
  if (!media.padded_input) return;
  const double window_ms = media.call_ms.value();
  std::vector<double> lengths;
  bool has_known_length = false;
  for (const std::vector<InputRecipe>& set : inputs.all_sets()) {
    const InputRecipe& signal = *std::ranges::find(set, *media.padded_input, &InputRecipe::name);
    const auto share = filled_share(encoder, set, signal);
    (share ? has_known_length : media.has_unknown_length) = true;
    lengths.push_back(window_ms * share.value_or(1));
  }
  if (!has_known_length) {
    media.source = "a full window of " + media.source;
    return;
  }
  media.set_ms = std::move(lengths);
  media.source =
      fmt::format("'{}' less its padding, in a window of {}", *media.padded_input, media.source);
}

}  // namespace ort_runner
