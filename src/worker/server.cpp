#include "worker/server.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "core/clock.hpp"
#include "platform/machine/cpus.hpp"
#include "platform/machine/process_memory.hpp"
#include "worker/data_sets.hpp"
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

std::unique_ptr<Engine> open_engine(const RuntimeSettings& settings) {
  if (settings.engine == "tract") return open_tract(settings);
  if (settings.engine == "python") return open_python(settings, kWorkerSampleBuffer);
  return open_onnxruntime(settings);
}

class Server {
 public:
  Json handle(const std::string& command, const Json& argument) {
    if (command == "start") return start(argument.get<RuntimeSettings>());
    if (command == "probe") return probe(argument.get<LoadRequest>());
    if (command == "prime") return prime(argument.get<SessionSettings>());
    if (command == "inputs") return prepare_inputs(argument.get<std::vector<DataSets::Recipes>>());
    if (command == "load") return load(argument.get<LoadCommand>());
    if (command == "time") return time(argument.get<Batch>());
    if (command == "try") return try_once();
    if (command == "inspect") return inspect(argument.get<std::optional<std::string>>());
    if (command == "save_inputs") return save_inputs(argument.get<std::string>());
    if (command == "outputs") return output_shapes();
    if (command == "arena") return session().arena_use();
    if (command == "fetch_outputs") return fetch_outputs(argument);
    if (command == "memory") return read_memory();
    if (command == "end_profile") return session().end_profile();
    if (command == "unload") return unload();
    throw run_failed("the worker has no command '{}'", command);
  }

 private:
  Json start(const RuntimeSettings& settings) {
    if (!settings.cpus.empty()) confine_to_cpus(settings.cpus);
    engine_ = open_engine(settings);
    meter_.set_process(engine_->process());
    return engine_->info();
  }

  Json probe(const LoadRequest& request) {
    hold(engine_->run_tiny_model(request));
    return {};
  }

  // The session stays until the model replaces it, so that the baseline holds one session's
  // fixed cost, just as the later readings do.
  Json prime(const SessionSettings& settings) {
    const auto start = Clock::now();
    hold(engine_->run_tiny_model({.settings = primer_settings(settings)}));
    return ms_since(start);
  }

  Json prepare_inputs(const std::vector<DataSets::Recipes>& sets) {
    inputs_.make(sets);
    if (engine_) engine_->take_inputs(inputs_.all());
    return inputs_.hashes();
  }

  Json time(const Batch& batch) {
    while (std::ssize(callers_) < batch.callers) {
      auto caller = session().another_caller();
      if (!caller) break;
      inputs_.bind(0, *caller, outputs_);
      callers_.push_back(std::move(caller));
    }
    const auto callers = std::span(callers_).first(
        std::min(callers_.size(), static_cast<std::size_t>(batch.callers)));
    last_run_is_known_ = inputs_.size() == 1 && batch.callers == 1;
    if (inputs_.size() == 1) return run_batch(callers, batch, samples_);
    return run_batch(callers, batch, samples_, [&](Session& caller, std::int64_t turn) {
      inputs_.bind(static_cast<std::size_t>(turn / batch.turn_length) % inputs_.size(), caller,
                   outputs_);
    });
  }

  void run_set(std::size_t set) {
    inputs_.bind(set, session(), outputs_);
    session().run();
  }

  Json output_shapes() {
    if (!last_run_is_known_) run_set(0);
    return session().output_shapes();
  }

  Json try_once() {
    try {
      run_set(0);
      session().release_outputs();
      return {};
    } catch (const Error& error) {
      return error.brief();
    }
  }

  Json inspect(const std::optional<std::string>& save_path) {
    return inputs_.inspect_outputs(session(), outputs_, save_path);
  }

  Json save_inputs(const std::string& path) {
    inputs_.save(path);
    return {};
  }

  Json load(const LoadCommand& command) {
    unload();
    meter_.set_model_files(command.model_files);
    meter_.reset_peak();
    hold(engine_->load(command.request));
    outputs_ = command.outputs;
    inputs_.bind(0, session(), outputs_);
    return session().load_result();
  }

  Json fetch_outputs(std::size_t set) {
    run_set(set);
    return tensors_to_message(session().copy_outputs());
  }

  Json read_memory() {
    for (const auto& caller : callers_) caller->release_outputs();
    return meter_.end_phase();
  }

  Json unload() {
    callers_.clear();
    return {};
  }

  void hold(std::unique_ptr<Session> loaded) {
    callers_.clear();
    callers_.push_back(std::move(loaded));
  }

  Session& session() { return *callers_.at(0); }

  SampleBuffer samples_{Descriptor(kWorkerSampleBuffer)};
  MemoryMeter meter_;
  std::unique_ptr<Engine> engine_;
  DataSets inputs_;
  std::vector<std::string> outputs_;
  std::vector<std::unique_ptr<Session>> callers_;  // of one loaded model
  bool last_run_is_known_ = true;  // it was the first caller's, on the first data set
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

// When memory runs out, the kernel should pick this process, and leave the parent to report it.
void volunteer_for_oom_killer() {
  const Descriptor file(::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  write_all(file.get(), "1000");
}

}  // namespace

void serve_as_worker() {
  volunteer_for_oom_killer();
  set_allocator_as_in_an_app();
  ::fcntl(kWorkerSocket, F_SETFD, FD_CLOEXEC);
  Server server;
  while (const auto request = receive_message(kWorkerSocket)) {
    const Json reply = reply_to(server, *request);
    // Whatever the runtime printed must reach the parent before the reply does.
    std::fflush(nullptr);
    if (!send_message(kWorkerSocket, reply)) break;
  }
  // No destructors: the runtime's have been seen to abort on Android.
  ::_exit(0);
}

}  // namespace ort_runner
