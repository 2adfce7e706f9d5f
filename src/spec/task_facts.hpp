#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/tensor.hpp"
#include "core/text.hpp"

namespace ort_runner {

// clang-format off
enum class TaskKind : std::uint8_t { kClasses, kSegments, kBoxes, kMap, kText, kEmbedding, kSignal };
inline constexpr std::array<std::string_view, 7> kTaskNames{"classes", "segments", "boxes", "map",
                                                            "text", "embedding", "signal"};
// clang-format on
constexpr const auto& names_of(TaskKind) { return kTaskNames; }

// What a model's graph and files, and the flags, say about the meaning of its outputs.
struct TaskFacts {
  std::optional<TaskKind> asked;      // by --task
  std::optional<std::string> output;  // by --scored-output
  KeyValues metadata;                 // the model's own
  std::string architecture;           // from config.json: "DetrForObjectDetection"
  Words class_names;                  // by number
  // By output: the operator that makes it, behind any that only move, cast or quantise values.
  KeyValues last_operators;
  bool has_nms = false;
  Words input_names;
  std::vector<Shape> input_shapes;  // of the first sample

  // Token numbers as text. Empty without a tokeniser.
  std::function<std::string(const std::vector<std::int64_t>&)> text_of_tokens;
  bool generates = false;  // its step makes tokens
  bool is_stream = false;  // its samples are the chunks of recordings, in order

  std::optional<std::string> mask_input;  // the one that tells tokens from padding
  std::string pooling = "mean";           // of its tokens into one embedding: or "first", "last"
  bool is_multi_label = false;            // each class has a yes or a no of its own
  bool has_gate_on_answers = false;       // so the user knows that it has some

  std::optional<std::int64_t> blank;  // CTC's, where a file names it
  Words characters;                   // CTC's, by number, from the tokeniser or the metadata
};

}  // namespace ort_runner
