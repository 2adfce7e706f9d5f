#include "analysis/comparing/output_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "formats/elements.hpp"

namespace ort_runner {
namespace {

constexpr std::int64_t kTopK = 5;

bool is_float(const Tensor& tensor) { return element_kind(tensor.type()) == ElementKind::kFloat; }

void choose_tolerances(const Tensor& reference, Precision precision, const Tolerances& given,
                       OutputError& error) {
  // By Precision: the relative tolerance, and the absolute one as a share of the largest value.
  constexpr std::array<std::pair<double, double>, 4> kDefaults{
      {{1e-3, 1e-4}, {1e-2, 1e-2}, {5e-2, 5e-2}, {1e-1, 1e-1}}};
  const auto [relative, share] =
      is_float(reference) ? kDefaults.at(static_cast<std::size_t>(precision)) : std::pair(0.0, 0.0);
  double largest = 0;
  for (std::size_t i = 0; i < reference.count(); ++i) {
    const double size = std::abs(element_at(reference, i));
    if (std::isfinite(size)) largest = std::max(largest, size);
  }
  error.rtol = given.relative.value_or(relative);
  error.atol = given.absolute.value_or(share * largest);
  error.has_default_tolerances = !given.absolute && !given.relative;
}

void compare_numbers(const Tensor& reference, const Tensor& actual, OutputError& error) {
  // A double cannot tell all 64-bit integers apart.
  const bool by_bits = !is_float(reference) && reference.type() == actual.type() &&
                       error.atol == 0 && error.rtol == 0;
  double dot = 0;
  double wanted_squares = 0;
  double got_squares = 0;
  for (std::size_t i = 0; i < reference.count(); ++i) {
    const double wanted = element_at(reference, i);
    const double got = element_at(actual, i);
    error.nans += is_nan(got) ? 1 : 0;
    error.infinities += std::fpclassify(got) == FP_INFINITE ? 1 : 0;
    if (!std::isfinite(wanted) || !std::isfinite(got)) {
      const bool is_same = wanted == got || (is_nan(wanted) && is_nan(got));
      error.mismatches += is_same ? 0 : 1;
      continue;
    }
    const double distance = std::abs(got - wanted);
    const bool differs = by_bits ? bits_at(reference, i) != bits_at(actual, i)
                                 : distance > error.atol + (error.rtol * std::abs(wanted));
    error.mismatches += differs ? 1 : 0;
    error.excused += !differs && wanted != 0 && distance > std::abs(wanted) / 2 ? 1 : 0;
    error.max_abs_error = std::max(error.max_abs_error.value_or(0), distance);
    // Next to zero, any error is a huge relative one.
    if (std::abs(wanted) > error.atol) {
      error.max_rel_error = std::max(error.max_rel_error.value_or(0), distance / std::abs(wanted));
    }
    dot += wanted * got;
    wanted_squares += wanted * wanted;
    got_squares += got * got;
  }
  const double lengths = std::sqrt(wanted_squares) * std::sqrt(got_squares);
  if (lengths > 0 && std::isfinite(lengths))
    error.cosine_similarity = std::clamp(dot / lengths, -1.0, 1.0);
}

std::vector<std::size_t> top_of_row(const Tensor& tensor, std::size_t start, std::size_t width,
                                    std::int64_t k) {
  std::vector<std::pair<double, std::size_t>> ranked(width);
  for (std::size_t i = 0; i < width; ++i) {
    const double value = element_at(tensor, start + i);
    ranked[i] = {is_nan(value) ? std::numeric_limits<double>::infinity() : -value, i};
  }
  std::partial_sort(ranked.begin(), ranked.begin() + static_cast<std::ptrdiff_t>(k), ranked.end());
  std::vector<std::size_t> positions(static_cast<std::size_t>(k));
  for (std::size_t i = 0; i < positions.size(); ++i) positions[i] = ranked[i].second;
  return positions;
}

// Each run along the last axis is read as a row of scores.
void compare_rankings(const Tensor& reference, const Tensor& actual, OutputError& error) {
  if (!is_float(reference) || reference.shape().empty() || reference.shape().back() < 2 ||
      reference.count() == 0)
    return;
  const auto width = static_cast<std::size_t>(reference.shape().back());
  error.k = std::min(kTopK, reference.shape().back() / 2);
  double same_first = 0;
  double shared = 0;
  for (std::size_t start = 0; start < reference.count(); start += width) {
    const auto wanted = top_of_row(reference, start, width, error.k);
    const auto got = top_of_row(actual, start, width, error.k);
    same_first += wanted.front() == got.front() ? 1 : 0;
    for (const std::size_t position : got) {
      shared += static_cast<double>(std::ranges::count(wanted, position));
    }
  }
  const double rows = static_cast<double>(reference.count()) / static_cast<double>(width);
  error.top_1_agreement = same_first / rows;
  error.top_k_agreement = shared / rows / static_cast<double>(error.k);
}

OutputError compare_output(const Tensor& reference, const NamedTensor& output, Precision precision,
                           const Tolerances& given) {
  const Tensor& actual = output.tensor;
  OutputError error{.name = output.name, .elements = actual.count()};
  const bool is_numeric = element_kind(reference.type()) != ElementKind::kOther &&
                          element_kind(actual.type()) != ElementKind::kOther;
  if (reference.shape() != actual.shape() || (!is_numeric && reference.type() != actual.type())) {
    error.problem =
        fmt::format("is {} {}, not {} {}", type_name(actual.type()), shape_text(actual.shape()),
                    type_name(reference.type()), shape_text(reference.shape()));
  } else if (is_numeric) {
    choose_tolerances(reference, precision, given, error);
    compare_numbers(reference, actual, error);
    if (error.max_abs_error) compare_rankings(reference, actual, error);
    if (!error.has_default_tolerances) error.excused = 0;
    // One huge value, such as a mask's, inflates the default atol. Small probabilities that were
    // rounded away look the same, but leave the winner in its place.
    if (error.is_mostly_excused() && error.top_1_agreement.value_or(1) < 0.5) {
      error.problem = "has most values off by over half, and its largest in other places";
    }
  } else if (!std::ranges::equal(reference.bytes(), actual.bytes())) {
    error.problem = "has other values";
  } else {
    for (std::size_t i = 0; i < actual.strings().size(); ++i) {
      error.mismatches += reference.strings()[i] == actual.strings()[i] ? 0 : 1;
    }
  }
  return error;
}

}  // namespace

CheckedOutputs check_outputs(std::span<const NamedTensor> reference,
                             std::span<const NamedTensor> actual, Precision precision,
                             const Tolerances& given) {
  std::map<std::string_view, const Tensor*> by_name;
  for (const NamedTensor& output : reference) by_name[output.name] = &output.tensor;
  std::vector<std::pair<const Tensor*, const NamedTensor*>> pairs;
  std::vector<const NamedTensor*> unknown;
  for (const NamedTensor& output : actual) {
    const auto entry = by_name.extract(output.name);
    if (entry) pairs.emplace_back(entry.mapped(), &output);
    if (!entry) unknown.push_back(&output);
  }
  const bool same_count = reference.size() == actual.size();
  if (!same_count && pairs.empty()) {
    return not_checked("the two models' outputs have nothing in common");
  }

  OutputCheck check{"baseline"};
  auto next = unknown.begin();
  for (const NamedTensor& wanted : reference) {
    if (!by_name.contains(wanted.name)) continue;
    if (same_count && next != unknown.end()) {
      pairs.emplace_back(&wanted.tensor, *next++);
    } else {
      check.outputs.push_back({wanted.name, "is missing"});
    }
  }
  for (const auto& [wanted, output] : pairs) {
    check.outputs.push_back(compare_output(*wanted, *output, precision, given));
  }
  const bool match = std::ranges::none_of(check.outputs, [](const OutputError& error) {
    return error.problem || error.mismatches > 0;
  });
  return {match, check};
}

}  // namespace ort_runner
