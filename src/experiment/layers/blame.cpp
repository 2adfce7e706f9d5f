#include "experiment/layers/blame.hpp"

#include "analysis/accuracy/accuracy_result.hpp"
#include "analysis/layers/cure.hpp"
#include "analysis/layers/cure_results.hpp"
#include "core/bytes.hpp"
#include "experiment/layers/trial_runner.hpp"
#include "model/conversion/splice.hpp"
#include "model/conversion/weight_likeness.hpp"
#include "platform/file_watch.hpp"
#include "platform/interrupts.hpp"

namespace ort_runner {
namespace {

// 100 dB, which is about what adding float32 values in another order can change.
constexpr double kUnchangedError = 1e-10;

// Shares of the candidate's error that no node explains. The first is worth reporting, and the
// second leaves nothing to blame the nodes for.
constexpr double kNotableShare = 0.1;
constexpr double kOverwhelmingShare = 0.9;

class Blamer {
 public:
  Blamer(const Study& study, std::size_t index, const Evaluation& evaluation, const Lab& lab,
         const Accuracy& accuracy)
      : reference_(study.subjects.front()),
        candidate_(study.subjects[index]),
        evaluation_(evaluation),
        lab_(lab),
        accuracy_(accuracy),
        figures_(accuracy.cases[index]),
        pair_(reference_.record.plan->model().file.path, candidate_.record.plan->model().file.path),
        conversion_(pair_.conversion),
        samples_(accuracy.data.recordings
                     ? chunks_for_trials(accuracy, figures_, study.samples->recordings)
                     : samples_for_trials(accuracy, figures_)),
        weights_(lab.scratch),
        runner_(candidate_, samples_, sketched_outputs(false), lab) {}

  // What is found before a failure stays in `findings`.
  void run(LayerFindings& findings) {
    if (const auto why = why_nothing_to_blame(conversion_)) throw run_failed("{}", *why);
    SpliceTrials trials(TrialRunner(reference_, samples_, sketched_outputs(true), lab_)
                            .run(reference_.record.plan->model().file.path)
                            .sketch,
                        [&](const Converted& converted) { return try_spliced(converted); });
    reference_outputs_ = &trials.reference;
    const OutputSketch own = runner_.run(candidate_.record.plan->model().file.path).sketch;
    Blame blame = blame_of(conversion_, samples_.size());
    check_splicing(trials, own, blame);
    const std::vector<UnitReadings> readings = read_taps(own, blame);
    if (are_most_far_off(readings)) refuse_unrelated_weights();
    std::vector<bool> overflows;
    for (const UnitReadings& unit : readings) {
      overflows.push_back(unit.overflow.has_value());
      if (!blame.first_overflow) blame.first_overflow = unit.overflow;
    }
    const std::vector<Harm> harms = measure_harm(conversion_, overflows, trials);
    findings.layers = layer_results(conversion_, harms, readings);
    blame.trials = trials.count();
    findings.blame = std::move(blame);
    add_cure(harms, trials, findings);
    findings.blame->trials = trials.count();
  }

 private:
  // The outputs that could be checked. That leaves out random ones, and a language model's cache.
  Words sketched_outputs(bool of_reference) const {
    Words names;
    for (const OutputAccuracy& figures : figures_.outputs) {
      const std::string& own = figures.output.name;
      if (!figures.skipped) names.push_back(of_reference ? figures.paired_with.value_or(own) : own);
    }
    return names;
  }

  std::string save_spliced(const Converted& converted) {
    return weights_.save_model("spliced.onnx", spliced_model(pair_, converted, weights_));
  }

  OutputSketch try_spliced(const Converted& converted) {
    const auto ranking = static_cast<double>(harm_trials(converted.size()));
    // The cure takes an unknown number of further trials.
    lab_.console.advance("trying layers", 1 - std::exp(-1.5 * ++tried_ / ranking),
                         lab_.seconds() - start_);
    try {
      return runner_.run(save_spliced(converted)).sketch;
    } catch (const Error& error) {
      // An accelerator may take no node of a float model.
      const bool is_float = std::ranges::count(converted, true) == 0;
      if (is_float && candidate_.record.plan->provider() != "cpu") return *reference_outputs_;
      throw run_failed("a model spliced from the two did not run: {}", error.brief());
    }
  }

  // A sound conversion can be as far off, by an outlier among its activations.
  void refuse_unrelated_weights() const {
    const auto [compared, unrelated] = compare_weights(pair_);
    if (2 * unrelated <= compared) return;
    throw run_failed(
        "it has the reference's graph but other weights: of {} that could be compared, {} do not "
        "correlate with the reference's. Give the float model that it was converted from as the "
        "reference.",
        count_text(compared, "weight"), unrelated);
  }

