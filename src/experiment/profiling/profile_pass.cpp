#include "analysis/statistics/series.hpp"
#include "experiment/process.hpp"
#include "experiment/profiling/trace.hpp"
#include "experiment/side_passes.hpp"
#include "platform/process.hpp"
#include "result/output_folder.hpp"

namespace ort_runner {
namespace {

// The profiler keeps a million events, and drops the rest.
constexpr std::int64_t kMostProfiledRuns = 100;
constexpr std::int64_t kMostProfiledEvents = 200'000;
constexpr std::int64_t kMostProfiledTokens = 9;

// Inferences of one session, without the warm-up.
struct Stint {
  Samples samples;
  std::vector<SampleParts> parts;
};

struct Profiled {
  Words traces;  // by stage
  std::size_t warmup = 0;
  Stint on;
  Stint off;
};

// How often a stage is called in one generation.
struct StageCalls {
  std::size_t prompt = 0;
  std::size_t steps = 0;
};

StageCalls calls_of(StageRole role, std::size_t pieces, std::size_t tokens) {
  if (role == StageRole::kEncoder || role == StageRole::kFirstDecoder) return {1, 0};
  return {role == StageRole::kLaterDecoder ? pieces - 1 : pieces, tokens - 1};
}

std::size_t prompt_pieces(const Record& record) {
  const Wiring& wiring = record.plan->wiring;
  for (const InputRecipe& input : record.plan->inputs.recipes()) {
    if (input.name != wiring.prompt || !wiring.tokens_per_call) continue;
    const auto each = static_cast<std::uint64_t>(*wiring.tokens_per_call);
    return static_cast<std::size_t>((element_count(input.shape).value() + each - 1) / each);
  }
  return 1;
}

Profiled run_profiled(const Record& record, const Lab& lab) {
  const Plan& plan = *record.plan;
  Workload workload = workload_of(plan);
  const std::int64_t tokens = std::min(plan.wiring.new_tokens, kMostProfiledTokens);
  workload.wiring.new_tokens = tokens;
  std::int64_t events = 1;
  for (const Placement& part : record.placement) events += part.nodes;
  events *= tokens + static_cast<std::int64_t>(prompt_pieces(record));
  const auto most = std::clamp<std::int64_t>(kMostProfiledEvents / events, 1, kMostProfiledRuns);
  const std::int64_t warmup = std::min(record.plan->schedule().warmup, most);
  const std::int64_t runs = std::min<std::int64_t>(std::ssize(record.first().samples), most);
  // The runtime adds a time to the name, but only to the second in older versions.
  const std::string stem =
      fmt::format("{}-{}", report_stem(plan.measured.model, plan.started), process_id());
  for (std::size_t i = 1; i <= workload.models.size(); ++i) {
    const std::string stage = i < workload.models.size() ? fmt::format("-stage{}", i) : "";
    workload.models[i - 1].profile_prefix = (lab.traces / (stem + stage)).string();
  }
  Process process(lab, plan.schedule(), lab.events("profiling", {.iterations = runs}));
  // Only the first data set, so that a node's time belongs to the shapes beside it.
  process.load(plan.measured.runtime, workload, {plan.inputs.recipes()});
  const auto stint = [&] {
    Stint times;
    if (warmup > 0) process.run_aside(warmup);
    times.samples = process.run_aside(runs, 1, 1, &times.parts);
    return times;
  };
  Profiled profiled{.warmup = static_cast<std::size_t>(warmup), .on = stint()};
  profiled.traces = process.worker->end_profile();
  // In the same session, since another process would differ by more than the profiler costs.
  profiled.off = stint();
  process.worker->unload();
  return profiled;
}

Profile profile_of_stage(const Profiled& profiled, std::size_t stage, StageCalls calls,
                         bool is_prompt) {
  const std::size_t all = calls.prompt + calls.steps;
  const std::size_t own = is_prompt ? calls.prompt : calls.steps;
  Profile profile = summarize_trace(read_trace(profiled.traces.at(stage), [&](std::size_t run) {
    return run / all >= profiled.warmup && (run % all < calls.prompt) == is_prompt;
  }));
  const auto times_in = [&](const Stint& stint) {
    Times times;
    for (const SampleParts& one : stint.parts)
      times.push_back((is_prompt ? one.prompt_ms : one.steps_ms).at(stage) /
                      static_cast<double>(own));
    return times;
  };
  profile.path = profiled.traces.at(stage);
  profile.profiled_ms = times_in(profiled.on);
  profile.unprofiled_ms = times_in(profiled.off);
  return profile;
}

void add_generation_profiles(const Profiled& profiled, Record& record) {
  const std::size_t tokens = profiled.on.parts.at(0).token_ms.size();
  for (std::size_t stage = 0; stage < record.plan->files.stages.size(); ++stage) {
    const auto& [name, role, model] = record.plan->files.stages[stage];
    const StageCalls calls = calls_of(role, prompt_pieces(record), tokens);
    const bool decodes = role != StageRole::kEncoder && role != StageRole::kEmbedding;
    for (const bool is_prompt : {true, false}) {
      if ((is_prompt ? calls.prompt : calls.steps) == 0) continue;
      Profile profile = profile_of_stage(profiled, stage, calls, is_prompt);
      mark_inserted(profile, *model.graph);
      profile.part = role == StageRole::kEmbedding && !is_prompt ? name + " in a step" : name;
      if (decodes) profile.part = "prefill";
      if (decodes && !is_prompt) {
        record.profile = std::move(profile);
      } else {
        record.part_profiles.push_back(std::move(profile));
      }
    }
  }
}

}  // namespace

void take_profile(Record& record, const Lab& lab) {
  const Profiled profiled = run_profiled(record, lab);
  if (record.plan->traits().times_tokens) return add_generation_profiles(profiled, record);
  const std::string& path = profiled.traces.at(0);
  Profile& profile = record.profile.emplace(
      summarize_trace(read_trace(path, [&](std::size_t run) { return run >= profiled.warmup; })));
  mark_inserted(profile, *record.plan->model().graph);
  profile.path = path;
  profile.profiled_ms = times_of(profiled.on.samples);
  profile.unprofiled_ms = times_of(profiled.off.samples);
}

}  // namespace ort_runner
