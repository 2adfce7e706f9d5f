#include "inputs/sizes/axes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "formats/elements.hpp"
#include "inputs/sizes/expression.hpp"
#include "inputs/sizes/name_words.hpp"

namespace ort_runner {
namespace {

using enum SizeOrigin;

std::string position_label(std::size_t position, const std::string& input) {
  return fmt::format("axis {} of {}", position, input);
}

}  // namespace

bool AxisVariable::name_says_batch() const {
  // The label of an unnamed axis holds its input's name.
  return !label.starts_with("axis ") && has_any(words_of(label), "batch,batchsize,bs,bsz");
}

AxisTable::AxisTable(const std::vector<PlannedInput>& inputs, const InputSettings& settings) {
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const PlannedInput& planned = inputs[input];
    const Shape& shape = planned.recipe.shape;
    for (std::size_t position = 0; position < shape.size(); ++position) {
      Axis axis = planned.declared.axes ? planned.declared.axes->at(position) : Axis();
      if (!axis.is_open()) continue;
      if (axis.name == "?") axis.name.clear();  // an exporter's way to give no name
      const bool is_default = std::ranges::count(planned.default_axes, position) > 0;
      std::size_t variable = variables_.size();
      if (!axis.name.empty()) variable = named_.emplace(axis.name, variable).first->second;
      // Two --shape flags may give one name two sizes.
      if (variable == variables_.size() || variables_[variable].size != shape[position]) {
        variable = variables_.size();
        variables_.push_back(
            {axis.name.empty() ? position_label(position, planned.recipe.name) : axis.name,
             shape[position], is_default ? kDefault : kGiven, position == 0 && shape.size() > 1});
      }
      slots_.push_back({input, position, variable});
    }
  }
  find_expressions(settings);
  derive();
}

void AxisTable::find_expressions(const InputSettings& settings) {
  for (std::size_t i = 0, count = variables_.size(); i < count; ++i) {
    if (variables_[i].origin != kDefault) continue;
    std::string text = variables_[i].label;
    // The length of a KV cache together with the new tokens goes by this name.
    constexpr std::string_view kTotal = "total_";
    if (text.starts_with(kTotal)) {
      const std::string rest = text.substr(kTotal.size());
      if (named_.contains("past_" + rest) && named_.contains(rest)) {
        text = fmt::format("past_{0} + {0}", rest);
      }
    }
    std::vector<std::string> names;
    const auto note = [&](std::string_view name) {
      return static_cast<double>(names.emplace_back(name).size());
    };
    const auto is_known = [&](const std::string& name) {
      return named_.contains(name) || settings.dims.contains(name);
    };
    // "batch-size" is a name, since neither half is one.
    if (!evaluate(text, note) ||
        (std::ranges::none_of(names, is_known) && !contains(text, "+") && !contains(text, "*")))
      continue;
    for (const std::string& name : names) {
      const auto [entry, is_new] = named_.emplace(name, variables_.size());
      const auto given = settings.dims.find(name);
      const bool is_given = given != settings.dims.end();
      if (is_new) {
        variables_.push_back(
            {name, is_given ? given->second : settings.default_dim, is_given ? kGiven : kDefault});
      }
      variables_[i].operands |= bit(entry->second);
    }
    variables_[i].origin = kDerived;
    variables_[i].expression = text;
  }
}

void AxisTable::derive() {
  for (AxisVariable& variable : variables_) {
    if (variable.origin != kDerived) continue;
    bool all_given = true;
    const auto value = evaluate(variable.expression, [&](std::string_view name) {
      const AxisVariable& operand = variables_[named_.find(name)->second];
      all_given = all_given && operand.origin == kGiven;
      return static_cast<double>(operand.size);
    });
    variable.size =
        std::max<std::int64_t>(to_integer(std::floor(value.value_or(1))), all_given ? 0 : 1);
  }
}

AxisTable AxisTable::with(const std::vector<std::size_t>& changed, std::int64_t size,
                          SizeOrigin origin) const {
  AxisTable table = *this;
  for (const std::size_t index : changed) {
    table.variables_[index].size = size;
    table.variables_[index].origin = origin;
  }
  table.derive();
  return table;
}

void AxisTable::set(std::size_t index, std::int64_t size, SizeOrigin origin, std::string why) {
  AxisVariable& variable = variables_.at(index);
  variable.size = size;
  variable.origin = origin;
  variable.why = std::move(why);
}

std::size_t AxisTable::split(std::size_t slot, const std::string& input_name) {
  AxisVariable own = variables_[slots_[slot].variable];
  own.label = position_label(slots_[slot].position, input_name);
  variables_.push_back(std::move(own));
  return slots_[slot].variable = variables_.size() - 1;
}

void AxisTable::apply(std::vector<PlannedInput>& inputs) const {
  for (PlannedInput& input : inputs) {
    input.default_axes = input.guessed_axes = {};
    input.open_axes.clear();
  }
  for (const auto& [input, position, index] : slots_) {
    const AxisVariable& variable = variables_[index];
    inputs[input].recipe.shape[position] = variable.size;
    if (variable.origin == kDefault) inputs[input].default_axes.push_back(position);
    if (variable.origin == kGuessed || variable.origin == kRequired) {
      inputs[input].guessed_axes.push_back(position);
    }
    inputs[input].open_axes.push_back(
        {position, variable.role, variable.origin,
         variable.is_unchosen() && variable.size <= variable.largest_toy,
         variable.is_cut && variable.origin == kTypical});
  }
}

std::string AxisTable::changes_from(const AxisTable& before) const {
  std::vector<std::string> changes;
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    if (i < before.variables_.size() && before.variables_[i].size == variables_[i].size) continue;
    changes.push_back(fmt::format("{}={}", variables_[i].label, variables_[i].size));
  }
  return changes.empty() ? "" : list_text(changes);
}

}  // namespace ort_runner
