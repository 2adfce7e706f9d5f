#include "analysis/warnings/warnings.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/run/run_result.hpp"
#include "core/text.hpp"
#include "spec/engines.hpp"
#include "spec/providers.hpp"

namespace ort_runner {
namespace {

constexpr double kLargeWeightsRatio = 1.5;
constexpr double kLeastExcessBytes = 3 << 20;
// The loaded graph counts as weights too.
constexpr double kBytesPerNode = 4 << 10;

Message memory_incomplete(const Record& record) {
  const std::string& provider = record.plan->provider();
  if (!record.first().load || provider_named(provider).memory_is_in_process) return std::nullopt;
  return fmt::format(
      "These figures are incomplete: {} keeps memory in its driver or device, outside "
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
      "Another process has the model's files mapped, so PSS counts only {} of their {}.",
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

// ONNX Runtime 1.15 does, and 1.24 does not.
bool arena_may_keep_originals(const Record& record) {
  constexpr std::uint64_t kFirstMinorWithout = 24;
  const auto& runtime = record.first().runtime;
  return runtime && record.plan->engine().has_arena &&
         !record.plan->measured.session.disable_cpu_arena && runtime->version.starts_with("1.") &&
         leading_number(runtime->version.substr(2)) < kFirstMinorWithout;
}

// The file can show what a runtime might do, so a cause counts only if the bytes that it would add
// fit those that were measured.
Words causes_of_excess(const Record& record, const WeightsMemory& loaded, double stored,
                       double excess) {
  Words causes;
  const auto consider = [&](double bytes, std::string cause) {
    const bool fits = bytes >= excess / 4 && bytes <= excess * 1.5;
    if (fits) causes.push_back(std::move(cause));
    return fits;
  };
  const auto by_type = record.plan->files.weights().by_type;
  const auto halves = by_type.find(ElementType::kFloat16);
  const bool is_widened =
      halves != by_type.end() &&
      consider(static_cast<double>(halves->second.bytes),
               "float16 weights are converted to float32 and computed in that type");
  const Work work = record.work.value_or(Work());
  for (const auto& [op, elements] : work.derived_elements) {
    if (op == "Cast" || op == "DequantizeLinear") {
      if (!is_widened)
        consider(elements * 3, op + " runs once while loading, and its wider results are kept");
    } else {
      consider(elements * 4, op + " makes tensors while loading, which are kept");
    }
  }
  consider(work.tied_elements * 4,
           "a weight that different operators share is held once for each layout");
  const auto mapped = static_cast<double>(loaded.mapped_resident_bytes.value_or(0));
  const auto copied = static_cast<double>(private_part_of(loaded).value_or(0));
  if (causes.empty()) {
    consider(std::min(mapped, copied),
             "prepacked copies are held beside the mapped file, which --session-config "
             "session.disable_prepacking=1 avoids at some cost in speed");
  }
  if (causes.empty() && arena_may_keep_originals(record)) {
    consider(stored,
             "this old runtime's arena probably keeps the originals of prepacked weights, which "
             "--disable-cpu-arena avoids");
  }
  return causes;
}

Message large_weights(const Record& record) {
  const ModelInfo& model = record.plan->model();
  // Another provider's own set-up is in the figure.
  if (record.plan->provider() != "cpu" || model.compiled_for) return std::nullopt;
  const WeightsMemory loaded = memory_of(record.first()).weights;
  if (!loaded.total_bytes) return std::nullopt;
  std::uint64_t stored = 0;
  const Weights stored_weights = record.plan->files.weights();
  for (const auto& [type, total] : stored_weights.by_type) stored += total.bytes;
  // A tree ensemble has its parameters in attributes.
  stored = std::max(stored, model.file.size_bytes);
  const auto held = static_cast<double>(*loaded.total_bytes);
  const double excess = held - static_cast<double>(stored);
  if (held < kLargeWeightsRatio * static_cast<double>(stored) ||
      excess < kLeastExcessBytes +
                   (kBytesPerNode * static_cast<double>(record.plan->files.node_count()))) {
    return std::nullopt;
  }
  const Words causes = causes_of_excess(record, loaded, static_cast<double>(stored), excess);
  return fmt::format(
      "The weights take {} in memory, but {} as stored{}.", memory_text(*loaded.total_bytes),
      memory_text(stored),
      causes.empty()
          ? ". --optimized-model-path saves the graph as the runtime changed it, which may show why"
          : fmt::format(": {}", fmt::join(causes, "; ")));
}

}  // namespace

std::vector<Warning> warnings_about_memory(const Record& record) {
  return run_checks(record, {
                                {"memory_incomplete", memory_incomplete},
                                {"memory_swapped", memory_swapped},
                                {"memory_shared", memory_shared},
                                {"heap_not_returned", heap_not_returned},
                                {"large_weights", large_weights},
                            });
}

}  // namespace ort_runner
