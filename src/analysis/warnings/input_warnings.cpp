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

AxisList axes_where(const Record& record, const auto& is_meant) {
  const InputPlan& plan = record.plan->inputs;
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
  // Alone, such a flag would size one call.
  if (record.plan->measured.loop.generate && !list.flag.empty()) list.flag.insert(0, "--generate ");
  return list;
}

bool takes_typical_sizes(const Record& record) {
  return record.plan->measured.inputs.sizes == Sizes::kTypical;
}

// One new token beside a cache is typical as it is, so it was never grown.
bool is_typical_size(const Record& record, const OpenAxis& axis) {
  if (axis.origin == SizeOrigin::kTypical) return !axis.is_cut;
  return axis.origin == SizeOrigin::kDefault && axis.role == AxisRole::kNewTokens &&
         takes_typical_sizes(record) && record.plan->measured.inputs.default_dim == 1;
}

Message toy_size(const Record& record) {
  const AxisList toys = axes_where(record, [](const OpenAxis& axis) { return axis.is_toy; });
  if (toys.sizes.empty()) return std::nullopt;
  const bool is_typical = takes_typical_sizes(record);
  const std::string failure =
      is_typical && record.search
          ? fmt::format("The planned inputs failed ({}). ", record.search->first_error)
          : "";
  return fmt::format(
      "Timed at a toy size, which says little about real work: {}. {}Give your sizes, as in {}{}",
      list_text(toys.sizes), failure, toys.flag, is_typical ? "" : ", or use --sizes typical.");
}

Message default_dims(const Record& record) {
  const bool is_one = record.plan->measured.inputs.default_dim == 1;
  AxisList left = axes_where(record, [&](const OpenAxis& axis) {
    const bool is_real = is_one && (axis.role == AxisRole::kBatch || is_typical_size(record, axis));
    return axis.origin == SizeOrigin::kDefault && !axis.is_toy && !is_real;
  });
  for (const PlannedInput& input : record.plan->inputs.inputs) {
    const InputRecipe& recipe = input.recipe;
    if (!is_one || recipe.container != Container::kSequence || recipe.is_read() || recipe.items > 1)
      continue;
    left.sizes.push_back(fmt::format("the length of {}=1", recipe.name));
    if (left.flag.empty()) left.flag = "--default-dim N";
  }
  if (left.sizes.empty()) return std::nullopt;
  return fmt::format("Left at the default size: {}. Set real sizes, as in {}",
                     list_text(left.sizes), left.flag);
}

Message guessed_dims(const Record& record) {
  const AxisList guessed = axes_where(record, [](const OpenAxis& axis) {
    return axis.origin == SizeOrigin::kGuessed || axis.is_cut;
  });
  const AxisList not_toys = axes_where(record, [](const OpenAxis& axis) {
    return (axis.origin == SizeOrigin::kGuessed && !axis.is_toy) || axis.is_cut;
  });
  Words sentences;
  // The note on toy sizes otherwise names them all, with the same cure.
  if (!not_toys.sizes.empty()) {
    sentences.push_back(fmt::format(
        "These sizes are a guess, chosen only because they run: {}. Set real ones, as in {}",
        list_text(guessed.sizes), guessed.flag));
  }
  for (const PlannedInput& input : record.plan->inputs.inputs) {
    if (!input.guesses_a_size) continue;
    sentences.push_back(fmt::format(
        "The value of '{}' sets the size of the work, and is a guess ({}). Give yours with --value "
        "{}",
        input.recipe.name, input.reason, shell_word(input.recipe.name + "=V")));
  }
  return sentences.empty() ? Message() : fmt::to_string(fmt::join(sentences, "\n"));
}

Message typical_sizes(const Record& record) {
  const AxisList typical =
      axes_where(record, [&](const OpenAxis& axis) { return is_typical_size(record, axis); });
  if (typical.sizes.empty()) return std::nullopt;
  return fmt::format(
      "These sizes are typical of their role, and yours may differ: {}. Set yours, as in {}",
      list_text(typical.sizes), typical.flag);
}

Message damaged_config(const Record& record) {
  const Words& files = record.plan->inputs.stated.damaged_files;
  const AxisList unstated = axes_where(record, [](const OpenAxis& axis) {
    return axis.is_toy || axis.origin == SizeOrigin::kGuessed ||
           axis.origin == SizeOrigin::kTypical;
  });
  // Planning has named those of a generation.
  if (record.plan->measured.loop.generate) return std::nullopt;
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
    if (fault.first_call && !counts.empty()) {
      counts.back() += fmt::format(" in {}, first in call {} of the stream",
                                   count_text(fault.calls, "call"), *fault.first_call);
    }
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
      "The model lists {} among its inputs, which keeps the runtime from folding them and may slow "
      "it down. "
      "Export it without them; in PyTorch, with keep_initializers_as_inputs=False.",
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
