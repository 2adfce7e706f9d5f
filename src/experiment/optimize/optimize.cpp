#include "experiment/optimize/optimize.hpp"

#include "analysis/accuracy/accuracy_result.hpp"
#include "analysis/comparing/comparison.hpp"
#include "analysis/gates/gates.hpp"
#include "core/bytes.hpp"
#include "experiment/optimize/finals.hpp"
#include "experiment/optimize/layer_mixing.hpp"
#include "experiment/optimize/search_data.hpp"
#include "experiment/optimize/whole_copies.hpp"
#include "experiment/processor/processor_faults.hpp"
#include "platform/file_watch.hpp"
#include "platform/interrupts.hpp"
#include "render/sections/run_sections.hpp"

namespace ort_runner {
namespace {

// Shares of the time budget. The first three are the original's time on those samples.
constexpr double kCalibrationShare = 0.01;
constexpr double kSearchSampleShare = 0.05;
constexpr double kCheckShare = 0.13;
constexpr double kTimingShare = 0.025;  // for each of the race, the last comparison and the tuning

// Of the search's time, for whole copies.
constexpr double kCopiesShare = 0.6;

// Of what is left when the search starts, however long the last steps would like to take.
constexpr double kLeastSearchShare = 0.5;

constexpr std::size_t kMostRacers = 3;
constexpr std::size_t kConfirmingRounds = 6;
constexpr std::size_t kMostFinals = 4;

Words hashes_of(const Run& run) {
  Words hashes{run.model.file.content_hash.value_or("")};
  for (const FileResult& file : run.model.external_data)
    hashes.push_back(file.content_hash.value_or(""));
  return hashes;
}

class Optimizer {
 public:
  Optimizer(OptimizeRequest request, const Delivery& delivery, const Lab& lab)
      : request_(std::move(request)),
        delivery_(delivery),
        lab_(lab),
        goal_{request_.settings.objective, std::nullopt,
              limits().memory_bytes || limits().peak_memory_bytes},
        workshop_(request_.timed, delivery.output(), request_.convert, lab),
        field_(workshop_, goal_, lab),
        finals_(request_.timed.measured, request_.settings, delivery, workshop_, field_, lab) {}

  Optimized run() {
    time_the_original();
    try {
      if (!found_.cases.front().has_failed())
        request_.pick ? write_the_pick() : search_and_choose();
    } catch (const Stopped& stop) {
      found_.interrupt = stop.failure;
    } catch (const Interrupted& interrupt) {
      found_.interrupt = failure_of(interrupt, Phase::kOptimize);
    } catch (const FileChanged& change) {
      found_.interrupt = failure_of(change, Phase::kOptimize);
    }
    lab_.console.clear();
    if (tryouts_) tryouts_->rest();
    const bool is_sound =
        !found_.cases.front().has_failed() && (!found_.interrupt || found_.interrupt->signal != 0);
    // What a pick would replace may be the search's own file.
    if (is_sound && (chosen_ || !request_.pick)) write_output();
    describe_choice();
    return std::move(found_);
  }

 private:
  const Limits& limits() const { return request_.timed.measured.limits; }
  double share(double of_budget) const { return of_budget * request_.settings.time_budget_s; }
  double seconds_left() const { return start_s_ + share(1) - lab_.seconds(); }

  void time_the_original() {
    try {
      found_.cases = finals_.measure({}, share(kTimingShare), 1);
    } catch (const Stopped& stop) {
      if (stop.failure.signal == 0) throw Error(stop.failure.error);
      throw Interrupted(stop.failure.signal);
    }
    first_process_s_ = lab_.seconds() - start_s_;
    const Run& run = found_.cases.front().run;
    const auto calls = static_cast<double>(run.latency.sample_count) + 1;
    later_process_s_ =
        std::min(first_process_s_, (run.cold_start.median.first_result_ms.value_or(0) +
                                    (calls * run.latency.mean_ms.value_or(0))) /
                                       1000);
  }

