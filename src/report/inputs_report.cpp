#include "report/inputs_report.hpp"

#include "core/text.hpp"
#include "report/model_json.hpp"

namespace ort_runner {

Json inputs_json(const InputPlan& plan) {
  Json list = Json::array();
  for (const PlannedInput& input : plan.inputs) {
    list.push_back({{"name", input.recipe.name},
                    {"dtype", type_name(input.declared)},
                    {"declared_shape", declared_shape(input.declared)},
                    {"symbolic_dims", axis_names_json(input.declared)},
                    {"shape", input.recipe.shape},
                    {"default_axes", input.default_axes},
                    {"guessed_axes", input.guessed_axes},
                    {"values_guessed", input.values_guessed},
                    {"source", input.recipe.is_read() ? "file" : "generated"},
                    {"reason", input.reason},
                    {"content_hash", input.content_hash}});
  }
  return list;
}

Json input_plan_json(const Record& record) {
  Json dependences = Json::array();
  for (const auto& [node, op_type, branch] : record.plan.dependences) {
    dependences.push_back({{"node", node}, {"operator", op_type}, {"branch", branch}});
  }
  Json search;
  if (record.search) {
    search = {{"trials", record.search->trials},
              {"duration_ms", record.search->duration_ms},
              {"found", record.search->found},
              {"first_error", record.search->first_error}};
  }
  return {{"data_sets", record.plan.further_sets.size() + 1},
          {"value_dependent_nodes", std::move(dependences)},
          {"search", std::move(search)}};
}

void add_input_rows(const Json& inputs, TextBlock& block) {
  std::vector<std::vector<std::string>> rows;
  std::vector<std::string> reasons;
  for (const Json& input : inputs) {
    rows.push_back({"  " + input.at("name").get<std::string>(), input.at("dtype"),
                    shape_text(input.at("shape"))});
    reasons.push_back(input.at("reason"));
  }
  block.annotated_table(rows, reasons);
}

void add_inputs(const Json& report, TextBlock& block) {
  const Json& config = report.at("config");
  const Json& inputs = report.at("inputs");
  if (inputs.empty()) return block.field("inputs", "none");
  const auto read = static_cast<std::size_t>(std::ranges::count_if(
      inputs, [](const Json& input) { return input.at("source") == "file"; }));
  const std::string seed =
      config.at("fill") == "random" ? fmt::format(" (seed {})", config.at("seed").dump()) : "";
  // Older reports have one data set and no field that says so.
  const std::size_t sets =
      report.value(Json::json_pointer("/input_plan/data_sets"), std::size_t{1});
  if (sets > 1) {
    block.field("inputs",
                fmt::format("{} data sets read from files, in turn; the first is shown", sets));
  } else if (config.at("inputs").is_string()) {
    block.path("inputs", "read from file " + config.at("inputs").get<std::string>());
  } else if (read == inputs.size()) {
    block.field("inputs", "read from files");
  } else if (read > 0) {
    block.field("inputs", fmt::format("{} read from file, the other {} generated{}", read,
                                      inputs.size() - read, seed));
  } else {
    block.field("inputs", "generated" + seed);
  }
  add_input_rows(inputs, block);
}

}  // namespace ort_runner
