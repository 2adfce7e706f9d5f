#include "inputs/samples/batcher.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "formats/elements.hpp"
#include "inputs/data/data_source.hpp"
#include "inputs/plan/conversions.hpp"
#include "inputs/plan/overrides.hpp"
#include "inputs/plan/shared_inputs.hpp"
#include "inputs/samples/given_arrays.hpp"
#include "inputs/sizes/shapes.hpp"

namespace ort_runner {
namespace {

std::optional<std::size_t> batch_axis_of(const NamedTensor& output, std::int64_t size,
                                         const std::vector<ValueInfo>& declared) {
  const Shape& shape = output.tensor.shape();
  const auto info = std::ranges::find(declared, output.name, &ValueInfo::name);
  const auto axes = info != declared.end() ? info->type.axes : std::nullopt;
  std::optional<std::size_t> found;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != size) continue;
    if (axes && axis < axes->size() && contains(lower_case(axes->at(axis).name), "batch"))
      return axis;
    if (!found) found = axis;
  }
  return found;
}

Tensor slice_of_batch(const Tensor& batch, std::optional<std::size_t> axis, std::size_t place) {
  Shape shape = batch.shape();
  const auto size = axis ? static_cast<std::size_t>(std::exchange(shape[*axis], 1)) : 1;
  const auto run = static_cast<std::size_t>(
      element_count({shape.begin() + static_cast<std::ptrdiff_t>(axis.value_or(0)), shape.end()})
          .value());
  Tensor part(batch.type(), shape);
  for (std::size_t done = 0; done < part.count(); done += run)
    copy_elements(batch, (done * size) + (axis ? place * run : 0), part, done, run);
  return part;
}

}  // namespace

Batcher::Batcher(SampleSet& samples, std::vector<ValueInfo> inputs, const InputSettings& settings,
                 const std::string& model)
    : samples_(&samples), inputs_(std::move(inputs)) {
  Words names;
  for (const SampleInput& input : samples.inputs) names.push_back(input.first.recipe.name);
  std::erase_if(inputs_, [&](const ValueInfo& input) {
    return input.type.may_be_absent() && std::ranges::count(names, input.name) == 0;
  });
  const auto sources = pair_inputs(names, inputs_);
  if (!sources) {
    Words own;
    for (const ValueInfo& input : inputs_) own.push_back(input.name);
    throw bad_input(
        "'{}' takes {}, but the reference's samples have {}. Accuracy needs models that take the "
        "same data; make the one with more inputs the reference.",
        model, list_text(own), list_text(names));
  }
  sources_ = *sources;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const Shape wanted = known_sizes(settings, inputs_[i]);
    if (is_joined(i) && !wanted.empty() && wanted.front() > 1)
      size_ = static_cast<std::size_t>(wanted.front());
  }
  for (std::size_t i = 0; i < inputs_.size(); ++i) check(i, settings, model);
}

std::size_t Batcher::start_of_recording(std::size_t sample) const {
  const std::vector<std::size_t>& starts = samples_->recordings;
  return starts.empty() ? sample : *std::prev(std::ranges::upper_bound(starts, sample));
}

bool Batcher::is_joined(std::size_t input) const {
  const SampleInput& source = source_of(input);
  return samples_->recordings.empty() && !source.is_shared &&
         source.first.recipe.container == Container::kNone && !source.most.empty() &&
         source.least.front() == 1 && source.most.front() == 1;
}

Shape Batcher::batched(std::size_t input, Shape shape) const {
  if (is_joined(input)) shape.front() = static_cast<std::int64_t>(size_);
  return shape;
}

void Batcher::check(std::size_t input, const InputSettings& settings,
                    const std::string& model) const {
  const SampleInput& source = source_of(input);
  const auto& [name, declared] = inputs_[input];
  const InputRecipe& held = source.first.recipe;
  const bool is_plain = held.container == Container::kNone && declared.kind == ValueKind::kTensor;
  if (is_plain ? !may_convert(held.type, declared.element)
               : type_name(declared) != type_name(source.first.declared)) {
    throw bad_input(
        "the input '{}' of '{}' is {}, but the samples have {}. Accuracy needs models that take "
        "the same data: convert the model so that its inputs keep their type.",
        name, model, type_name(declared), type_name(held.type));
  }
  if (!is_plain) return;
  for (const Shape* sizes : {&source.least, &source.most}) {
    const bool may_be_short_batch = shape_fits(declared, batched(input, source.most));
    check_shape(inputs_[input], batched(input, *sizes), settings, "the samples for '" + model + "'",
                may_be_short_batch
                    ? "If the files hold batches and one is short, save all samples in one array."
                    : "Accuracy needs models that take the same data.");
  }
  if (size_ == 1 || source.least == source.most) return;
  throw bad_input(
      "the samples of '{}' differ in shape, from {} to {}, so '{}' cannot take {} at a time. Pad "
      "them, or let it take one.",
      name, shape_text(source.least), shape_text(source.most), model, size_);
}

