#include "experiment/outputs/reference_outputs.hpp"

#include "inputs/samples/batcher.hpp"
#include "spec/picture_size.hpp"

namespace ort_runner {

std::vector<std::vector<NamedTensor>> by_picture(const Plan& plan, std::size_t set,
                                                 std::vector<NamedTensor> outputs) {
  std::int64_t size = 1;
  for (const InputRecipe& input : plan.inputs.recipes(set)) {
    if (input.is_read() && input.shape.size() == 4 && picture_size_in({&input.shape, 1}).first > 1)
      size = input.shape.front();
  }
  const auto has_a_row_for_each = [&](const NamedTensor& output) {
    return !output.tensor.shape().empty() && output.tensor.shape().front() == size;
  };
  if (plan.traits().is_wired || !std::ranges::all_of(outputs, has_a_row_for_each)) size = 1;
  const auto count = static_cast<std::size_t>(std::max<std::int64_t>(size, 1));
  std::set<std::string> unsplit;
  return split_outputs(std::move(outputs), count, count, {}, unsplit);
}

}  // namespace ort_runner
