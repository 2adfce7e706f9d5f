#include "render/render.hpp"

#include "analysis/gates/doubts.hpp"
#include "analysis/run/memory_need.hpp"
#include "render/sections/case_sections.hpp"
#include "render/sections/loop/loop_sections.hpp"
#include "render/sections/run_sections.hpp"
#include "render/sections/tensor_lists.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

bool has_prompts_of(const Run& run, std::int64_t tokens) {
  return run.generation && std::ranges::all_of(run.generations, [&](const Generation& one) {
           return one.prompt_tokens == tokens;
         });
}

// "At batch=1", "On 300 data sets at batch=1 seq=5..70"
std::string opening(const std::vector<const Run*>& runs) {
  const Run& first = *runs.at(0);
  const auto has_first_prompt = [&](const Run* run) {
    return has_prompts_of(*run, first.generation.value().prompt_tokens);
  };
  if (first.generation && std::ranges::all_of(runs, has_first_prompt))
    return "With a prompt of " + count_text(first.generation->prompt_tokens, "token");
  if (first.generation) return "With prompts of several lengths";
  const std::string sizes = input_sizes_text(runs, Detail::kBrief);
  if (sizes.empty()) return "With no inputs";
  if (first.input_plan.data_sets <= 1 || !first.shapes.empty()) return "At " + sizes;
  const std::size_t sets = first.input_plan.data_sets;
  const std::size_t timed = first.input_plan.data_sets_timed;
  return fmt::format("On {}{} data sets{} at {}", timed < sets ? fmt::format("{} of ", timed) : "",
                     sets, lacks_set_shapes(first) ? ", the first" : "", sizes);
}

bool has_missed(const Run& run) { return run.pacing && run.pacing->missed_deadlines > 0; }

std::string times_text(const Run& run) {
  const TimeScale scale = latency_scale(run);
  if (run.shapes.empty())
    return scale.text(run.latency.p50_ms) + " and p99 " + scale.text(run.latency.p99_ms);
  const auto [fastest, slowest] = std::ranges::minmax_element(
      run.shapes, {}, [](const ShapeResult& shape) { return shape.p50_ms.get(); });
  return fmt::format("{} at {} and {} at {},", scale.text(fastest->p50_ms),
                     sizes_text(fastest->dims), scale.text(slowest->p50_ms),
                     sizes_text(slowest->dims));
}

std::string need_text(const Run& run) {
  const Memory& memory = run.memory;
  const auto bytes = memory.model_bytes();
  if (!bytes) return "";
  const auto peak = notable_peak(memory);
  return fmt::format(", and {} {}{}",
                     has_only_one_calls_peak(run) ? "one call takes" : "the model needs",
                     memory_text(*bytes),
                     peak ? fmt::format(" ({} {})", memory_text(peak->bytes), peak->when) : "");
}

std::string speed_text(const Run& run, const std::string& count) {
  const std::string factor = real_time_clause(run) + cpu_clause(run);
  if (!run.generation) return fmt::format("p50 is {} over {}{}", times_text(run), count, factor);
  const auto& longest = *std::ranges::max_element(run.generations, {}, &Generation::prompt_tokens);
  std::string which = run.generations.size() > 1
                          ? fmt::format("on the first of {} data sets, ", run.generations.size())
                          : "";
  if (!has_prompts_of(run, longest.prompt_tokens))
    which = fmt::format("after the longest one ({} tokens), ", longest.prompt_tokens);
  return fmt::format("{}{} on {}{}", which, generation_clause(longest), provider_text(run), factor);
}

std::string run_headline(const Run& run) {
  if (run.latency.sample_count == 0) return "The run ended before anything was measured.";
  const char* call = run.outcome.is_warned_of("one_call") ? "single call" : "inference";
  if (run.config.asked.loop.stream) call = "streamed call";
  const std::string count = fmt::format(
      "{} on {}", count_text(run.latency.sample_count, run.generation ? "generation" : call),
      provider_text(run));
  std::string text = opening({&run}) + ", ";
  if (run.outcome.status != Status::kOk) text += "the run did not finish; until then, ";
  const Words circumstances = circumstances_of(run.outcome);
  if (run.outcome.is_warned_of("emulated")) {
    return fmt::format("{}{} ran {}, so no figure holds for real hardware.", text, count,
                       joined(circumstances, " and "));
  }
  for (const std::string& circumstance : circumstances) text += circumstance + ", ";
  if (has_missed(run)) {
    text += fmt::format("{} of {} deadlines were missed at {:g} Hz; ",
                        run.pacing.value().missed_deadlines, run.pacing.value().calls_due,
                        run.config.asked.schedule.rate_hz.value());
  }
  return text + speed_text(run, count) + need_text(run) + ".";
}

std::string comparison_headline(const Comparison& comparison) {
  std::vector<const Run*> measured;
  Words late;
  for (const ComparedCase& one : comparison.cases) {
    if (one.run.latency.sample_count > 0) measured.push_back(&one.run);
    if (!has_missed(one.run)) continue;
    const Pacing& pacing = one.run.pacing.value();
    late.push_back(
        fmt::format("'{}' ({} of {})", one.label, pacing.missed_deadlines, pacing.calls_due));
  }
  if (measured.empty()) return comparison.conclusion;
  std::string text = opening(measured);
  for (const std::string& circumstance : circumstances_of(comparison.outcome))
    text += ", " + circumstance;
  if (!late.empty()) text += ", with deadlines missed by " + list_text(late);
  return text + ": " + comparison.conclusion;
}

// For a conclusion that names its own data.
std::string with_circumstances(std::string text, const Outcome& outcome) {
  for (const std::string& circumstance : circumstances_of(outcome)) {
    if (!contains(text, circumstance)) text += fmt::format(" A case ran {}.", circumstance);
  }
  return text;
}

}  // namespace

std::string headline(const Result& result) {
  if (result.suite() != nullptr) return result.suite()->conclusion;
  if (result.accuracy() != nullptr)
    return with_circumstances(result.accuracy()->conclusion, result.outcome());
  if (result.kind == Kind::kOptimize && result.comparison().choice.value().budget)
    return with_circumstances(result.comparison().conclusion, result.outcome());
  return result.run() != nullptr ? run_headline(*result.run())
                                 : comparison_headline(result.comparison());
}

}  // namespace ort_runner
