#include "analysis/comparing/outputs/output_tally.hpp"

#include <fmt/format.h>

#include "analysis/comparing/outputs/row_order.hpp"

namespace ort_runner {
namespace {

struct DefaultTolerance {
  double relative;
  double share;  // the absolute one, as a share of a channel's largest value
};

// By Precision. Sound quantisation clips a few values by far, so there the sums below decide.
constexpr std::array<DefaultTolerance, 4> kDefaultTolerances{
    {{1e-3, 1e-4}, {1e-2, 1e-2}, {5e-2, 5e-2}, {1e-1, 3e-1}}};

// Two classes that nearly tie can trade this much probability through quantisation.
constexpr double kQuantisedProbabilityAtol = 0.5;

// Root mean square errors as shares of the reference's: cosines of about 0.98 and 0.9.
constexpr double kMostErrorOverAllSets = 0.2;
constexpr double kMostErrorInOneSet = 0.45;

// Fewer values can all be near zero by chance, so they take the scale of all data sets.
constexpr std::size_t kFewestForOwnScale = 8;

DefaultTolerance default_tolerance(Precision precision) {
  return kDefaultTolerances.at(static_cast<std::size_t>(precision));
}

}  // namespace

std::optional<std::string> OutputTally::Sums::damage(double most_error) const {
  if (wanted_squares == 0) return std::nullopt;
  const double error = std::sqrt(error_squares / wanted_squares);
  if (error > most_error) return fmt::format("is off by {:.0f}% as a whole", error * 100);
  return std::nullopt;
}

OutputTally::OutputTally(std::string name, OutputSurvey survey, Precision precision,
                         const Tolerances& given)
    : survey_(std::move(survey)),
      precision_(precision),
      given_(given),
      error_{.name = std::move(name)} {}

Deviation OutputTally::add(std::size_t set, const NamedTensor& reference,
                           const NamedTensor* actual) {
  if (actual != nullptr && actual->name != reference.name) {
    error_.name = actual->name;
    error_.paired_with = reference.name;
  }
  if (actual != nullptr && survey_.is_random) return {};
  Finding found = compare(reference, actual);
  const Deviation deviation{found.problem || found.mismatches > 0, found.largest_error};
  error_.mismatches += found.mismatches;
  if (deviation.is_mismatch && error_.is_reordered != false) {
    error_.is_reordered =
        std::isfinite(found.largest_error) &&
        has_same_rows_in_another_order(
            reference.tensor, actual->tensor,
            holds_floats(reference.tensor)
                ? default_tolerance(std::min(precision_, Precision::kHalf)).relative
                : 0);
  }
  if (!error_.worst_data_set || worst_ < deviation) {
    worst_ = deviation;
    error_.worst_data_set = set;
    error_.problem = std::move(found.problem);
    error_.atol = found.atol;
  }
  return deviation;
}

OutputTally::Finding OutputTally::compare(const NamedTensor& reference, const NamedTensor* actual) {
  constexpr double kNoDistance = std::numeric_limits<double>::infinity();
  if (actual == nullptr) return {"is missing", 0, kNoDistance};
  const Tensor& wanted = reference.tensor;
  const Tensor& got = actual->tensor;
  error_.elements += got.count();
  const bool is_numeric = holds_numbers(wanted) && holds_numbers(got);
  if (wanted.shape() != got.shape() || (!is_numeric && wanted.type() != got.type())) {
    return {fmt::format("is {} {}, not {} {}", type_name(got.type()), shape_text(got.shape()),
                        type_name(wanted.type()), shape_text(wanted.shape())),
            0, kNoDistance};
  }
  if (!reference.rest.empty() && !actual->rest.empty() &&
      !have_same_elements(reference.rest.front(), actual->rest.front())) {
    return {"has other keys", 0, kNoDistance};
  }
  if (is_numeric) return compare_numbers(wanted, got);
  if (!std::ranges::equal(wanted.bytes(), got.bytes())) return {"has other values", 0, kNoDistance};
  Finding found;
  for (std::size_t i = 0; i < got.strings().size(); ++i) {
    found.mismatches += wanted.strings()[i] == got.strings()[i] ? 0 : 1;
  }
  if (found.mismatches > 0) found.largest_error = kNoDistance;
  return found;
}

double OutputTally::default_atol(const Tensor& reference) const {
  if (survey_.why_blank()) {
    return default_tolerance(std::min(precision_, Precision::kHalf)).share *
           survey_.extent.largest();
  }
  if (precision_ == Precision::kQuantised && survey_.is_class_scores == true &&
      survey_.extent.may_be_probabilities()) {
    return kQuantisedProbabilityAtol * survey_.extent.largest();
  }
  const double largest = extent_of(reference).largest();
  const bool has_own_scale = reference.count() >= kFewestForOwnScale && largest > 0;
  return default_tolerance(precision_).share * (has_own_scale ? largest : survey_.extent.largest());
}

OutputTally::Finding OutputTally::compare_numbers(const Tensor& reference, const Tensor& actual) {
  const bool is_float = holds_floats(reference);
  error_.rtol = given_.relative.value_or(is_float ? default_tolerance(precision_).relative : 0);
  error_.has_default_atol = is_float && !given_.absolute;
  if (survey_.is_class_scores == true) {
    rankings_.add(reference, actual, given_.relative.value_or(0));
  }
  Sums sums;
  Finding found;
  if (error_.has_default_atol) {
    const Channels channels(reference, actual, is_rounded(), given_.relative.value_or(0));
    channels_.add(channels);
    found = compare_elements(reference, actual, default_atol(reference),
                             precision_ == Precision::kQuantised ? nullptr : &channels, sums);
    if (reference.count() >= kFewestForOwnScale && !survey_.extent.may_be_probabilities()) {
      found.problem = sums.damage(kMostErrorInOneSet);
    }
    if (!found.problem) found.problem = channels.damage();
    // Values beyond the tolerance need no further reason.
    if (found.mismatches > 0) found.problem.reset();
  } else {
    found = compare_elements(reference, actual, given_.absolute.value_or(0), nullptr, sums);
  }
  sums_ = {sums_.products + sums.products, sums_.wanted_squares + sums.wanted_squares,
           sums_.got_squares + sums.got_squares, sums_.error_squares + sums.error_squares};
  return found;
}

OutputTally::Finding OutputTally::compare_elements(const Tensor& reference, const Tensor& actual,
                                                   double atol, const Channels* channels,
                                                   Sums& sums) {
  // A double cannot tell all 64-bit integers apart.
  const bool by_bits = !holds_floats(reference) && reference.type() == actual.type() && atol == 0 &&
                       error_.rtol == 0;
  const double share = default_tolerance(precision_).share;
  const double given_rtol = given_.relative.value_or(0);
  const Numbers references(reference);
  const Numbers actuals(actual);
  Finding found{.atol = atol};
  for (std::size_t i = 0; i < reference.count(); ++i) {
    const double wanted = references[i];
    const double got = actuals[i];
    if (!std::isfinite(wanted) || !std::isfinite(got)) {
      error_.nans += is_nan(got) ? 1 : 0;
      error_.infinities += std::fpclassify(got) == FP_INFINITE ? 1 : 0;
      if (wanted == got || (is_nan(wanted) && is_nan(got))) continue;
      ++found.mismatches;
      found.largest_error = std::numeric_limits<double>::infinity();
      continue;
    }
    const double own_atol =
        channels == nullptr ? atol : std::min(atol, share * channels->scale_at(i, wanted));
    const double size = std::abs(wanted);
    const double distance = std::abs(got - wanted);
    if (by_bits ? bits_at(reference, i) != bits_at(actual, i)
                : distance > own_atol + (error_.rtol * size)) {
      ++found.mismatches;
      found.atol = std::min(found.atol, own_atol);
    } else if (error_.has_default_atol && size > 0 && distance > size * std::max(0.5, given_rtol)) {
      ++error_.excused;
    }
    found.largest_error = std::max(found.largest_error, distance);
    error_.max_abs_error = std::max(error_.max_abs_error.value_or(0), distance);
    // Next to zero, any error is a huge relative one.
    if (size > own_atol) {
      error_.max_rel_error = std::max(error_.max_rel_error.value_or(0), distance / size);
    }
    const double beyond = error_beyond(given_rtol, wanted, got);
    sums.products += wanted * got;
    sums.wanted_squares += wanted * wanted;
    sums.got_squares += got * got;
    sums.error_squares += beyond * beyond;
  }
  return found;
}

std::optional<std::string> OutputTally::damage_over_all_sets() const {
  if (auto damage = sums_.damage(kMostErrorOverAllSets)) return damage;
  if (auto damage = channels_.damage(is_rounded())) return damage;
  // In float32, only classes that tie can change places within the tolerance.
  return is_rounded() ? rankings_.damage() : std::nullopt;
}

OutputError OutputTally::result() const {
  OutputError error = error_;
  const double lengths = std::sqrt(sums_.wanted_squares) * std::sqrt(sums_.got_squares);
  if (lengths > 0 && std::isfinite(lengths)) {
    error.cosine_similarity = std::clamp(sums_.products / lengths, -1.0, 1.0);
  }
  if (error.max_abs_error) rankings_.write_figures(error);
  if (error.has_default_atol && !error.is_mismatch()) error.problem = damage_over_all_sets();
  if (error.is_mismatch()) return error;
  error.skipped =
      survey_.is_random ? "changes from one inference to the next" : survey_.why_blank();
  return error;
}

}  // namespace ort_runner
