#include "analysis/warnings/warnings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"

namespace ort_runner {
namespace {

bool has_generated_inputs(const Record& record) {
  return std::ranges::any_of(record.plan->inputs.inputs,
                             [](const auto& input) { return !input.recipe.is_read(); });
}

// Some open axes, as a message names them.
struct AxisList {
  Words sizes;       // "height=32"
  std::string flag;  // that sets the first of them, without a size, which only the user knows
};

AxisList axes_where(const InputPlan& plan, const auto& is_meant) {
  AxisList list;
  std::set<std::string> seen;
  for (const PlannedInput& input : plan.inputs) {
    Words pattern;
    for (const std::int64_t size : input.recipe.shape) pattern.push_back(std::to_string(size));
    std::string dim_flag;
    bool needs_shape = false;
    for (const OpenAxis& axis : input.open_axes) {
      if (!is_meant(axis)) continue;
      std::string label = input.declared.axes ? input.declared.axes->at(axis.position).name : "";
      if (label == "?" || !plan.axis_sizes.contains(label)) {
        label = fmt::format("axis {} of {}", axis.position, input.recipe.name);
        needs_shape = true;
      } else if (!seen.contains(label)) {
        dim_flag +=
            fmt::format("{}--dim {}", dim_flag.empty() ? "" : " ", shell_word(label + "=SIZE"));
      }
      if (seen.insert(label).second) list.sizes.push_back(label + "=" + pattern.at(axis.position));
      pattern.at(axis.position) = "N";
    }
    if (!list.flag.empty()) continue;
    list.flag = needs_shape ? "--shape " + shell_word(fmt::format("{}={}", input.recipe.name,
                                                                  fmt::join(pattern, "x")))
                            : dim_flag;
  }
  return list;
}

Message toy_size(const Record& record) {
  const AxisList toys =
      axes_where(record.plan->inputs, [](const OpenAxis& axis) { return axis.is_toy; });
  if (toys.sizes.empty()) return std::nullopt;
  const bool is_typical = record.plan->measured.inputs.sizes == Sizes::kTypical;
  return fmt::format(
      "Timed at a toy size, which says little about real work: {}. Give your sizes, as in {}{}",
      list_text(toys.sizes), toys.flag, is_typical ? "" : ", or use --sizes typical.");
}

Message default_dims(const Record& record) {
  const bool is_one = record.plan->measured.inputs.default_dim == 1;
  const AxisList left = axes_where(record.plan->inputs, [&](const OpenAxis& axis) {
    const bool is_real = is_one && role_facts(axis.role).size == 1;
    return axis.origin == SizeOrigin::kDefault && !axis.is_toy && !is_real;
  });
  if (left.sizes.empty()) return std::nullopt;
  return fmt::format("Left at the default size: {}. Set real sizes, as in {}",
                     list_text(left.sizes), left.flag);
}

Message guessed_dims(const Record& record) {
  const AxisList guessed = axes_where(record.plan->inputs, [](const OpenAxis& axis) {
    return axis.origin == SizeOrigin::kGuessed;
  });
  const AxisList not_toys = axes_where(record.plan->inputs, [](const OpenAxis& axis) {
    return axis.origin == SizeOrigin::kGuessed && !axis.is_toy;
  });
  // The note on toy sizes then names them all, with the same cure.
  if (not_toys.sizes.empty()) return std::nullopt;
  return fmt::format(
      "These sizes are a guess, chosen only because they run: {}. Set real ones, as in {}",
      list_text(guessed.sizes), guessed.flag);
}

Message typical_sizes(const Record& record) {
  const AxisList typical = axes_where(record.plan->inputs, [](const OpenAxis& axis) {
    return axis.origin == SizeOrigin::kTypical;
  });
  if (typical.sizes.empty()) return std::nullopt;
  return fmt::format(
      "These sizes are typical of their role, and yours may differ: {}. Set yours, as in {}",
      list_text(typical.sizes), typical.flag);
}

Message damaged_config(const Record& record) {
  const Words& files = record.plan->inputs.stated.damaged_files;
  const AxisList unstated = axes_where(record.plan->inputs, [](const OpenAxis& axis) {
    return axis.is_toy || axis.origin == SizeOrigin::kGuessed ||
           axis.origin == SizeOrigin::kTypical;
  });
  if (files.empty() || unstated.sizes.empty()) return std::nullopt;
  return fmt::format(
      "No size was read from {} beside the model: it does not hold a JSON object. Mend it, or give "
      "the sizes with --dim or --shape.",
      list_text(files));
}

Message value_dependent(const Record& record) {
  if (record.plan->inputs.dependences.empty() || !has_generated_inputs(record)) return std::nullopt;
  std::vector<std::string> causes;
  std::map<std::string, std::vector<std::string>> others;
  for (const auto& [node, op_type, branch, input] : record.plan->inputs.dependences) {
    if (branch && input) {
      causes.push_back(
          fmt::format("If '{}' (its {} was timed; --value {} times the other)", node, *branch,
                      shell_word(*input + (*branch == "then_branch" ? "=false" : "=true"))));
    } else if (branch) {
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
  const ModelInfo& model = record.plan->model();
  if (model.inputs_with_defaults.empty() || !model.can_override_defaults()) return std::nullopt;
  return fmt::format(
      "The model lists {} among its inputs, which blocks constant folding and may slow it down. "
      "Export it with keep_initializers_as_inputs=False.",
      count_text(model.inputs_with_defaults.size(), "weight"));
}

}  // namespace

std::vector<Warning> warnings_about_inputs(const Record& record) {
  return run_checks(record, {
                                {"toy_size", toy_size},
                                {"default_dims", default_dims},
                                {"guessed_dims", guessed_dims},
                                {"typical_sizes", typical_sizes},
                                {"damaged_config", damaged_config},
                                {"value_dependent", value_dependent},
                                {"empty_output", empty_output},
                                {"nonfinite_output", nonfinite_output},
                                {"weights_as_inputs", weights_as_inputs},
                            });
}

}  // namespace ort_runner
