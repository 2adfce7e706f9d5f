#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/signature.hpp"
#include "core/text.hpp"

// The files that make up one model, and what their surroundings say about it.
namespace ort_runner {

enum class StageRole : std::uint8_t {
  kWhole,         // every call: a model of one file, or a merged decoder
  kEncoder,       // once, before the prompt
  kEmbedding,     // before each call of a decoder, from tokens to vectors
  kFirstDecoder,  // the prompt
  kLaterDecoder,  // each step after it
};

struct StageModel {
  std::string name;  // its file's, without the folder, the variant or the extension
  StageRole role = StageRole::kWhole;
  ModelInfo model;
};

template <class T>
struct Stated {
  T value{};
  std::string source;  // "n_positions in config.json"
};

// From configuration files and metadata. The graph has the last word on whatever it can tell.
struct LoopFacts {
  std::optional<Stated<std::int64_t>> context_length;  // of the decoder
  std::optional<Stated<std::int64_t>> start_token;     // of a decoder that follows an encoder
  std::optional<Stated<std::int64_t>> head_size;
  std::optional<Stated<bool>> shares_buffer;
  std::optional<Stated<std::int64_t>> cache_slack;  // the room beyond a sliding window
};

struct ModelSet {
  std::vector<StageModel> stages;  // in the order of their calls, so a decoder is last
  LoopFacts facts;
  // Where a folder was named.
  std::optional<std::string> folder;
  std::optional<std::string> variant;
  Words other_variants;

  // Each file of each stage once, external data included. The last stage's graph comes first.
  std::vector<ModelFile> all_files() const;

  // Of all stages together.
  Precision precision() const;  // the lowest
  std::uint64_t node_count() const;
  Weights weights() const;  // without `floats`
};

// How much audio or video a call stands for: the same each time, or as much as it made.
struct Media {
  std::optional<double> call_ms;
  std::optional<std::string> audio_output;  // its longest axis counts the samples
  double sample_rate = 0;
  std::string source;

  // Where `call_ms` is an encoder's window, which shorter media is padded to fill.
  std::optional<std::string> padded_input;  // time is its last axis
  std::vector<double> set_ms;       // by data set: the real length, or the window where none shows
  bool has_unknown_length = false;  // in some data set
};

}  // namespace ort_runner
