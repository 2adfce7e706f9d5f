#include "experiment/layers/cure_search.hpp"

#include "analysis/accuracy/accuracy_result.hpp"
#include "analysis/layers/cure.hpp"
#include "analysis/layers/cure_results.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

// A converter takes one file at a time.
void list_by_file(const MixedModels& models, const std::vector<std::size_t>& units, Cure& cure,
                  LayerFindings& findings) {
  const Words names = models.file_names();
  const std::vector<ConvertedUnit>& all = models.mixer.conversion.units;
  for (const std::size_t unit : units)
    std::ranges::copy(all[unit].nodes, std::back_inserter(findings.exclude));
  Words code;
  for (const std::size_t stage : models.converted_stages()) {
    std::vector<std::size_t> own;
    for (const std::size_t unit : units) {
      if (all[unit].file == stage) own.push_back(unit - models.mixer.first_unit_of(stage));
    }
    if (own.empty()) continue;
    const Conversion& conversion = models.mixer.conversion_of(stage);
    std::ranges::copy(conversion.spared.nodes, std::back_inserter(cure.already_in_float));
    std::string lines = exclusion_code(conversion, own);
    if (!names.empty()) {
      FileBlame& file = *std::ranges::find(findings.blame->files, names[stage], &FileBlame::file);
      for (const std::size_t unit : own)
        std::ranges::copy(conversion.units[unit].nodes, std::back_inserter(file.exclude));
      if (!lines.empty()) code.push_back("# " + printable(one_line(names[stage])));
    }
    if (!lines.empty()) code.push_back(std::move(lines));
  }
  if (!code.empty()) cure.code = joined(code, "\n");
}

}  // namespace

void add_cure(MixedModels& models, StoredTrials& trials, const std::vector<Harm>& harms,
              const Accuracy& accuracy, const AccuracyCase& figures, LayerFindings& findings) {
  const AccuracyGates& limits = accuracy.limits;
  const bool is_gate = (limits.max_drop && !has_doubtful_labels(accuracy)) ||
                       limits.min_agreement || limits.min_sqnr_db;
  if (is_gate ? meets_gates(accuracy, figures) : is_all_but_exact(figures)) {
    findings.blame->cure = {
        .verdict = CureVerdict::kNotNeeded, .is_for_gates = is_gate, .is_enough = true};
    return;
  }
  const auto is_met = [&](const Converted& converted) {
    const double left = trials.error_of(converted) / trials.error_of(all_but({}, harms.size()));
    trials.rest();
    const Accuracy& cured = models.evaluated(converted);
    return is_gate ? meets_gates(cured, cured.cases.back())
                   : recovers_most(figures, cured.cases.back(), left);
  };
  FoundCure found = find_cure(models.mixer.conversion, harms, trials, {is_met, is_gate});
  Cure cure;
  if (!found.units.empty()) {
    const Converted cured = all_but(found.units, harms.size());
    const AccuracyCase& on_all_samples = models.evaluated(cured).cases.back();
    cure = expected_of(figures, on_all_samples, trials.time_ratios_of(cured));
  }
  // The trials have few samples, and all samples have the last word.
  if (!found.is_enough && cure.recovered.value_or(1) <= 0) {
    found.units.clear();
    cure = {};
  }
  cure.verdict = found.is_enough && found.is_short ? CureVerdict::kCured : CureVerdict::kSpread;
  cure.is_for_gates = is_gate;
  cure.is_enough = found.is_enough;
  list_by_file(models, found.units, cure, findings);
  findings.blame->cure = std::move(cure);
}

}  // namespace ort_runner
