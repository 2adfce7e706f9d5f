#include "analysis/layers/output_sketch.hpp"

#include <numeric>

#include "analysis/judge/errors.hpp"
#include "core/hash.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kSketchedOfSample = 4096;
constexpr std::size_t kLeastSketchedOfOutput = 64;

// It shares no factor with the count, so that no channel is passed over.
std::uint64_t sketch_stride(std::size_t count, std::size_t kept) {
  std::uint64_t stride = count / kept;
  while (std::gcd(stride, count) != 1) ++stride;
  return stride;
}

}  // namespace

void OutputSketch::add(std::span<const NamedTensor> outputs) {
  std::vector<Part>& parts = samples_.emplace_back();
  for (const NamedTensor& output : outputs) {
    const Tensor& tensor = output.tensor;
    const std::size_t count = tensor.count();
    Part& part = parts.emplace_back(Part{holds_floats(tensor), count});
    for (const std::string& word : tensor.strings())
      part.values.push_back(static_cast<float>(seed_for_name(0, word) >> 40));
    if (!holds_numbers(tensor) || count == 0) continue;
    const std::size_t kept =
        std::min(count, std::max(kSketchedOfSample / outputs.size(), kLeastSketchedOfOutput));
    const std::uint64_t stride = sketch_stride(count, kept);
    const Numbers numbers(tensor);
    for (std::uint64_t i = 0; i < kept; ++i)
      part.values.push_back(
          static_cast<float>(numbers[static_cast<std::size_t>(i * stride % count)]));
    // One overflow among a million values must not be missed.
    for (std::size_t i = 0; kept < count && i < count; ++i) {
      if (!std::isfinite(numbers[i])) part.values.back() = static_cast<float>(numbers[i]);
    }
  }
}

void OutputSketch::Sums::add(const Part& scale, const Part& a, const Part& b) {
  const double masked =
      scale.holds_floats ? kMaskedBelow : -std::numeric_limits<double>::infinity();
  double power = 0;
  for (const double value : scale.values) {
    if (std::isfinite(value) && value >= masked) power += scale.holds_floats ? value * value : 1;
  }
  signal += power;
  if (a.count != b.count) {
    noise += power;
    return;
  }
  for (std::size_t i = 0; i < std::min(a.values.size(), b.values.size()); ++i) {
    const double first = a.values[i];
    const double second = b.values[i];
    if (first < masked && second < masked) continue;
    if (std::isfinite(first) != std::isfinite(second)) {
      noise = std::numeric_limits<double>::infinity();
    } else if (std::isfinite(first) && first != second) {
      noise += scale.holds_floats ? (first - second) * (first - second) : 1;
    }
  }
}

double OutputSketch::error_between(const OutputSketch& a, const OutputSketch& b) const {
  std::vector<Sums> outputs;
  for (std::size_t sample = 0; sample < samples_.size(); ++sample) {
    const std::vector<Part>& scales = samples_[sample];
    const std::vector<Part>& first = a.samples_.at(sample);
    const std::vector<Part>& second = b.samples_.at(sample);
    const bool has_floats = std::ranges::any_of(scales, &Part::holds_floats);
    outputs.resize(std::max(outputs.size(), scales.size()));
    for (std::size_t i = 0; i < std::min({scales.size(), first.size(), second.size()}); ++i) {
      if (scales[i].holds_floats == has_floats) outputs[i].add(scales[i], first[i], second[i]);
    }
  }
  std::erase_if(outputs, [](const Sums& sums) { return sums.signal == 0 && sums.noise == 0; });
  double total = 0;
  for (const Sums& sums : outputs) total += sums.signal > 0 ? sums.noise / sums.signal : 1;
  return outputs.empty() ? 0 : total / static_cast<double>(outputs.size());
}

}  // namespace ort_runner
