#include "experiment/compare.hpp"

#include <numeric>
#include <set>

#include "analysis/comparing/busy_runs.hpp"
#include "analysis/comparing/comparison.hpp"
#include "analysis/comparing/shape_ratios.hpp"
#include "analysis/gates/gates.hpp"
#include "experiment/prepare.hpp"
#include "experiment/processor/processor_faults.hpp"
#include "model/folder/model_set.hpp"

namespace ort_runner {
namespace {

// The cases other than the baseline that can be given a ratio.
std::vector<std::size_t> rivals_of(const Contest& contest) {
  const auto is_sound = [&](std::size_t index) {
    const auto& failure = contest.contenders()[index].record.failure;
    return (!failure || failure->signal != 0) && !contest.log_ratios(index).empty();
  };
  std::vector<std::size_t> rivals;
  for (std::size_t index = 1; index < contest.contenders().size(); ++index) {
    if (is_sound(0) && is_sound(index)) rivals.push_back(index);
  }
  return rivals;
}

std::vector<std::vector<double>> log_ratios_of(const Contest& contest,
                                               const std::vector<std::size_t>& rivals) {
  std::vector<std::vector<double>> all;
  all.reserve(rivals.size());
  for (const std::size_t rival : rivals) all.push_back(contest.log_ratios(rival));
  return all;
}

Scores cpu_scores(const Record& record) {
  Scores scores;
  for (const ProcessRecord& process : record.finished()) {
    if (auto score = score_of(process, Objective::kCpuTime))
      scores[process.round] = std::move(*score);
  }
  return scores;
}

// With the rivals' ratios, whose intervals miss with the chance `alpha`.
Cases judged_cases(const Contest& contest, double alpha, const CompareSettings& settings) {
  Cases cases;
  for (const Contender& contender : contest.contenders()) cases.push_back(contender.result());
  const Scores& baseline = contest.contenders().front().scores;
  for (const std::size_t index : rivals_of(contest)) {
    const RatioOn ratio_on = [&](const SetList& sets, double chance) {
      return paired_ratio(paired_logs(baseline, contest.contenders()[index].scores, sets), chance);
    };
    ComparedCase& rival = cases[index];
    // Waits for a CPU come in whole time slices, which would hide a slowdown from the gate.
    if (const Run& first = cases.front().run;
        settings.fail_if_slower && (was_busy(first) || was_busy(rival.run)) &&
        does_cpu_time_tell(first, rival.run, Rounds::kInterleaved)) {
      const auto logs = paired_logs(cpu_scores(contest.contenders().front().record),
                                    cpu_scores(contest.contenders()[index].record));
      set_ratio(rival, paired_ratio(logs, alpha), settings.margin);
      rival.is_of_cpu_time = true;
      continue;
    }
    set_ratio(rival, ratio_on({}, alpha), settings.margin);
    if (!have_same_shapes(cases.front().run, rival.run)) continue;
    rival.shape_ratios =
        shape_ratios(cases.front().run, baseline.begin()->second, ratio_on, alpha, settings);
  }
  return cases;
}

Cases run_rounds(Contest& contest, const CompareSettings& settings, Console& console,
                 std::string_view activity) {
  const std::size_t fewest =
      std::max(settings.fewest_rounds, settings.fail_if_slower ? kFewestForSpread : 1);
  std::vector<std::size_t> everyone(contest.contenders().size());
  std::iota(everyone.begin(), everyone.end(), 0);
  const auto share_done = [&](double more_seconds) {
    const auto share_of = [&](std::size_t rounds) {
      return static_cast<double>(contest.rounds()) / static_cast<double>(rounds);
    };
    return std::clamp((contest.seconds() + more_seconds) / settings.time_budget_s,
                      share_of(std::max(settings.most_rounds, fewest)), share_of(fewest));
  };
  while (!contest.is_interrupted() && !rivals_of(contest).empty() &&
         share_done(contest.round_seconds(everyone) / 2) < 1) {
    contest.run_round(everyone);
    console.advance(activity, share_done(0), contest.seconds());
    const auto log_ratios = log_ratios_of(contest, rivals_of(contest));
    const auto alpha =
        settings.stops_when_clear ? alpha_if_clear(log_ratios, settings) : std::nullopt;
    if (!alpha) continue;
    Cases cases = judged_cases(contest, *alpha, settings);
    const auto is_open = [&](const ComparedCase& one) {
      return one.ratio && settings.fail_if_slower && !is_speed_clear(one, *settings.fail_if_slower);
    };
    if (std::ranges::none_of(cases, is_open)) return cases;
  }
  return judged_cases(contest, final_alpha(std::max<std::size_t>(rivals_of(contest).size(), 1)),
                      settings);
}

bool is_unsettled_by_load(const Cases& cases, const CompareSettings& settings) {
  const Run& baseline = cases.front().run;
  return std::ranges::any_of(std::span(cases).subspan(1), [&](const ComparedCase& one) {
    return settings.fail_if_slower && one.ratio && (was_busy(baseline) || was_busy(one.run)) &&
           speed_gate(baseline, one, *settings.fail_if_slower).outcome == GateOutcome::kNotSettled;
  });
}

// `seconds` becomes the part of the budget that it took.
Compared compare_once(const std::vector<LabelledCase>& cases, const CompareSettings& settings,
                      const Lab& lab, std::string_view activity, double& seconds) {
  const std::vector<ModelInfo> twins = twins_in(cases);
  Contest contest(settings, cases.size(), lab);
  for (const LabelledCase& entrant : cases) {
    contest.enter(entrant, twins);
    if (contest.is_interrupted()) break;
    if (contest.is_running(0) || cases.size() < 3) continue;
    Compared others =
        compare_once({cases.begin() + 1, cases.end()}, settings, lab, activity, seconds);
    others.cases.emplace_back(contest.contenders().front().result())
        .run.outcome.warnings.push_back(
            {"baseline_replaced", "It failed at once, so the next case is the baseline."});
    return others;
  }
  Cases judged = run_rounds(contest, settings, lab.console, activity);
  add_generation_ratios(judged, Rounds::kInterleaved);
  lab.console.clear();
  seconds = contest.seconds();
  if (contest.is_interrupted()) return {std::move(judged), contest.interrupt()};
  std::vector<const Plan*> plans;
  for (const Contender& one : contest.contenders()) plans.push_back(&*one.record.plan);
  auto interrupt = add_processor_faults(plans, judged, lab);
  return {std::move(judged), std::move(interrupt)};
}

}  // namespace

std::vector<ModelInfo> twins_in(const std::vector<LabelledCase>& cases) {
  std::vector<const Case*> firsts;
  for (const LabelledCase& one : cases) {
    const auto has_its_files = [&](const Case* other) {
      return other->model == one.measured.model && other->loop.variant == one.measured.loop.variant;
    };
    // A loop chooses its own sizes.
    if (!one.measured.loop.is_loop() && std::ranges::none_of(firsts, has_its_files))
      firsts.push_back(&one.measured);
  }
  std::vector<ModelInfo> models;
  for (const Case* one : firsts.size() > 1 ? firsts : std::vector<const Case*>())
    models.push_back(read_model_set(one->model, one->loop).stages.back().model);
  return models;
}

std::vector<Plan> check_cases(const std::vector<LabelledCase>& cases) {
  const std::vector<ModelInfo> twins = twins_in(cases);
  std::vector<Plan> plans;
  std::set<std::string> written;
  for (const auto& [label, flags, measured] : cases) {
    plans.push_back(prepare(measured, plans.empty() ? nullptr : &plans.front(), twins));
    for (const auto& path :
         {measured.optimized_model_path, measured.compiled_model_path, measured.save_inputs,
          measured.save_outputs, measured.save_stream_outputs}) {
      if (path && !written.insert(*path).second) {
        throw bad_input("several cases would write '{}'. Give that flag inside one --case.", *path);
      }
    }
  }
  return plans;
}

Compared compare(const std::vector<LabelledCase>& cases, const CompareSettings& settings,
                 const Lab& lab, std::string_view activity) {
  double seconds = 0;
  Compared first = compare_once(cases, settings, lab, activity, seconds);
  if (first.interrupt || 2 * seconds > settings.time_budget_s ||
      !is_unsettled_by_load(first.cases, settings))
    return first;
  CompareSettings rest = settings;
  rest.time_budget_s -= seconds;
  rest.follows_another = true;
  Compared second = compare_once(cases, rest, lab, "comparing again", seconds);
  if (second.interrupt) second.cases = std::move(first.cases);
  return second;
}

}  // namespace ort_runner
