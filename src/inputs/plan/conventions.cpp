#include "inputs/plan/value_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/elements.hpp"
#include "inputs/sizes/name_words.hpp"

namespace ort_runner {
namespace {

using Inputs = std::vector<PlannedInput>;

Demand all_of(Domain domain, std::string why) { return {{{std::move(domain)}}, std::move(why)}; }

const OpenAxis* sequence_axis(const PlannedInput& input) {
  const auto axis = std::ranges::find_if(
      input.open_axes, [](const OpenAxis& open) { return role_facts(open.role).is_sequence; });
  return axis == input.open_axes.end() ? nullptr : &*axis;
}

bool has_steps(const PlannedInput& input) {
  return input.recipe.shape.size() > 1 || sequence_axis(input) != nullptr;
}

bool is_list(const InputRecipe& input) {
  return input.shape.size() <= 1 || (input.shape.size() == 2 && input.shape[1] == 1);
}

// Where no axis is known to be a sequence: the longest open one but the batch, or else the second.
std::size_t time_axis(const PlannedInput& input) {
  if (const OpenAxis* axis = sequence_axis(input)) return axis->position;
  const Shape& shape = input.recipe.shape;
  std::optional<std::size_t> longest;
  for (std::size_t i = 1; input.declared.axes && i < shape.size(); ++i) {
    if (input.declared.axes->at(i).is_open() && (!longest || shape[i] > shape[*longest]))
      longest = i;
  }
  return longest.value_or(1);
}

double time_steps(const PlannedInput& input) {
  return static_cast<double>(input.recipe.shape.at(time_axis(input)));
}

Demand length_of(const PlannedInput& described) {
  return all_of(exactly(time_steps(described)),
                fmt::format("the length of '{}'", described.recipe.name));
}

std::optional<Demand> size_of_image(const InputRecipe& input, const Inputs& all) {
  if (input.shape.empty() || input.shape.size() > 2 || input.shape.back() != 2) return std::nullopt;
  for (const PlannedInput& other : all) {
    const Shape& shape = other.recipe.shape;
    if (shape.size() != 4) continue;
    const std::size_t height = shape[1] > 4 && shape[3] <= 4 ? 1 : 2;
    return Demand{
        list_of({static_cast<double>(shape[height]), static_cast<double>(shape[height + 1])}),
        fmt::format("the height and width of '{}'", other.recipe.name)};
  }
  return std::nullopt;
}

Demand positions(const InputRecipe& input, const Inputs& all) {
  double first = 0;
  for (const PlannedInput& other : all) {
    const Shape& shape = other.recipe.shape;
    const std::string words = words_of(other.recipe.name);
    if (shape.size() < 3 || !has_any(words, "past,cache") || has_any(words, "encoder")) continue;
    first = static_cast<double>(shape[shape.size() - 2]);
    break;
  }
  const std::int64_t count =
      input.shape.empty() ? 1 : std::max<std::int64_t>(input.shape.back(), 1);
  return all_of({.low = first,
                 .high = first + static_cast<double>(count - 1),
                 .whole = true,
                 .period = count},
                first > 0 ? "positions after the cache" : "positions");
}

}  // namespace

std::optional<std::pair<std::size_t, std::size_t>> axis_described_by(const InputRecipe& input,
                                                                     const Inputs& all) {
  const std::string words = words_of(input.name);
  const bool is_length = names_a_length(words);
  if (!is_list(input) || has_any(words, "penalty,scale") || (!is_length && !counts_steps(words))) {
    return std::nullopt;
  }
  std::optional<std::pair<std::size_t, std::size_t>> described;
  std::pair<std::ptrdiff_t, bool> best{-1, false};
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::string& name = all[i].recipe.name;
    const std::pair<std::ptrdiff_t, bool> likeness{
        std::ranges::mismatch(name, input.name).in1 - name.begin(),
        sequence_axis(all[i]) != nullptr};
    if (!has_steps(all[i]) || name == input.name || likeness <= best) continue;
    // Without a sequence to count, it may be how many samples to draw.
    if (!is_length && !likeness.second) continue;
    described = {i, time_axis(all[i])};
    best = likeness;
  }
  return described;
}