  void check_splicing(SpliceTrials& trials, const OutputSketch& own, Blame& blame) const {
    const OutputSketch& reference = trials.reference;
    const std::size_t units = conversion_.units.size();
    const double whole = std::max(reference.error_between(reference, own), kNegligibleError);
    const double unconverted = trials.error_of(Converted(units, false));
    if (unconverted >= kOverwhelmingShare * whole) {
      throw run_failed(
          "it differs from the reference just as much when every converted node is put back in "
          "float, so those nodes are not the cause. What is left is its provider, its engine, its "
          "settings, the type of its inputs, and any change that --layers cannot see. Try both "
          "models with the same settings.");
    }
    if (unconverted >= kNotableShare * whole)
      blame.unconverted_sqnr_db = sqnr_of_error(unconverted);
    const double spliced = reference.error_between(own, trials.outputs_of(Converted(units, true)));
    blame.splicing_is_faithful = spliced < kNotableShare * whole;
  }

  std::vector<UnitReadings> read_taps(const OutputSketch& own, Blame& blame) {
    std::vector<UnitReadings> readings(conversion_.units.size());
    const std::vector<std::size_t> tapped = units_to_tap(pair_);
    try {
      if (tapped.empty())
        throw run_failed("no converted node has a float result whose shape stays the same");
      double change = 0;
      for (const TapKind kind : {TapKind::kOwn, TapKind::kAccumulated}) {
        const TrialRunner::Answers answers = runner_.run(
            weights_.save_model("tapped.onnx", tapped_model(pair_, kind, weights_)), true);
        change = std::max(change, reference_outputs_->error_between(own, answers.sketch));
        for (std::size_t i = 0; i < tapped.size(); ++i) {
          UnitReadings& unit = readings[tapped[i]];
          (kind == TapKind::kOwn ? unit.own : unit.accumulated) = answers.taps.at(i);
        }
      }
      const bool is_unchanged = change <= kUnchangedError;
      blame.taps = {is_unchanged, is_unchanged ? std::nullopt : sqnr_of_error(change)};
    } catch (const Error& error) {
      blame.why_no_taps = error.brief();
    }
    for (std::size_t i = 0; i < readings.size(); ++i)
      readings[i].overflow = overflow_in(conversion_.units[i], readings[i].accumulated);
    return readings;
  }

  std::optional<Overflow> overflow_in(const ConvertedUnit& unit,
                                      const std::optional<TapSums>& sums) const {
    if (!unit.is_held_in_float16) return std::nullopt;
    if (sums && sums->largest > kLargestFloat16)
      return Overflow{unit.node, unit.tensor, sums->largest};
    for (const std::string& weight : unit.halved_weights) {
      const double largest = pair_.largest_of_weight(weight);
      if (largest > kLargestFloat16) return Overflow{unit.node, weight, largest};
    }
    return std::nullopt;
  }

  // Evaluates a spliced model as the candidate was, on all samples.
  const Accuracy& evaluated(const Converted& converted) {
    if (const auto known = evaluated_.find(converted); known != evaluated_.end())
      return known->second;
    runner_.rest();
    Subject spliced = candidate_;
    spliced.record = {.plan = candidate_.record.plan};
    spliced.record.replan(
        [&](Plan& plan) { plan.files.stages.back().model.file.path = save_spliced(converted); });
    Evaluation evaluation = evaluation_.again(std::move(spliced));
    if (evaluation.interrupt) throw Interrupted(evaluation.interrupt->signal);
    for (const AccuracyCase& one : evaluation.cases) {
      if (const auto& error = one.run.outcome.error)
        throw run_failed("a spliced model could not be evaluated: {}", error->message);
    }
    return evaluated_[converted] = accuracy_of(std::move(evaluation.cases), accuracy_.samples,
                                               std::move(evaluation.data), accuracy_.limits);
  }

  // The candidate's own time is minutes old by now, and a device may have warmed up since.
  std::vector<double> time_ratios_of(const Converted& converted) {
    const std::string spliced = save_spliced(converted);
    std::vector<double> ratios;
    for (int round = 0; round < 2; ++round) {
      const std::vector<double> own = runner_.run(candidate_.record.plan->model().file.path).ms;
      if (const auto ratio = paired_time_ratio(runner_.run(spliced).ms, own))
        ratios.push_back(*ratio);
    }
    std::ranges::sort(ratios);
    return ratios;
  }

