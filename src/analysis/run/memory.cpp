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

// The most that the calls of a phase added to the loaded model, as far as the system shows it.
std::uint64_t peak_of_calls(const MemorySnapshot& loaded, MemorySnapshot end) {
  // Windows has one mark for a process's life, which is this phase's only if the phase raised it.
  const bool has_raised = end.terms == MemoryTerms::kWorkingSet && end.peak_rss > loaded.peak_rss;
  if (!end.peak_was_reset && !has_raised) end.peak_rss = 0;
  end.peak_was_reset = true;
  return phase_peak(loaded, end, end.held.other_file_rss + end.held.model_file_rss).value();
}

// The end of each phase that made calls. Growth without end has no peak, so the calls that followed
// it are left out.
std::vector<MemorySnapshot> ends_of_calls(const ProcessRecord& process) {
  std::vector<MemorySnapshot> ends;
  for (const auto& end : {process.memory.timed, process.memory.ran}) {
    if (end) ends.push_back(*end);
  }
  if (process.memory_course.end == MemoryCourse::End::kGrowing) return ends;
  for (const MemoryStretch& stretch : process.memory_course.stretches) ends.push_back(stretch.end);
  return ends;
}

// Empty unless some phase has a peak of its own.
std::optional<std::uint64_t> all_calls_peak(const ProcessRecord& process,
                                            const MemorySnapshot& loaded) {
  const std::vector<MemorySnapshot> ends = ends_of_calls(process);
  if (std::ranges::none_of(ends, &MemorySnapshot::peak_was_reset)) return std::nullopt;
  std::uint64_t peak = 0;
  for (const MemorySnapshot& end : ends) peak = std::max(peak, peak_of_calls(loaded, end));
  return peak;
}

Reading<std::uint64_t> growth_per_call(const MemoryCourse& course) {
  using enum MemoryCourse::End;
  if (course.end == kLevel) return {std::nullopt, "memory has levelled off"};
  if (course.end == kCutShort)
    return {std::nullopt, "the model took no further calls, so memory could not be followed"};
  if (course.end == kNotFollowed) return {};
  const auto [calls, rise, end] = whole_of(course);
  // The heap counts an arena's regions whole, and they double.
  const std::uint64_t bytes =
      std::max(rise.resident, grows_in_arena(course) ? rise.arena : rise.heap);
  return bytes / static_cast<std::uint64_t>(calls);
}

// Under Linux's names, whatever the system.
Memory share_out(const ProcessRecord& process) {
  const auto& [runtime, inputs, loaded, timed, ran] = process.memory;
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
  const auto& after_calls = ran ? ran : timed;
  if (const auto& last = after_load.model_file_mapped == 0 ? loaded : after_calls) {
    figures.weights.pss_bytes =
        growth(before.anonymous_pss, after_load.anonymous_pss) + last->trimmed.model_file_pss;
    figures.weights.mapped_resident_bytes = last->trimmed.model_file_rss;
  }

  if (!timed) return figures;
  figures.peak_rss_bytes = std::max({runtime->peak_rss, inputs->peak_rss, loaded->peak_rss});
  for (const MemorySnapshot& end : ends_of_calls(process))
    figures.peak_rss_bytes = std::max(figures.peak_rss_bytes.value(), end.peak_rss);
  figures.working_set.all_calls_peak_bytes = all_calls_peak(process, *loaded);

  if (!ran) return figures;
  figures.working_set.pss_bytes = growth(after_load.anonymous_pss, ran->trimmed.anonymous_pss);
  figures.working_set.private_dirty_bytes =
      growth(after_load.anonymous_private_dirty, ran->trimmed.anonymous_private_dirty);
  figures.working_set.peak_bytes =
      phase_peak(*loaded, *ran, ran->held.other_file_rss + ran->held.model_file_rss);
  if (!figures.working_set.all_calls_peak_bytes)
    figures.working_set.all_calls_peak_bytes = figures.working_set.peak_bytes;
  figures.growth_bytes_per_call = growth_per_call(process.memory_course);
  figures.allocator_slack_bytes.reason = "free heap cannot be returned on this system";
  if (ran->heap_returned) {
    figures.allocator_slack_bytes =
        std::max(growth(after_load.anonymous_rss, loaded->held.anonymous_rss),
                 growth(timed->trimmed.anonymous_rss, timed->held.anonymous_rss));
  }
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

Memory attribute_memory(const ProcessRecord& process) {
  const MemorySnapshots& snapshots = process.memory;
  Memory figures = share_out(process);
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
  Memory whole{.growth_bytes_per_call = figures.growth_bytes_per_call,
               .runtime_bytes = figures.runtime_bytes,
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
  Memory memory = attribute_memory(process);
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

Memory memory_of(const Record& record) {
  Memory memory = memory_of(record.first());
  Reading<std::uint64_t>& highest = memory.working_set.all_calls_peak_bytes;
  const auto count = [&](const ProcessRecord& process) {
    const Memory own = attribute_memory(process);
    if (const auto& peak = own.working_set.all_calls_peak_bytes; highest && peak)
      highest = std::max(*highest, *peak);
    if (const auto whole = own.process_peak(); whole > memory.process_peak() && highest) {
      memory.peak_rss_bytes = own.peak_rss_bytes;
      memory.peak_footprint_bytes = own.peak_footprint_bytes;
    }
    if (own.growth_bytes_per_call) memory.growth_bytes_per_call = own.growth_bytes_per_call;
  };
  std::ranges::for_each(record.processes, count);
  std::ranges::for_each(record.memory_processes, count);
  return memory;
}

MemoryStretch whole_of(const MemoryCourse& course) {
  MemoryStretch whole;
  for (const auto& [calls, rise, end] : course.stretches) {
    whole.calls += calls;
    whole.rise.resident += rise.resident;
    whole.rise.heap += rise.heap;
    whole.rise.arena += rise.arena;
  }
  return whole;
}

bool grows_in_arena(const MemoryCourse& course) {
  return std::ranges::all_of(course.stretches,
                             [](const MemoryStretch& stretch) { return stretch.rise.arena > 0; });
}

std::optional<std::uint64_t> footprint_of(const ProcessRecord& process) {
  const Memory memory = attribute_memory(process);
  const auto model = memory.model_bytes();
  return model ? std::optional(*model + memory.runtime_bytes.value()) : std::nullopt;
}

}  // namespace ort_runner
