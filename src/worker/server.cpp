#include "worker/server.hpp"

#include <cstdio>

#include "core/clock.hpp"
#include "formats/elements.hpp"
#include "formats/npz_writer.hpp"
#include "inputs/data/data_source.hpp"
#include "model/tiny_model.hpp"
#include "platform/child_process.hpp"
#include "platform/machine/cpus.hpp"
#include "platform/machine/process_memory.hpp"
#include "platform/system.hpp"
#include "worker/evaluation.hpp"
#include "worker/loaded_workload.hpp"
#include "worker/output_faults.hpp"
#include "worker/protocol.hpp"

namespace ort_runner {
namespace {

// The model's own thread settings, on the CPU: the threads are the runtime's cost, not the model's.
SessionSettings primer_settings(const SessionSettings& model) {
  SessionSettings primer{.threads = model.threads,
                         .inter_op_threads = model.inter_op_threads,
                         .execution_mode = model.execution_mode,
                         .intra_op_spinning = false,
                         .inter_op_spinning = false};
  // The first session of a process decides this for the calling thread, for good.
  const auto denormals = model.session_config.find("session.set_denormal_as_zero");
  if (denormals != model.session_config.end()) primer.session_config.insert(*denormals);
  return primer;
}

class Server {
 public:
  Json handle(const std::string& command, const Json& argument) {
    if (command == "start") return start(argument.get<RuntimeSettings>());
    if (command == "probe") return probe(argument.get<LoadRequest>());
    if (command == "prime") return prime(argument.get<SessionSettings>());
    if (command == "inputs") return prepare_inputs(argument.get<DataRecipes>());
    if (command == "load") return load(argument.get<Workload>());
    if (command == "time") return time(argument.get<Batch>());
    if (command == "try") return try_once();
    if (command == "inspect") return inspect(argument.get<std::optional<std::string>>());
    if (command == "save_inputs") return save_inputs(argument.get<std::string>());
    if (command == "outputs") return step().timed_shapes(inputs_.at(0));
    if (command == "arena") return loaded_.value().arena_use();
    if (command == "restart") return step().restart();
    if (command == "fetch_outputs") return fetch_outputs(argument);
    if (command == "check") return step().check(inputs_.at(argument));
    if (command == "evaluate") return evaluate(view_of_bytes(argument.get_binary()));
    if (command == "taps") return tensors_to_message(loaded_.value().take_taps());
    if (command == "saturation") return do_products_saturate();
    if (command == "memory") return meter_.end_phase();
    if (command == "levels") return read_levels();
    if (command == "release_outputs") return release_outputs();
    if (command == "watch_peak") return watch_peak();
    if (command == "end_profile") return loaded_.value().end_profiles();
    if (command == "unload") return unload();
    throw run_failed("the worker has no command '{}'", command);
  }

 private:
  Json start(const RuntimeSettings& settings) {
    if (!settings.cpus.empty()) confine_to_cpus(settings.cpus);
    engine_ = open_engine(settings, samples_.descriptor());
    fixes_every_axis_ = engine_named(settings.engine).fixes_every_axis;
    meter_.set_process(engine_->process());
    // A footprint counts shared pages too, and these are not the model's.
    if (kThisSystem.memory_terms == MemoryTerms::kFootprint) samples_.touch();
    return engine_->info;
  }

  // Loads and runs a built-in model of one node, whatever model the request names.
  Tensor run_tiny(TinyModel tiny, const LoadRequest& request) {
    DataSet set;
    set.push_back(std::move(tiny.input));
    loaded_.emplace(*engine_, Workload{.models = {request}, .outputs = {tiny.output}},
                    LoadData{tiny.bytes, {&set, 1}}, nullptr);
    auto outputs = step().comparable_outputs(engine_->make_values(set));
    step().release_outputs();
    return std::move(outputs.at(0).tensor);
  }

  Json probe(const LoadRequest& request) {
    run_tiny(make_tiny_model(), request);
    return {};
  }

  Json do_products_saturate() {
    const Tensor sums =
        run_tiny(make_products_model(), {.settings = primer_settings({.threads = 1})});
    return element_at(sums, 0) != kSumOfTinyProducts;
  }

  // The session stays until the model replaces it, so that the baseline holds one session's
  // fixed cost, just as the later readings do.
  Json prime(const SessionSettings& settings) {
    const auto start = Clock::now();
    probe({.settings = primer_settings(settings)});
    return ms_since(start);
  }

