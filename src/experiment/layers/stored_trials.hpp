#pragma once

#include "analysis/judge/judge.hpp"
#include "analysis/layers/trials.hpp"
#include "experiment/accuracy/evaluate.hpp"
#include "experiment/layers/trial_runner.hpp"
#include "experiment/processor/replay.hpp"

namespace ort_runner {

// Trials whose outputs wait on disk, so that any two can be held against each other.
class StoredTrials final : public SpliceTrials {
 public:
  struct Models {
    const Subject& reference;
    const Subject& candidate;                     // whose settings the mixes run with
    std::function<Words(const Converted&)> save;  // gives the path of each stage of a mix
  };

  // Runs the reference and the candidate themselves.
  StoredTrials(Models models, const Evaluation& evaluation, const std::vector<std::size_t>& samples,
               const Lab& lab);

  double error_of(const Converted& model) override;
  double error_between(const Converted& from, const Converted& to) override;

  double error_of_candidate();
  double error_from_candidate(const Converted& model);

  // Runs the tapped candidate. Returns how far the taps move its outputs' values.
  double run_tapped(TrialRunner::Trial trial);

  // The mix's time over the candidate's, from two tries, the lesser first.
  std::vector<double> time_ratios_of(const Converted& model);

  std::size_t count() const { return errors_.size(); }
  bool has_task() const;
  void rest() { runner_.rest(); }

 private:
  // The first sample's place in a store.
  struct Kept {
    TensorStore* store = nullptr;
    std::uint64_t place = 0;

    std::vector<NamedTensor> next();
  };

  Kept run_into(TensorStore& store, TrialRunner::Trial trial);
  Kept outputs_of(const Converted& model);
  void make_room();
  double error_from(Kept from, Kept to, const Reference* judged_by);

  Models models_;
  const Reference& reference_;
  const Lab& lab_;
  std::vector<std::optional<Tensor>> masks_;  // by sample
  TrialRunner runner_;
  OutputPairing pairing_;
  TensorStore of_reference_;
  TensorStore of_candidate_;
  TensorStore of_mixes_;
  std::map<Converted, Kept> kept_;
  std::map<Converted, double> errors_;
  double start_ = lab_.seconds();
};

}  // namespace ort_runner