  void open_data() {
    if (!request_.study) return;
    data_.emplace(std::move(*request_.study), request_.accuracy, lab_);
    std::ranges::copy_if(data_->subject().record.plan->warnings,
                         std::back_inserter(found_.warnings),
                         [](const Warning& one) { return one.code.is("prepared_data"); });
    if (data_->repeats() > 0) {
      found_.warnings.push_back(
          {"prepared_data", fmt::format("{} left out, since each equals another one.",
                                        count_text(data_->repeats(), "sample") +
                                            (data_->repeats() > 1 ? " are" : " is"))});
    }
    found_.choice.split_hash = data_->split_hash();
    goal_.budget = data_->budget();
    goal_.budget->strict = request_.is_strict;
    const auto& earlier = request_.pick ? request_.pick->earlier.choice : std::nullopt;
    std::vector<std::size_t> samples =
        earlier ? data_->first_for_calibration(earlier->calibration_samples)
                : data_->for_calibration(share(kCalibrationShare));
    found_.choice.calibration_samples = samples.size();
    workshop_.calibrate_on(data_->subject(), std::move(samples));
  }

  // A score on wrong labels falls by nothing, however many answers change.
  void set_labels_aside(const std::string& doubt) {
    AccuracyGates& budget = goal_.budget.value();
    const double least = 1 - std::exchange(budget.max_drop, std::nullopt).value_or(0);
    budget.min_agreement = std::max(budget.min_agreement.value_or(0), least);
    found_.warnings.push_back(
        {"doubtful_labels", fmt::format("{} So the budget is {}, which needs no labels.", doubt,
                                        budget_text(budget))});
  }

  Target target() const {
    const Plan& plan = request_.timed;
    const std::string& architecture = found_.cases.front().run.system.architecture;
    Target target{plan.provider(), false, architecture.starts_with('a'),
                  goal_.counts_bytes() || goal_.has_memory_gate};
    try {
      target.saturates = plan.engine().has_session_settings && does_processor_saturate(plan, lab_);
    } catch (const Error&) {
      target.saturates = !target.is_arm;  // The types for such a processor are safe on any.
    }
    return target;
  }

  // Each part of the search ends with its time, and the next one goes on.
  void search_until(double deadline_s, const std::function<void()>& part) {
    workshop_.deadline_s = deadline_s;
    if (tryouts_) tryouts_->deadline_s = deadline_s;
    try {
      part();
    } catch (const OutOfTime&) {
      found_.choice.is_cut_short = true;
    }
    if (tryouts_) tryouts_->rest();
  }

  void adopt_own_copies(bool tries_them) {
    for (const auto& [name, files] : request_.own_copies) {
      Mix mix = workshop_.unchanged();
      for (StageMix& stage : mix) stage.recipe = name;
      try {
        workshop_.adopt(name, files);
      } catch (const Error& error) {
        if (tries_them) field_.add_failure(mix, error.what());
        continue;
      }
      if (tries_them) field_.attempt(mix, CandidateField::Depth::kUntilHopeless);
    }
  }

  double check_seconds() const {
    return data_ ? std::min(data_->check_seconds(), share(kCheckShare)) : 0;
  }

  double comparison_seconds(std::size_t cases, std::size_t rounds) const {
    return static_cast<double>(cases) *
           (first_process_s_ + (static_cast<double>(rounds - 1) * later_process_s_));
  }

  // The last comparison, and the check, which runs two files.
  double needed_seconds() const {
    return std::max(comparison_seconds(2, kConfirmingRounds), share(kTimingShare)) +
           (2 * check_seconds()) + first_process_s_;
  }

  // With the race and the tuning, or a second try if a file is rejected.
  double closing_seconds() const {
    return std::min(needed_seconds() + check_seconds() + share(2 * kTimingShare) +
                        comparison_seconds(kMostRacers, 1),
                    most_closing_s_);
  }

  void mix_layers(double reserve_s) {
    if (!mixing_) return;
    search_until(lab_.seconds() + seconds_left() - reserve_s, [&] {
      if (workshop_.unchanged().size() > 1) {
        try_stages_together(workshop_.unchanged(), field_);
      } else {
        field_.resume();
      }
      mixing_->run(goal_.counts_bytes());
      if (goal_.has_memory_gate && !goal_.counts_bytes()) mixing_->run(true);
    });
  }

  void search_before(double reserve_s, double share_for_copies) {
    search_until(lab_.seconds() + ((seconds_left() - reserve_s) * share_for_copies), [&] {
      adopt_own_copies(true);
      try_whole_copies(data_ ? *data_->subject().record.plan : request_.timed, target(), workshop_,
                       field_);
    });
    mix_layers(reserve_s);
  }

