#include "experiment/tune.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "analysis/statistics/ratio.hpp"
#include "core/text.hpp"
#include "experiment/compare.hpp"
#include "experiment/probe.hpp"
#include "experiment/tune_space.hpp"
#include "platform/machine/device.hpp"
#include "spec/providers.hpp"

namespace ort_runner {
namespace {

// Shares of the time that is left. What is left after the search confirms its winner, and has to
// outlast the spells in which a machine favours one setting.
constexpr double kEntryEnd = 0.3;
constexpr double kCombineAt = 0.33;
constexpr double kSearchEnd = 0.45;

// One process is enough to drop a candidate that is this far behind the best.
constexpr double kHopelessRatio = 2;
constexpr std::size_t kFinalists = 3;
constexpr std::size_t kMostSearchRounds = 40;
constexpr std::size_t kFewestConfirmingRounds = 3;
constexpr std::size_t kMostConfirmingRounds = 100;

Machine describe_machine(const TuneRequest& request, const Case& defaults, Console& console) {
  Machine machine{describe_device().usable_cpus, cpu_clusters("/", allowed_cpus())};
  if (request.given_flags.contains("--provider")) return machine;
  for (const ProviderStatus& status : probe_providers(defaults, console)) {
    // Memory outside the process would look like memory saved.
    const bool is_comparable = request.settings.objective != Objective::kMemory ||
                               provider_named(status.name).memory_is_in_process;
    if (!status.problem && status.name != "cpu" && is_comparable) {
      machine.providers.push_back(status.name);
    }
  }
  return machine;
}

LabelledCase case_of(const TuneRequest& request, const std::vector<std::string>& flags) {
  return {flags.empty() ? "defaults" : fmt::format("{}", fmt::join(flags, " ")), flags,
          request.case_with(flags)};
}

// Tries each change on its own, keeps halving the field, and then tries the best of them together.
class SettingsSearch {
 public:
  SettingsSearch(const TuneRequest& request, std::vector<Change> changes,
                 const OutputFolder& folder, Console& console)
      : request_(request),
        changes_(std::move(changes)),
        console_(console),
        contest_(request.settings, changes_.size() + 1, folder, console) {}

  // Without a winner there is nothing to confirm, so that time goes to the changes left untried.
  void run() {
    contest_.enter(case_of(request_, {}));
    while (tried_ < changes_.size() && can_go_on(1) && !winner()) {
      pass_start_s_ = tried_ == 0 ? 0 : contest_.seconds();
      search_further();
    }
  }

  // The flags of the best candidate, if it looks better than the defaults.
  std::optional<std::vector<std::string>> winner() {
    keep_best(std::min<std::size_t>(field_.size(), 1));
    if (field_.empty() || !looks_better(field_.front())) return std::nullopt;
    return contest_.contenders()[field_.front()].flags;
  }

  std::vector<SettingTrial> trials() {
    std::vector<SettingTrial> trials;
    for (std::size_t i = 1; i < contest_.contenders().size(); ++i) {
      const Contender& tried = contest_.contenders()[i];
      SettingTrial trial{tried.flags, std::ssize(tried.record.processes), ratio_of(i), "dropped"};
      if (std::ranges::count(field_, i) > 0) trial.outcome = "best of the search";
      if (tried.standing.outputs.match == false) trial.outcome = "its outputs differ";
      if (const auto& failure = tried.record.failure) {
        trial.outcome = fmt::format("failed: {}", split(failure->message, '\n').front());
      }
      trials.push_back(std::move(trial));
    }
    for (std::size_t i = tried_; i < changes_.size(); ++i) {
      trials.push_back({.flags = changes_[i].flags, .outcome = "not tried"});
    }
    return trials;
  }

  Contest& contest() { return contest_; }

 private:
  void search_further() {
    do {
      topics_[contest_.contenders().size()] = changes_[tried_].topic;
      enter(changes_[tried_++].flags);
    } while (tried_ < changes_.size() && can_go_on(kEntryEnd));
    drop_hopeless();
    while (field_.size() > kFinalists && round_fits(kCombineAt)) {
      run_round();
      if (contest_.rounds() % 2 == 1) keep_best(std::max(kFinalists, (field_.size() + 1) / 2));
    }
    keep_best(std::min(field_.size(), kFinalists));
    if (round_fits(kSearchEnd)) enter_combination();
    while (!field_.empty() && round_fits(kSearchEnd)) run_round();
  }

  double share_spent(double more_seconds = 0) const {
    return (contest_.seconds() + more_seconds - pass_start_s_) /
           (request_.settings.time_budget_s - pass_start_s_);
  }

