#include "inputs/plan/conventions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/text.hpp"

namespace ort_runner {
namespace {

using Inputs = std::vector<PlannedInput>;

// "attentionMask:0" gives " attention mask ", so that whole words can be looked for.
std::string words_of(std::string_view name) {
  std::string words = " ";
  bool after_lower = false;
  for (const unsigned char c : name) {
    const bool is_letter = std::isalpha(c) != 0;
    if (words.back() != ' ' && (!is_letter || (after_lower && std::isupper(c) != 0))) words += ' ';
    if (is_letter) words += static_cast<char>(std::tolower(c));
    after_lower = std::islower(c) != 0;
  }
  return words.back() == ' ' ? words : words + ' ';
}

bool has_any(const std::string& words, std::string_view wanted) {
  return std::ranges::any_of(split(wanted, ','), [&](std::string_view word) {
    return contains(words, fmt::format(" {} ", word));
  });
}

Demand all_of(Domain domain, std::string why) { return {{{std::move(domain)}}, std::move(why)}; }

// The longest open axis but the batch, or else the second one.
double time_steps(const PlannedInput& input) {
  const Shape& shape = input.recipe.shape;
  std::optional<std::int64_t> longest;
  for (std::size_t i = 1; input.declared.axes && i < shape.size(); ++i) {
    if (input.declared.axes->at(i).is_open()) longest = std::max(longest.value_or(0), shape[i]);
  }
  return static_cast<double>(longest.value_or(shape.at(1)));
}

std::optional<Demand> length_of_sibling(const InputRecipe& input, const Inputs& all) {
  const PlannedInput* described = nullptr;
  std::ptrdiff_t longest_prefix = -1;
  for (const PlannedInput& other : all) {
    const std::string& name = other.recipe.name;
    const auto prefix = std::ranges::mismatch(name, input.name).in1 - name.begin();
    if (other.recipe.shape.size() < 2 || name == input.name || prefix <= longest_prefix) continue;
    described = &other;
    longest_prefix = prefix;
  }
  if (described == nullptr) return std::nullopt;
  return all_of(exactly(time_steps(*described)),
                fmt::format("the length of '{}'", described->recipe.name));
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

std::optional<Demand> convention_for(const InputRecipe& input, const Inputs& all) {
  if (input.type == ElementType::kString) return std::nullopt;
  const std::string words = words_of(input.name);
  const bool is_float = element_kind(input.type) == ElementKind::kFloat;
  const bool is_list = input.shape.size() <= 1 || (input.shape.size() == 2 && input.shape[1] == 1);
  if (has_any(words, "padding mask") && input.type == ElementType::kBool) {
    return all_of(exactly(0), "a mask of padding");
  }
  if (has_any(words, "mask,masks")) return all_of(exactly(1), "a mask");
  if (is_list && has_any(words, "sr,sample rate,sampling rate,samplerate")) {
    return all_of(exactly(16000), "a sample rate");
  }
  if (!is_float && has_any(words, "position,positions,pos ids")) return positions(input, all);
  if (has_any(words, "size,sizes,shape")) {
    if (auto size = size_of_image(input, all)) return size;
  }
  if (is_list && !has_any(words, "penalty,scale") &&
      has_any(words, "len,lens,length,lengths,seqlen,seqlens")) {
    return length_of_sibling(input, all);
  }
  const bool is_small = element_count(input.shape).value_or(0) <= 4;
  if (is_float && is_small && has_any(words, "scale,scales,speed,temperature")) {
    return all_of(exactly(1), "a neutral scale");
  }
  return std::nullopt;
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
