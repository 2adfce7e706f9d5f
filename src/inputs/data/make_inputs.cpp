#include "inputs/data/make_inputs.hpp"

#include "formats/npz.hpp"
#include "formats/tensor_file.hpp"
#include "inputs/data/generate.hpp"
#include "inputs/plan/shared_inputs.hpp"

namespace ort_runner {

std::vector<NamedTensor> make_inputs(const std::vector<InputRecipe>& recipes) {
  std::map<std::string, NpzArchive> archives;
  std::vector<NamedTensor> inputs;
  for (const InputRecipe& wanted : recipes) {
    const InputRecipe recipe = origin_of(wanted);
    if (recipe.archive) {
      const auto opened = archives.try_emplace(*recipe.archive, *recipe.archive).first;
      inputs.push_back({recipe.name, opened->second.load(recipe.entry, recipe.type)});
    } else if (recipe.file) {
      inputs.push_back(load_input_file(recipe));
    } else {
      inputs.push_back(generate_input(recipe));
    }
    inputs.back().name = wanted.name;
    if (wanted.origin_type) inputs.back().tensor = convert(inputs.back().tensor, wanted.type);
  }
  return inputs;
}

}  // namespace ort_runner
