#include "inputs/data/data_source.hpp"

#include "core/hash.hpp"
#include "formats/npz.hpp"
#include "formats/tensor_file.hpp"
#include "inputs/data/generate.hpp"
#include "inputs/plan/shared_inputs.hpp"

namespace ort_runner {

DataSet make_inputs(const std::vector<InputRecipe>& recipes) {
  std::map<std::string, NpzArchive> archives;
  DataSet inputs;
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

std::optional<DataSet> DataSource::next() {
  if (next_ == sets_.size()) return std::nullopt;
  return make_inputs(sets_[next_++]);
}

std::string content_hash_of(const NamedTensor& input) {
  std::vector<std::span<const char>> pieces;
  const auto add = [&](const Tensor& tensor) {
    if (!tensor.bytes().empty()) pieces.push_back(tensor.bytes());
    for (const std::string& text : tensor.strings()) {
      pieces.emplace_back(text.c_str(), text.size() + 1);
    }
  };
  add(input.tensor);
  std::ranges::for_each(input.rest, add);
  pieces.emplace_back();
  return content_hash_of_stream([next = pieces.begin()]() mutable { return *next++; });
}

}  // namespace ort_runner