  void search() {
    open_data();
    if (data_) {
      tryouts_ = data_->for_search(share(kSearchSampleShare));
      found_.choice.search_samples = tryouts_->looks().back();
      if (const auto& doubt = tryouts_->doubt_about_labels; doubt && goal_.budget.value().max_drop)
        set_labels_aside(*doubt);
      field_.try_on(*tryouts_);
      mixing_.emplace(field_, request_.timed, workshop_, *tryouts_, lab_);
    }
    most_closing_s_ = (1 - kLeastSearchShare) * seconds_left();
    search_before(closing_seconds(), data_ ? kCopiesShare : 1);
    // Mixing may have left time. With nothing to race or to tune, there is more still.
    if (std::exchange(found_.choice.is_cut_short, false)) {
      const double least_s = comparison_seconds(2, kFewestForSpread) + (2 * first_process_s_);
      search_before(hopefuls().empty() ? std::min(least_s, closing_seconds()) : closing_seconds(),
                    1);
    }
  }

  // Without data, nothing has been timed yet.
  std::vector<std::size_t> hopefuls() const {
    std::vector<std::size_t> places = field_.within_budget();
    const double to_beat = 1 - request_.settings.margin;
    std::erase_if(places, [&](std::size_t place) {
      return data_ && field_.cost_of(place) > to_beat &&
             (!goal_.has_memory_gate || field_.cost_of(place, true) > to_beat);
    });
    return places;
  }

  // The cheapest few, as the search's times are rough. For a gate on memory, the smallest too.
  std::vector<std::size_t> racers() const {
    constexpr double kWithinReach = 1.25;
    const std::vector<std::size_t> all = hopefuls();
    std::vector<std::size_t> places = all;
    std::erase_if(places, [&](std::size_t place) {
      return field_.cost_of(place) > kWithinReach * field_.cost_of(all.front());
    });
    const bool has_time =
        seconds_left() > needed_seconds() + comparison_seconds(kMostRacers + 1, 2);
    places.resize(std::min<std::size_t>(places.size(), has_time ? kMostRacers : 1));
    if (!goal_.has_memory_gate || all.empty()) return places;
    const std::size_t smallest =
        std::ranges::min(all, {}, [&](std::size_t place) { return field_.cost_of(place, true); });
    if (std::ranges::count(places, smallest) == 0) places.push_back(smallest);
    return places;
  }

  // Returns why the file must not be handed back, if it must not.
  std::optional<std::string> check_accuracy(std::size_t place, ComparedCase& measured) {
    if (!data_) return std::nullopt;
    const double seconds = std::min(share(kCheckShare), (seconds_left() - first_process_s_) / 2.2);
    auto [accuracy, why_rejected] =
        finals_.check(place, data_->for_check(seconds), request_.accuracy);
    ++found_.choice.files_checked;
    if (why_rejected && !request_.pick) return why_rejected;
    note_check(accuracy, why_rejected, data_->set_aside(), measured, found_.choice);
    return std::nullopt;
  }

  Cases confirm(std::size_t place) {
    std::size_t rounds = kConfirmingRounds;
    while (rounds > kFewestForSpread && comparison_seconds(2, rounds) > seconds_left() / 2)
      --rounds;
    return finals_.measure(std::array{place}, share(kTimingShare), rounds);
  }

  void choose(std::size_t place, Cases cases) {
    chosen_ = place;
    found_.cases = std::move(cases);
    // It may overrun by its own last comparison.
    const double seconds =
        std::min(share(kTimingShare), seconds_left() - comparison_seconds(3, kFewestForSpread));
    if (!request_.tune || seconds < comparison_seconds(3, 1)) return;
    CompareSettings settings = request_.settings;
    settings.time_budget_s = seconds;
    if (settings.objective == Objective::kSize) settings.objective = Objective::kLatency;
    lab_.console.step(fmt::format("{:3.0f} s", lab_.seconds()), "tuning the session's settings");
    const Console::Subtask without_progress(lab_.console);
    auto [trials, confirmation] = request_.tune(finals_.case_of(place), settings);
    if (confirmation.interrupt) throw Stopped{*confirmation.interrupt};
    found_.settings = tuning_of(std::move(confirmation.cases), std::move(trials), settings).best;
  }

  void search_and_choose() {
    search();
    for (std::size_t round = 0; round < kMostFinals && !hopefuls().empty(); ++round) {
      if (seconds_left() < comparison_seconds(2, kFewestForSpread)) {
        found_.choice.is_cut_short = true;
        return;
      }
      const auto best = finals_.race(racers(), share(kTimingShare));
      if (!best) {
        mix_layers(needed_seconds());
        continue;
      }
      Cases cases = confirm(*best);
      if (auto why = finals_.why_no_better(cases, 1, true)) {
        field_.reject(*best, std::move(*why));
        mix_layers(needed_seconds());
      } else if (auto loss = check_accuracy(*best, cases.back())) {
        field_.distrust(*best);
        field_.reject(*best, std::move(*loss));
        mix_layers(needed_seconds());
      } else {
        return choose(*best, std::move(cases));
      }
    }
  }