std::optional<Demand> convention_for(const InputRecipe& input, const Inputs& all) {
  if (input.type == ElementType::kString) return std::nullopt;
  const std::string words = words_of(input.name);
  const bool is_float = element_kind(input.type) == ElementKind::kFloat;
  if (has_any(words, "padding mask") && input.type == ElementType::kBool) {
    return all_of(exactly(0), "a mask of padding");
  }
  if (has_any(words, "mask,masks")) return all_of(exactly(1), "a mask");
  if (is_list(input) && has_any(words, "sr,sample rate,sampling rate,samplerate")) {
    return all_of(exactly(16000), "a sample rate");
  }
  if (!is_float && has_any(words, "position,positions,pos ids")) return positions(input, all);
  if (has_any(words, "size,sizes,shape")) {
    if (auto size = size_of_image(input, all)) return size;
  }
  if (const auto axis = axis_described_by(input, all)) return length_of(all[axis->first]);
  const bool is_small = element_count(input.shape).value_or(0) <= 4;
  if (is_float && is_small && has_any(words, "scale,scales,speed,temperature")) {
    return all_of(exactly(1), "a neutral scale");
  }
  return std::nullopt;
}

std::optional<Demand> length_near(const InputRecipe& input, const Demand& wish, const Inputs& all) {
  const auto wished = common_domain(wish.values);
  if (!wished || !is_list(input) || element_kind(input.type) == ElementKind::kFloat)
    return std::nullopt;
  // Models round the number of frames and their lengths differently, by up to a frame.
  const double slack = wished->high - wished->low + 1;
  if (slack <= 1 || !std::isfinite(slack)) return std::nullopt;
  for (const PlannedInput& other : all) {
    if (other.recipe.name == input.name || !has_steps(other)) continue;
    const double steps = time_steps(other);
    if (steps < wished->low - slack || steps > wished->high + slack) continue;
    return length_of(other);
  }
  return std::nullopt;
}

std::optional<Demand> cache_switch(const InputRecipe& input, const Inputs& all) {
  const auto is_asked_for = [](const PlannedInput& other) {
    return std::ranges::any_of(other.open_axes, [&](const OpenAxis& axis) {
      return axis.role == AxisRole::kCache && other.recipe.shape[axis.position] > 0 &&
             (axis.origin == SizeOrigin::kGiven || axis.origin == SizeOrigin::kTypical);
    });
  };
  if (input.type != ElementType::kBool || !has_any(words_of(input.name), "use cache,use past") ||
      std::ranges::none_of(all, is_asked_for)) {
    return std::nullopt;
  }
  return all_of(exactly(1), "has the cache read, going by its name");
}

std::optional<Demand> plausible_resize(const InputRecipe& input, double doubling,
                                       const Inputs& all) {
  // Networks that shrink a picture first were trained on about this size.
  constexpr double kWorkingSide = 512;
  const std::string words = words_of(input.name);
  if (element_count(input.shape) != 1 ||
      has_any(words, "up,upscale,upsample,upsampling,upscaling,zoom"))
    return std::nullopt;
  double side = 0;
  for (const PlannedInput& other : all) {
    const Shape& shape = other.recipe.shape;
    if (shape.size() < 4) continue;
    side = std::max(side, static_cast<double>(std::ranges::max(shape)));
    if (doubling > 2 && std::ranges::count(shape, to_integer(doubling / 2)) > 0)
      return all_of(exactly(std::min(doubling / 2, kWorkingSide)), "the side of a resized picture");
  }
  const bool divides = doubling == 0.5;
  if (element_kind(input.type) != ElementKind::kFloat || (doubling != 2 && !divides))
    return std::nullopt;
  if (side <= kWorkingSide ||
      !has_any(words, "ratio,down,downsample,downsampling,downscale,downscaling,shrink"))
    return all_of(exactly(1), "resizes a tensor, and this keeps its size");
  const double ratio = divides ? side / kWorkingSide : kWorkingSide / side;
  return all_of(exactly(std::ceil(1000 * ratio) / 1000),
                fmt::format("shrinks the picture to {} pixels, going by its name", kWorkingSide));
}

std::optional<Demand> factor_for(const InputRecipe& input, Role role, const Inputs& all) {
  if (auto size = size_of_image(input, all);
      size && element_kind(input.type) != ElementKind::kFloat)
    return size;
  if (role == Role::kWholeFactor && input.shape.size() <= 3) {
    return all_of(exactly(1), "multiplies other data, as a mask does");
  }
  if (element_kind(input.type) != ElementKind::kFloat ||
      element_count(input.shape).value_or(0) > 4) {
    return std::nullopt;
  }
  return all_of({0.5, 1}, "scales other data");
}

}  // namespace ort_runner
