#pragma once

#include "experiment/optimize/sample_parts.hpp"
#include "experiment/optimize/tryouts.hpp"

namespace ort_runner {

// The user's samples in their three parts, each as large as its time allows.
class SearchData {
 public:
  // Runs the original on a few samples. Throws if it fails, or the flags do not suit it.
  SearchData(Study study, const AccuracySettings& settings, const Lab& lab);

  const Subject& subject() const { return study_.subjects.front(); }

  // What the flags ask for, or else one point, or 99% agreement without labels.
  AccuracyGates budget() const;

  // Each takes as many samples as the original runs in that time, but never too few to use.
  std::vector<std::size_t> for_calibration(double seconds) const;
  std::unique_ptr<Tryouts> for_search(double seconds) const;
  Study for_check(double seconds) const;

  std::vector<std::size_t> first_for_calibration(std::size_t count) const;

  // The original's time for all of the check's samples.
  double check_seconds() const;

  std::size_t count() const { return study_.samples->count - repeats(); }
  std::size_t repeats() const { return parts_.repeats; }

  // It changes with the data and with the seed that splits it.
  const std::string& split_hash() const { return split_hash_; }

  std::size_t set_aside() const { return parts_.calibration.size(); }

 private:
  std::size_t fitting(double seconds, std::size_t fewest, std::size_t most) const;

  Study study_;
  const AccuracySettings& settings_;
  const Lab& lab_;
  DataParts parts_;
  std::string split_hash_;
  Reference known_;
  bool has_labels_ = false;  // of the user's own
  double sample_s_ = 0;
  std::uint64_t sample_bytes_ = 0;
};

}  // namespace ort_runner
