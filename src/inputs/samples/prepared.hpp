#pragma once

#include "inputs/samples/sample_notes.hpp"
#include "spec/input_plan.hpp"

namespace ort_runner {

// One file of tensors: a sample, or for a stream a recording.
struct PreparedSample {
  std::string file;
  std::string source;                 // the user's
  std::optional<std::string> folder;  // the name of the one that it lay in, which may be a class
  std::optional<std::string> label;   // from a table of text
  std::optional<std::string> mask;    // a .npy file
  SampleNotes notes;
};

// What the helper made of pictures, sound or text: a folder with a manifest.
struct Prepared {
  GivenData data;
  Words notes;
  std::optional<double> chunk_ms;
  std::optional<std::string> labels_from;
  std::vector<PreparedSample> samples;
};

// Empty unless `paths` is one such folder.
std::optional<Prepared> read_prepared(const Words& paths);

}  // namespace ort_runner
