#include "experiment/layers/stored_trials.hpp"

#include "analysis/layers/cure_results.hpp"
#include "analysis/layers/harm.hpp"
#include "analysis/layers/output_distance.hpp"

namespace ort_runner {
namespace {

// Beyond this the mixes' outputs are dropped, and a mix that is needed again runs again.
constexpr std::uint64_t kMostTrialBytes = std::uint64_t{1} << 30;

Tensor copy_of_values(const Tensor& tensor) {
  Tensor copy(tensor.type(), tensor.shape());
  std::ranges::copy(tensor.bytes(), copy.bytes().begin());
  std::ranges::copy(tensor.strings(), copy.strings().begin());
  return copy;
}

}  // namespace

std::vector<NamedTensor> StoredTrials::Kept::next() {
  store->go_to(place);
  std::vector<NamedTensor> outputs = store->next();
  place = store->place();
  return outputs;
}

StoredTrials::StoredTrials(Models models, const Evaluation& evaluation,
                           const std::vector<std::size_t>& samples, const Lab& lab)
    : models_(std::move(models)),
      reference_(*evaluation.reference),
      lab_(lab),
      runner_(models_.candidate, samples, lab),
      of_reference_(lab.scratch, "the reference's outputs"),
      of_candidate_(lab.scratch, "the candidate's outputs"),
      of_mixes_(lab.scratch, "the trials' outputs") {
  for (const std::size_t sample : samples) masks_.push_back(evaluation.mask_of(sample));
  TrialRunner(models_.reference, samples, lab)
      .run({stage_paths(*models_.reference.record.plan),
            [&](const std::vector<NamedTensor>& outputs) { of_reference_.add(outputs); }});
  run_into(of_candidate_, {stage_paths(*models_.candidate.record.plan)});
}

// Under the reference's names and in its order. An output that the model lacks is empty.
StoredTrials::Kept StoredTrials::run_into(TensorStore& store, TrialRunner::Trial trial) {
  const Kept kept{&store, store.size()};
  Kept wanted{&of_reference_};
  trial.take = [&](const std::vector<NamedTensor>& own) {
    std::vector<NamedTensor> outputs = wanted.next();
    const auto partners = pairing_.partners(outputs, own);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (partners[i] != nullptr) {
        outputs[i].tensor = copy_of_values(partners[i]->tensor);
      } else if (!is_made_output(outputs[i].name)) {
        outputs[i].tensor = Tensor(ElementType::kFloat32, {0});
      }
    }
    store.add(outputs);
  };
  trial.skips_free_run = true;
  runner_.run(trial);
  return kept;
}

StoredTrials::Kept StoredTrials::outputs_of(const Converted& model) {
  if (const auto known = kept_.find(model); known != kept_.end()) return known->second;
  // The cure takes an unknown number of further trials.
  const double done =
      static_cast<double>(count() + 1) / static_cast<double>(harm_trials(model.size()));
  lab_.console.advance("trying layers", 1 - std::exp(-done), lab_.seconds() - start_);
  Kept kept{&of_reference_};
  const Words paths = models_.save(model);
  try {
    kept = run_into(of_mixes_, {paths});
  } catch (const Error& error) {
    // An accelerator may take no node of a float model.
    const bool is_float = std::ranges::count(model, true) == 0;
    if (!is_float || models_.candidate.record.plan->provider() == "cpu")
      throw run_failed("a model spliced from the two did not run: {}", error.brief());
  }
  errors_[model] = error_from({&of_reference_}, kept, &reference_);
  return kept_[model] = kept;
}

void StoredTrials::make_room() {
  if (of_mixes_.size() < kMostTrialBytes) return;
  of_mixes_.clear();
  kept_.clear();
}

double StoredTrials::error_from(Kept from, Kept to, const Reference* judged_by) {
  OutputDistance distance(judged_by);
  for (const std::optional<Tensor>& mask : masks_)
    distance.add(from.next(), to.next(), mask ? &*mask : nullptr);
  return distance.error();
}

double StoredTrials::error_of(const Converted& model) {
  if (!errors_.contains(model)) {
    make_room();
    outputs_of(model);
  }
  return errors_.at(model);
}

double StoredTrials::error_between(const Converted& from, const Converted& to) {
  make_room();
  const Kept before = outputs_of(from);
  return error_from(before, outputs_of(to), &reference_);
}

double StoredTrials::error_of_candidate() {
  return error_from({&of_reference_}, {&of_candidate_}, &reference_);
}

double StoredTrials::error_from_candidate(const Converted& model) {
  return error_from({&of_candidate_}, outputs_of(model), &reference_);
}

bool StoredTrials::has_task() const { return OutputDistance(&reference_).has_task(); }

double StoredTrials::run_tapped(TrialRunner::Trial trial) {
  const Kept kept = run_into(of_mixes_, std::move(trial));
  return error_from({&of_candidate_}, kept, nullptr);
}

// The candidate's own time is minutes old by now, and a device may have warmed up since.
std::vector<double> StoredTrials::time_ratios_of(const Converted& model) {
  const Words spliced = models_.save(model);
  std::vector<double> ratios;
  for (int round = 0; round < 2; ++round) {
    const std::vector<double> own = runner_.run({stage_paths(*models_.candidate.record.plan)});
    if (const auto ratio = paired_time_ratio(runner_.run({spliced}), own)) ratios.push_back(*ratio);
  }
  std::ranges::sort(ratios);
  return ratios;
}

}  // namespace ort_runner
