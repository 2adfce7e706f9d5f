#include "report/inputs_report.hpp"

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
  return {{"data_sets", record.plan.set_count()},
          {"value_dependent_nodes", std::move(dependences)},
          {"search", std::move(search)}};
}

}  // namespace ort_runner
