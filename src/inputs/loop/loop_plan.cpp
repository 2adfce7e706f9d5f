#include "inputs/loop/loop_plan.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "inputs/loop/loop_kinds.hpp"
#include "inputs/loop/state_pairs.hpp"
#include "inputs/loop/step_inputs.hpp"

namespace ort_runner {

LoopPlan plan_loop(const ModelSet& models, const Case& measured, std::uint64_t available_bytes,
                   std::vector<Warning>& warnings) {
  std::vector<const ModelInfo*> infos;
  infos.reserve(models.stages.size());
  for (const StageModel& stage : models.stages) infos.push_back(&stage.model);
  check_given_states(measured.loop.states, infos);
  std::deque<StageGraph> graphs;
  for (const ModelInfo* model : infos) graphs.emplace_back(*model);
  return measured.loop.generate
             ? plan_generation(models, graphs, measured, available_bytes, warnings)
             : plan_stream(graphs.front(), measured, available_bytes, warnings);
}

FoundState find_state(const ModelInfo& model, const KeyValues& given) {
  check_given_states(given, {&model});
  if (given.empty() && !may_have_state(model)) return {};
  const StageGraph stage(model);
  const std::vector<Link> links = pair_state(stage, given);
  FoundState found;
  if (links.empty()) return found;
  found.is_guess = std::ranges::all_of(links, &Link::is_guess);
  for (const Link& link : links) found.states.push_back(named_pair(link, stage, stage));
  if (const auto tokens = find_tokens(stage, unfed_inputs(stage, links), links)) {
    found.takes_tokens =
        find_logits(stage, links, stage.downstream({tokens->input}), tokens->vocabulary)
            .has_value();
  }
  return found;
}

}  // namespace ort_runner
