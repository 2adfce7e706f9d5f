#include "analysis/comparing/outputs/output_tally.hpp"

#include <fmt/format.h>

#include "analysis/comparing/outputs/pairing.hpp"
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

constexpr double kNoDistance = std::numeric_limits<double>::infinity();

// Fewer values can all be near zero by chance, so they take the scale of all data sets.
constexpr std::size_t kFewestForOwnScale = 8;

// A data set near zero has the rounding error of the others, and this share of their size.
constexpr double kLeastShareOfUsualSize = 0.25;

DefaultTolerance default_tolerance(Precision precision) {
  return kDefaultTolerances.at(static_cast<std::size_t>(precision));
}

std::optional<std::string> damage_as_a_whole(const ChannelSums& sums, double most_error) {
  if (sums.squares == 0) return std::nullopt;
  const double error = std::sqrt(sums.error_squares / sums.squares);
  if (error > most_error) return fmt::format("is off by {:.0f}% as a whole", error * 100);
  return std::nullopt;
}

double left_out_below(const Tensor& reference, bool leaves_out_masks) {
  if (!leaves_out_masks || !holds_floats(reference)) return -kNoDistance;
  return mask_bound(Numbers(reference), reference.count());
}

std::string other_form_text(const Tensor& wanted, const Tensor& got) {
  return fmt::format("is {} {}, not {} {}", type_name(got.type()), shape_text(got.shape()),
                     type_name(wanted.type()), shape_text(wanted.shape()));
}

}  // namespace

std::optional<double> cosine_of(const ChannelSums& sums) {
  const double lengths = std::sqrt(sums.squares) * std::sqrt(sums.got_squares);
  if (lengths == 0 || !std::isfinite(lengths)) return std::nullopt;
  return std::clamp(sums.products / lengths, -1.0, 1.0);
}

