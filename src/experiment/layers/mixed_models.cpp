#include "experiment/layers/mixed_models.hpp"

#include "analysis/accuracy/accuracy_result.hpp"
#include "platform/interrupts.hpp"

namespace ort_runner {
namespace {

Words paths_to_mix_with(const Subject& reference, const Subject& candidate) {
  const auto& ours = reference.record.plan->files.stages;
  const auto& theirs = candidate.record.plan->files.stages;
  if (!std::ranges::equal(ours, theirs, {}, &StageModel::role, &StageModel::role)) {
    throw run_failed(
        "it runs {} and the reference {}, so their nodes cannot be paired. Export both the same "
        "way, or give both the same --decoder.",
        count_text(theirs.size(), "file"), count_text(ours.size(), "file"));
  }
  return stage_paths(*reference.record.plan);
}

}  // namespace

MixedModels::MixedModels(const Study& study, std::size_t index, const ProcessorFaults& faults,
                         const Evaluation& evaluation, const Accuracy& accuracy, const Lab& lab)
    : reference(study.subjects.front()),
      candidate(faults.saturates ? replanned(study.subjects[index], avoid_saturation)
                                 : study.subjects[index]),
      mixer(paths_to_mix_with(reference, candidate), stage_paths(*candidate.record.plan)),
      faults_(faults),
      evaluation_(evaluation),
      accuracy_(accuracy),
      weights_(lab.scratch) {}

Words MixedModels::file_names() const {
  Words names = stage_paths(*reference.record.plan);
  for (std::string& name : names) name = std::filesystem::path(name).filename().string();
  return names.size() > 1 ? names : Words();
}

std::vector<std::size_t> MixedModels::converted_stages() const {
  std::vector<std::size_t> stages;
  for (std::size_t stage = 0; stage < mixer.file_count(); ++stage) {
    if (!mixer.conversion_of(stage).units.empty()) stages.push_back(stage);
  }
  return stages;
}

Words MixedModels::save_each(const std::function<std::string(std::size_t)>& model_of) {
  Words paths = stage_paths(*candidate.record.plan);
  for (const std::size_t stage : converted_stages())
    paths[stage] = weights_.save_model(fmt::format("spliced-{}.onnx", stage), model_of(stage));
  return paths;
}

Words MixedModels::save(const Converted& converted) {
  return save_each([&](std::size_t stage) {
    // In a loop, an output is the next call's input.
    SpliceRules rules{.keeps_output_types = candidate.record.plan->traits().is_wired};
    if (faults_.overflow) rules.overflowing = faults_.overflowing.at(stage);
    return mixer.spliced(stage, converted, std::move(rules), weights_);
  });
}

Words MixedModels::save_tapped(TapKind kind) {
  return save_each([&](std::size_t stage) { return mixer.tapped(stage, kind, weights_); });
}

const Accuracy& MixedModels::evaluated(const Converted& converted) {
  if (const auto known = evaluated_.find(converted); known != evaluated_.end())
    return known->second;
  const Words paths = save(converted);
  Evaluation evaluation = evaluation_.again(replanned(candidate, [&](Plan& plan) {
    for (std::size_t stage = 0; stage < paths.size(); ++stage)
      plan.files.stages[stage].model.file.path = paths[stage];
  }));
  if (evaluation.interrupt) throw Interrupted(evaluation.interrupt->signal);
  for (const AccuracyCase& one : evaluation.cases) {
    if (const auto& error = one.run.outcome.error)
      throw run_failed("a spliced model could not be evaluated: {}", error->message);
  }
  return evaluated_[converted] = accuracy_of(std::move(evaluation.cases), accuracy_.samples,
                                             std::move(evaluation.data), accuracy_.limits);
}

}  // namespace ort_runner
