#pragma once

#include <algorithm>
#include <utility>

#include "analysis/tasks/task.hpp"

namespace ort_runner {

// What can be seen of one of the reference's outputs.
struct OutputClues {
  OutputClues(const TaskEvidence& evidence, std::size_t index)
      : facts(evidence.facts),
        place(index),
        name(evidence.outputs[index].name),
        tensor(evidence.outputs[index].tensor),
        shape(tensor.shape()) {
    if (facts.last_operators.contains(name)) last_operator = facts.last_operators.at(name);
    // Pooling leaves axes of 1 behind.
    if (shape.size() > 3 && std::cmp_equal(shape[0] * shape[1], tensor.count())) shape.resize(2);
    if (shape.empty()) shape = {1};
  }

  // Those that may hold the answers: the one that --scored-output names, or else all.
  static std::vector<OutputClues> of(const TaskEvidence& evidence) {
    std::vector<OutputClues> all;
    for (std::size_t i = 0; i < evidence.outputs.size(); ++i) {
      const NamedTensor& output = evidence.outputs[i];
      if (output.tensor.count() > 0 && evidence.facts.output.value_or(output.name) == output.name)
        all.emplace_back(evidence, i);
    }
    return all;
  }

  // Whether its name has one of those words, which are separated by spaces.
  bool is_called(std::string_view words) const {
    return std::ranges::any_of(
        split(words, ' '),
        [lower = lower_case(name)](std::string_view word) { return contains(lower, word); });
  }

  // The input that is a picture, in either layout; null unless there is just one.
  const Shape* picture() const {
    const auto is_picture = [](const Shape& one) {
      return one.size() == 4 && std::min(one[1], one[3]) <= 4 && one[2] > 4 &&
             std::max(one[1], one[3]) > 4;
    };
    if (std::ranges::count_if(facts.input_shapes, is_picture) != 1) return nullptr;
    return &*std::ranges::find_if(facts.input_shapes, is_picture);
  }

  // Whether an input is a row of that many tokens.
  bool has_tokens(std::int64_t count) const {
    return std::ranges::any_of(
        facts.input_shapes, [&](const Shape& one) { return one.size() == 2 && one[1] == count; });
  }

  const TaskFacts& facts;
  std::size_t place;
  const std::string& name;
  const Tensor& tensor;
  Shape shape;
  std::string last_operator;
};

}  // namespace ort_runner
