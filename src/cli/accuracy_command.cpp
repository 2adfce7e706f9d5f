#include "analysis/accuracy/accuracy_result.hpp"
#include "cli/case_list.hpp"
#include "cli/measuring.hpp"
#include "cli/preparing/preparing.hpp"
#include "experiment/accuracy/evaluate.hpp"
#include "experiment/layers/blame.hpp"

namespace ort_runner {

Measured measure_accuracy(const Options& options, const OpenLab& open_lab) {
  const AccuracySettings& settings = options.accuracy;
  Study study = prepare_study(made_ready(list_cases(options), options), settings);
  const Lab lab = open_lab(false, {});
  Evaluation evaluation = evaluate(study, settings, lab);
  const std::vector<ProcessorFaults> faults = add_processor_faults(study, evaluation, lab);
  const auto& [max_drop, min_agreement, min_sqnr] = settings.limits;
  Accuracy accuracy =
      accuracy_of(std::move(evaluation.cases), study.samples->count, std::move(evaluation.data),
                  {max_drop, min_agreement, min_sqnr, options.measured.limits.strict});
  if (settings.layers && !evaluation.interrupt)
    evaluation.interrupt = blame_layers(study, evaluation, faults, lab, accuracy);
  return {Kind::kAccuracy, std::move(accuracy), evaluation.interrupt};
}

}  // namespace ort_runner
