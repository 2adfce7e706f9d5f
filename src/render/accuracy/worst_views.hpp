#pragma once

#include "render/accuracy/worst_samples.hpp"

namespace ort_runner {

// "17 in dog.jpg", "talk.wav, chunk 3"
std::string name_of_worst(const WorstSample& worst);

// A text in stretches, each with whether the other text lacks it.
using MarkedText = std::vector<std::pair<std::string, bool>>;

// By words, without their case and punctuation, or by letters where each is one word.
std::pair<MarkedText, MarkedText> marked_differences(std::string_view first,
                                                     std::string_view second);

// "keeps 3 of 5, adds 1"
std::string kept_boxes_text(const WorstSample& worst);

// A card for each sample that has a picture, boxes or a text. Empty if none has.
std::optional<Figure> worst_samples_figure(const WorstOfCase& one);

}  // namespace ort_runner
