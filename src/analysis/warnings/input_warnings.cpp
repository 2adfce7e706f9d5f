#include "analysis/warnings/input_warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/warnings/checks.hpp"
#include "core/text.hpp"

namespace ort_runner {
namespace {

constexpr std::int64_t kFirstIrWithOptionalWeights = 4;

bool has_generated_inputs(const Record& record) {
  return std::ranges::any_of(record.plan.inputs,
                             [](const auto& input) { return !input.recipe.is_read(); });
}

Message guessed_dims(const Record& record) {
  std::vector<std::string> axes;
  std::set<std::string> seen;
  for (const PlannedInput& input : record.plan.inputs) {
    for (const std::size_t position : input.guessed_axes) {
      std::string label = input.declared.axes ? input.declared.axes->at(position).name : "";
      if (!record.plan.axis_sizes.contains(label)) {
        label = fmt::format("axis {} of {}", position, input.recipe.name);
      }
      if (seen.insert(label).second) {
        axes.push_back(fmt::format("{}={}", label, input.recipe.shape[position]));
      }
    }
  }
  if (axes.empty()) return std::nullopt;
  return fmt::format(
      "These sizes are a guess, since the default does not suit the model: {}. Set real ones with "
      "--dim or --shape.",
      list_text(axes));
}

Message value_dependent(const Record& record) {
  if (record.plan.dependences.empty() || !has_generated_inputs(record)) return std::nullopt;
  std::vector<std::string> causes;
  std::map<std::string, std::vector<std::string>> others;
  for (const auto& [node, op_type, branch] : record.plan.dependences) {
    if (branch) {
      causes.push_back(fmt::format("If '{}' (its {} was timed)", node, *branch));
    } else {
      others[op_type].push_back(node);
    }
  }
  for (const auto& [op_type, nodes] : others) {
    causes.push_back(nodes.size() == 1 ? fmt::format("{} '{}'", op_type, nodes[0])
                                       : fmt::format("{} x{}", op_type, nodes.size()));
  }
  return fmt::format(
      "The work depends on the input values, through {}. Generated values may take another branch "
      "or leave a result empty; give real data with --inputs.",
      list_text(causes));
}

std::string_view cure(const Record& record) {
  return has_generated_inputs(record) ? "Give real data with --inputs."
                                      : "Check the data that was given.";
}

Message empty_output(const Record& record) {
  std::vector<std::string> names;
  for (const OutputFault& fault : record.first().output_faults) {
    if (fault.is_empty) names.push_back(fault.name);
  }
  if (names.empty()) return std::nullopt;
  return fmt::format("Some outputs are empty, so part of the model may have done no work: {}. {}",
                     list_text(names), cure(record));
}

Message nonfinite_output(const Record& record) {
  std::vector<std::string> names;
  for (const OutputFault& fault : record.first().output_faults) {
    std::vector<std::string> counts;
    if (fault.nans > 0) counts.push_back(fmt::format("{} NaN", fault.nans));
    if (fault.infinities > 0) counts.push_back(fmt::format("{} infinite", fault.infinities));
    if (!counts.empty()) names.push_back(fmt::format("{} ({})", fault.name, list_text(counts)));
  }
  if (names.empty()) return std::nullopt;
  return fmt::format("Some outputs are not finite, which can change the speed: {}. {}",
                     list_text(names), cure(record));
}

Message weights_as_inputs(const Record& record) {
  const ModelInfo& model = record.model;
  if (model.weights_listed_as_inputs == 0 || model.ir_version < kFirstIrWithOptionalWeights) {
    return std::nullopt;
  }
  return fmt::format(
      "The model lists {} among its inputs, which blocks constant folding and may slow it down. "
      "Export it with keep_initializers_as_inputs=False.",
      count_text(model.weights_listed_as_inputs, "weight"));
}

}  // namespace

std::vector<Warning> warnings_about_inputs(const Record& record) {
  return run_checks(record, {
                                {"guessed_dims", guessed_dims},
                                {"value_dependent", value_dependent},
                                {"empty_output", empty_output},
                                {"nonfinite_output", nonfinite_output},
                                {"weights_as_inputs", weights_as_inputs},
                            });
}

}  // namespace ort_runner