  // All of them are kept, since no time may go into making one when its turn comes.
  Json prepare_inputs(const DataRecipes& recipes) {
    inputs_.clear();
    sets_.clear();
    InputMaker maker;
    for (const auto& set : recipes) {
      sets_.push_back(maker.make(set));
      if (engine_) inputs_.push_back(engine_->make_values(sets_.back()));
    }
    std::vector<Words> hashes;
    for (const DataSet& set : sets_)
      std::ranges::transform(set, std::back_inserter(hashes.emplace_back()), content_hash_of);
    return hashes;
  }

  Json time(const Batch& batch) {
    return run_batch(loaded_.value().callers(batch.callers), inputs_, batch, samples_,
                     [this] { warm_level_ = level(); });
  }

  Json try_once() {
    try {
      step().call(inputs_.at(0));
      step().release_outputs();
      return {};
    } catch (const Error& error) {
      return error.brief();
    }
  }

  Json fetch_outputs(std::size_t set) {
    return tensors_to_message(step().comparable_outputs(inputs_.at(set)));
  }

  Json evaluate(std::string_view request) {
    return Json::binary(
        evaluate_request(request, *engine_, loaded_.value().callers(1), sets_, inputs_, samples_));
  }

  Json inspect(const std::optional<std::string>& save_path) {
    const Workload& workload = loaded_.value().workload();
    // A state leaves only its last call to look at.
    const std::size_t sets = traits_of(workload.step).carries_state ? 1 : inputs_.size();
    std::vector<OutputFault> faults = step().faults_seen();
    for (std::size_t set = 0; set < sets; ++set) {
      const std::vector<NamedTensor> tensors = step().timed_outputs(inputs_.at(set));
      if (set == 0 && save_path) write_npz(*save_path, tensors);
      add_faults(workload.outputs, tensors, faults);
    }
    return faults;
  }

  Json save_inputs(const std::string& path) {
    write_npz(path, sets_.at(0));
    return {};
  }

  Json load(Workload workload) {
    unload();
    meter_.set_model_files(workload.files);
    meter_.reset_peak();
    const LoadData data{.sets = fixes_every_axis_ ? sets_ : std::span<const DataSet>()};
    return loaded_.emplace(*engine_, std::move(workload), data, &meter_).result();
  }

  std::optional<MemoryLevel> level() {
    const auto arena = loaded_.value().arena_use();
    auto now = meter_.level();
    if (now && arena) now->arena = arena->in_use;
    return now;
  }

  Json read_levels() {
    const auto now = level();
    return now ? Json(MemoryLevels{warm_level_, *now}) : Json();
  }

  Json release_outputs() {
    loaded_.value().release_outputs();
    return {};
  }

  Json watch_peak() {
    release_outputs();
    meter_.trim_heap();
    meter_.reset_peak();
    return {};
  }

  Json unload() {
    loaded_.reset();
    return {};
  }

  CallStep& step() { return loaded_.value().step(); }

  SampleBuffer samples_{ChildProcess::memory_of_parent()};
  MemoryMeter meter_;
  std::optional<MemoryLevel> warm_level_;
  std::unique_ptr<Engine> engine_;
  std::vector<DataSet> sets_;
  std::vector<Values> inputs_;  // the same, as the engine takes them
  std::optional<LoadedWorkload> loaded_;
  bool fixes_every_axis_ = false;
};

Json reply_to(Server& server, const Json& request) {
  try {
    return {{"result", server.handle(request.at("command"), request.at("argument"))}};
  } catch (const Error& error) {
    return {{"error", error.what()}, {"cause", error.cause()}, {"brief", error.brief()}};
  } catch (const std::bad_alloc&) {
    return {{"error", "out of memory. Use smaller inputs, or free some memory."},
            {"cause", Cause::kOutOfMemory},
            {"brief", ""}};
  }
}

}  // namespace

void serve_as_worker() {
  volunteer_for_oom_killer();  // which leaves the parent to report it
  set_allocator_as_in_an_app();
  const Channel parent = ChildProcess::channel_to_parent();
  Server server;
  while (const auto request = receive_message(parent)) {
    const Json reply = reply_to(server, *request);
    // Whatever the runtime printed must reach the parent before the reply does.
    std::fflush(nullptr);
    if (!send_message(parent, reply)) break;
  }
  // No destructors: the runtime's have been seen to abort on Android.
  exit_at_once({});
}

}  // namespace ort_runner
