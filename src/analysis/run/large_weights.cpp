#include "analysis/run/large_weights.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/run/run_result.hpp"
#include "core/text.hpp"

namespace ort_runner {
namespace {

constexpr double kLargeWeightsRatio = 1.5;
constexpr std::uint64_t kLeastExcessBytes = 3 << 20;
// The loaded graph counts as weights too.
constexpr std::uint64_t kBytesPerNode = 4 << 10;

OptimizedWeights stored_by_type(const Record& record) {
  OptimizedWeights stored;
  const Weights weights = record.plan->files.weights();
  for (const auto& [type, total] : weights.by_type) stored[type] = total.bytes;
  return stored;
}

// The optimised graph is known to be larger. An operator of the file is named only if the weights
// of the type that it makes grew by as much as it would add.
std::string cause_in_graph(const Record& record, OptimizedWeights optimized, double added) {
  OptimizedWeights stored = stored_by_type(record);
  const auto change_in = [&](ElementType type) {
    return static_cast<double>(optimized[type]) - static_cast<double>(stored[type]);
  };
  const double floats = change_in(ElementType::kFloat32);
  const auto fits = [&](double bytes) {
    return bytes >= added / 4 && bytes <= added * 1.5 && floats >= bytes * 0.9;
  };
  if (fits(-change_in(ElementType::kFloat16)))
    return "float16 weights are converted to float32 and computed in that type";
  Words causes;
  const Work work = record.work.value_or(Work());
  for (const auto& [op, elements] : work.derived_elements) {
    const bool widens = op == "Cast" || op == "DequantizeLinear";
    if (!fits(elements * (widens ? 3 : 4))) continue;
    causes.push_back(op + (widens ? " runs once while loading, and its wider results are kept"
                                  : " makes tensors while loading, which are kept"));
  }
  if (fits(work.tied_elements * 4))
    causes.emplace_back("a weight that different operators share is held once for each layout");
  if (causes.size() == 1) return causes.front();
  return fmt::format(
      "the graph has {} of them once the runtime has optimised it. --optimized-model-path saves "
      "that graph",
      memory_text(total_of(optimized)));
}

}  // namespace

std::uint64_t total_of(const OptimizedWeights& weights) {
  std::uint64_t bytes = 0;
  for (const auto& [type, own] : weights) bytes += own;
  return bytes;
}

std::optional<ExcessWeights> excess_weights(const Record& record) {
  const ModelInfo& model = record.plan->model();
  // Another provider's own set-up is in the figure.
  if (record.plan->provider() != "cpu" || model.compiled_for) return std::nullopt;
  const auto held = memory_of(record.first()).weights.total_bytes;
  // A tree ensemble has its parameters in attributes.
  const std::uint64_t stored = std::max(total_of(stored_by_type(record)), model.file.size_bytes);
  if (!held || static_cast<double>(*held) < kLargeWeightsRatio * static_cast<double>(stored) ||
      *held < stored + kLeastExcessBytes + (kBytesPerNode * record.plan->files.node_count())) {
    return std::nullopt;
  }
  return ExcessWeights{*held, stored};
}

std::optional<std::string> cause_of_excess(const Record& record, const ExcessWeights& excess) {
  const auto& [optimized, unpacked, without_arena] = record.weight_trials;
  const std::uint64_t telling = (excess.held - excess.stored) / 2;
  if (const std::uint64_t stored = total_of(stored_by_type(record));
      optimized && total_of(*optimized) >= stored + telling) {
    return cause_in_graph(record, *optimized, static_cast<double>(total_of(*optimized) - stored));
  }
  if (without_arena && *without_arena + telling <= excess.held) {
    return fmt::format("the arena keeps what loading freed. With --disable-cpu-arena they took {}",
                       memory_text(*without_arena));
  }
  if (!unpacked || *unpacked + telling > excess.held) return std::nullopt;
  const bool is_mapped = memory_of(record.first()).weights.mapped_resident_bytes >= telling;
  return fmt::format(
      "kernels hold prepacked copies{}. With --session-config session.disable_prepacking=1 they "
      "took {}, which can cost speed",
      is_mapped ? " beside the mapped file" : "", memory_text(*unpacked));
}

}  // namespace ort_runner
