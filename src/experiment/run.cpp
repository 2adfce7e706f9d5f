#include "experiment/run.hpp"

#include "experiment/conditions/core_distance.hpp"
#include "experiment/loop/prepare_loop.hpp"
#include "experiment/loop/spin_trial.hpp"
#include "experiment/memory/further_processes.hpp"
#include "experiment/memory/weight_trials.hpp"
#include "experiment/side_passes.hpp"
#include "inputs/sizes/planned_work.hpp"
#include "model/model_file.hpp"
#include "platform/file.hpp"
#include "platform/file_watch.hpp"
#include "platform/machine/cpu_load.hpp"

namespace ort_runner {
namespace {

bool may_blame_inputs(const Record& record, const Failure& failure, std::size_t inferences_before) {
  const bool was_running = failure.phase == Phase::kWarmup || failure.phase == Phase::kMeasure;
  const bool in_first_run = was_running && inferences_before < record.plan->inputs.shape_count();
  const bool in_fixed_load = failure.phase == Phase::kLoad && !record.plan->fixed_dims().empty();
  return (in_first_run || in_fixed_load) && !record.plan->traits().is_wired &&
         !failure.is_interrupt();
}

// A model that simply works is loaded once. Otherwise the measurement starts over, in a fresh
// process, with the inputs that a search has found. Each shape of a cycle may need its own.
ProcessRecord first_process(Record& record, const Lab& lab, const ProcessOptions& options) {
  for (std::size_t searched = 0;;) {
    ProcessRecord process = timed_process(record, lab, options);
    if (!process.failure) return process;
    Failure& failure = *process.failure;
    const std::size_t done = process.warmup.size() + process.samples.size();
    if (record.plan->measured.io_binding && done >= record.plan->inputs.set_count() &&
        failure.error.cause() == Cause::kInputsRejected) {
      failure.error = run_failed(
          "{}\nIt ran once, so an output's shape may change from call to call. Leave out "
          "--io-binding.",
          failure.error.brief());
    }
    try {
      if (done < searched || !may_blame_inputs(record, failure, done) ||
          !search_inputs(record, done, failure.error, lab))
        return process;
    } catch (const std::exception& error) {
      failure = failure_of(error, failure.phase);
      return process;
    }
    searched = done + 1;
  }
}

void count_work(Record& record, const Lab& /*lab*/) {
  record.work = planned_work(*record.plan->model().graph, plan_of_one_call(*record.plan));
}

// Hashing reads every byte, so doing it first would warm the cache for the timed load.
void read_model_files(Record& record, const Lab& /*lab*/) {
  KeyValues hashes;
  for (const ModelFile& file : record.plan->files.all_files()) {
    if (const auto hash = hash_file(file.path)) hashes[file.path] = *hash;
  }
  if (!record.failure) record.denormals = find_denormals(record.plan->model());
  check_files(Watched::kInUse);
  record.file_hashes = std::move(hashes);
}

}  // namespace

void measure(Record& record, const Lab& lab, ProcessOptions options) {
  options.reads_memory = true;
  record.add(first_process(record, lab, options));
  const auto pass = [&](bool is_wanted, Phase phase, const auto& carry_out) {
    try {
      if (is_wanted) carry_out(record, lab);
    } catch (const std::exception& error) {
      const Failure failure = failure_of(error, phase);
      if (!record.failure || failure.signal != 0) record.failure = failure;
    }
  };
  Conditions& conditions = record.conditions;
  if (!record.failure && !conditions.other_load())
    conditions.load_afterwards = present_load(conditions.cpus);
  const Case& measured = record.plan->measured;
  // On the CPU it only counts the nodes, which is not worth another load beside a pass over
  // samples.
  pass(!record.failure && !options.sample_pass, Phase::kLoad, complete_placement);
  pass(!record.failure && !options.sample_pass, Phase::kMeasure, try_without_spinning);
  pass(!record.failure && measured.optimized_model_path, Phase::kOptimize, save_optimized_model);
  pass(!record.failure && measured.compiled_model_path, Phase::kCompile, save_compiled_model);
  pass(!record.failure && measured.profile, Phase::kProfile, take_profile);
  pass(!record.failure, Phase::kProfile, count_work);
  // A comparison has better uses for its time.
  pass(!record.failure && !options.sample_pass && !options.afterwards, Phase::kMemory,
       try_causes_of_large_weights);
  // Also after a failure, when they are what it takes to reproduce it.
  pass(!record.is_interrupted() && measured.save_inputs, Phase::kInputs, save_inputs);
  lab.console.clear();
  pass(true, Phase::kLoad, read_model_files);
}

void finish_repeats(Record& record, const Lab& lab) {
  const std::int64_t wanted = record.plan->schedule().processes;
  const double start = lab.seconds();
  while (!record.failure && std::ssize(record.processes) < wanted) {
    read_core_distance(record);
    {
      const Console::Subtask without_progress(lab.console);
      record.add(timed_process(record, lab, {.follows_another = true, .reads_memory = true}));
    }
    lab.console.advance(
        "repeating",
        static_cast<double>(record.processes.size() - 1) / static_cast<double>(wanted - 1),
        lab.seconds() - start);
  }
  if (wanted > 1 && !record.failure) read_core_distance(record);
  add_one_thread_processes(record, lab);
  // Short processes show no load, and it may have begun after the first.
  if (Conditions& conditions = record.conditions;
      wanted > 1 && !record.failure && conditions.watched_s < Conditions::kTellingSeconds) {
    conditions.load_afterwards =
        std::max(conditions.load_afterwards, present_load(conditions.cpus));
  }
  add_memory_processes(record, lab);
  lab.console.clear();
}

}  // namespace ort_runner
