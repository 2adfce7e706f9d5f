#pragma once

#include "worker/steps/call_step.hpp"
#include "worker/steps/stream_slots.hpp"

namespace ort_runner {

// A model whose state outputs are the next call's inputs. They change hands outside the timer.
class StreamStep final : public CallStep {
 public:
  using CallStep::CallStep;

  void prepare(const Values& inputs) override;
  void run(const Values& /*inputs*/) override { CallStep::run(*fed_); }

  // Those of the last call, since another would move the stream on.
  std::vector<NamedTensor> timed_outputs(const Values& /*inputs*/) override {
    return copy_outputs();
  }
  std::vector<std::optional<Shape>> timed_shapes(const Values& /*inputs*/) override {
    return last_shapes();
  }

  // The state stays.
  void release_outputs() override;

  std::int64_t restart() override;
  std::vector<OutputFault> faults_seen() override;

  // What became of the states. That is of the whole stream, so it is given only once.
  std::optional<GenerationCheck> check(const Values& inputs) override;

 private:
  void look_at_outputs();
  Value& output_of(const Tap& tap);
  void keep_state();

  StreamSlots slots_{engine_, workload_.wiring.slots};
  Borrower borrower_;
  std::optional<Values> fed_;
  bool is_at_start_ = true;
  bool is_checked_ = false;
  std::int64_t calls_ = 0;  // since the start
  bool has_unseen_outputs_ = false;
  std::vector<OutputFault> faults_;
};

// The sets with their states, in the model's order and with no data, for an engine that optimises
// for their shapes.
std::vector<DataSet> shapes_of_calls(const Wiring& wiring, std::span<const DataSet> sets);

}  // namespace ort_runner
