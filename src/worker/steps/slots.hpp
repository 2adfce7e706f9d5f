#pragma once

#include "engine/engine.hpp"
#include "spec/wiring.hpp"

namespace ort_runner {

// Owns no value: for a call's inputs, which belong to a data set or to a slot.
class Borrower final : public ValueOwner {
 public:
  void release(Value /*value*/) override {}
};

// The tensors that calls leave for later ones.
class Slots {
 public:
  Slots(Engine& engine, const std::vector<Slot>& slots);

  // Back to zeros. A shared buffer has room for `capacity` tokens.
  void restart(std::int64_t capacity = 0);

  // The same for those that start as zeros. The others keep what they hold.
  void zero_states(std::int64_t capacity);

  Value operator[](std::size_t slot) const { return values_.all()[slot]; }

  // Frees what the slot held, unless that is the same value.
  void take(std::size_t slot, Value value);

  // Of the states.
  std::uint64_t bytes() const;

  // Some thousands of each state's elements, evenly spread.
  struct Sampled {
    Shape shape;
    std::vector<double> numbers;
  };
  std::vector<Sampled> samples() const;

 private:
  Engine& engine_;
  const std::vector<Slot>& slots_;
  Values values_;
};

// None if the data set leaves that input out.
Value planned_value(const Values& planned, std::string_view name);

}  // namespace ort_runner
