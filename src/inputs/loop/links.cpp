#include "inputs/loop/links.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "inputs/loop/state_names.hpp"

namespace ort_runner {
namespace {

Fit fit_across(const Ends& outputs, std::size_t output, const Ends& inputs, std::size_t input) {
  return fit_of(outputs.stage.outputs()[output].type, inputs.stage.inputs()[input].type);
}

// Those that have a place, in the order of their places.
Indices in_order_of(const Indices& positions, const auto& place_of) {
  std::vector<std::pair<Operand, std::size_t>> placed;
  for (const std::size_t position : positions) {
    if (const std::optional<Operand> place = place_of(position)) {
      placed.emplace_back(*place, position);
    }
  }
  std::ranges::sort(placed);
  Indices ordered;
  for (const auto& [place, position] : placed) ordered.push_back(position);
  return ordered;
}

}  // namespace

Indices all_positions(const std::vector<ValueInfo>& values) {
  Indices all(values.size());
  std::iota(all.begin(), all.end(), std::size_t{0});
  return all;
}

std::vector<Link> link_by_shape(const Ends& outputs, const Ends& inputs) {
  std::vector<Link> links;
  std::set<std::size_t> taken_outputs;
  std::set<std::size_t> taken_inputs;
  for (const bool needs_name : {true, false}) {
    for (const std::size_t input : inputs.positions) {
      if (taken_inputs.contains(input)) continue;
      Indices fitting = outputs.positions;
      std::erase_if(fitting, [&](std::size_t output) {
        return fit_across(outputs, output, inputs, input) == Fit::kNone;
      });
      const auto chosen = std::ranges::find_if(fitting, [&](std::size_t output) {
        return !taken_outputs.contains(output) &&
               (!needs_name || have_one_stem(outputs.stage.outputs()[output].name,
                                             inputs.stage.inputs()[input].name));
      });
      if (chosen == fitting.end()) continue;
      Link link{*chosen, input, "the only output of its type and shape"};
      if (fitting.size() > 1) {
        link.reason = needs_name ? "of its type and shape, and named alike"
                                 : "of its type and shape, and next in order";
        link.is_guess = !needs_name;
      }
      taken_outputs.insert(*chosen);
      taken_inputs.insert(input);
      links.push_back(std::move(link));
    }
  }
  return links;
}

std::vector<Link> link_by_use(const Ends& outputs, const Ends& inputs) {
  if (outputs.positions.empty() || inputs.positions.empty()) return {};
  const FirstProducts made(outputs.stage.flow(), outputs.stage.facts());
  const FirstProducts taken(inputs.stage.flow(), inputs.stage.facts());
  Indices from = in_order_of(outputs.positions, [&](std::size_t output) {
    return made.behind(outputs.stage.output_value(output));
  });
  Indices to = in_order_of(inputs.positions, [&](std::size_t input) {
    return taken.after(inputs.stage.input_value(input));
  });
  const auto fits = [&](std::size_t output, std::size_t input) {
    return fit_across(outputs, output, inputs, input) != Fit::kNone;
  };
  std::erase_if(from, [&](std::size_t output) {
    return std::ranges::none_of(to, [&](std::size_t input) { return fits(output, input); });
  });
  std::erase_if(to, [&](std::size_t input) {
    return std::ranges::none_of(from, [&](std::size_t output) { return fits(output, input); });
  });
  if (!std::ranges::equal(from, to, fits)) return link_by_shape(outputs, inputs);

  std::vector<Link> links;
  Ends other_outputs = outputs;
  Ends other_inputs = inputs;
  for (std::size_t i = 0; i < from.size(); ++i) {
    links.push_back({from[i], to[i], "attention reads the two at the same place"});
    std::erase(other_outputs.positions, from[i]);
    std::erase(other_inputs.positions, to[i]);
  }
  std::ranges::move(link_by_shape(other_outputs, other_inputs), std::back_inserter(links));
  return links;
}

}  // namespace ort_runner
