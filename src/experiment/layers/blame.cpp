#include "experiment/layers/blame.hpp"

#include "analysis/layers/cure.hpp"
#include "analysis/layers/cure_results.hpp"
#include "analysis/layers/layer_results.hpp"
#include "core/bytes.hpp"
#include "experiment/layers/cure_search.hpp"
#include "model/conversion/overflow.hpp"
#include "platform/file_watch.hpp"
#include "platform/interrupts.hpp"
#include "render/units.hpp"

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
  Blamer(const Study& study, const Evaluation& evaluation, MixedModels& models,
         const Accuracy& accuracy, const AccuracyCase& figures, const Lab& lab)
      : models_(models),
        conversion_(models.mixer.conversion),
        accuracy_(accuracy),
        figures_(figures),
        samples_(accuracy.data.recordings
                     ? chunks_for_trials(accuracy, figures, study.samples->recordings)
                     : samples_for_trials(accuracy, figures)),
        trials_({models.reference, models.candidate, std::bind_front(&MixedModels::save, &models)},
                evaluation, samples_, lab) {}

  // What is found before a failure stays in `findings`.
  void run(const ProcessorFaults& faults, LayerFindings& findings) {
    Blame blame = blame_of(conversion_, samples_.size());
    if (trials_.has_task()) blame.task = figures_.answers.task;
    blame.trials_differ = how_trials_differ(faults);
    check_splicing(faults.overflow.has_value(), blame);
    const std::vector<UnitReadings> readings = read_taps(blame);
    if (are_most_far_off(readings)) refuse_unrelated_weights();
    std::vector<bool> overflows;
    for (const UnitReadings& unit : readings) {
      overflows.push_back(unit.overflow.has_value());
      if (!blame.first_overflow) blame.first_overflow = unit.overflow;
    }
    const std::vector<Harm> harms = measure_harm(conversion_, overflows, trials_);
    findings.layers =
        layer_results(conversion_, harms, readings, models_.file_names(), trials_.has_task());
    blame.trials = trials_.count();
    findings.blame = std::move(blame);
    if (models_.mixer.file_count() > 1) findings.blame->files = blame_files(findings.layers);
    add_cure(models_, trials_, harms, accuracy_, figures_, findings);
    findings.blame->trials = trials_.count();
  }

 private:
  static std::optional<std::string> how_trials_differ(const ProcessorFaults& faults) {
    Words ways;
    if (faults.overflow)
      ways.emplace_back("the overflow is real, as on a provider that computes in float16");
    if (faults.saturates)
      ways.push_back(fmt::format("no product saturates, as with {}=1", kExactProducts));
    return ways.empty() ? std::nullopt : std::optional(joined(ways, ", and "));
  }

  // A sound conversion can be as far off, by an outlier among its activations.
  void refuse_unrelated_weights() const {
    const auto [compared, unrelated] = models_.mixer.weight_likeness();
    if (2 * unrelated <= compared) return;
    throw run_failed(
        "it has the reference's graph but other weights: of {} that could be compared, {} do not "
        "correlate with the reference's. Give the float model that it was converted from as the "
        "reference.",
        count_text(compared, "weight"), unrelated);
  }

  void check_splicing(bool makes_overflow_real, Blame& blame) {
    const Converted all(models_.unit_count(), true);
    const double whole = makes_overflow_real ? trials_.error_of(all) : trials_.error_of_candidate();
    const double unconverted = trials_.error_of(Converted(all.size(), false));
    const double noticeable = std::max(whole, kNegligibleError);
    if (unconverted >= kOverwhelmingShare * noticeable) {
      throw run_failed(
          "it differs from the reference just as much when every converted node is put back in "
          "float, so those nodes are not the cause. What is left is its provider, its engine, its "
          "settings, the type of its inputs, and any change that --layers cannot see. Try both "
          "models with the same settings.");
    }
    if (unconverted >= kNotableShare * noticeable)
      blame.unconverted_sqnr_db = sqnr_of_error(unconverted);
    blame.splicing_is_faithful =
        makes_overflow_real || trials_.error_from_candidate(all) < kNotableShare * noticeable;
  }

  double run_tapped(TapKind kind, std::vector<std::optional<TapSums>>& sums) {
    return trials_.run_tapped(
        {.paths = models_.save_tapped(kind),
         .tapped = models_.converted_stages(),
         .take_taps = [&](const Tensor& taps) { models_.mixer.add_taps(taps, sums); }});
  }

  std::vector<UnitReadings> read_taps(Blame& blame) {
    std::vector<std::optional<TapSums>> own(models_.unit_count());
    std::vector<std::optional<TapSums>> accumulated(own.size());
    try {
      double change = run_tapped(TapKind::kOwn, own);
      if (std::ranges::none_of(own, [](const auto& one) { return one.has_value(); }))
        throw run_failed("no converted node has a float result whose shape stays the same");
      change = std::max(change, run_tapped(TapKind::kAccumulated, accumulated));
      const bool is_unchanged = change <= kUnchangedError;
      blame.taps = {is_unchanged, is_unchanged ? std::nullopt : sqnr_of_error(change)};
    } catch (const Error& error) {
      blame.why_no_taps = error.brief();
    }
    std::vector<UnitReadings> readings;
    readings.reserve(own.size());
    for (std::size_t unit = 0; unit < own.size(); ++unit)
      readings.push_back({own[unit], accumulated[unit], overflow_in(unit, accumulated[unit])});
    return readings;
  }

  std::optional<Overflow> overflow_in(std::size_t index, const std::optional<TapSums>& sums) const {
    const ConvertedUnit& unit = conversion_.units[index];
    if (!unit.is_held_in_float16) return std::nullopt;
    if (sums && sums->largest > kLargestFloat16)
      return Overflow{unit.node, unit.tensor, sums->largest};
    for (const std::string& weight : unit.halved_weights) {
      const double largest = models_.mixer.largest_of_weight(index, weight);
      if (largest > kLargestFloat16) return Overflow{unit.node, weight, largest};
    }
    return std::nullopt;
  }

  // Users choose a precision for each file, so each is also tried in float on all samples.
  std::vector<FileBlame> blame_files(const std::vector<LayerResult>& layers) {
    trials_.rest();
    std::vector<FileBlame> files;
    for (const std::string& name : models_.file_names()) {
      FileBlame& file = files.emplace_back(FileBlame{name});
      Converted others(models_.unit_count(), true);
      for (const LayerResult& layer : layers) {
        if (layer.file != name) continue;
        ++file.converted_nodes;
        file.harm_share += layer.harm_share;
        others[static_cast<std::size_t>(layer.position - 1)] = false;
      }
      if (file.converted_nodes > 0 && file.converted_nodes < layers.size() && trials_.has_task())
        file.in_float = models_.evaluated(others).cases.back().answers;
    }
    std::ranges::stable_sort(files, std::greater(), &FileBlame::harm_share);
    return files;
  }

  MixedModels& models_;
  const Conversion& conversion_;
  const Accuracy& accuracy_;
  const AccuracyCase& figures_;  // of the candidate
  std::vector<std::size_t> samples_;
  StoredTrials trials_;
};

