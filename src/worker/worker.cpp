#include "worker/worker.hpp"

#include "core/clock.hpp"
#include "worker/connection.hpp"
#include "worker/protocol.hpp"

namespace ort_runner {
namespace {

// Follows one batch from outside, by the samples that it leaves in the shared buffer.
class BatchWatch {
 public:
  BatchWatch(const Batch& batch, const SampleBuffer& samples) : batch_(batch), samples_(samples) {}

  // Throws when an inference has gone on for too long, which works even if the worker is stuck.
  void look() {
    const auto all = samples_.nanoseconds();
    if (all.size() != seen_) last_change_ = Clock::now();
    for (; seen_ < all.size(); ++seen_) {
      if (std::cmp_less(seen_, batch_.warmup)) warmup_s_ += static_cast<double>(all[seen_]) / 1e9;
    }
    if (batch_.timeout_s > 0 && seconds_since(last_change_) > batch_.timeout_s) {
      throw iteration_timeout_error(batch_.timeout_s);
    }
  }

  // Negative during the warm-up.
  std::int64_t done() const { return static_cast<std::int64_t>(seen_) - batch_.warmup; }
  double seconds() const { return seconds_since(start_) - (done() < 0 ? 0 : warmup_s_); }

 private:
  const Batch& batch_;
  const SampleBuffer& samples_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_change_ = start_;
  std::size_t seen_ = 0;
  double warmup_s_ = 0;
};

}  // namespace

Worker::Worker(double timeout_s, WorkerEvents events)
    : timeout_s_(timeout_s),
      events_(std::move(events)),
      samples_(SampleBuffer::create()),
      connection_(std::make_unique<Connection>(samples_.descriptor(), events_.log)) {}

Worker::~Worker() = default;

template <class Result, class Argument>
Result Worker::call(std::string_view activity, std::string_view command, const Argument& argument) {
  const auto start = Clock::now();
  const auto check_deadline = [&] {
    if (timeout_s_ > 0 && seconds_since(start) > timeout_s_) {
      throw run_failed("timeout: {} took longer than {} s. Raise --load-timeout (0 turns it off).",
                       activity, timeout_s_);
    }
  };
  const Json result = connection_->call(command, argument, [&] {
    check_deadline();
    events_.waiting(activity, seconds_since(start));
  });
  if (command == "load") check_deadline();
  return result.get<Result>();
}

RuntimeInfo Worker::start(const RuntimeSettings& settings) {
  return call<RuntimeInfo>("loading the runtime", "start", settings);
}

void Worker::probe(const SessionSettings& settings) {
  call<Json>("trying the provider", "probe", settings);
}

double Worker::prime(const SessionSettings& settings) {
  return call<double>("starting the runtime", "prime", settings);
}

std::vector<std::string> Worker::make_inputs(const InputPlan& plan) {
  std::vector<InputRecipe> recipes;
  recipes.reserve(plan.inputs.size());
  for (const PlannedInput& input : plan.inputs) recipes.push_back(input.recipe);
  auto sets = plan.further_sets;
  sets.insert(sets.begin(), std::move(recipes));
  return call<std::vector<std::string>>("making the inputs", "inputs", sets);
}

LoadResult Worker::load(const LoadRequest& request, const ModelInfo& model) {
  LoadCommand command{.request = request, .model_files = {model.file.path}};
  for (const ValueInfo& output : model.outputs) command.outputs.push_back(output.name);
  for (const ModelFile& data : model.external_data) command.model_files.push_back(data.path);
  return call<LoadResult>("loading the model", "load", command);
}

double Worker::time(const Schedule& schedule, std::vector<double>& warmup_ms,
                    std::vector<double>& samples_ms) {
  constexpr std::int64_t kCapacity = SampleBuffer::kCapacity;
  const std::int64_t iterations = schedule.iterations.value_or(kMaxIterations);
  std::int64_t warmup_left = schedule.warmup;
  std::int64_t done = 0;
  double seconds = 0;
  double cpu_seconds = 0;
  const auto collect = [&] {
    for (const std::int64_t nanoseconds : samples_.nanoseconds()) {
      const double milliseconds = static_cast<double>(nanoseconds) / 1e6;
      if (warmup_left > 0) {
        warmup_ms.push_back(milliseconds);
        --warmup_left;
      } else {
        samples_ms.push_back(milliseconds);
        ++done;
      }
    }
    samples_.clear();
  };

  while (done < iterations &&
         (done == 0 || !schedule.duration_s || seconds < *schedule.duration_s)) {
    Batch batch{.warmup = std::min(warmup_left, kCapacity),
                .timeout_s = schedule.iteration_timeout_s};
    batch.iterations = std::min(iterations - done, kCapacity - batch.warmup);
    if (schedule.duration_s) batch.duration_s = *schedule.duration_s - seconds;
    BatchWatch watch(batch, samples_);
    const auto tick = [&] {
      watch.look();
      if (watch.done() < 0) return events_.waiting("warming up", watch.seconds());
      events_.timed(done + watch.done(), seconds + watch.seconds());
    };
    try {
      const auto cost = connection_->call("time", batch, tick).get<BatchCost>();
      seconds += cost.seconds;
      cpu_seconds += cost.cpu_seconds;
    } catch (...) {
      connection_->kill();
      collect();
      throw;
    }
    collect();
    events_.timed(done, seconds);
  }
  return cpu_seconds * 1000 / static_cast<double>(done);
}

std::vector<std::optional<Shape>> Worker::output_shapes() {
  return call<std::vector<std::optional<Shape>>>("reading the outputs", "outputs");
}

std::optional<std::string> Worker::try_inputs() {
  return call<std::optional<std::string>>("trying inputs", "try");
}

std::vector<OutputFault> Worker::inspect_outputs(const std::optional<std::string>& save_path) {
  return call<std::vector<OutputFault>>("checking the outputs", "inspect", save_path);
}

void Worker::save_inputs(const std::string& path) {
  call<Json>("saving the inputs", "save_inputs", path);
}

std::vector<NamedTensor> Worker::fetch_outputs() {
  return tensors_from_message(call<Json>("reading the outputs", "fetch_outputs"));
}

std::optional<MemorySnapshot> Worker::read_memory() {
  return call<std::optional<MemorySnapshot>>("reading memory", "memory");
}

std::string Worker::end_profile() { return call<std::string>("writing the trace", "end_profile"); }

void Worker::unload() { call<Json>("unloading the model", "unload"); }

}  // namespace ort_runner
