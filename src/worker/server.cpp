#include "worker/server.hpp"

#include <cstdio>

#include "core/clock.hpp"
#include "formats/npz_writer.hpp"
#include "inputs/data/data_source.hpp"
#include "platform/child_process.hpp"
#include "platform/machine/cpus.hpp"
#include "platform/machine/process_memory.hpp"
#include "worker/evaluation.hpp"
#include "worker/loop/generation_session.hpp"
#include "worker/loop/load_stages.hpp"
#include "worker/loop/scoring_session.hpp"
#include "worker/loop/stream_session.hpp"
#include "worker/output_faults.hpp"
#include "worker/protocol.hpp"

namespace ort_runner {
namespace {

// Enough for a state that is wired wrongly to show in the outputs.
constexpr int kComparedStreamCalls = 4;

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
    if (command == "inputs") return prepare_inputs(argument.get<DataSource::Recipes>());
    if (command == "load") return load(argument.get<LoadCommand>());
    if (command == "time") return time(argument.get<Batch>());
    if (command == "try") return try_once();
    if (command == "inspect") return inspect(argument.get<std::optional<std::string>>());
    if (command == "save_inputs") return save_inputs(argument.get<std::string>());
    if (command == "outputs") return output_shapes();
    if (command == "arena") return caller().session->arena_use();
    if (command == "fetch_outputs") return tensors_to_message(outputs_of(argument));
    if (command == "check_generation") return generation_->check(inputs_.at(argument));
    if (command == "evaluate") return evaluate(view_of_bytes(argument.get_binary()));
    if (command == "memory") return read_memory();
    if (command == "watch_peak") return watch_peak();
    if (command == "end_profile") return end_profile();
    if (command == "unload") return unload();
    throw run_failed("the worker has no command '{}'", command);
  }

 private:
  Json start(const RuntimeSettings& settings) {
    if (!settings.cpus.empty()) confine_to_cpus(settings.cpus);
    engine_ = open_engine(settings, samples_.descriptor());
    fixes_every_axis_ = engine_named(settings.engine).fixes_every_axis;
    meter_.set_process(engine_->process());
    return engine_->info;
  }

  Json probe(const LoadRequest& request) {
    unload();
    callers_.push_back(run_tiny_model(*engine_, request));
    return {};
  }

  // The session stays until the model replaces it, so that the baseline holds one session's
  // fixed cost, just as the later readings do.
  Json prime(const SessionSettings& settings) {
    const auto start = Clock::now();
    probe({.settings = primer_settings(settings)});
    return ms_since(start);
  }

  // All of them are kept, since no time may go into making one when its turn comes.
  Json prepare_inputs(DataSource::Recipes recipes) {
    inputs_.clear();
    sets_.clear();
    for (DataSource source(std::move(recipes)); auto set = source.next();) {
      sets_.push_back(std::move(*set));
      if (engine_) inputs_.push_back(engine_->make_values(sets_.back()));
    }
    std::vector<Words> hashes;
    for (const DataSet& set : sets_)
      std::ranges::transform(set, std::back_inserter(hashes.emplace_back()), content_hash_of);
    return hashes;
  }

  Json time(const Batch& batch) {
    while (std::ssize(callers_) < batch.callers) {
      auto session = caller().session->another_caller();
      if (!session) break;
      add_caller(std::move(session));
    }
    const auto callers = std::span(callers_).first(
        std::min(callers_.size(), static_cast<std::size_t>(batch.callers)));
    last_run_is_known_ = inputs_.size() == 1 && batch.callers == 1;
    return run_batch(callers, inputs_, batch, samples_,
                     {[&](std::size_t slot) { generation_->put_parts_at(samples_, slot); },
                      [&](Value value) { return engine_->shape_of(value); }});
  }

  Json output_shapes() {
    std::vector<std::optional<Shape>> shapes;
    if (generation_ != nullptr) {
      for (const NamedTensor& one : generation_->tokens_and_logits(inputs_.at(0)))
        shapes.emplace_back(one.tensor.shape());
      return shapes;
    }
    if (!last_run_is_known_ && stream_ == nullptr) caller().run(inputs_.at(0));
    for (const Value output : caller().outputs.all()) {
      shapes.push_back(output == Value() ? std::nullopt : engine_->shape_of(output));
    }
    return shapes;
  }

  Json try_once() {
    try {
      caller().run(inputs_.at(0));
      caller().outputs.release();
      return {};
    } catch (const Error& error) {
      return error.brief();
    }
  }