void require_two_graphs(const Study& study, std::size_t index, const Accuracy& accuracy) {
  for (const std::size_t one : {std::size_t{0}, index}) {
    if (accuracy.cases[one].has_failed() || accuracy.cases[one].samples < accuracy.samples)
      throw run_failed("'{}' did not run on every sample.", accuracy.cases[one].label);
    for (const StageModel& stage : study.subjects[one].record.plan->files.stages) {
      if (stage.model.format == ModelFormat::kOnnx && !stage.model.compiled_for) continue;
      throw run_failed(
          "'{}' is {}, whose nodes are no longer the exported ones. Give the .onnx file that it "
          "was made from.",
          accuracy.cases[one].label, stage.model.compiled_for ? "compiled" : "an .ort file");
    }
  }
  const auto is_blank = [](const OutputAccuracy& figures) { return figures.skipped.has_value(); };
  if (std::ranges::all_of(accuracy.cases[index].outputs, is_blank))
    throw run_failed(
        "none of the reference's outputs can be checked, so no harm to them can be measured.");
}

}  // namespace

std::optional<Failure> blame_layers(const Study& study, const Evaluation& evaluation,
                                    std::span<const ProcessorFaults> faults, const Lab& lab,
                                    Accuracy& accuracy) {
  for (std::size_t index = 1; index < accuracy.cases.size(); ++index) {
    LayerFindings& findings = accuracy.cases[index].findings;
    try {
      require_two_graphs(study, index, accuracy);
      MixedModels models(study, index, faults[index], evaluation, accuracy, lab);
      if (const auto why = why_nothing_to_blame(models.mixer.conversion))
        throw run_failed("{}", *why);
      // Without the processor's fault the case has other figures.
      const bool is_faulty = faults[index].saturates || faults[index].overflow;
      const Accuracy& own =
          is_faulty ? models.evaluated(all_but({}, models.unit_count())) : accuracy;
      Blamer(study, evaluation, models, own, is_faulty ? own.cases.back() : own.cases[index], lab)
          .run(faults[index], findings);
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
