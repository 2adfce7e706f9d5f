#pragma once

#include <string>

#include "result/record.hpp"
#include "worker/worker.hpp"

namespace ort_runner {

// One fresh process's way from its start to its last sample, which is the same for a case's first
// process and for each later one.
class TimedProcess {
 public:
  // `phase` is kept up to date, so that it names the step that threw.
  TimedProcess(Record& record, WorkerEvents events, std::string& phase);

  // Appends to the record's samples and processes. The first process also fills in what was
  // loaded, and reads the memory after each step.
  void run();

  Worker& worker() { return worker_; }

 private:
  BatchCost time();

  Record& record_;
  std::string& phase_;
  WorkerEvents events_;
  std::function<void()> on_tick_;
  Worker worker_;
};

LoadRequest load_request(const Record& record);

// Whether it takes a pass of its own to learn which provider got which nodes.
bool lacks_placement(const Record& record);

// --warmup counts for each shape of a cycle, and for each caller.
std::int64_t warmup_count(const Record& record);

Failure failure_of(const std::exception& exception, std::string phase);

// Waits for --cooldown. Throws Interrupted.
void cool_down(const Schedule& schedule, const WorkerEvents& events);

}  // namespace ort_runner
