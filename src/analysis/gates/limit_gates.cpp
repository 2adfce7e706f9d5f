#include "analysis/gates/gates.hpp"

#include <fmt/format.h>

#include "analysis/comparing/busy_runs.hpp"
#include "analysis/gates/doubts.hpp"
#include "analysis/run/memory_need.hpp"
#include "analysis/run/set_groups.hpp"
#include "analysis/run/timing_results.hpp"
#include "analysis/statistics/series.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostShapeLines = 8;

struct GatedFigure {
  std::string name;
  std::optional<double> value;
  std::optional<std::string> doubt;  // why its own samples leave room for a truth past the limit
  Aspects rests_on = aspect::kTime;
  std::optional<double> without_stalls;  // of a tail, which load may make up alone
  bool rests_on_new_tokens = true;
};

// Whether a busy run's CPU time shows that it may meet the limit on a quiet machine.
bool may_be_load(const Run& run, const GatedFigure& figure, double limit, bool is_least) {
  const auto least_ms = least_quiet_ms(run);
  if (!least_ms || !run.latency.mean_ms || (figure.rests_on & aspect::kTime) == 0) return false;
  const double share = *least_ms / *run.latency.mean_ms;
  const double value = figure.without_stalls.value_or(figure.value.value());
  return is_least ? value / share >= limit : value * share <= limit;
}

template <class Limit>
Gate gate_on(const Run& run, std::string_view flag, Limit limit, const GatedFigure& figure,
             const auto& text, bool is_least = false) {
  Gate gate{fmt::format("{} {}", flag, text(limit)), GateOutcome::kFailed,
            figure.name + " was not measured"};
  if (!figure.value) return gate;
  gate.message = fmt::format("{} is {}", figure.name, text(static_cast<Limit>(*figure.value)));
  const auto bound = static_cast<double>(limit);
  const bool is_missed = is_least ? *figure.value < bound : *figure.value > bound;
  Doubts doubts = doubts_of(run);
  const auto is_on_new_tokens = [](const Doubt& one) { return one.code.is("typical_new_tokens"); };
  if (!figure.rests_on_new_tokens) std::erase_if(doubts, is_on_new_tokens);
  if (is_missed && !may_be_load(run, figure, bound, is_least)) {
    if (std::ranges::any_of(doubts, is_on_new_tokens))
      gate.message += ", for a typical number of new tokens. Give yours with --new-tokens";
    return gate;
  }
  gate.outcome = GateOutcome::kPassed;
  gate.is_open_for_load = is_missed;
  if (is_missed) unsettle(gate, kLoadReason);
  unsettle(gate, reason_to_doubt(doubts, figure.rests_on));
  unsettle(gate, figure.doubt);
  return gate;
}

// Each shape is gated alone, since a fast one would hide a slow one. Empty for a single shape.
std::vector<std::pair<std::string, Times>> times_by_shape(const Run& run) {
  if (run.input_plan.data_sets < 2) return {};
  TimesBySet by_set = times_by_set(processes_of(run));
  SetList timed;
  for (const auto& [set, times] : by_set) timed.push_back(set);
  std::vector<std::pair<std::string, Times>> shapes;
  for (const auto& [name, sets] : groups_by_shape(run, timed)) {
    Times& times = shapes.emplace_back(name, Times()).second;
    for (const std::size_t set : sets) std::ranges::copy(by_set[set], std::back_inserter(times));
  }
  if (shapes.size() < 2) shapes.clear();
  return shapes;
}

GatedFigure time_figure(std::string name, int percentile, const Times& times,
                        std::optional<double> p50_high_ms, double limit_ms) {
  if (times.empty()) return {std::move(name)};
  GatedFigure figure{std::move(name), quantile(times, percentile / 100.0)};
  if (percentile != 50) {
    figure.without_stalls = median(times);
    if (times.size() < samples_needed(percentile))
      figure.doubt =
          fmt::format("it needs {} samples. Measure for longer", samples_needed(percentile));
  } else if (p50_high_ms > limit_ms) {
    figure.doubt =
        fmt::format("its interval reaches {}. Measure for longer", time_text(*p50_high_ms));
  } else if (!p50_high_ms && std::ranges::max(times) > limit_ms) {
    figure.doubt = "there are too few samples for an interval. Measure for longer";
  }
  return figure;
}

