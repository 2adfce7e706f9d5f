#pragma once

#include "core/warning.hpp"
#include "inputs/loop/links.hpp"
#include "spec/input_plan.hpp"
#include "spec/wiring.hpp"

namespace ort_runner {

// Gives a planned input this value in every chunk.
void set_in_all_sets(InputPlan& plan, const std::string& name, std::int64_t value,
                     const std::string& why);

// The single integers that a stream's caller keeps: its position, and how much cache to keep.
class Bookkeeping {
 public:
  // All three must outlive it.
  Bookkeeping(const StageGraph& stage, const std::vector<Link>& states,
              const InputSettings& settings);

  // The inputs that are neither state nor kept here. A number that a file gives is data.
  std::vector<ValueInfo> data_inputs() const;

  // Adds those that are kept here to a plan of the data.
  void add_to(InputPlan& plan, std::uint64_t available_bytes) const;

  // Adds the counters' slots, and finds where each cache stops growing. The states have theirs.
  void wire(InputPlan& plan, Wiring& wiring, std::vector<Warning>& warnings);

 private:
  bool is_unset(std::size_t input) const;
  std::vector<InputSketch> call_with(const Wiring& wiring, std::int64_t past,
                                     std::int64_t count) const;
  double next_length(const Inference& inference, const Wiring& wiring, std::size_t slot) const;
  std::int64_t step_of(const Wiring& wiring) const;
  void find_bounds(std::int64_t step, Wiring& wiring) const;
  void find_fill_count(std::size_t slot, Wiring& wiring) const;
  Counter counter_for(std::size_t input, std::int64_t step, const Wiring& wiring) const;

  const StageGraph& stage_;
  const std::vector<Link>& states_;
  const InputSettings& settings_;
  Indices positions_;
  Indices limits_;
  Indices kept_;
  std::vector<InputSketch> sketched_;
};

}  // namespace ort_runner
