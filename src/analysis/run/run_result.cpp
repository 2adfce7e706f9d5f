#include "analysis/run/run_result.hpp"

#include "analysis/gates/gates.hpp"
#include "analysis/loop/loop_results.hpp"
#include "analysis/run/profile.hpp"
#include "analysis/run/set_groups.hpp"
#include "analysis/run/timing_results.hpp"
#include "analysis/statistics/series.hpp"
#include "analysis/warnings/warnings.hpp"

namespace ort_runner {
namespace {

Outcome outcome_of(const Record& record) {
  Outcome outcome{.warnings = record.plan->warnings};
  std::ranges::copy(record.warnings, std::back_inserter(outcome.warnings));
  if (record.failure) {
    outcome.status = record.failure->signal != 0 ? Status::kInterrupted : Status::kFailed;
    outcome.error = {name_of(record.failure->phase), record.failure->error.what()};
  }
  for (const auto checks : {warnings_about_loop, warnings_about, warnings_about_memory,
                            warnings_about_inputs, warnings_about_trust}) {
    std::ranges::copy(checks(record), std::back_inserter(outcome.warnings));
  }
  return outcome;
}

Compute compute_of(const Record& record) {
  if (!record.work) return {};
  const Work& work = *record.work;
  Compute compute{.macs_at_least = Count{work.macs}};
  if (!work.uncounted.empty()) {
    explain_gaps(compute,
                 fmt::format("the work of {} cannot be told from the graph, starting with {}",
                             count_text(work.uncounted.size(), "node"), work.uncounted.front()));
    return compute;
  }
  compute.macs = compute.macs_at_least;
  if (const Times samples = times_by_set(record.processes)[0]; !samples.empty()) {
    compute.macs_per_second = work.macs / median(samples) * 1000;
  }
  return compute;
}

Config config_of(const Record& record) {
  Config config{record.plan->measured,
                {.dims = record.plan->inputs.axis_sizes,
                 .fixed_dims = record.plan->fixed_dims(),
                 .environment = record.plan->device.thread_environment}};
  // The user's names, and not the cache's.
  if (InputSettings& inputs = config.asked.inputs; !inputs.data.empty())
    inputs.archives = inputs.data;
  if (const auto& load = record.first().load) {
    config.effective.provider_options = load->provider.options;
    config.effective.provider_library = load->provider.plugin;
    config.effective.session_threads = load->session_threads;
  }
  return config;
}

}  // namespace

Run run_of(const Record& record) {
  const ProcessRecord& first = record.first();
  Run run{
      .outcome = outcome_of(record),
      .advice = advice_about(record),
      .system = system_result(record.plan->device, first.runtime),
      .conditions = conditions_result(record),
      .model = model_result(record),
      .compute = compute_of(record),
      .config = config_of(record),
      .inputs = input_results(record.plan->inputs,
                              first.input_hashes.empty() ? Words() : first.input_hashes.front()),
      .data = record.plan->inputs.data,
      .input_plan = {record.plan->inputs.set_count(), times_by_set(record.processes).size(),
                     data_set_results(record.plan->inputs, first.input_hashes),
                     record.plan->inputs.dependences, record.search},
      .runtime_log = first.log,
      .memory = memory_of(record)};
  run.system.emulated |= first.load && first.load->provider.emulation;
  for (const auto& [name, type] : record.plan->outputs) {
    const std::size_t index = run.outputs.size();
    run.outputs.push_back(
        {name, type_name(type),
         index < first.output_shapes.size() ? first.output_shapes[index] : std::nullopt});
  }
  for (const auto& [provider, nodes, operators] : record.placement) {
    run.placement.push_back(
        {provider, nodes, operators.empty() ? std::nullopt : std::optional(operators)});
  }
  if (record.profile) {
    run.profile_path = record.profile->path;
    run.profile = profile_result(*record.profile);
  }
  for (const Profile& part : record.part_profiles)
    run.part_profiles.push_back({part.part, part.path, profile_result(part)});
  if (const auto& all = run.memory.inputs_bytes; all && record.plan->inputs.set_count() > 1) {
    run.memory.largest_set_bytes =
        static_cast<std::uint64_t>(static_cast<double>(*all) * largest_share(record.plan->inputs));
  }
  add_timing(record, run);
  run.saved_answers = record.answers;
  run.states = record.plan->wiring.states;
  run.real_time = real_time_of(record);
  add_generations(record, run);
  explain_gaps(run, record.failure ? fmt::format("the run ended in the phase '{}'",
                                                 name_of(record.failure->phase))
                                   : "there were too few samples");
  apply_limits(record.plan->measured.limits, run);
  return run;
}

}  // namespace ort_runner