// With several shapes, there is a gate for each that fails, or else for the closest one.
void add_time_gates(const Run& run, int percentile, double limit_ms, std::vector<Gate>& gates) {
  const std::string name = fmt::format("p{}", percentile);
  std::vector<GatedFigure> figures;
  for (const auto& [shape, times] : times_by_shape(run)) {
    const auto interval = median_interval(times);
    figures.push_back(time_figure(fmt::format("{} at {}", name, shape), percentile, times,
                                  interval ? std::optional(interval->high) : std::nullopt,
                                  limit_ms));
  }
  if (figures.empty()) {
    const Latency& latency = run.latency;
    figures.push_back(
        time_figure(name, percentile, latency.samples_ms, latency.p50_high_ms, limit_ms));
    figures.back().value = percentile == 50 ? latency.p50_ms : latency.p99_ms;
  }
  const auto fails = [&](const GatedFigure& figure) { return figure.value > limit_ms; };
  const auto failing = static_cast<std::size_t>(std::ranges::count_if(figures, fails));
  if (failing == 0 || failing > kMostShapeLines) {
    figures = {std::ranges::max(figures, {}, [&](const GatedFigure& figure) {
      return std::pair(failing == 0 && figure.doubt.has_value(), figure.value);
    })};
  }
  for (const GatedFigure& figure : figures) {
    if (failing > 0 && !fails(figure)) continue;
    gates.push_back(gate_on(run, "--max-" + name, limit_ms, figure, time_text));
    if (failing > kMostShapeLines)
      gates.back().message += fmt::format(", and {} more shapes fail", failing - 1);
  }
}

GatedFigure memory_figure(const Run& run, const char* name, std::optional<std::uint64_t> bytes) {
  GatedFigure figure{.name = name, .rests_on = aspect::kMemory};
  if (bytes) figure.value = static_cast<double>(*bytes);
  if (has_only_one_calls_peak(run)) figure.doubt = kOneCallReason;
  return figure;
}

GatedFigure missed_figure(const Run& run, double limit) {
  GatedFigure figure{"the share of missed deadlines"};
  if (!run.pacing || run.pacing->calls_due <= 0) return figure;
  const auto due = static_cast<double>(run.pacing->calls_due);
  figure.value = static_cast<double>(run.pacing->missed_deadlines) / due;
  if (limit > 0 && due * limit < 1)
    figure.doubt = fmt::format("{:g} calls are too few for this limit. Measure for longer", due);
  return figure;
}

// `worst` is the end of the figure's interval that faces the limit.
Gate gate_with_interval(const Run& run, std::string_view flag, double limit, GatedFigure figure,
                        std::optional<double> worst, const auto& text, bool is_least = false) {
  if (!worst) {
    figure.doubt = "there are too few samples for an interval. Measure for longer";
  } else if (is_least ? *worst < limit : *worst > limit) {
    figure.doubt = fmt::format("its interval reaches {}. Measure for longer", text(*worst));
  }
  return gate_on(run, flag, limit, figure, text, is_least);
}

GatedFigure token_figure(std::string name, std::optional<double> value) {
  return {.name = std::move(name), .value = value, .rests_on_new_tokens = false};
}

void add_loop_gates(const Run& run, const Limits& limits, std::vector<Gate>& gates) {
  const auto plain = [](double value) {
    return value < 1000 ? fmt::format("{:.4g}", value) : fmt::format("{:.0f}", value);
  };
  for (const Generation& one :
       run.generations.empty() ? std::vector<Generation>(1) : run.generations) {
    const std::string at =
        run.generations.size() > 1 ? fmt::format(" after a prompt of {}", one.prompt_tokens) : "";
    if (limits.first_token_ms) {
      gates.push_back(
          gate_with_interval(run, "--max-first-token", *limits.first_token_ms,
                             token_figure("the time to the first token" + at, one.first_token_ms),
                             one.first_token_high_ms, time_text));
    }
    if (limits.tokens_per_s) {
      gates.push_back(gate_with_interval(
          run, "--min-tokens-per-s", *limits.tokens_per_s,
          token_figure("the number of tokens a second" + at, one.decode_tokens_per_s),
          one.decode_tokens_per_s_low, plain, true));
    }
  }
  if (!limits.real_time_factor) return;
  const RealTime real_time = run.real_time.value_or(RealTime());
  gates.push_back(gate_with_interval(
      run, "--max-real-time-factor", *limits.real_time_factor,
      {"the real-time factor", real_time.factor, std::nullopt, aspect::kTime | aspect::kRealTime},
      real_time.factor_high, plain));
}

}  // namespace

std::vector<Gate> limit_gates(const Run& run, const Limits& limits) {
  std::vector<Gate> gates;
  if (limits.p50_ms) add_time_gates(run, 50, *limits.p50_ms, gates);
  if (limits.p99_ms) add_time_gates(run, 99, *limits.p99_ms, gates);
  if (const auto& limit = limits.memory_bytes) {
    gates.push_back(gate_on(run, "--max-memory", *limit,
                            memory_figure(run, "memory", run.memory.model_bytes()), bytes_text));
  }
  if (const auto& limit = limits.peak_memory_bytes) {
    const auto need = run.memory.largest_need();
    const char* name = need && need == run.memory.load_peak_bytes.get() ? "the peak while loading"
                                                                        : "memory with the inputs";
    gates.push_back(
        gate_on(run, "--max-peak-memory", *limit, memory_figure(run, name, need), bytes_text));
  }
  if (const auto& limit = limits.missed) {
    const auto percent = [](double share) { return fmt::format("{:.3g}%", share * 100); };
    gates.push_back(gate_on(run, "--max-missed", *limit, missed_figure(run, *limit), percent));
  }
  add_loop_gates(run, limits, gates);
  return gates;
}

}  // namespace ort_runner