void Batcher::convert_for(std::size_t input, std::size_t sample, NamedTensor& value) const {
  const auto& [name, declared] = inputs_[input];
  value.name = name;
  const ElementType wanted = element_type_in(declared);
  // Each file has its own type. In a container, the last tensor holds values.
  if ((value.rest.empty() ? value.tensor : value.rest.back()).type() == wanted) return;
  check_fit(value, wanted, fmt::format("sample {}", sample));
  convert_values(value, wanted);
}

DataSet Batcher::batch(std::span<const std::size_t> indices) const {
  DataSet joined;
  joined.reserve(inputs_.size());
  for (std::size_t place = 0; place < indices.size(); ++place) {
    DataSet sample = samples_->sample(indices[place]);
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      NamedTensor& value = sample[sources_[i]];
      convert_for(i, indices[place], value);
      if (size_ == 1 || !is_joined(i)) {
        if (place == 0) joined.push_back(std::move(value));
        continue;
      }
      const Tensor& part = value.tensor;
      if (place == 0) joined.push_back({value.name, Tensor(part.type(), batched(i, part.shape()))});
      for (std::size_t to = place; to < (place + 1 == indices.size() ? size_ : place + 1); ++to)
        copy_elements(part, 0, joined[i].tensor, to * part.count(), part.count());
    }
  }
  for (const PlannedInput& input : constants_)
    joined.push_back(std::move(make_inputs({input.recipe}).front()));
  return joined;
}

std::vector<PlannedInput> Batcher::planned_batch(std::span<const std::size_t> indices) const {
  std::vector<PlannedInput> batch;
  for (const std::size_t index : indices) {
    const std::vector<PlannedInput> sample = samples_->recipes_of(index);
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      PlannedInput input = sample.at(sources_[i]);
      convert_to(element_type_in(inputs_[i].type), input);
      if (batch.size() == i) batch.push_back(input);
      if (size_ == 1 || !is_joined(i)) continue;
      InputRecipe& joined = batch[i].recipe;
      joined.shape = batched(i, joined.shape);
      joined.origin_type.reset();
      joined.samples.push_back(std::move(input.recipe));
    }
  }
  return batch;
}

InputPlan Batcher::plan() const {
  InputPlan plan{.data = samples_->data};
  std::vector<PlannedInput> extremes;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    const SampleInput& source = source_of(i);
    const auto& [name, declared] = inputs_[i];
    PlannedInput& input = plan.inputs.emplace_back(
        PlannedInput{source.first.recipe, source.first.declared, source.first.reason});
    input.is_sampled = true;
    InputRecipe& recipe = input.recipe;
    recipe.name = name;
    recipe.shape = batched(i, recipe.shape);
    if (declared.kind == ValueKind::kTensor) input.declared = declared;
    convert_to(element_type_in(declared), input);
    if (source.least != source.most) {
      input.reason += fmt::format("; the samples range from {} to {}", shape_text(source.least),
                                  shape_text(source.most));
    }
    extremes.emplace_back(input).recipe.shape = batched(i, source.least);
    extremes.emplace_back(input).recipe.shape = batched(i, source.most);
  }
  plan.inputs.insert(plan.inputs.end(), constants_.begin(), constants_.end());
  plan.axis_sizes = agreed_axis_sizes(extremes);
  return plan;
}

std::vector<std::vector<InputRecipe>> Batcher::stand_ins(bool every_size) const {
  std::vector<InputRecipe> first = plan().recipes();
  for (InputRecipe& recipe : first) {
    if (recipe.container == Container::kNone)
      recipe = {
          .name = recipe.name, .type = recipe.type, .shape = recipe.shape, .fill = Fill::kZeros};
  }
  std::vector<std::vector<InputRecipe>> sets{first};
  for (const auto extreme : {&SampleInput::least, &SampleInput::most}) {
    std::vector<InputRecipe> set = first;
    for (std::size_t i = 0; i < inputs_.size(); ++i)
      set[i].shape = batched(i, source_of(i).*extreme);
    if (every_size && set != first) sets.push_back(std::move(set));
  }
  return sets;
}

std::vector<std::vector<NamedTensor>> split_outputs(std::vector<NamedTensor> outputs,
                                                    std::size_t size, std::size_t count,
                                                    const std::vector<ValueInfo>& declared,
                                                    std::set<std::string>& unsplit) {
  std::vector<std::vector<NamedTensor>> samples(count);
  if (size == 1) {
    samples.front() = std::move(outputs);
    return samples;
  }
  for (const NamedTensor& output : outputs) {
    const auto axis = batch_axis_of(output, static_cast<std::int64_t>(size), declared);
    if (!axis) unsplit.insert(output.name);
    for (std::size_t place = 0; place < count; ++place) {
      NamedTensor part{output.name, slice_of_batch(output.tensor, axis, place), output.container};
      for (const Tensor& keys : output.rest) part.rest.push_back(slice_of_batch(keys, {}, 0));
      samples[place].push_back(std::move(part));
    }
  }
  return samples;
}

}  // namespace ort_runner
