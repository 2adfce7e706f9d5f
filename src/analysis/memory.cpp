#include "analysis/memory.hpp"

#include <algorithm>

namespace ort_runner {
namespace {

// Readings move by a few pages on their own, so "nothing" can come out slightly negative.
std::uint64_t growth(std::uint64_t before, std::uint64_t after) {
  return after - std::min(after, before);
}

// The phase's high-water mark above its start. The mark also counts file pages, which only
// accumulate, so those at the phase's end are taken off.
Bytes phase_peak(const MemorySnapshot& start, const MemorySnapshot& end, std::uint64_t file_pages) {
  if (!end.peak_was_reset) return std::nullopt;
  const std::uint64_t peak = std::max(growth(file_pages, end.peak_rss), end.held.anonymous_rss);
  return growth(start.trimmed.anonymous_rss, peak);
}

}  // namespace

MemoryFigures attribute_memory(const MemorySnapshots& snapshots) {
  const auto& [runtime, inputs, loaded, timed, ran] = snapshots;
  MemoryFigures figures;
  if (!runtime) return figures;
  figures.runtime = runtime->trimmed.anonymous_rss + runtime->trimmed.other_file_rss;

  if (!inputs) return figures;
  figures.inputs = growth(runtime->trimmed.anonymous_pss, inputs->trimmed.anonymous_pss);

  if (!loaded) return figures;
  const MemoryUsage& before = inputs->trimmed;
  const MemoryUsage& after_load = loaded->trimmed;
  figures.weights_private_dirty =
      growth(before.anonymous_private_dirty, after_load.anonymous_private_dirty);
  figures.weights_mapped = after_load.model_file_mapped;
  figures.load_peak = phase_peak(*inputs, *loaded, loaded->held.other_file_rss);

  // Mapped weights are paged in by the first inference, so only a run shows their size.
  if (const auto& last = after_load.model_file_mapped == 0 ? loaded : ran) {
    figures.weights_pss =
        growth(before.anonymous_pss, after_load.anonymous_pss) + last->trimmed.model_file_pss;
    figures.weights_mapped_resident = last->trimmed.model_file_rss;
  }

  if (!timed || !ran) return figures;
  figures.working_set_pss = growth(after_load.anonymous_pss, ran->trimmed.anonymous_pss);
  figures.working_set_private_dirty =
      growth(after_load.anonymous_private_dirty, ran->trimmed.anonymous_private_dirty);
  figures.working_set_peak =
      phase_peak(*loaded, *ran, ran->held.other_file_rss + ran->held.model_file_rss);
  if (ran->heap_returned) {
    figures.allocator_slack =
        std::max(growth(after_load.anonymous_rss, loaded->held.anonymous_rss),
                 growth(timed->trimmed.anonymous_rss, timed->held.anonymous_rss));
  }
  figures.peak_rss = std::max(
      {runtime->peak_rss, inputs->peak_rss, loaded->peak_rss, timed->peak_rss, ran->peak_rss});
  return figures;
}

Bytes arena_tensor_peak(const Record& record) {
  const ArenaUse loaded = record.arena_loaded.value_or(ArenaUse());
  if (!record.arena_ran || record.arena_ran->most_in_use <= loaded.most_in_use) return std::nullopt;
  return growth(loaded.in_use, record.arena_ran->most_in_use);
}

}  // namespace ort_runner
