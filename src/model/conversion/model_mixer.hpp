#pragma once

#include "model/conversion/splice.hpp"
#include "model/conversion/weight_likeness.hpp"
#include "model/editing/flat_graphs.hpp"

namespace ort_runner {

// Of one tensor against its float values, over some samples.
struct TapSums {
  double signal = 0;
  double noise = 0;
  double largest = 0;  // of the float values, where the candidate holds them in float16
};

// A model of one or more files and its conversion, from which any mix of the two can be written.
// A node that both branches of a merged decoder have is one unit, as it is to a converter.
class ModelMixer {
 public:
  // The two lists are of the same stages. Throws Error or Malformed if a file cannot be read.
  ModelMixer(const Words& reference_paths, const Words& candidate_paths);

  std::size_t file_count() const { return files_.size(); }

  // The units of one file, counted from its first.
  const Conversion& conversion_of(std::size_t file) const { return files_[file].conversion; }
  std::size_t first_unit_of(std::size_t file) const { return files_[file].first_unit; }

  // Of another conversion of the same reference: the units that stand in for this one's.
  struct Further {
    const ModelMixer* mixer = nullptr;
    Converted converted;
  };

  // Each returns one file's model. `converted` is of all files.
  std::string spliced(std::size_t file, const Converted& converted, SpliceRules rules,
                      WeightFile& weights, std::span<const Further> further = {}) const;
  std::string tapped(std::size_t file, TapKind tap, WeightFile& weights) const;

  // Adds the taps of one call of a tapped model to those of its units.
  void add_taps(const Tensor& taps, std::vector<std::optional<TapSums>>& units) const;

  // The largest finite magnitude in one of a unit's float32 weights in the reference.
  double largest_of_weight(std::size_t unit, const std::string& name) const;

  WeightLikeness weight_likeness() const;

  Conversion conversion;  // of all files, in their order

 private:
  struct File {
    File(const std::string& reference_path, const std::string& candidate_path)
        : reference(reference_path), candidate(candidate_path) {}

    FlatGraphs reference;
    FlatGraphs candidate;
    Conversion conversion;
    std::size_t first_unit = 0;
    std::size_t first_graph = 0;
  };

  struct GraphPair {
    GraphPair(const StoredModel& reference, const StoredModel& candidate)
        : pair(reference, candidate), tapped(units_to_tap(pair)) {}

    ModelPair pair;
    std::vector<std::size_t> tapped;
    std::vector<std::size_t> units;  // for each of the pair's, its place among all
  };

  SplicedCopy part_of(std::size_t file, std::size_t graph, const Converted& converted) const;
  void add_graph(File& file, std::size_t index);

  std::deque<File> files_;
  std::deque<GraphPair> graphs_;
};

}  // namespace ort_runner
