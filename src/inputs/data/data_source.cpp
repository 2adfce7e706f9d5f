#include "inputs/data/data_source.hpp"

#include "core/hash.hpp"
#include "formats/elements.hpp"
#include "formats/npz.hpp"
#include "formats/tensor_file.hpp"
#include "inputs/data/generate.hpp"
#include "inputs/plan/conversions.hpp"

namespace ort_runner {

namespace {

NamedTensor load_from_archive(const NpzArchive& archive, const InputRecipe& recipe) {
  const auto part = [&](std::size_t number) {
    return archive.load(part_name(recipe.entry, recipe.container, number), recipe.type);
  };
  NamedTensor input{recipe.name, part(0), recipe.container};
  const std::int64_t parts = recipe.key_type == ElementType::kUndefined ? recipe.items : 2;
  for (std::size_t i = 1; std::cmp_less(i, parts); ++i) input.rest.push_back(part(i));
  return input;
}

}  // namespace

InputMaker::Recording::Recording(const InputRecipe& recipe)
    : path(recipe.archive.value()), archive(path), rows(archive.rows(recipe.entry)) {
  rows.adopt(recipe.type);
}

Tensor InputMaker::read_row(const InputRecipe& recipe) {
  std::unique_ptr<Recording>& open = recordings_[recipe.name];
  if (!open || open->path != recipe.archive) open = std::make_unique<Recording>(recipe);
  return open->rows.row(recipe.row.value(), recipe.shape);
}

DataSet InputMaker::make(const std::vector<InputRecipe>& recipes) {
  std::map<std::string, NpzArchive> archives;
  DataSet inputs;
  for (const InputRecipe& wanted : recipes) {
    const InputRecipe recipe = origin_of(wanted);
    if (recipe.container == Container::kAbsent) {
      inputs.push_back({recipe.name, Tensor(recipe.type, {0}), Container::kAbsent});
    } else if (!recipe.samples.empty()) {
      Tensor batch(recipe.type, recipe.shape);
      for (std::size_t place = 0; place < recipe.samples.size(); ++place) {
        const Tensor one = std::move(make({recipe.samples[place]}).front().tensor);
        copy_elements(one, 0, batch, place * one.count(), one.count());
      }
      inputs.push_back({recipe.name, std::move(batch)});
    } else if (recipe.row) {
      inputs.push_back({recipe.name, read_row(recipe)});
    } else if (recipe.archive) {
      const auto opened = archives.try_emplace(*recipe.archive, *recipe.archive).first;
      inputs.push_back(load_from_archive(opened->second, recipe));
    } else if (recipe.file) {
      inputs.push_back(load_input_file(recipe));
    } else {
      inputs.push_back(generate_input(recipe));
    }
    inputs.back().name = wanted.name;
    if (wanted.origin_type) convert_values(inputs.back(), wanted.type);
  }
  return inputs;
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
