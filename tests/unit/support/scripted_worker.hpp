#pragma once

#include "cli/case_list.hpp"
#include "experiment/lab.hpp"
#include "model/tiny_model.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {

// What the workers of a test do, and the clock that they move.
struct Script {
  struct Call {
    const SessionSettings& session;
    int process = 0;          // among those that loaded the model, counted from 0
    std::int64_t number = 0;  // in that process, warm-up included
    std::size_t set = 0;
  };

  std::function<double(const Call&)> ms = [](const Call&) { return 1; };  // may throw
  std::function<float(const SessionSettings&)> output = [](const SessionSettings&) { return 1; };
  double load_ms = 100;
  double seconds = 0;
  std::vector<SessionSettings> loaded;
};

class ScriptedWorker final : public Worker {
 public:
  explicit ScriptedWorker(Script& script) : script_(script) {}

  RuntimeInfo start(const RuntimeSettings&) override { return {.version = "1", .load_ms = 20}; }
  void probe(const LoadRequest& request) override {
    if (request.settings.provider != "cpu") throw run_failed("there is none");
  }
  double prime(const SessionSettings&) override { return 5; }
  std::vector<Words> make_inputs(const DataRecipes& sets) override {
    sets_ = sets.size();
    return std::vector<Words>(sets_, {"hash"});
  }
  LoadResult load(const Workload& workload) override {
    process_ = static_cast<int>(script_.loaded.size());
    script_.loaded.push_back(session_ = workload.models.back().settings);
    script_.seconds += script_.load_ms / 1000;
    return {.load_ms = script_.load_ms, .placement = {{"cpu", 1}}};
  }

  BatchCost time(const TimingRequest& request, SampleSink sink) override {
    BatchPlanner planner(request, sink);
    SampleBuffer slots = SampleBuffer::create();
    while (const auto batch = planner.next()) {
      BatchCost cost;
      try {
        run(*batch, slots, cost.measured);
      } catch (...) {
        planner.collect(slots, {});
        throw;
      }
      planner.collect(slots, cost);
    }
    return planner.cost();
  }

  std::vector<NamedTensor> fetch_outputs(std::size_t) override {
    std::vector<NamedTensor> outputs;
    outputs.push_back({"y", Tensor(ElementType::kFloat32, {2})});
    std::ranges::copy(bytes_of(script_.output(session_)) + bytes_of(-1.0F),
                      outputs[0].tensor.bytes().begin());
    return outputs;
  }

  Evaluated evaluate(std::span<const DataSet> sets, double) override {
    Evaluated evaluated;
    for (std::size_t set = 0; set < sets.size(); ++set) {
      const double ms = script_.ms({session_, process_, calls_++});
      script_.seconds += ms / 1000;
      evaluated.usage.add({ms / 1000, ms / 1000});
      evaluated.inferences.push_back({ms, fetch_outputs(set)});
    }
    return evaluated;
  }

  std::vector<NamedTensor> take_taps() override { return {}; }
  bool do_products_saturate() override { return false; }
  std::vector<std::optional<Shape>> output_shapes() override { return {Shape{2}}; }
  std::optional<std::string> try_inputs() override { return std::nullopt; }
  std::vector<OutputFault> inspect_outputs(const std::optional<std::string>&) override {
    return {};
  }
  void save_inputs(const std::string&) override {}
  std::optional<MemorySnapshot> read_memory() override { return std::nullopt; }
  std::optional<MemoryLevels> read_levels() override { return std::nullopt; }
  void release_outputs() override {}
  void watch_peak() override {}
  std::optional<ArenaUse> read_arena() override { return std::nullopt; }
  Words end_profile() override { return {}; }
  std::optional<GenerationCheck> check_cache(std::size_t) override { return {}; }
  std::int64_t restart() override { return 0; }
  void unload() override {}

 private:
  void run(const Batch& batch, SampleBuffer& slots, Usage& measured) {
    for (std::int64_t slot = 0; slot < batch.warmup + batch.iterations; ++slot) {
      const auto turn = static_cast<std::size_t>((batch.first_turn + slot) / batch.turn_length);
      const std::size_t set =
          batch.order.empty() ? turn % sets_ : batch.order[turn % batch.order.size()];
      const double ms = script_.ms({session_, process_, calls_++, set});
      slots.put(static_cast<std::size_t>(slot), std::llround(ms * 1e6), 0, set);
      script_.seconds += ms / 1000;
      if (slot < batch.warmup) continue;
      measured.add({ms / 1000, ms / 1000});
      if (batch.duration_s && measured.seconds >= *batch.duration_s) return;
    }
  }

  Script& script_;
  SessionSettings session_;
  std::size_t sets_ = 1;
  int process_ = 0;
  std::int64_t calls_ = 0;
};

struct ScriptedLab : testing::Test {
  // Of a command on a model that only scripted workers will ever load.
  Options options_of(const std::string& command, const std::string& flags) const {
    return parse_options(
        split_words(fmt::format("ort_runner {} '{}' --allow-emulation {}", command, model, flags)));
  }

  TemporaryFolder folder;
  std::string model = folder.write("model.onnx", make_tiny_model().bytes);
  Script script;
  Console console{ProgressMode::kOff};
  Lab lab{
      .console = console,
      .scratch = folder.path(),
      .start_worker =
          [this](double, const WorkerEvents&) { return std::make_unique<ScriptedWorker>(script); },
      .seconds = [this] { return script.seconds; }};
};

}  // namespace ort_runner::test
