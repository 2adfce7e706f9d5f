#include "analysis/loop/loop_results.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "analysis/statistics/quantiles.hpp"
#include "analysis/statistics/steadiness.hpp"

namespace ort_runner {
namespace {

// From this many on, their whole range holds the median 95 times in 100.
constexpr std::size_t kFewestForRange = 6;
constexpr std::size_t kFewestProcessesForBlocks = 3;

// One figure of each generation, process by process.
using Series = std::vector<Times>;

void set_median(const Series& series, Reading<double>& middle, Reading<double>& low,
                Reading<double>& high) {
  Times all;
  std::vector<std::span<const double>> blocks;
  for (const Times& own : series) {
    std::ranges::copy(own, std::back_inserter(all));
    if (!own.empty()) blocks.emplace_back(own);
  }
  if (all.empty()) return;
  middle = median(all);
  if (blocks.size() < kFewestProcessesForBlocks) blocks.clear();
  auto interval = median_interval(all, blocks);
  if (!interval && all.size() >= kFewestForRange)
    interval = {std::ranges::min(all), std::ranges::max(all)};
  low.reason = high.reason = fmt::format("an interval needs {} generations", kFewestForRange);
  set_ends(interval, low, high);
}

// From the median time, so that a rate and the time beside it tell of the same generation.
void set_rate(std::int64_t tokens, const Series& times, Reading<double>& middle,
              Reading<double>& low, Reading<double>& high) {
  set_median(times, middle, low, high);
  std::swap(low, high);  // the longest time is the lowest rate
  for (Reading<double>* rate : {&middle, &low, &high}) {
    if (rate->has_value()) *rate = static_cast<double>(tokens) * 1000 / rate->value();
  }
}

double decode_ms_of(const SampleParts& times) {
  return std::accumulate(times.token_ms.begin() + 1, times.token_ms.end(), 0.0);
}

std::int64_t length_of(const Record& record, std::size_t set, const std::string& input) {
  for (const InputRecipe& recipe : record.plan->inputs.recipes(set)) {
    if (recipe.name == input) return static_cast<std::int64_t>(element_count(recipe.shape).value());
  }
  return 0;
}

std::string cache_mode_of(const Wiring& wiring) {
  if (std::ranges::any_of(wiring.slots, &Slot::is_shared)) return "shared";
  const auto grows = [](const Slot& slot) { return slot.is_state && slot.growing_axis; };
  return std::ranges::any_of(wiring.slots, grows) ? "growing" : "fixed";
}

// The time of an encoder whose work does not depend on the prompt.
double features_ms(const Wiring& wiring, const SampleParts& times) {
  double ms = 0;
  for (std::size_t i = 0; wiring.counted.empty() && i < wiring.stages.size(); ++i)
    ms += wiring.stages[i].role == StageRole::kEncoder ? times.prompt_ms.at(i) : 0;
  return ms;
}

void add_rates(const Record& record, std::size_t set, Generation& result) {
  Series firsts;
  Series prefills;
  Series decodes;
  for (const ProcessRecord& process : record.processes) {
    for (Series* series : {&firsts, &prefills, &decodes}) series->emplace_back();
    for (const SampleParts& times : process.parts) {
      if (times.set != set) continue;
      const double first_ms = times.token_ms.front();
      result.samples.push_back({process.round, first_ms, decode_ms_of(times)});
      firsts.back().push_back(first_ms);
      prefills.back().push_back(first_ms - features_ms(record.plan->wiring, times));
      if (result.new_tokens > 1) decodes.back().push_back(decode_ms_of(times));
    }
  }
  set_median(firsts, result.first_token_ms, result.first_token_low_ms, result.first_token_high_ms);
  set_rate(result.prompt_tokens, prefills, result.prefill_tokens_per_s,
           result.prefill_tokens_per_s_low, result.prefill_tokens_per_s_high);
  set_rate(result.new_tokens - 1, decodes, result.decode_tokens_per_s,
           result.decode_tokens_per_s_low, result.decode_tokens_per_s_high);
}

void add_steps(const Record& record, std::size_t set, Generation& result) {
  std::vector<Times> by_depth(static_cast<std::size_t>(result.new_tokens - 1));
  Times steps;
  double inside_ms = 0;
  double whole_ms = 0;
  for (const ProcessRecord& process : record.processes) {
    for (const SampleParts& times : process.parts) {
      if (times.set != set) continue;
      whole_ms += times.token_ms.front() + decode_ms_of(times);
      for (std::size_t i = 0; i < times.prompt_ms.size(); ++i)
        inside_ms += times.prompt_ms[i] + times.steps_ms.at(i);
      for (std::size_t i = 0; i < by_depth.size(); ++i)
        steps.push_back(by_depth[i].emplace_back(times.token_ms[i + 1]));
    }
  }
  if (result.samples.empty()) return;
  const double ours_ms = std::max(whole_ms - inside_ms, 0.0);
  result.loop_overhead = ours_ms / inside_ms;
  result.loop_step_ms =
      ours_ms / static_cast<double>(std::ssize(result.samples) * result.new_tokens);
  if (steps.empty()) return;
  result.step_p50_ms = median(steps);
  result.step_p99_ms = quantile(steps, 0.99);
  std::int64_t depth = length_of(record, set, record.plan->wiring.prompt);
  for (const Times& times : by_depth) result.depths.push_back({depth++, median(times)});
}

void add_endurance(const ProcessRecord& first, std::size_t set, Generation& result) {
  Times decodes;
  Times ends;
  double now = 0;
  for (const SampleParts& times : first.parts) {
    now += times.token_ms.front() + decode_ms_of(times);
    if (times.set != set) continue;
    decodes.push_back(decode_ms_of(times));
    ends.push_back(now);
  }
  const auto endurance = burst_and_sustained(decodes, ends, 1);
  if (!endurance || result.new_tokens < 2) return;
  const auto tokens = static_cast<double>(result.new_tokens - 1);
  result.burst_tokens_per_s = tokens * 1000 / endurance->burst_p50_ms;
  result.sustained_tokens_per_s = tokens * 1000 / endurance->sustained_p50_ms;
}

Generation generation_of(const Record& record, std::size_t set, bool is_long) {
  const Wiring& wiring = record.plan->wiring;
  const CacheVerdict verdict = judge_cache(record, set);
  Generation result{.prompt_tokens = length_of(
                        record, set, wiring.counted.empty() ? wiring.prompt : wiring.counted),
                    .new_tokens = wiring.new_tokens,
                    .cache_mode = cache_mode_of(wiring),
                    .cache_check = verdict.outcome};
  if (wiring.context) {
    result.context_tokens = wiring.context->value;
    result.context_source = wiring.context->source;
  }
  add_rates(record, set, result);
  add_steps(record, set, result);
  if (is_long) add_endurance(record.first(), set, result);
  result.cache_error.reason = result.context_effect.reason = verdict.reason;
  if (set < record.first().checks.size()) {
    const GenerationCheck& check = record.first().checks[set];
    result.tokens = check.tokens;
    const auto end = std::ranges::find_first_of(check.tokens, wiring.free_run.rules.ends);
    if (wiring.text_of_tokens) result.text = wiring.text_of_tokens({check.tokens.begin(), end});
    result.cache_bytes = check.cache_bytes;
    const CacheDistances& distances = check.distances;
    if (!check.why_not_checked && std::isfinite(distances.error + distances.context_effect)) {
      result.cache_error = distances.error;
      result.context_effect = distances.context_effect;
      result.cache_checked_tokens = check.checked_tokens;
    }
    if (check.parting) result.cache_parts_after_tokens = check.parting->tokens;
  }
  if (wiring.new_tokens == 1 && !record.failure) explain_gaps(result, "it needs two new tokens");
  return result;
}

std::vector<StageResult> stages_of(const Record& record, const Memory& memory) {
  const ProcessRecord& first = record.first();
  std::vector<StageResult> stages;
  for (const auto& [name, role, model] : record.plan->files.stages) {
    const std::size_t index = stages.size();
    StageResult& stage = stages.emplace_back(StageResult{name, model.file.path});
    if (first.load && index < first.load->stages.size()) {
      stage.load_ms = first.load->stages[index].load_ms;
      if (memory.weights.total_bytes) stage.weights_bytes = first.load->stages[index].bytes;
    }
    if (record.plan->files.stages.size() == 1) stage.weights_bytes = memory.weights.total_bytes;
    if (!first.checks.empty() && index < first.checks.front().arena_peaks.size()) {
      stage.arena_peak_bytes = {
          first.checks.front().arena_peaks[index],
          "there is no arena, the runtime does not tell, or loading needed more"};
    }
    double prompt_ms = 0;
    double steps_ms = 0;
    double whole_ms = 0;
    for (const ProcessRecord& process : record.processes) {
      for (const Sample& sample : process.samples) whole_ms += sample.ms;
      for (const SampleParts& times : process.parts) {
        prompt_ms += times.prompt_ms.at(index);
        steps_ms += times.steps_ms.at(index);
      }
    }
    if (whole_ms == 0) continue;
    stage.prompt_ms = prompt_ms / static_cast<double>(record.sample_count());
    stage.steps_ms = steps_ms / static_cast<double>(record.sample_count());
    stage.time_share = (prompt_ms + steps_ms) / whole_ms;
  }
  return stages;
}

}  // namespace

void add_generations(const Record& record, Run& run) {
  if (!record.plan->traits().times_tokens) return;
  run.compute = {};
  explain_gaps(run.compute, "the work of a generation changes with each step");
  for (ShapeResult& shape : run.shapes)
    explain_gaps(shape, "a generation changes its shapes in every step");
  for (std::size_t set = 0; set < record.plan->inputs.set_count(); ++set)
    run.generations.push_back(generation_of(record, set, run.endurance.has_value()));
  for (Generation& one : run.generations)
    one.total_bytes.reason = "memory is read once, so it is that of the longest prompt";
  std::ranges::max_element(run.generations, {}, &Generation::prompt_tokens)->total_bytes = {
      run.memory.model_bytes(), run.memory.working_set.peak_bytes.reason};
  run.generation = run.generations.front();
  run.stages = stages_of(record, run.memory);
}

}  // namespace ort_runner