  std::vector<NamedTensor> last_outputs() {
    std::vector<NamedTensor> copies;
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      engine_->copy_tensors(outputs_[i], caller().outputs.all()[i], copies);
    }
    return copies;
  }

  std::vector<NamedTensor> outputs_of(std::size_t set) {
    if (generation_ != nullptr) {
      std::vector<NamedTensor> logits;
      logits.push_back(generation_->forced_logits(inputs_.at(set)));
      return logits;
    }
    if (stream_ != nullptr) stream_->rewind();
    for (int call = 0; call < (stream_ != nullptr ? kComparedStreamCalls : 1); ++call)
      caller().run(inputs_.at(set));
    return last_outputs();
  }

  Json evaluate(std::string_view request) {
    last_run_is_known_ = true;
    return Json::binary(evaluate_request(request, *engine_, caller(), sets_, inputs_, samples_));
  }

  Json inspect(const std::optional<std::string>& save_path) {
    const auto tensors_of = [&](std::size_t set) {
      if (generation_ != nullptr) return generation_->tokens_and_logits(inputs_.at(set));
      return stream_ != nullptr ? last_outputs() : outputs_of(set);
    };
    std::vector<OutputFault> faults;
    for (std::size_t set = 0; set < (stream_ != nullptr ? 1 : inputs_.size()); ++set) {
      const std::vector<NamedTensor> tensors = tensors_of(set);
      if (set == 0 && save_path) write_npz(*save_path, tensors);
      add_faults(outputs_, tensors, faults);
    }
    return faults;
  }

  Json save_inputs(const std::string& path) {
    write_npz(path, sets_.at(0));
    return {};
  }

  Json load(const LoadCommand& command) {
    unload();
    meter_.set_model_files(command.model_files);
    meter_.reset_peak();
    outputs_ = command.outputs;
    if (command.loop) {
      // Not bound yet, since a cache is no part of the weights.
      callers_.push_back({load_loop(command.request, *command.loop), Values(*engine_, outputs_)});
    } else {
      add_caller(engine_->load(command.request, {.sets = sets_}));
    }
    return caller().session->loaded;
  }

  std::unique_ptr<Session> load_loop(const LoadRequest& request, const Workload::Loop& loop) {
    if (loop.wiring.new_tokens > 0 || loop.wiring.scores_prompt()) {
      auto [stages, all] = load_stages(*engine_, request, loop, meter_);
      auto session = chain_of(loop.wiring, std::move(stages));
      session->loaded = std::move(all);
      return session;
    }
    const auto calls =
        fixes_every_axis_ ? shapes_of_calls(loop.wiring, sets_) : std::vector<DataSet>();
    auto session = std::make_unique<StreamSession>(*engine_, loop.wiring,
                                                   engine_->load(request, {.sets = calls}));
    stream_ = session.get();
    return session;
  }

  std::unique_ptr<Session> chain_of(const Wiring& wiring,
                                    std::vector<std::unique_ptr<Session>> stages) {
    if (wiring.scores_prompt())
      return std::make_unique<ScoringSession>(*engine_, wiring, outputs_, std::move(stages));
    auto session = std::make_unique<GenerationSession>(*engine_, wiring, std::move(stages));
    generation_ = session.get();
    return session;
  }

  Json end_profile() {
    return generation_ != nullptr ? generation_->end_profiles()
                                  : Words{caller().session->end_profile()};
  }

  Json read_memory() {
    for (Caller& each : callers_) each.outputs.release();
    return meter_.end_phase();
  }

  Json watch_peak() {
    meter_.reset_peak();
    return {};
  }

  Json unload() {
    generation_ = nullptr;
    stream_ = nullptr;
    callers_.clear();
    return {};
  }

  void add_caller(std::unique_ptr<Session> session) {
    callers_.push_back({std::move(session), Values(*engine_, outputs_)});
    if (!inputs_.empty()) callers_.back().prepare(inputs_.front());
  }

  Caller& caller() { return callers_.at(0); }

  SampleBuffer samples_{ChildProcess::memory_of_parent()};
  MemoryMeter meter_;
  std::unique_ptr<Engine> engine_;
  std::vector<DataSet> sets_;
  std::vector<Values> inputs_;  // the same, as the engine takes them
  std::vector<std::string> outputs_;
  std::vector<Caller> callers_;    // of one loaded model
  bool last_run_is_known_ = true;  // it was the first caller's, on the first data set
  bool fixes_every_axis_ = false;
  // The first caller's session, if it is one of these.
  GenerationSession* generation_ = nullptr;
  StreamSession* stream_ = nullptr;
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
