#include "model/precision_finder.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "core/hash.hpp"
#include "core/text.hpp"

namespace ort_runner {
namespace {

// The weights of one precision are stray if they are under both.
constexpr double kStrayElements = 1024;
constexpr double kStrayShare = 0.05;

// Quantise, dequantise and two casts.
constexpr int kMostConversions = 4;

std::uint64_t hashed_name(std::string_view name) { return seed_for_name(0, name); }

Precision precision_of_type(ElementType type) {
  if (element_kind(type) != ElementKind::kFloat || element_bits(type) > 16) return Precision::kFull;
  if (type == ElementType::kFloat16) return Precision::kHalf;
  return type == ElementType::kBfloat16 ? Precision::kBfloat : Precision::kQuantised;
}

bool is_quantised_operator(std::string_view op_type) {
  constexpr std::array kMarks{"uantize", "QLinear", "Integer", "NBits", "Bnb4", "QGemm"};
  return std::ranges::any_of(kMarks, [&](const char* mark) { return contains(op_type, mark); });
}

}  // namespace

void PrecisionFinder::add_weight(std::string_view name, ElementType type, const Shape& shape) {
  weights_[hashed_name(name)] = {precision_of_type(type),
                                 static_cast<double>(element_count(shape).value_or(0))};
}

void PrecisionFinder::add_node(std::string_view op_type, std::span<const std::string_view> inputs,
                               std::span<const std::string_view> outputs, ElementType target) {
  Step step{is_quantised_operator(op_type) ? Precision::kQuantised : precision_of_type(target),
            op_type == "Cast" || op_type == "QuantizeLinear" || op_type == "DequantizeLinear"};
  for (const std::string_view input : inputs) step.inputs.push_back(hashed_name(input));
  for (const std::string_view output : outputs) {
    if (!output.empty()) makers_.emplace_back(hashed_name(output), steps_.size());
  }
  steps_.push_back(std::move(step));
}

void PrecisionFinder::add_output(std::string_view name) { outputs_.push_back(hashed_name(name)); }

std::span<const PrecisionFinder::Maker> PrecisionFinder::makers_of(Name name) const {
  const auto found = std::ranges::equal_range(makers_, name, {}, &Maker::first);
  return {found.begin(), found.end()};
}

const PrecisionFinder::Weight* PrecisionFinder::converted_by(const Step& step) const {
  const Step* last = &step;
  for (int i = 0; i < kMostConversions && last->only_converts && !last->inputs.empty(); ++i) {
    const Name source = last->inputs.front();
    if (const auto weight = weights_.find(source); weight != weights_.end()) return &weight->second;
    const auto makers = makers_of(source);
    if (makers.empty()) break;
    last = &steps_[makers.front().second];
  }
  return nullptr;
}

Precision PrecisionFinder::lowest(const std::vector<ValueInfo>& inputs) {
  Precision found = Precision::kFull;
  // Most graphs have nothing lower anywhere, and need no walk.
  if (std::ranges::all_of(steps_, [&](const Step& step) { return step.precision == found; }) &&
      std::ranges::all_of(weights_,
                          [&](const auto& entry) { return entry.second.precision == found; }) &&
      std::ranges::all_of(inputs, [&](const ValueInfo& input) {
        return precision_of_type(input.type.element) == found;
      })) {
    return found;
  }
  std::ranges::sort(makers_);
  std::map<Precision, double> elements;
  double all_elements = 0;
  std::unordered_set<Name> needed;  // weights and inputs
  std::vector<bool> is_visited(steps_.size());
  for (std::vector<Name> open = outputs_; !open.empty();) {
    const Name name = open.back();
    open.pop_back();
    const auto makers = makers_of(name);
    if (makers.empty() && !needed.insert(name).second) continue;
    // A Constant node makes its weight.
    if (const auto weight = weights_.find(name);
        weight != weights_.end() && (makers.empty() || needed.insert(name).second)) {
      elements[weight->second.precision] += weight->second.elements;
      all_elements += weight->second.elements;
    }
    for (const auto& [made, index] : makers) {
      if (is_visited[index]) continue;
      is_visited[index] = true;
      const Step& step = steps_[index];
      open.insert(open.end(), step.inputs.begin(), step.inputs.end());
      if (const Weight* weight = converted_by(step)) {
        elements[step.precision] += weight->elements;
      } else {
        found = std::max(found, step.precision);
      }
    }
  }
  for (const auto& [precision, count] : elements) {
    if (count > std::min(kStrayElements, kStrayShare * all_elements)) {
      found = std::max(found, precision);
    }
  }
  for (const ValueInfo& input : inputs) {
    if (needed.contains(hashed_name(input.name))) {
      found = std::max(found, precision_of_type(input.type.element));
    }
  }
  return found;
}

}  // namespace ort_runner