double sqnr_db_of(const ChannelSums& sums) {
  return sums.error_squares == 0 ? kNoDistance : 10 * std::log10(sums.squares / sums.error_squares);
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
  last_ = {};
  Finding found = compare(reference, actual);
  last_.problem = found.problem;
  last_.mismatches = found.mismatches;
  const Deviation deviation{found.problem || found.mismatches > 0, found.largest_error};
  error_.mismatches += found.mismatches;
  if (deviation.is_mismatch && error_.is_reordered != false) {
    error_.is_reordered =
        std::isfinite(found.largest_error) && may_have_moved_rows(reference.tensor) &&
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

// One row of class scores has only columns to move.
bool OutputTally::may_have_moved_rows(const Tensor& reference) const {
  const auto kind = survey_.score_kind();
  return !kind || kind->is_guessed || ScoreRows(reference, kind->layout).count() > 1;
}

// The scores' own check says whether their winner changes too often.
bool OutputTally::is_left_to_scores(const NamedTensor& labels, std::size_t index) const {
  return is_rounded() && !given_.absolute && has_another_winner(labels, index);
}

// Its values and sizes may be any, but it has a type, and is finite where the reference is.
OutputTally::Finding OutputTally::compare_random(const Tensor& reference, const Tensor& actual) {
  if (holds_floats(reference) != holds_floats(actual) ||
      holds_numbers(reference) != holds_numbers(actual) ||
      reference.shape().size() != actual.shape().size()) {
    return {other_form_text(reference, actual), 0, kNoDistance};
  }
  const NonFinite wanted(reference);
  const NonFinite got(actual);
  const std::uint64_t count = got.nans + got.infinities;
  if (count == 0) return {};
  const bool is_all_lost =
      count == actual.count() && wanted.nans + wanted.infinities < reference.count();
  if (wanted.nans + wanted.infinities > 0 && !is_all_lost) return {};
  error_.nans += got.nans;
  error_.infinities += got.infinities;
  return {"has NaN or Inf where the reference is random but finite", 0, kNoDistance};
}

OutputTally::Finding OutputTally::compare(const NamedTensor& reference, const NamedTensor* actual) {
  if (actual == nullptr) return {"is missing", 0, kNoDistance};
  const Tensor& wanted = reference.tensor;
  const Tensor& got = actual->tensor;
  if (survey_.is_random) return compare_random(wanted, got);
  error_.elements += got.count();
  const bool is_numeric = holds_numbers(wanted) && holds_numbers(got);
  if (wanted.shape() != got.shape() || (!is_numeric && wanted.type() != got.type())) {
    return {other_form_text(wanted, got), 0, kNoDistance};
  }
  if (!reference.rest.empty() && !actual->rest.empty() &&
      !have_same_elements(reference.rest.front(), actual->rest.front())) {
    return {"has other keys", 0, kNoDistance};
  }
  if (is_numeric) return compare_numbers(wanted, *actual);
  if (!std::ranges::equal(wanted.bytes(), got.bytes())) return {"has other values", 0, kNoDistance};
  Finding found;
  for (std::size_t i = 0; i < got.strings().size(); ++i) {
    found.mismatches +=
        wanted.strings()[i] == got.strings()[i] || is_left_to_scores(*actual, i) ? 0 : 1;
  }
  if (found.mismatches > 0) found.largest_error = kNoDistance;
  return found;
}

// For a data set whose values reach `largest`.
double OutputTally::least_scale(double largest) const {
  // So wide a gap comes from a mask's huge value in the other sets.
  constexpr double kWidestGap = 1e3;
  const double usual = survey_.usual_size();
  return is_rounded() && largest * kWidestGap > usual ? kLeastShareOfUsualSize * usual : 0;
}

double OutputTally::default_atol(const Tensor& reference) const {
  if (survey_.why_blank()) {
    return default_tolerance(std::min(precision_, Precision::kHalf)).share *
           survey_.extent.largest();
  }
  const auto kind = survey_.score_kind();
  if (precision_ == Precision::kQuantised && kind &&
      kind->layout != ScoreLayout::kLoneProbability && survey_.extent.may_be_probabilities()) {
    return kQuantisedProbabilityAtol * survey_.extent.largest();
  }
  const double largest = extent_of(reference).largest();
  const bool has_own_scale = reference.count() >= kFewestForOwnScale && largest > 0;
  return default_tolerance(precision_).share *
         (has_own_scale ? std::max(largest, least_scale(largest)) : survey_.extent.largest());
}

OutputTally::Finding OutputTally::compare_numbers(const Tensor& reference,
                                                  const NamedTensor& partner) {
  const Tensor& actual = partner.tensor;
  const bool is_float = holds_floats(reference);
  error_.rtol = given_.relative.value_or(is_float ? default_tolerance(precision_).relative : 0);
  error_.has_default_atol = is_float && !given_.absolute;
  if (const auto kind = survey_.score_kind()) {
    last_.winners = rankings_.add(reference, actual, *kind, given_.relative.value_or(0));
  }
  Finding found;
  if (error_.has_default_atol) {
    const Channels channels(reference, actual, is_rounded(), given_.relative.value_or(0));
    channels_.add(channels);
    answers_.add(reference, actual);
    const double largest = extent_of(reference).largest();
    const bool is_faint = largest < least_scale(largest);
    found = compare_elements(reference, partner, default_atol(reference),
                             precision_ == Precision::kQuantised || is_faint ? nullptr : &channels);
    // Values beyond the tolerance need no further reason.
    if (found.mismatches == 0 && !is_faint) {
      if (reference.count() >= kFewestForOwnScale && !survey_.extent.may_be_probabilities()) {
        found.problem = damage_as_a_whole(last_.sums, kMostErrorInOneSet);
      }
      if (!found.problem) found.problem = channels.damage();
    }
  } else {
    found = compare_elements(reference, partner, given_.absolute.value_or(0), nullptr);
  }
  sums_.add(last_.sums);
  return found;
}

OutputTally::Finding OutputTally::compare_elements(const Tensor& reference,
                                                   const NamedTensor& partner, double atol,
                                                   const Channels* channels) {
  const Tensor& actual = partner.tensor;
  // A double cannot tell all 64-bit integers apart.
  const bool by_bits = !holds_floats(reference) && reference.type() == actual.type() && atol == 0 &&
                       error_.rtol == 0;
  const double share = default_tolerance(precision_).share;
  const double given_rtol = given_.relative.value_or(0);
  const Numbers references(reference);
  const Numbers actuals(actual);
  const double masked = left_out_below(reference, leaves_out_masks_);
  Finding found{.atol = atol};
  // Locals stay in registers, which counts with a language model's millions of logits.
  ChannelSums sums;
  double largest = 0;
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
    if (std::max(wanted, got) < masked) continue;
    const double own_atol =
        channels == nullptr ? atol : std::min(atol, share * channels->scale_at(i, wanted));
    const double size = std::abs(wanted);
    const double distance = std::abs(got - wanted);
    const bool is_off = by_bits ? bits_at(reference, i) != bits_at(actual, i)
                                : distance > own_atol + (error_.rtol * size);
    if (is_off && !is_left_to_scores(partner, i)) {
      ++found.mismatches;
      found.atol = std::min(found.atol, own_atol);
    } else if (error_.has_default_atol && size > 0 && distance > size * std::max(0.5, given_rtol)) {
      ++error_.excused;
    }
    largest = std::max(largest, distance);
    // Next to zero, any error is a huge relative one.
    if (size > own_atol) {
      error_.max_rel_error = std::max(error_.max_rel_error.value_or(0), distance / size);
    }
    sums.add(wanted, got, given_rtol);
  }
  last_.sums = sums;
  found.largest_error = std::max(found.largest_error, largest);
  if (sums.count > 0) error_.max_abs_error = std::max(error_.max_abs_error.value_or(0), largest);
  return found;
}

std::optional<std::string> OutputTally::damage_over_all_sets() const {
  if (auto damage = answers_.damage(sums_)) return damage;
  if (auto damage = damage_as_a_whole(sums_, kMostErrorOverAllSets)) return damage;
  if (auto damage = channels_.damage(is_rounded())) return damage;
  // In float32, only classes that tie can change places within the tolerance.
  if (auto damage = is_rounded() ? rankings_.damage() : std::nullopt) return damage;
  const auto kind = survey_.score_kind();
  const bool is_ranked =
      kind && (kind->layout == ScoreLayout::kRows || kind->layout == ScoreLayout::kMaps);
  return damage_to_variation(sums_, channels_.divisions(), is_ranked);
}

OutputError OutputTally::result() const {
  OutputError error = error_;
  error.cosine_similarity = cosine_of(sums_);
  if (error.max_abs_error) rankings_.write_figures(error);
  if (error.has_default_atol && !error.is_mismatch()) error.problem = damage_over_all_sets();
  if (error.is_mismatch()) return error;
  error.skipped =
      survey_.is_random ? "changes from one inference to the next" : survey_.why_blank();
  return error;
}

}  // namespace ort_runner
