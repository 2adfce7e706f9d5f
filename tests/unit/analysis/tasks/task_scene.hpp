#pragma once

#include "analysis/tasks/task.hpp"
#include "formats/elements.hpp"
#include "unit/support/support.hpp"

namespace ort_runner::test {

// The values repeat until it is full.
inline Tensor filled(const Shape& shape, const std::vector<double>& values,
                     ElementType type = ElementType::kFloat32) {
  Tensor tensor(type, shape);
  for (std::size_t i = 0; i < tensor.count(); ++i)
    set_bits(tensor, i, encode_or_keep_special(type, values[i % values.size()]));
  return tensor;
}

inline Tensor whole(const Shape& shape, const std::vector<double>& values) {
  return filled(shape, values, ElementType::kInt64);
}

inline std::shared_ptr<const Task> task_for(const TaskFacts& facts, const std::string& name,
                                            Tensor output, const Tensor* label = nullptr) {
  const NamedTensor named{name, std::move(output)};
  return find_task({facts, {&named, 1}, label});
}

inline Answer answer_to(const Task& task, const Tensor& output, const Tensor* mask = nullptr) {
  const std::array all{&output};
  SampleOutputs outputs(all);
  outputs.mask = mask;
  return task.answer(outputs);
}

inline double distance_between(const Task& task, const Tensor& reference, const Tensor& own) {
  const std::array before{&reference};
  const std::array after{&own};
  return task.distance(SampleOutputs(before), SampleOutputs(after));
}

}  // namespace ort_runner::test
