#include "analysis/run/run_result.hpp"

#include <algorithm>

namespace ort_runner {
namespace {

// Readings move by a few pages on their own, so "nothing" can come out slightly negative.
std::uint64_t growth(std::uint64_t before, std::uint64_t after) {
  return after - std::min(after, before);
}

// The phase's high-water mark above its start. The mark also counts file pages, which only
// accumulate, so those at the phase's end are taken off.
Reading<std::uint64_t> phase_peak(const MemorySnapshot& start, const MemorySnapshot& end,
                                  std::uint64_t file_pages) {
  constexpr std::array kWhyNot{"the peak cannot be reset: /proc/self/clear_refs is not writable",
                               "the peak cannot be told from an earlier one: memory is short",
                               "the peak cannot be reset on this version of macOS"};
  if (!end.peak_was_reset) return {std::nullopt, kWhyNot.at(static_cast<std::size_t>(end.terms))};
  if (end.terms == MemoryTerms::kFootprint) file_pages = 0;
  const std::uint64_t peak = std::max(growth(file_pages, end.peak_rss), end.held.anonymous_rss);
  return growth(start.trimmed.anonymous_rss, peak);
}

// Under Linux's names, whatever the system.
Memory share_out(const MemorySnapshots& snapshots) {
  const auto& [runtime, inputs, loaded, timed, ran] = snapshots;
  Memory figures;
  if (!runtime) return figures;
  figures.runtime_bytes = runtime->trimmed.anonymous_rss + runtime->trimmed.other_file_rss;

  if (!inputs) return figures;
  figures.inputs_bytes = growth(runtime->trimmed.anonymous_pss, inputs->trimmed.anonymous_pss);

  if (!loaded) return figures;
  const MemoryUsage& before = inputs->trimmed;
  const MemoryUsage& after_load = loaded->trimmed;
  figures.weights.private_dirty_bytes =
      growth(before.anonymous_private_dirty, after_load.anonymous_private_dirty);
  figures.weights.mapped_bytes = after_load.model_file_mapped;
  figures.load_peak_bytes = phase_peak(*inputs, *loaded, loaded->held.other_file_rss);

  // Mapped weights are paged in by the first inference, so only a run shows their size.
  if (const auto& last = after_load.model_file_mapped == 0 ? loaded : ran) {
    figures.weights.pss_bytes =
        growth(before.anonymous_pss, after_load.anonymous_pss) + last->trimmed.model_file_pss;
    figures.weights.mapped_resident_bytes = last->trimmed.model_file_rss;
  }

  if (!timed || !ran) return figures;
  figures.working_set.pss_bytes = growth(after_load.anonymous_pss, ran->trimmed.anonymous_pss);
  figures.working_set.private_dirty_bytes =
      growth(after_load.anonymous_private_dirty, ran->trimmed.anonymous_private_dirty);
  figures.working_set.peak_bytes =
      phase_peak(*loaded, *ran, ran->held.other_file_rss + ran->held.model_file_rss);
  figures.allocator_slack_bytes.reason = "free heap cannot be returned on this system";
  if (ran->heap_returned) {
    figures.allocator_slack_bytes =
        std::max(growth(after_load.anonymous_rss, loaded->held.anonymous_rss),
                 growth(timed->trimmed.anonymous_rss, timed->held.anonymous_rss));
  }
  figures.peak_rss_bytes = std::max(
      {runtime->peak_rss, inputs->peak_rss, loaded->peak_rss, timed->peak_rss, ran->peak_rss});
  return figures;
}

void name_share(auto& share, MemoryTerms terms, const std::optional<MemorySnapshot>& start,
                const std::optional<MemorySnapshot>& end) {
  share.total_bytes = share.pss_bytes;
  if (terms == MemoryTerms::kPss) return;
  const bool is_windows = terms == MemoryTerms::kWorkingSet;
  (is_windows ? share.private_working_set_bytes : share.footprint_bytes) =
      share.private_dirty_bytes.get();
  if (is_windows && start && end)
    share.commit_bytes = growth(start->trimmed.committed, end->trimmed.committed);
  share.pss_bytes = share.private_dirty_bytes = {
      std::nullopt, is_windows ? "Windows has no such figure; see private_working_set_bytes"
                               : "macOS has no such figure; see footprint_bytes"};
}

Memory attribute_memory(const MemorySnapshots& snapshots) {
  Memory figures = share_out(snapshots);
  if (!snapshots.runtime) return figures;
  const MemoryTerms terms = figures.terms.emplace(snapshots.runtime->terms);
  name_share(figures.weights, terms, snapshots.inputs, snapshots.loaded);
  name_share(figures.working_set, terms, snapshots.loaded, snapshots.ran);
  if (terms == MemoryTerms::kFootprint && figures.peak_rss_bytes) {
    figures.peak_footprint_bytes = figures.peak_rss_bytes.get();
    figures.peak_rss_bytes = {std::nullopt,
                              "macOS counts freed pages as resident; see peak_footprint_bytes"};
  }
  if (terms != MemoryTerms::kFootprint || snapshots.runtime->heap_returned) return figures;
  // What loading freed would count as weights, and inference would reuse it unseen.
  Memory whole{.runtime_bytes = figures.runtime_bytes,
               .peak_rss_bytes = figures.peak_rss_bytes,
               .peak_footprint_bytes = figures.peak_footprint_bytes,
               .terms = terms};
  explain_gaps(whole,
               "macOS kept freed memory, which hides the model's share; set MallocLargeCache=0, "
               "which may slow the run");
  return whole;
}

}  // namespace

Memory memory_of(const ProcessRecord& process) {
  Memory memory = attribute_memory(process.memory);
  const ArenaUse loaded = process.arena_loaded.value_or(ArenaUse());
  memory.arena_peak_bytes = {};
  if (process.arena_ran && process.arena_ran->most_in_use > loaded.most_in_use) {
    memory.arena_peak_bytes = growth(loaded.in_use, process.arena_ran->most_in_use);
  }
  if (process.failure && !process.memory.ran) return memory;
  explain_gaps(memory.arena_peak_bytes,
               "there is no arena, loading took more of it, or the runtime does not tell (the C "
               "library of ONNX Runtime does from 1.23 on)");
  explain_gaps(memory,
               "the system does not show the process's memory (on Linux, /proc/self/smaps)");
  return memory;
}

std::optional<std::uint64_t> footprint_of(const ProcessRecord& process) {
  const Memory memory = attribute_memory(process.memory);
  const auto model = memory.model_bytes();
  return model ? std::optional(*model + memory.runtime_bytes.value()) : std::nullopt;
}

}  // namespace ort_runner
