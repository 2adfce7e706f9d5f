#include "experiment/compare.hpp"

#include <numeric>
#include <set>

#include "analysis/statistics/ratio.hpp"
#include "experiment/prepare.hpp"

namespace ort_runner {
namespace {

// The cases other than the baseline that can be given a ratio.
std::vector<std::size_t> rivals_of(Contest& contest) {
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

// Returns the rivals' ratios.
std::vector<Ratio> run_rounds(Contest& contest, const CompareSettings& settings, Console& console,
                              std::string_view activity) {
  std::vector<std::size_t> everyone(contest.contenders().size());
  std::iota(everyone.begin(), everyone.end(), 0);
  const auto share_done = [&](double more_seconds) {
    const auto share_of = [&](std::size_t rounds) {
      return static_cast<double>(contest.rounds()) / static_cast<double>(rounds);
    };
    return std::clamp((contest.seconds() + more_seconds) / settings.time_budget_s,
                      share_of(settings.most_rounds), share_of(settings.fewest_rounds));
  };
  while (!contest.is_interrupted() && !rivals_of(contest).empty() &&
         share_done(contest.round_seconds(everyone) / 2) < 1) {
    contest.run_round(everyone);
    console.advance(activity, share_done(0), contest.seconds());
    if (!settings.stops_when_clear) continue;
    if (auto ratios = early_result(log_ratios_of(contest, rivals_of(contest)), settings)) {
      return *ratios;
    }
  }
  return final_result(log_ratios_of(contest, rivals_of(contest)));
}

}  // namespace

void check_cases(const std::vector<LabelledCase>& cases) {
  const Record baseline = prepare(cases.front().measured);
  std::set<std::string> written;
  for (const auto& [label, flags, measured] : cases) {
    if (&measured != &cases.front().measured) prepare(measured, &baseline);
    for (const auto& path : {measured.optimized_model_path, measured.compiled_model_path,
                             measured.save_inputs, measured.save_outputs}) {
      if (path && !written.insert(*path).second) {
        throw bad_input("several cases would write '{}'. Give that flag inside one --case.", *path);
      }
    }
  }
}

std::vector<Contender> compare(const std::vector<LabelledCase>& cases,
                               const CompareSettings& settings, const OutputFolder& folder,
                               Console& console, std::string_view activity) {
  Contest contest(settings, cases.size(), folder, console);
  for (const LabelledCase& entrant : cases) {
    contest.enter(entrant);
    if (contest.is_interrupted()) break;
    if (contest.is_running(0) || cases.size() < 3) continue;
    auto others = compare({cases.begin() + 1, cases.end()}, settings, folder, console, activity);
    others.push_back(std::move(contest.contenders().front()));
    others.back().record.warnings.push_back(
        {"baseline_replaced", "It failed at once, so the next case is the baseline."});
    return others;
  }
  const std::vector<Ratio> ratios = run_rounds(contest, settings, console, activity);
  console.clear();
  const std::vector<std::size_t> rivals = rivals_of(contest);
  std::vector<Contender> contenders = std::move(contest.contenders());
  contenders.front().standing.verdict = Verdict::kBaseline;
  for (std::size_t i = 0; i < rivals.size(); ++i) {
    contenders[rivals[i]].standing.ratio = ratios[i];
    contenders[rivals[i]].standing.verdict = verdict_of(ratios[i], settings.margin);
  }
  return contenders;
}

}  // namespace ort_runner
