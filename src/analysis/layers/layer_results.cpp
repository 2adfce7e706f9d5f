#include "analysis/layers/layer_results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ort_runner {
namespace {

// Below this share of matched nodes, one model is not a conversion of the other.
constexpr double kLeastMatchedShare = 0.2;

// 3 dB. Even two bits to a weight leave more.
constexpr double kUnrelatedError = 0.5;

std::optional<double> if_finite_error(double error) {
  return std::isfinite(error) ? std::optional(error) : std::nullopt;
}

std::optional<double> error_of_tap(const std::optional<TapSums>& sums) {
  if (!sums) return std::nullopt;
  return sums->noise == 0 ? 0 : if_finite_error(sums->noise / sums->signal);
}

}  // namespace

std::optional<double> sqnr_of_error(double error) {
  return error > 0 ? if_finite_error(-10 * std::log10(error)) : std::nullopt;
}

Blame blame_of(const Conversion& conversion, std::size_t samples) {
  return {.format = name_of(conversion.format),
          .nodes = conversion.nodes,
          .matched_nodes = conversion.matched_nodes,
          .matched_share =
              static_cast<double>(conversion.matched_nodes) / static_cast<double>(conversion.nodes),
          .samples = samples};
}

std::vector<LayerResult> layer_results(const Conversion& conversion, const std::vector<Harm>& harms,
                                       const std::vector<UnitReadings>& readings,
                                       const Words& files, bool has_task) {
  const bool has_infinite =
      std::ranges::any_of(harms, [](const Harm& harm) { return !std::isfinite(harm.error); });
  const auto weight_of = [&](const Harm& harm) {
    if (!has_infinite) return harm.error;
    return std::isfinite(harm.error) ? 0.0 : 1.0;
  };
  double total = 0;
  for (const Harm& harm : harms) total += weight_of(harm);
  std::vector<LayerResult> layers;
  for (const std::size_t index : worst_first(harms)) {
    const ConvertedUnit& unit = conversion.units[index];
    const Harm& harm = harms[index];
    const auto own = error_of_tap(readings[index].own);
    const auto accumulated = error_of_tap(readings[index].accumulated);
    Words others = unit.nodes;
    std::erase(others, unit.node);
    layers.push_back({.node = unit.node,
                      .file = files.empty() ? std::nullopt : std::optional(files[unit.file]),
                      .op_type = unit.op_type,
                      .position = index + 1,
                      .with_nodes = std::move(others),
                      .harm = if_finite_error(has_task ? std::sqrt(harm.error) : harm.error),
                      .harm_sqnr_db = has_task ? std::nullopt : sqnr_of_error(harm.error),
                      .harm_share = total > 0 ? weight_of(harm) / total : 0,
                      .measured_with = harm.measured_with,
                      .own_error = own,
                      .own_sqnr_db = sqnr_of_error(own.value_or(0)),
                      .accumulated_error = accumulated,
                      .accumulated_sqnr_db = sqnr_of_error(accumulated.value_or(0)),
                      .overflows = readings[index].overflow.has_value()});
  }
  return layers;
}

std::optional<double> error_of_harm(const LayerResult& layer, bool has_task) {
  return layer.harm && has_task ? *layer.harm * *layer.harm : layer.harm;
}

std::optional<std::string> why_nothing_to_blame(const Conversion& conversion) {
  if (static_cast<double>(conversion.matched_nodes) <
      kLeastMatchedShare * static_cast<double>(conversion.nodes)) {
    return fmt::format(
        "only {} of the reference's {} could be found in it. Give the float model that it was "
        "converted from as the reference.",
        conversion.matched_nodes, count_text(conversion.nodes, "node"));
  }
  if (conversion.units.empty()) {
    return "its operators and weights are the reference's, so no node was converted. A difference "
           "comes from a node's attributes, or from its provider, engine or settings.";
  }
  return std::nullopt;
}

bool are_most_far_off(const std::vector<UnitReadings>& readings) {
  std::size_t read = 0;
  std::size_t unrelated = 0;
  for (const UnitReadings& unit : readings) {
    const auto error = error_of_tap(unit.own);
    read += error ? 1 : 0;
    unrelated += error > kUnrelatedError ? 1 : 0;
  }
  return unrelated * 3 > read * 2;
}

}  // namespace ort_runner
