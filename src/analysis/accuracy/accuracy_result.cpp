#include "analysis/accuracy/accuracy_result.hpp"

#include <fmt/ranges.h>

#include "analysis/comparing/comparison.hpp"
#include "analysis/gates/gates.hpp"
#include "analysis/warnings/changed_file.hpp"

namespace ort_runner {
namespace {

// Each inference had another sample, so these would be about the data, or ask for a flag that this
// command lacks.
bool is_about_a_schedule(const Warning& warning) {
  const WarningCode& code = warning.code;
  return code.is("few_samples") || code.is("drift") || code.is("two_peaks") ||
         code.is("short_warmup") || code.is("incomplete_run");
}

void add_warnings_of_outputs(AccuracyCase& one, bool is_reference) {
  Words faulty;
  Words renamed;
  Words skipped;
  for (const OutputAccuracy& figures : one.outputs) {
    const std::string& name = figures.output.name;
    if (figures.nans > 0) faulty.push_back(fmt::format("'{}' has {} NaN", name, figures.nans));
    if (figures.paired_with)
      renamed.push_back(fmt::format("'{}' for '{}'", name, *figures.paired_with));
    if (figures.shows_nothing())
      skipped.push_back(fmt::format("'{}' {}", name, figures.skipped.value()));
  }
  std::vector<Warning>& warnings = one.run.outcome.warnings;
  std::ranges::move(warnings_about(one.answers), std::back_inserter(warnings));
  if (is_reference && !faulty.empty()) {
    warnings.push_back({"nonfinite_output",
                        fmt::format("The reference itself is not finite: {}. The figures leave out "
                                    "what is NaN on both sides. Check the data.",
                                    list_text(faulty))});
  }
  if (renamed.size() > 1) {
    warnings.push_back({"outputs_paired",
                        fmt::format("Its outputs have other names, and were paired by order and "
                                    "shape: {}. If that is wrong, give them the reference's names.",
                                    list_text(renamed))});
  }
  if (skipped.empty()) return;
  warnings.push_back(
      {"output_not_checked",
       fmt::format("Some outputs show nothing: in the reference, {}.", list_text(skipped))});
}

std::string closeness_text(const AccuracyCase& one, const Accuracy& accuracy) {
  const AccuracyCase& reference = accuracy.cases.front();
  const OutputAccuracy* noisiest = noisiest_output(one);
  if (noisiest == nullptr) return "none of its outputs could be checked";
  if (noisiest->problem)
    return fmt::format("its output '{}' {}", noisiest->output.name, *noisiest->problem);
  const std::string agreement = agreement_text(one.answers);
  if (noisiest->is_identical == true && one.answers.agreement.value_or(1) == 1)
    return "its outputs are identical";
  if (const auto& blank = noisiest->skipped; blank && agreement.empty()) {
    return fmt::format("its output '{}' differs by up to {:.3g} where the reference's {}",
                       noisiest->output.name, noisiest->max_abs_error.value_or(0), *blank);
  }
  Words parts;
  if (!agreement.empty()) parts.push_back(agreement);
  if (one.language && one.language->perplexity && reference.language &&
      reference.language->perplexity) {
    parts.push_back(fmt::format("has a perplexity of {:.4g} against {:.4g}",
                                *one.language->perplexity, *reference.language->perplexity));
  } else if (one.score && one.score->drop) {
    parts.push_back(fmt::format(
        "has a {} of {} against {}: a drop of {}{}", metric_text(*one.score),
        share_text(one.score->value), share_text(one.score->value + *one.score->drop),
        drop_text(*one.score), has_doubtful_labels(accuracy) ? ", but the labels seem wrong" : ""));
  }
  if (const OutputAccuracy* shown = parts.empty() ? noisiest : ruined_output(one, accuracy.data);
      shown != nullptr && shown->least_sqnr_db())
    parts.push_back("has an SQNR of " + sqnr_text(*shown, one.outputs.size() > 1));
  if (agreement.empty() && one.answers.answers == 0U)
    parts.emplace_back("has no answers to keep, as the reference gives none");
  return parts.empty() ? "its outputs differ" : fmt::format("{}", fmt::join(parts, "; it "));
}

// "500 labelled samples", "40 chunks of one recording"
std::string samples_in_words(const Accuracy& accuracy) {
  const AccuracyData& data = accuracy.data;
  if (data.is_generated)
    return count_text(accuracy.samples, data.recordings ? "generated chunk" : "generated input");
  const bool is_labelled = data.labels && !accuracy.cases.front().language;
  if (!data.recordings)
    return count_text(accuracy.samples, is_labelled ? "labelled sample" : "sample");
  return fmt::format(
      "{} of {}", count_text(accuracy.samples, is_labelled ? "labelled chunk" : "chunk"),
      data.recordings == 1U ? "one recording" : count_text(*data.recordings, "recording"));
}

std::string accuracy_conclusion(const Accuracy& accuracy) {
  if (was_stopped_by_a_file(accuracy.outcome.warnings)) return kStoppedByAFile;
  const AccuracyCase& reference = accuracy.cases.front();
  if (accuracy.outcome.status == Status::kInterrupted && accuracy.cases.size() == 1)
    return "The evaluation was interrupted before any candidate ran.";
  if (accuracy.outcome.status == Status::kInterrupted)
    return "The evaluation was interrupted, so its figures cover only the samples before that.";
  if (reference.has_failed())
    return fmt::format("The reference '{}' failed, so there is nothing to judge by.",
                       reference.label);
  const AccuracyCase* fastest = nullptr;
  Words broken;
  Words losing;
  for (const AccuracyCase& one : std::span(accuracy.cases).subspan(1)) {
    const OutputAccuracy* noisiest = noisiest_output(one);
    if (!one.answers.lost_classes.empty()) losing.push_back("'" + one.label + "'");
    if (one.has_failed() || (noisiest != nullptr && noisiest->problem))
      broken.push_back("'" + one.label + "'");
    if (!one.has_failed() && (fastest == nullptr || one.ratio < fastest->ratio)) fastest = &one;
  }
  if (fastest == nullptr)
    return fmt::format("{} failed, so nothing can be judged.", list_text(broken));
  std::erase(broken, "'" + fastest->label + "'");
  std::erase(losing, "'" + fastest->label + "'");
  const bool is_emulated = fastest->run.system.emulated || reference.run.system.emulated;
  return fmt::format(
      "On {}{}, {}'{}' {} '{}', and {}{}{}.", samples_in_words(accuracy),
      accuracy.data.is_generated ? ", which prove little" : "",
      accuracy.cases.size() > 2 ? "the fastest candidate " : "", fastest->label,
      is_emulated ? "ran under emulation beside"
                  : fmt::format("takes about {:.2f} times as long as", fastest->ratio.value_or(1)),
      reference.label, closeness_text(*fastest, accuracy),
      losing.empty() ? "" : fmt::format("; a class is LOST in {}", list_text(losing)),
      broken.empty() ? "" : fmt::format("; {} failed or gave broken outputs", list_text(broken)));
}

}  // namespace

std::string points_text(double share, const TaskScore& score) {
  const double reach = std::max(-score.drop_low.value(), score.drop_high.value());
  return fmt::format("{:.{}f}", share * 100, decimals_for(reach / 5));
}

std::string drop_text(const TaskScore& score) {
  return fmt::format("{} points (95% interval {} to {})", points_text(score.drop.value(), score),
                     points_text(score.drop_low.value(), score),
                     points_text(score.drop_high.value(), score));
}

std::string metric_text(const TaskScore& score) {
  if (score.metric == "map") return "mAP";
  if (score.metric.starts_with("map_")) return "mAP@" + score.metric.substr(4);
  if (score.metric == "mean_iou") return "mean IoU";
  std::string text = score.metric;
  std::ranges::replace(text, '_', ' ');
  return text.starts_with("top 1") ? "top-1" + text.substr(5) : text;
}

bool has_doubtful_labels(const Accuracy& accuracy) {
  return accuracy.cases.front().run.outcome.is_warned_of("doubtful_labels");
}

const OutputAccuracy* noisiest_output(const AccuracyCase& one) {
  const auto rank = [](const OutputAccuracy& figures) {
    const bool is_identical = figures.is_identical == true;
    return std::tuple(!figures.problem, is_identical, figures.rows_vary == true,
                      !is_signal(figures), figures.least_sqnr_db());
  };
  const OutputAccuracy* worst = nullptr;
  for (const OutputAccuracy& figures : one.outputs) {
    if (figures.shows_nothing() || (!figures.problem && !figures.is_identical)) continue;
    if (worst == nullptr || rank(figures) < rank(*worst)) worst = &figures;
  }
  return worst;
}

const OutputAccuracy* ruined_output(const AccuracyCase& one, const AccuracyData& data) {
  if (is_output_named(data)) return nullptr;
  const auto found = std::ranges::find_if(one.outputs, [](const OutputAccuracy& figures) {
    return figures.is_read == false && is_signal(figures) && figures.least_sqnr_db() &&
           figures.least_sqnr_db() < -20 * std::log10(kGrossError);
  });
  return found != one.outputs.end() ? &*found : nullptr;
}

std::string sqnr_text(const OutputAccuracy& figures, bool names_it) {
  return fmt::format("{:.1f} dB{}{}", figures.least_sqnr_db().value(),
                     names_it ? fmt::format(" in '{}'", figures.output.name) : "",
                     figures.worst_part ? fmt::format(" ({})", *figures.worst_part) : "");
}

Accuracy accuracy_of(std::vector<AccuracyCase> cases, std::size_t samples, AccuracyData data,
                     const AccuracyGates& limits) {
  Cases timed;
  for (AccuracyCase& one : cases) {
    if (const auto& p50 = one.run.latency.p50_ms)
      one.sample_ms = *p50 / static_cast<double>(one.batch_size);
    if (const auto& base = cases.front().sample_ms; one.sample_ms && base > 0)
      one.ratio = *one.sample_ms / *base;
    std::erase_if(one.run.outcome.warnings, is_about_a_schedule);
    add_warnings_of_outputs(one, &one == &cases.front());
    timed.push_back({.label = one.label, .flags = one.flags, .run = one.run});
  }
  Accuracy accuracy{.outcome = outcome_of_cases(timed),
                    .samples = samples,
                    .data = std::move(data),
                    .limits = limits,
                    .system = cases.front().run.system,
                    .differences = differing_settings(timed)};
  accuracy.cases = std::move(cases);
  if (std::vector<Warning>& warnings = accuracy.outcome.warnings; accuracy.data.is_generated) {
    warnings.insert(
        warnings.begin(),
        {"generated_samples",
         "The inputs were generated, which proves little: they lie outside what a model "
         "was trained and calibrated on. Give real samples with --data."});
  }
  accuracy.conclusion = accuracy_conclusion(accuracy);
  apply_gates(accuracy);
  return accuracy;
}

}  // namespace ort_runner
