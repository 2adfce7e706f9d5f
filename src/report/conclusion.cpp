#include "report/conclusion.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"

namespace ort_runner {
namespace {

std::string name_of(const Json& one_case) {
  return fmt::format("'{}'", one_case.at("label").get<std::string>());
}

std::string interval_of(const Json& one_case) {
  return fmt::format("95% interval {} to {}", ratio_text(one_case.at("ratio_low")),
                     ratio_text(one_case.at("ratio_high")));
}

std::string standing_of(const Json& rival, const std::string& baseline, double margin) {
  const Json& verdict = rival.at("verdict");
  if (verdict == "same") {
    return fmt::format("is as fast as {}, within {:g}%", baseline, margin * 100);
  }
  if (verdict != "undecided") {
    return fmt::format("is {} than {}: it takes {:.2f} times as long ({})",
                       verdict.get<std::string>(), baseline, rival.at("ratio").get<double>(),
                       interval_of(rival));
  }
  if (rival.at("ratio_low").is_null()) {
    return fmt::format("cannot be judged against {}: an interval needs three processes", baseline);
  }
  return fmt::format("could not be told apart from {} ({})", baseline, interval_of(rival));
}

std::string count_of_verdicts(const std::vector<const Json*>& rivals) {
  std::vector<std::string> parts;
  for (const char* verdict : {"faster", "slower", "same", "undecided"}) {
    const auto count =
        std::ranges::count_if(rivals, [&](const Json* c) { return c->at("verdict") == verdict; });
    if (count > 0) parts.push_back(fmt::format("{} {}", count, verdict));
  }
  return list_text(parts);
}

}  // namespace

std::string compare_conclusion(const Json& cases, double margin) {
  const std::string baseline = name_of(cases.front());
  if (cases.front().at("status") == "failed") {
    return fmt::format("The baseline {} failed, so nothing can be compared.", baseline);
  }
  std::vector<const Json*> rivals;
  std::vector<std::string> wrong;
  for (const Json& one_case : cases) {
    if (one_case.at("verdict") != "baseline" && one_case.at("ratio").is_number()) {
      rivals.push_back(&one_case);
    }
    if (one_case.at("outputs_match") == false) wrong.push_back(name_of(one_case));
  }
  if (rivals.empty()) {
    return fmt::format("No case besides {} was measured, so nothing can be compared.", baseline);
  }
  // A case that is known to be faster leads one that only looks it.
  const Json& leader = **std::ranges::min_element(rivals, {}, [](const Json* c) {
    return std::pair(c->at("verdict") != "faster", c->at("ratio").get<double>());
  });
  std::string text = fmt::format("{} {}", name_of(leader), standing_of(leader, baseline, margin));
  if (rivals.size() > 1) {
    text = fmt::format("Of {} cases ({}), the {} {}", rivals.size(), count_of_verdicts(rivals),
                       leader.at("ratio") < 1 ? "leader" : "closest", text);
  }
  if (!wrong.empty()) text += fmt::format(", but the outputs of {} do not match", list_text(wrong));
  return text + '.';
}

std::string tune_conclusion(const Json& report, const Json& cases) {
  static const std::map<std::string, std::string_view> kScores{
      {"latency", "p50"},
      {"tail", "p99"},
      {"throughput", "mean time per inference"},
      {"cpu-time", "CPU time per inference"},
      {"memory", "memory"}};
  if (report.at("status") == "interrupted") {
    return "The search was interrupted, so it has no result.";
  }
  if (cases.front().at("status") == "failed") return "The model does not run with the defaults.";
  const Json& best = report.at("best");
  const std::string_view score = kScores.at(report.at("comparison").at("objective"));
  if (!best.at("flags").empty()) {
    const double p50_ratio =
        cases.back().at("p50_ms").get<double>() / cases.front().at("p50_ms").get<double>();
    return fmt::format(
        "Use {}: on fresh samples, its {} is {:.2f} times the defaults' ({}){}.",
        best.at("label").get<std::string>(), score, best.at("ratio").get<double>(),
        interval_of(best),
        score == "p50" ? "" : fmt::format(", and its p50 about {:.2f} times", p50_ratio));
  }
  const Json& last = cases.back();
  const double margin = report.at("comparison").at("margin");
  if (last.at("verdict") == "undecided" && last.at("ratio_low").is_number() &&
      last.at("ratio") < 1 / (1 + margin)) {
    return fmt::format(
        "Keep the defaults for now: {} may be better ({}), and a larger --time-budget could tell.",
        name_of(last), interval_of(last));
  }
  const auto untried = std::ranges::count_if(
      report.at("trials"), [](const Json& trial) { return trial.at("outcome") == "not tried"; });
  if (untried > 0 && untried == std::ssize(report.at("trials"))) {
    return "Nothing was tried: the other settings did not fit in the --time-budget.";
  }
  const std::string evidence =
      cases.size() == 1 ? fmt::format("no setting lowered the {}", score)
                        : fmt::format("{} led the search, but fresh samples did not confirm it",
                                      name_of(cases.back()));
  if (untried > 0) {
    return fmt::format("Keep the defaults for now: {}, and {} did not fit in the --time-budget.",
                       evidence, count_text(untried, "setting"));
  }
  return fmt::format("The defaults are already best: {}.", evidence);
}

}  // namespace ort_runner
