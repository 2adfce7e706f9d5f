#pragma once

#include "worker/timing_loop.hpp"

namespace ort_runner {

// A workload's sessions, and the step that calls them.
class LoadedWorkload {
 public:
  // `data` is for an engine that optimises for the shapes of the calls. With a meter, the result
  // says what each of several models added.
  LoadedWorkload(Engine& engine, Workload workload, LoadData data, const MemoryMeter* meter);

  const LoadResult& result() const { return result_; }
  const Workload& workload() const { return workload_; }
  CallStep& step() { return *steps_.front(); }

  // Up to that many; fewer where the engine brings its own threads.
  Callers callers(std::int64_t count);

  void release_outputs();

  // Of each call of a tapped model since the last time.
  std::vector<NamedTensor> take_taps() { return std::exchange(taps_, {}); }

  // Of all sessions together.
  std::optional<ArenaUse> arena_use() const;

  // Returns the path of each model's trace.
  Words end_profiles();

 private:
  void load_models(const LoadData& data, const MemoryMeter* meter);
  std::unique_ptr<CallStep> make_step();

  Engine& engine_;
  Workload workload_;
  LoadResult result_;
  std::vector<NamedTensor> taps_;
  std::vector<std::unique_ptr<Session>> sessions_;         // by model
  std::vector<std::unique_ptr<Session>> further_callers_;  // of a plain call's model
  std::vector<std::unique_ptr<CallStep>> steps_;           // by caller
};

}  // namespace ort_runner