  void write_the_pick() {
    const auto& [number, earlier] = request_.pick.value();
    if (hashes_of(earlier.cases.front().run) != hashes_of(found_.cases.front().run))
      throw bad_input("--from has a search on another model. Give the one that it was made for.");
    open_data();
    if (earlier.choice.value().split_hash != found_.choice.split_hash) {
      throw bad_input(
          "--from has a search on other samples, or with another --seed, so the check could not "
          "keep "
          "to those that it never saw. Give the same --data and --seed.");
    }
    if (earlier.outcome.is_warned_of("doubtful_labels") && goal_.budget && goal_.budget->max_drop)
      set_labels_aside("The search found that the labels do not seem to be those of the samples.");
    adopt_own_copies(false);
    field_.take_over(earlier.frontier.value());
    found_.choice.search_samples = earlier.choice.value().search_samples;
    found_.choice.picked = number;
    workshop_.deadline_s = lab_.seconds() + seconds_left();
    try {
      finals_.path_of(number - 1);
    } catch (const OutOfTime&) {
      throw run_failed("--time-budget ran out before the file was made. Give a longer one.");
    }
    Cases cases = confirm(number - 1);
    if (const auto& error = cases.back().run.outcome.error)
      throw run_failed("number {} does not run: {}", number, error->message);
    check_accuracy(number - 1, cases.back());
    choose(number - 1, std::move(cases));
  }

  // After an interrupt there is only the search to go by.
  std::optional<std::size_t> best_so_far() const {
    constexpr double kClearGain = 0.9;
    const std::vector<std::size_t> places = field_.within_budget();
    if (places.empty() || request_.pick || !data_) return std::nullopt;
    const bool is_better =
        field_.cost_of(places.front()) < kClearGain && field_[places.front()].ratio < 1;
    return is_better ? std::optional(places.front()) : std::nullopt;
  }

  void write_output() {
    if (found_.interrupt && !chosen_) chosen_ = best_so_far();
    const std::filesystem::path written =
        chosen_ ? finals_.path_of(*chosen_)
                : delivery_.write(workshop_.files_of(workshop_.unchanged()),
                                  workshop_.folder() / kOriginal);
    found_.choice.written_bytes = delivery_.bytes_of(written);
    delivery_.hand_over(written);
    found_.path = delivery_.output().string();
    if (chosen_) field_.candidates[*chosen_].outcome = Fate::kChosen;
    if (found_.cases.size() > 1)
      move_paths(written.string(), *found_.path, found_.cases.back().run);
  }

  void describe_choice() {
    Choice& choice = found_.choice;
    const Run& original = found_.cases.front().run;
    choice.objective = goal_.objective;
    choice.budget = goal_.budget;
    choice.chosen_for =
        fmt::format("{}, on {}", original.system.cpu.value_or(original.system.architecture),
                    provider_text(original));
    choice.original_bytes = file_bytes_of(original);
    if (!chosen_) choice.nearest_miss = field_.nearest_miss();
    if (data_) {
      // Where nothing was checked, the search's half is all that could have been used.
      const std::size_t used =
          data_->set_aside() + choice.search_samples +
          (choice.check_samples > 0 ? choice.check_samples : choice.search_samples);
      choice.unused_samples = data_->count() - std::min(used, data_->count());
    }
    found_.frontier = field_.candidates;
  }

  OptimizeRequest request_;
  const Delivery& delivery_;
  const Lab& lab_;
  double start_s_ = lab_.seconds();
  double first_process_s_ = 0;  // of the original, with its memory and its outputs
  double later_process_s_ = 0;
  double most_closing_s_ = 0;
  Goal goal_;
  std::optional<SearchData> data_;
  std::unique_ptr<Tryouts> tryouts_;
  Workshop workshop_;
  CandidateField field_;
  Finals finals_;
  std::optional<LayerMixing> mixing_;
  std::optional<std::size_t> chosen_;
  Optimized found_;
};

}  // namespace

Optimized optimize(OptimizeRequest request, const Delivery& delivery, const Lab& lab) {
  return Optimizer(std::move(request), delivery, lab).run();
}

}  // namespace ort_runner