  bool can_go_on(double end, double more_seconds = 0) const {
    return !contest_.is_interrupted() && contest_.is_running(0) && share_spent(more_seconds) < end;
  }

  std::vector<std::size_t> field_and_defaults() const {
    std::vector<std::size_t> all{0};
    all.insert(all.end(), field_.begin(), field_.end());
    return all;
  }

  bool round_fits(double end) const {
    return contest_.rounds() < kMostSearchRounds &&
           can_go_on(end, contest_.round_seconds(field_and_defaults()) / 2);
  }

  void show_progress() {
    console_.advance("searching", share_spent() / kSearchEnd, contest_.seconds());
  }

  void enter(const std::vector<std::string>& flags) {
    contest_.enter(case_of(request_, flags));
    const std::size_t index = contest_.contenders().size() - 1;
    if (is_sound(index)) field_.push_back(index);
    show_progress();
  }

  void run_round() {
    contest_.run_round(field_and_defaults());
    std::erase_if(field_, [&](std::size_t index) { return !is_sound(index); });
    show_progress();
  }

  std::optional<double> ratio_of(std::size_t index) const {
    const auto log_ratios = contest_.log_ratios(index);
    return log_ratios.empty() ? std::nullopt : std::optional(std::exp(trimmed_mean(log_ratios)));
  }

  bool is_sound(std::size_t index) {
    return contest_.is_running(index) && ratio_of(index) &&
           contest_.contenders()[index].standing.outputs.match != false;
  }

  bool looks_better(std::size_t index) {
    return is_sound(index) && *ratio_of(index) < 1 / (1 + request_.settings.margin);
  }

  void keep_best(std::size_t count) {
    std::ranges::sort(field_, {}, [&](std::size_t index) { return ratio_of(index); });
    field_.resize(std::min(count, field_.size()));
  }

  void drop_hopeless() {
    keep_best(field_.size());
    const double best = field_.empty() ? 1 : std::min(1.0, *ratio_of(field_.front()));
    std::erase_if(field_,
                  [&](std::size_t index) { return *ratio_of(index) > best * kHopelessRatio; });
  }

  void enter_combination() {
    std::set<std::string> topics;
    std::vector<std::string> flags;
    for (const std::size_t index : field_) {
      if (!topics_.contains(index) || !looks_better(index)) continue;
      if (!topics.insert(topics_[index]).second) continue;
      std::ranges::copy(contest_.contenders()[index].flags, std::back_inserter(flags));
    }
    if (topics.size() > 1) enter(flags);
  }

  const TuneRequest& request_;
  std::vector<Change> changes_;
  Console& console_;
  Contest contest_;
  std::vector<std::size_t> field_;             // the contenders that are still in the running
  std::map<std::size_t, std::string> topics_;  // of those that make a single change
  std::size_t tried_ = 0;
  double pass_start_s_ = 0;
};

}  // namespace

TuneResult tune(const TuneRequest& request, const OutputFolder& folder, Console& console) {
  const auto start = Clock::now();
  const LabelledCase defaults = case_of(request, {});
  const Machine machine = describe_machine(request, defaults.measured, console);
  SettingsSearch search(
      request,
      changes_to_try(defaults.measured, request.given_flags, machine, request.settings.objective),
      folder, console);
  search.run();
  console.clear();
  const auto winner = search.winner();
  TuneResult result{search.trials()};
  Contest& contest = search.contest();
  if (!winner || contest.is_interrupted() || !contest.is_running(0)) {
    Contender measured = contest.contenders().front();
    measured.standing.verdict = Verdict::kBaseline;
    for (const Contender& tried : contest.contenders()) {
      if (tried.record.failure && tried.record.failure->signal != 0) {
        measured.record.failure = tried.record.failure;
      }
    }
    result.confirmation.push_back(std::move(measured));
    return result;
  }

  // For a fixed time: stopping as soon as the winner looks good would flatter it again.
  CompareSettings settings = request.settings;
  settings.time_budget_s = std::max(settings.time_budget_s - seconds_since(start),
                                    settings.time_budget_s * (1 - kSearchEnd) / 2);
  settings.stops_when_clear = false;
  settings.fewest_rounds = kFewestConfirmingRounds;
  settings.most_rounds = kMostConfirmingRounds;
  settings.follows_another = true;
  result.confirmation =
      compare({defaults, case_of(request, *winner)}, settings, folder, console, "confirming");
  return result;
}

}  // namespace ort_runner
