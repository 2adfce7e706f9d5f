#include "inputs/loop/context.hpp"

#include <fmt/format.h>

#include "rules/loop/position_limit.hpp"

namespace ort_runner {
namespace {

std::optional<Stated<std::int64_t>> limit_in(const StageGraph& stage,
                                             const std::vector<InputSketch>& sketched,
                                             const Indices& positions) {
  const auto limit = find_position_limit(stage.graph(), stage.infer(sketched), kLongPast + 1,
                                         stage.downstream(positions));
  if (!limit) return std::nullopt;
  return Stated<std::int64_t>{limit->tokens, limit->source};
}

}  // namespace

std::optional<Stated<std::int64_t>> decoder_context(const StageGraph& stage,
                                                    const WiredStage& wired,
                                                    const std::vector<InputSketch>& sketched) {
  Indices positions;
  for (std::size_t input = 0; input < wired.inputs.size(); ++input) {
    const Feed feed = wired.inputs[input].feed;
    if (feed == Feed::kPositions || feed == Feed::kPastLength) positions.push_back(input);
  }
  auto limit = limit_in(stage, sketched, positions);
  for (const Wire& wire : wired.inputs) {
    if (wire.feed != Feed::kMask || wire.fills_from_end || wire.shape.back() < 0) continue;
    if (limit && limit->value <= wire.shape.back()) continue;
    limit = {wire.shape.back(), fmt::format("the fixed width of '{}'", wire.input)};
  }
  return limit;
}

std::optional<Stated<std::int64_t>> encoder_context(const StageGraph& stage,
                                                    const TokenInput& tokens) {
  std::vector<InputSketch> sketched = stage.sketches();
  if (!tokens.fixed_length) sketched[tokens.input] = sketch_of(tokens.wire, 0, kLongPast + 1);
  return limit_in(stage, sketched, {});
}

}  // namespace ort_runner
