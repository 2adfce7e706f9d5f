#include "experiment/tune.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "analysis/statistics/ratio.hpp"
#include "core/text.hpp"
#include "experiment/probe.hpp"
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

Words providers_to_try(const TuneRequest& request, const Case& defaults, const Lab& lab) {
  Words providers;
  if (request.given_flags.contains("--provider")) return providers;
  for (const auto& [name, available, reason] : probe_providers(defaults, lab)) {
    // Memory outside the process would look like memory saved.
    const bool is_comparable = request.settings.objective != Objective::kMemory ||
                               provider_named(name).memory_is_in_process;
    if (available && name != "cpu" && is_comparable) providers.push_back(name);
  }
  return providers;
}

LabelledCase case_of(const TuneRequest& request, const std::vector<std::string>& flags) {
  return {flags.empty() ? "defaults" : fmt::format("{}", fmt::join(flags, " ")), flags,
          request.case_with(flags)};
}

// Tries each change on its own, keeps halving the field, and then tries the best of them together.
class SettingsSearch {
 public:
  SettingsSearch(const TuneRequest& request, std::vector<SettingChange> changes, const Lab& lab)
      : request_(request),
        changes_(std::move(changes)),
        console_(lab.console),
        contest_(request.settings, changes_.size() + 1, lab) {}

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
      SettingTrial trial{tried.flags, std::ssize(tried.record.finished()), ratio_of(i), "dropped"};
      if (std::ranges::count(field_, i) > 0) trial.outcome = "best of the search";
      if (tried.outputs.match == false) trial.outcome = "its outputs differ";
      if (const auto& failure = tried.record.failure) {
        trial.outcome = fmt::format("failed: {}", split(failure->error.what(), '\n').front());
      }
      trials.push_back(std::move(trial));
    }
    for (std::size_t i = tried_; i < changes_.size(); ++i) {
      trials.push_back({.flags = changes_[i].flags, .outcome = kNotTried});
    }
    return trials;
  }

  const Contest& contest() const { return contest_; }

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
           contest_.contenders()[index].outputs.match != false;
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
  std::vector<SettingChange> changes_;
  Console& console_;
  Contest contest_;
  std::vector<std::size_t> field_;             // the contenders that are still in the running
  std::map<std::size_t, std::string> topics_;  // of those that make a single change
  std::size_t tried_ = 0;
  double pass_start_s_ = 0;
};

}  // namespace

TuneResult tune(const TuneRequest& request, Machine machine, const Lab& lab) {
  const double start = lab.seconds();
  const LabelledCase defaults = case_of(request, {});
  machine.providers = providers_to_try(request, defaults.measured, lab);
  SettingsSearch search(
      request,
      changes_to_try(defaults.measured, request.given_flags, machine, request.settings.objective),
      lab);
  search.run();
  lab.console.clear();
  const auto winner = search.winner();
  const Contest& contest = search.contest();
  if (!winner || contest.is_interrupted() || !contest.is_running(0)) {
    Contender measured = contest.contenders().front();
    if (contest.is_interrupted()) measured.record.failure = contest.interrupt();
    return {search.trials(), {{measured.result()}, contest.interrupt()}};
  }

  // For a fixed time: stopping as soon as the winner looks good would flatter it again.
  CompareSettings settings = request.settings;
  settings.time_budget_s = std::max(settings.time_budget_s - (lab.seconds() - start),
                                    settings.time_budget_s * (1 - kSearchEnd) / 2);
  settings.stops_when_clear = false;
  settings.fewest_rounds = kFewestConfirmingRounds;
  settings.most_rounds = kMostConfirmingRounds;
  settings.follows_another = true;
  return {search.trials(),
          compare({defaults, case_of(request, *winner)}, settings, lab, "confirming")};
}

}  // namespace ort_runner
