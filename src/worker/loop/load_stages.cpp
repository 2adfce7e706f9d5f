#include "worker/loop/load_stages.hpp"

namespace ort_runner {
namespace {

void add_placement(const Placement& part, std::vector<Placement>& all) {
  auto total = std::ranges::find(all, part.provider, &Placement::provider);
  if (total == all.end()) total = all.insert(total, {part.provider});
  total->nodes += part.nodes;
  for (const auto& [op, count] : part.operators) total->operators[op] += count;
}

}  // namespace

LoadedStages load_stages(Engine& engine, const LoadRequest& request, const Workload::Loop& loop,
                         const MemoryMeter& meter) {
  const auto bytes_now = [&]() -> std::optional<std::uint64_t> {
    const auto usage = loop.earlier_models.empty() ? std::nullopt : meter.look();
    return usage ? std::optional(usage->anonymous_pss + usage->model_file_mapped) : std::nullopt;
  };
  std::vector<std::unique_ptr<Session>> sessions;
  LoadResult all;
  auto before = bytes_now();
  for (std::size_t i = 0; i <= loop.earlier_models.size(); ++i) {
    LoadRequest own = request;
    if (i < loop.earlier_models.size()) {
      std::tie(own.model_path, own.format) = loop.earlier_models[i];
      if (own.profile_prefix) *own.profile_prefix += fmt::format("-stage{}", i + 1);
    }
    const LoadResult& loaded = sessions.emplace_back(engine.load(own, {}))->loaded;
    const auto after = bytes_now();
    all.stages.push_back({loaded.load_ms});
    if (before && after) all.stages.back().bytes = *after - std::min(*after, *before);
    before = after;
    all.load_ms += loaded.load_ms;
    all.provider = loaded.provider;
    all.session_threads = loaded.session_threads;
    for (const Placement& part : loaded.placement) add_placement(part, all.placement);
  }
  return {std::move(sessions), std::move(all)};
}

}  // namespace ort_runner
