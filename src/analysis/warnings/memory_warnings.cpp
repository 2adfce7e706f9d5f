#include "analysis/warnings/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/run/large_weights.hpp"
#include "analysis/run/run_result.hpp"
#include "core/text.hpp"
#include "spec/providers.hpp"

namespace ort_runner {
namespace {

Message memory_incomplete(const Record& record) {
  const std::string& provider = record.plan->provider();
  if (!record.first().load || provider_named(provider).memory_is_in_process) return std::nullopt;
  return fmt::format(
      "These figures are incomplete: what {} keeps in its driver or device lies outside "
      "this process. They also count the provider's own set-up as weights.",
      provider);
}

Message memory_swapped(const Record& record) {
  const auto& ran = record.first().memory.ran;
  if (!ran || ran->trimmed.swapped == 0) return std::nullopt;
  return fmt::format(
      "{} was swapped out, so the memory figures are too low and the latency may be "
      "too high. Free some memory and run again.",
      memory_text(ran->trimmed.swapped));
}

Message memory_shared(const Record& record) {
  const auto& ran = record.first().memory.ran;
  if (!ran || ran->trimmed.model_file_pss >= ran->trimmed.model_file_rss / 10 * 9) {
    return std::nullopt;
  }
  return fmt::format(
      "Pages of the model's files are mapped more than once, by this process or another, so PSS "
      "counts only {} of their {}.",
      memory_text(ran->trimmed.model_file_pss), memory_text(ran->trimmed.model_file_rss));
}

Message heap_not_returned(const Record& record) {
  if (!record.first().memory.ran || record.first().memory.ran->heap_returned) return std::nullopt;
  if (record.first().memory.ran->terms == MemoryTerms::kFootprint) {
    return "macOS kept freed memory, so the model's share is not known. With MallocLargeCache=0 in "
           "the environment it is, but the run may be slower.";
  }
  return "This system cannot return free heap on request, so the figures may be too high.";
}

Message memory_grows(const Record& record) {
  const auto growing = std::ranges::find(record.processes, MemoryCourse::End::kGrowing,
                                         [](const auto& one) { return one.memory_course.end; });
  if (growing == record.processes.end()) return std::nullopt;
  const MemoryCourse& course = growing->memory_course;
  std::string_view place = grows_in_arena(course) ? ", in the arena" : ", outside the arena";
  if (!growing->arena_ran) place = "";
  const std::string_view noun = record.plan->traits().noun;
  return fmt::format(
      "Memory grows by {} with each {}{}, and had not levelled off after {} more. The memory "
      "figures hold only for the calls that were measured. Raise --iterations to see whether it "
      "ends later; if not, look for a leak or a state that has no bound.",
      bytes_text(memory_of(*growing).growth_bytes_per_call.value_or(0)), noun, place,
      whole_of(course).calls);
}

Message large_weights(const Record& record) {
  const auto excess = excess_weights(record);
  if (!excess) return std::nullopt;
  const std::string seen = fmt::format("The weights take {} in memory, but {} as stored",
                                       memory_text(excess->held), memory_text(excess->stored));
  if (const auto cause = cause_of_excess(record, *excess))
    return fmt::format("{}: {}.", seen, *cause);
  if (const auto& optimized = record.weight_trials.optimized) {
    return fmt::format("{}, and {} in the optimised graph. The cause was not found.", seen,
                       memory_text(total_of(*optimized)));
  }
  return seen +
         ". --optimized-model-path saves the graph as the runtime changed it, which may show why.";
}

}  // namespace

std::vector<Warning> warnings_about_memory(const Record& record) {
  return run_checks(record, {
                                {"memory_incomplete", memory_incomplete},
                                {"memory_grows", memory_grows},
                                {"memory_swapped", memory_swapped},
                                {"memory_shared", memory_shared},
                                {"heap_not_returned", heap_not_returned},
                                {"large_weights", large_weights},
                            });
}

}  // namespace ort_runner
