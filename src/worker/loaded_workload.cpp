#include "worker/loaded_workload.hpp"

#include "engine/failures.hpp"
#include "worker/steps/generation_step.hpp"
#include "worker/steps/scoring_step.hpp"
#include "worker/steps/stream_step.hpp"
#include "worker/tapped_session.hpp"

namespace ort_runner {
namespace {

void add_placement(const Placement& part, std::vector<Placement>& all) {
  auto total = std::ranges::find(all, part.provider, &Placement::provider);
  if (total == all.end()) total = all.insert(total, {part.provider});
  total->nodes += part.nodes;
  for (const auto& [op, count] : part.operators) total->operators[op] += count;
}

}  // namespace

LoadedWorkload::LoadedWorkload(Engine& engine, Workload workload, LoadData data,
                               const MemoryMeter* meter)
    : engine_(engine), workload_(std::move(workload)) {
  std::vector<DataSet> calls;
  if (traits_of(workload_.step).is_wired)
    data.sets = calls = shapes_of_calls(workload_.wiring, data.sets);
  load_models(data, workload_.models.size() > 1 ? meter : nullptr);
  for (const std::size_t model : workload_.tapped)
    sessions_[model] = std::make_unique<TappedSession>(engine, std::move(sessions_[model]), taps_);
  result_.parts = steps_.emplace_back(make_step())->part_count();
}

void LoadedWorkload::load_models(const LoadData& data, const MemoryMeter* meter) {
  const auto bytes_now = [&]() -> std::optional<std::uint64_t> {
    const auto usage = meter != nullptr ? meter->look() : std::nullopt;
    return usage ? std::optional(usage->anonymous_pss + usage->model_file_mapped) : std::nullopt;
  };
  auto before = bytes_now();
  for (const LoadRequest& request : workload_.models) {
    const auto threads_before = thread_count(engine_.process());
    const LoadResult& loaded = sessions_.emplace_back(engine_.load(request, data))->loaded;
    require_nodes_on(request, loaded.placement, !traits_of(workload_.step).changes_shapes);
    if (const auto threads = thread_count(engine_.process()); threads && threads_before)
      result_.session_threads = *threads - *threads_before + 1;
    const auto after = bytes_now();
    result_.stages.push_back({loaded.load_ms});
    if (before && after) result_.stages.back().bytes = *after - std::min(*after, *before);
    before = after;
    result_.load_ms += loaded.load_ms;
    result_.provider = loaded.provider;
    for (const Placement& part : loaded.placement) add_placement(part, result_.placement);
  }
}

std::unique_ptr<CallStep> LoadedWorkload::make_step() {
  Session& last = *sessions_.back();
  switch (workload_.step) {
    case StepKind::kStream: return std::make_unique<StreamStep>(engine_, last, workload_);
    case StepKind::kGeneration:
      return std::make_unique<GenerationStep>(engine_, sessions_, workload_);
    case StepKind::kScoring: return std::make_unique<ScoringStep>(engine_, sessions_, workload_);
    case StepKind::kCall: break;
  }
  return std::make_unique<CallStep>(engine_, last, workload_);
}

Callers LoadedWorkload::callers(std::int64_t count) {
  while (std::ssize(steps_) < count) {
    auto session = sessions_.back()->another_caller();
    if (!session) break;
    steps_.push_back(std::make_unique<CallStep>(engine_, *session, workload_));
    further_callers_.push_back(std::move(session));
  }
  return std::span(steps_).first(std::min(steps_.size(), static_cast<std::size_t>(count)));
}

void LoadedWorkload::release_outputs() {
  for (const auto& step : steps_) step->release_outputs();
}

std::optional<ArenaUse> LoadedWorkload::arena_use() const {
  ArenaUse total;
  for (const auto& session : sessions_) {
    const auto use = session->arena_use();
    if (!use) return std::nullopt;
    total.in_use += use->in_use;
    total.most_in_use += use->most_in_use;
    total.reserved += use->reserved;
  }
  return total;
}

Words LoadedWorkload::end_profiles() {
  Words paths;
  for (const auto& session : sessions_) paths.push_back(session->end_profile());
  return paths;
}

}  // namespace ort_runner