  void add_cure(const std::vector<Harm>& harms, SpliceTrials& trials, LayerFindings& findings) {
    const AccuracyGates& limits = accuracy_.limits;
    const bool is_gate = (limits.max_drop && !has_doubtful_labels(accuracy_)) ||
                         limits.min_agreement || limits.min_sqnr_db;
    if (is_gate ? meets_gates(accuracy_, figures_) : is_all_but_exact(figures_)) {
      findings.blame->cure = {
          .verdict = CureVerdict::kNotNeeded, .is_for_gates = is_gate, .is_enough = true};
      return;
    }
    const auto is_met = [&](const Converted& converted) {
      const Accuracy& cured = evaluated(converted);
      return is_gate ? meets_gates(cured, cured.cases.back())
                     : recovers_most(figures_, cured.cases.back());
    };
    const FoundCure found = find_cure(conversion_, harms, trials, {is_met, is_gate});
    Cure cure;
    if (!found.units.empty()) {
      const Converted cured = all_but(found.units, harms.size());
      const Accuracy& on_all_samples = evaluated(cured);
      cure = expected_of(figures_, on_all_samples, time_ratios_of(cured));
      cure.already_in_float = conversion_.spared.nodes;
    }
    cure.verdict = found.is_enough && found.is_short ? CureVerdict::kCured : CureVerdict::kSpread;
    cure.is_for_gates = is_gate;
    cure.is_enough = found.is_enough;
    if (std::string code = exclusion_code(conversion_, found.units); !code.empty())
      cure.code = std::move(code);
    for (const std::size_t unit : found.units)
      std::ranges::copy(conversion_.units[unit].nodes, std::back_inserter(findings.exclude));
    findings.blame->cure = std::move(cure);
  }

  const Subject& reference_;
  const Subject& candidate_;
  const Evaluation& evaluation_;
  const Lab& lab_;
  const Accuracy& accuracy_;
  const AccuracyCase& figures_;  // of the candidate
  const ModelPair pair_;
  const Conversion& conversion_;
  std::vector<std::size_t> samples_;
  WeightFile weights_;
  TrialRunner runner_;
  const OutputSketch* reference_outputs_ = nullptr;
  std::map<Converted, Accuracy> evaluated_;
  double tried_ = 0;
  double start_ = lab_.seconds();
};

void require_two_graphs(const Study& study, std::size_t index, const Accuracy& accuracy) {
  for (const std::size_t one : {std::size_t{0}, index}) {
    const ModelInfo& model = study.subjects[one].record.plan->model();
    if (accuracy.cases[one].has_failed() || accuracy.cases[one].samples < accuracy.samples)
      throw run_failed("'{}' did not run on every sample.", accuracy.cases[one].label);
    if (model.format == ModelFormat::kOrt || model.compiled_for) {
      throw run_failed(
          "'{}' is {}, whose nodes are no longer the exported ones. Give the .onnx file that it "
          "was made from.",
          accuracy.cases[one].label, model.compiled_for ? "compiled" : "an .ort file");
    }
  }
  const auto is_blank = [](const OutputAccuracy& figures) { return figures.skipped.has_value(); };
  if (std::ranges::all_of(accuracy.cases[index].outputs, is_blank))
    throw run_failed(
        "none of the reference's outputs can be checked, so no harm to them can be measured.");
}

}  // namespace

std::optional<Failure> blame_layers(const Study& study, const Evaluation& evaluation,
                                    const Lab& lab, Accuracy& accuracy) {
  for (std::size_t index = 1; index < accuracy.cases.size(); ++index) {
    LayerFindings& findings = accuracy.cases[index].findings;
    try {
      require_two_graphs(study, index, accuracy);
      Blamer(study, index, evaluation, lab, accuracy).run(findings);
    } catch (const Interrupted& interrupt) {
      findings.why_no_layers = "it was interrupted.";
      return failure_of(interrupt, Phase::kOutputs);
    } catch (const FileChanged& change) {
      findings.why_no_layers = change.what();
      return failure_of(change, Phase::kOutputs);
    } catch (const WriteError& error) {
      findings.why_no_layers = fmt::format(
          "{}. It needs room for a copy of both models; name another folder with --output-dir.",
          error.what());
    } catch (const Malformed& problem) {
      findings.why_no_layers = fmt::format("the two models cannot be spliced: {}.", problem.what());
    } catch (const std::runtime_error& error) {
      findings.why_no_layers = error.what();
    }
  }
  lab.console.clear();
  return std::nullopt;
}

}  // namespace ort_runner
