#include "model/conversion/weight_likeness.hpp"

#include <algorithm>
#include <cmath>

#include "formats/elements.hpp"
#include "formats/tensor_proto.hpp"

namespace ort_runner {
namespace {

// Weights of a single bit keep a correlation of 0.8, and unrelated ones have about 0.
constexpr double kLeastCorrelation = 0.5;

// Fewer values can correlate, or fail to, by chance.
constexpr std::uint64_t kFewestCorrelated = 16;

std::uint64_t elements_in(const StoredModel& model, const std::string& constant) {
  const TensorHeader header = parse_tensor_header(model.constants.at(constant));
  return element_kind(header.type) == ElementKind::kOther ? 0
                                                          : element_count(header.shape).value_or(0);
}

Tensor values_of_weight(const StoredModel& model, const std::string& constant) {
  const TensorHeader header = parse_tensor_header(model.constants.at(constant));
  Tensor values(header.type, header.shape);
  std::span<char> rest = values.bytes();
  model.read_data(model.constants.at(constant), [&](std::string_view piece) {
    rest = rest.subspan(piece.copy(rest.data(), rest.size()));
  });
  return values;
}

// With `rows` above 1, `theirs` is read as the transpose of a matrix of that many rows.
double correlation_of(const Tensor& ours, const Tensor& theirs, std::size_t rows) {
  const std::size_t columns = ours.count() / rows;
  const auto count = static_cast<double>(ours.count());
  double xs = 0;
  double ys = 0;
  double xx = 0;
  double yy = 0;
  double xy = 0;
  for (std::size_t i = 0; i < ours.count(); ++i) {
    const double x = element_at(ours, i);
    const double y = element_at(theirs, (i % columns * rows) + (i / columns));
    xs += x;
    ys += y;
    xx += x * x;
    yy += y * y;
    xy += x * y;
  }
  return ((count * xy) - (xs * ys)) /
         std::sqrt(((count * xx) - (xs * xs)) * ((count * yy) - (ys * ys)));
}

// Empty if the candidate has no constant of that size, or either has no spread.
std::optional<double> best_correlation(const ModelPair& pair, const ConvertedUnit& unit) {
  const Words ours = pair.match.reference_region(unit.tensor).constants;
  const auto size_of = [&](const std::string& name) { return elements_in(pair.reference, name); };
  const auto largest = std::ranges::max_element(ours, {}, size_of);
  if (largest == ours.end() || size_of(*largest) < kFewestCorrelated) return std::nullopt;
  const Tensor weight = values_of_weight(pair.reference, *largest);
  const Region theirs = pair.match.candidate_region(unit.tensor);
  std::optional<double> best;
  for (const std::string& name : theirs.constants) {
    if (elements_in(pair.candidate, name) != weight.count()) continue;
    const Tensor converted = values_of_weight(pair.candidate, name);
    // A quantiser transposes the weight of a Gemm.
    for (const std::int64_t rows : {std::int64_t{1}, weight.shape().front()}) {
      const double found = correlation_of(weight, converted, static_cast<std::size_t>(rows));
      if (std::isfinite(found)) best = std::max(best.value_or(0), std::abs(found));
    }
  }
  return best;
}

}  // namespace

WeightLikeness compare_weights(const ModelPair& pair) {
  WeightLikeness likeness;
  for (const ConvertedUnit& unit : pair.conversion.units) {
    const auto correlation = best_correlation(pair, unit);
    if (!correlation) continue;
    ++likeness.compared;
    likeness.unrelated += *correlation < kLeastCorrelation ? 1 : 0;
  }
  return likeness;
}

}  // namespace ort_runner
