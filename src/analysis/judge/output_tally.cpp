#include "analysis/judge/output_tally.hpp"

#include <fmt/format.h>

namespace ort_runner {
namespace {

// By Precision: rtol, and atol as a share.
constexpr std::array<std::pair<double, double>, 4> kDefaultTolerances{
    {{1e-3, 1e-4}, {1e-2, 1e-2}, {5e-2, 5e-2}, {1e-2, 1e-2}}};

constexpr std::size_t kTopRanks = 5;

// The first of equal values wins.
std::vector<std::size_t> top_of(const auto& at, std::size_t start, std::size_t width,
                                std::size_t k) {
  std::vector<std::size_t> top;
  double lowest = -std::numeric_limits<double>::infinity();
  for (std::size_t i = start; i < start + width; ++i) {
    if (!(at(i) > lowest)) continue;
    if (top.size() == k) top.pop_back();
    top.insert(std::ranges::upper_bound(top, at(i), std::greater(), at), i);
    if (top.size() == k) lowest = at(top.back());
  }
  return top;
}

// A double cannot tell all 64-bit integers apart.
std::uint64_t count_unequal(const Tensor& a, const Tensor& b) {
  if (have_same_elements(a, b)) return 0;
  if (!holds_numbers(a) && a.strings().empty()) return a.count();
  std::uint64_t count = 0;
  for (std::size_t i = 0; i < a.count(); ++i) {
    if (!holds_numbers(a)) {
      count += a.strings()[i] == b.strings()[i] ? 0 : 1;
    } else if (a.type() == b.type()) {
      count += bits_at(a, i) == bits_at(b, i) ? 0 : 1;
    } else {
      count += element_at(a, i) == element_at(b, i) ? 0 : 1;
    }
  }
  return count;
}

std::optional<double> finite_or_none(double value) {
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace

double Standard::rtol() const {
  return given.relative.value_or(
      kDefaultTolerances.at(static_cast<std::size_t>(std::max(own, reference))).first);
}

double Standard::atol_share() const {
  return kDefaultTolerances.at(static_cast<std::size_t>(std::max(own, reference))).second;
}

void OutputSurvey::add(const Tensor& tensor) {
  elements_ += tensor.count();
  samples_ += tensor.count() > 0 ? 1 : 0;
  is_float_ = holds_floats(tensor);
  if (!holds_numbers(tensor)) {
    if (!first_string_ && !tensor.strings().empty()) first_string_ = tensor.strings().front();
    varies_ =
        varies_ || std::ranges::any_of(tensor.bytes(), [](char byte) { return byte != 0; }) ||
        std::ranges::any_of(tensor.strings(), [&](auto& one) { return one != first_string_; });
    return;
  }
  Extent usual;
  with_numbers(tensor, [&](const auto& at) {
    for (std::size_t i = 0; i < tensor.count(); ++i) {
      if (const double value = at(i); !std::isfinite(value)) {
        ++(is_nan(value) ? nans : infinities);
      } else if (value > kMaskedBelow) {
        usual.add(value);
      } else {
        extent_.add(value);
      }
    }
  });
  extent_.add(usual);
  largest = std::max(largest, usual.largest());
  varies_ = extent_.spread() > 0;
}

std::optional<std::string> OutputSurvey::why_blank() const {
  // One score or label has nothing to differ from, and a few samples may well share it.
  constexpr std::uint64_t kFewestToRepeatAValue = 8;
  if (is_random) return "changes from one inference to the next";
  if (varies_) return std::nullopt;
  if (elements_ == 0) return "is empty";
  if (is_float_ && extent_.is_empty()) return "is all NaN or infinite";
  const bool is_one_answer = elements_ == samples_ && samples_ < kFewestToRepeatAValue;
  if (is_one_answer && !(is_float_ && is_lone_zero())) return std::nullopt;
  return extent_.is_empty() ? "is constant" : fmt::format("is constant ({:g})", extent_.most);
}

OutputTally::OutputTally(const NamedTensor& first, const OutputSurvey& survey, OutputRole role,
                         Standard standard)
    : name_(first.name),
      first_shape_(first.tensor.shape()),
      survey_(&survey),
      role_(role),
      standard_(std::move(standard)),
      figures_{.output = {first.name, type_name(first.tensor.type())},
               .is_identical = true,
               .is_read = role.is_read,
               .rows_vary = role.counts_vary && (role.is_read || !holds_floats(first.tensor))} {}

std::optional<std::string> OutputTally::problem_of_form(const NamedTensor& reference,
                                                        const Tensor& actual) {
  const Tensor& wanted = reference.tensor;
  const bool may_resize = survey_->is_random || role_.counts_vary;
  const bool is_of_its_kind = wanted.shape().size() == actual.shape().size() &&
                              holds_numbers(wanted) == holds_numbers(actual) &&
                              holds_floats(wanted) == holds_floats(actual);
  if (survey_->is_random ? !is_of_its_kind : !have_one_form(wanted, actual, role_.counts_vary)) {
    return fmt::format("is {} {}, not {} {}", type_name(actual.type()), shape_text(actual.shape()),
                       type_name(wanted.type()), shape_text(wanted.shape()));
  }
  if (!may_resize || !holds_floats(actual)) return std::nullopt;
  // Its values have no partners, but it must be finite where the reference is.
  OutputSurvey own;
  own.add(actual);
  const std::uint64_t lost = own.nans + own.infinities;
  const bool is_all_lost = lost == actual.count() && survey_->largest > 0;
  if (lost == 0 || (survey_->nans + survey_->infinities > 0 && !is_all_lost)) return std::nullopt;
  figures_.nans += own.nans;
  figures_.infinities += own.infinities;
  return "has NaN or Inf where the reference is finite";
}

std::uint64_t OutputTally::count_beyond(const Tensor& reference, const Tensor& actual,
                                        const Errors& errors) {
  // Fewer values can all be near zero by chance, so they take the scale of all samples.
  constexpr std::size_t kFewestForOwnScale = 8;
  const bool is_float = holds_floats(reference);
  const double own = errors.unmasked.extent.largest();
  const double largest =
      reference.count() >= kFewestForOwnScale && own > 0 ? own : survey_->largest;
  const auto scale_at = errors.scales(largest);
  const double share = is_float ? standard_.atol_share() : 0;
  const std::optional<double> given = standard_.given.absolute;
  error_.rtol = is_float ? standard_.rtol() : standard_.given.relative.value_or(0);
  if (beyond_ == 0) error_.atol = given.value_or(share * largest);
  const Numbers wanted(reference);
  const Numbers got(actual);
  std::uint64_t count = 0;
  for (std::size_t i = 0; i < reference.count(); ++i) {
    const double size = std::abs(wanted[i]);
    const double distance = std::abs(got[i] - wanted[i]);
    if (!std::isfinite(distance)) continue;
    const double atol = given ? *given : share * scale_at(i);
    // Next to zero, any error is a huge relative one.
    if (size > atol)
      error_.max_rel_error = std::max(error_.max_rel_error.value_or(0), distance / size);
    if (distance <= atol + (error_.rtol * size)) continue;
    ++count;
    error_.atol = std::min(error_.atol, atol);
  }
  return count;
}

void OutputTally::add_ranks(const Tensor& reference, const Tensor& actual) {
  Shape shape = reference.shape();
  while (shape.size() > 2 && shape.back() == 1) shape.pop_back();
  const auto width = static_cast<std::size_t>(shape.empty() ? 1 : shape.back());
  const std::size_t k = std::min(kTopRanks, width / 2);
  error_.k = static_cast<std::int64_t>(k);
  for (std::size_t start = 0; k > 0 && start < reference.count(); start += width) {
    const auto top = [&](const auto& at) { return top_of(at, start, width, k); };
    const auto wanted = with_numbers(reference, top);
    for (const std::size_t place : with_numbers(actual, top))
      shared_ranks_ += static_cast<double>(std::ranges::count(wanted, place));
    ranks_ += static_cast<double>(k);
  }
}

// Of two tensors of one shape. Returns how many elements are beyond the tolerance.
std::uint64_t OutputTally::compare(const Tensor& wanted, const Tensor& got, WorstSample& noted) {
  std::uint64_t beyond = 0;
  if (!holds_floats(wanted)) {
    beyond = count_unequal(wanted, got);
    changes_.add(static_cast<double>(wanted.count()), static_cast<double>(beyond));
    if (!holds_numbers(wanted)) return beyond;
  }
  ChannelRule rule{.has_probabilities = role_.is_read};
  if (role_.is_read && !role_.has_boxes) rule.longest_axis = kFewChannels;
  const Errors errors(wanted, got, rule);
  errors_.add(errors);
  last_ = errors.whole();
  if (standard_.gives_verdict &&
      (holds_floats(wanted) || standard_.given.absolute || standard_.given.relative))
    beyond = count_beyond(wanted, got, errors);
  if (role_.is_ranked) add_ranks(wanted, got);
  figures_.nans += errors.nans;
  figures_.infinities += errors.infinities;
  if (last_.error_squares * noisiest_.count >= noisiest_.error_squares * last_.count &&
      last_.count > 0)
    noisiest_ = last_;
  if (errors.unlike > 0) {
    noted.problem = "is NaN or infinite where the reference is not, or the other way round";
  } else if (last_.squares > 0) {
    const double cosine = noted.cosine_similarity.emplace(errors.cosine().value_or(0));
    cosines_ += cosine;
    ++cosine_count_;
    figures_.worst_cosine_similarity =
        std::min(figures_.worst_cosine_similarity.value_or(1), cosine);
    noted.sqnr_db = finite_or_none(last_.sqnr_db());
  }
  return beyond;
}

std::optional<WorstSample> OutputTally::add(std::size_t sample, const NamedTensor& reference,
                                            const NamedTensor* actual, bool keeps_rows) {
  const Tensor& wanted = reference.tensor;
  if (actual != nullptr && !figures_.output.shape) {
    figures_.output = {actual->name, type_name(actual->tensor.type()), actual->tensor.shape()};
    if (actual->name != name_) figures_.paired_with = name_;
  }
  WorstSample noted{.sample = sample, .output = figures_.output.name};
  noted.problem = actual != nullptr ? problem_of_form(reference, actual->tensor) : "is missing";
  if (!noted.problem && !reference.rest.empty() && !actual->rest.empty() &&
      !have_same_elements(reference.rest.front(), actual->rest.front()))
    noted.problem = "has other keys";
  last_ = {};
  std::uint64_t beyond = 0;
  if (!noted.problem && !survey_->is_random) {
    const Tensor& got = actual->tensor;
    const bool is_resized = wanted.shape() != got.shape();
    if (is_resized) figures_.rows_vary = true;
    beyond = is_resized ? std::max(wanted.count(), got.count()) : compare(wanted, got, noted);
    error_.elements += is_resized ? beyond : got.count();
  }
  const bool differs = noted.problem || beyond > 0 || last_.error_squares > 0;
  if (keeps_rows && figures_.rows_vary == true) beyond = 0;
  beyond_ += beyond;
  was_mismatch_ = noted.problem || (beyond > 0 && standard_.is_tolerance());
  if (const std::pair own(was_mismatch_, last_.largest_error);
      !error_.worst_data_set || own > worst_) {
    worst_ = own;
    error_.worst_data_set = sample;
  }
  if (noted.problem && problems_++ == 0) {
    error_.problem = noted.problem;
    figures_.problem = fmt::format("{} in sample {}", *noted.problem, sample);
  }
  if (!differs) return std::nullopt;
  figures_.is_identical = false;
  if (figures_.rows_vary == true) noted.sqnr_db = noted.cosine_similarity = std::nullopt;
  return noted;
}

double OutputTally::worst_sample_error() const {
  const ErrorSums all = errors_.whole();
  if (noisiest_.error_squares == 0) return 0;
  return std::sqrt(noisiest_.error_squares /
                   std::max(noisiest_.squares, all.squares / all.count * noisiest_.count));
}

OutputAccuracy OutputTally::figures() const {
  OutputAccuracy figures = figures_;
  if (problems_ > 1) figures.problem.value() += fmt::format(", and {} more", problems_ - 1);
  if (!figures.problem) figures.skipped = survey_->why_blank();
  const bool has_rows = figures.rows_vary == true && figures.is_identical == false;
  if (has_rows && !role_.is_read && !figures.problem)
    figures.skipped = "varies with the detections";
  if (survey_->is_random || (has_rows && !role_.is_read)) figures.is_identical.reset();
  if (figures.problem || has_rows || survey_->is_random) {
    figures.worst_cosine_similarity.reset();
    return figures;
  }
  if (changes_.rows() > 0) {
    const double share = figures.top_1_agreement.emplace(1 - (changes_.lost() / changes_.rows()));
    const auto [low, high] =
        share_interval(share, figures.effective_rows.emplace(changes_.effective_rows()));
    figures.top_1_agreement_low = low;
    figures.top_1_agreement_high = high;
  }
  if (std::cmp_equal(error_.k, kTopRanks)) figures.top_5_agreement = shared_ranks_ / ranks_;
  if (cosine_count_ > 0) figures.cosine_similarity = cosines_ / cosine_count_;
  const ErrorSums all = errors_.whole();
  figures.left_out = errors_.left_out;
  if (all.count > 0) figures.max_abs_error = all.largest_error;
  figures.sqnr_db = finite_or_none(all.sqnr_db());
  const OutputPart worst = std::ranges::max(
      errors_.parts(), {}, [](const OutputPart& part) { return part.sums.error(); });
  if (figures.sqnr_db && !worst.name.empty()) {
    figures.worst_part = worst.name;
    figures.worst_part_sqnr_db = finite_or_none(worst.sums.sqnr_db());
  }
  return figures;
}

OutputAccuracy OutputTally::figures_of_reference() const {
  return {.output = {name_, figures_.output.dtype, first_shape_},
          .is_read = role_.is_read,
          .nans = survey_->nans,
          .infinities = survey_->infinities};
}

OutputError OutputTally::error(const OutputAccuracy& figures) const {
  OutputError error = error_;
  error.name = figures.output.name;
  error.paired_with = figures.paired_with;
  error.mismatches = errors_.unlike + (standard_.is_tolerance() ? beyond_ : 0);
  if (!error.is_mismatch()) error.skipped = figures.skipped;
  error.left_out = figures.left_out;
  error.max_abs_error = figures.max_abs_error;
  error.top_1_agreement = figures.is_class_scores ? figures.top_1_agreement : std::nullopt;
  error.nans = figures.nans;
  error.infinities = figures.infinities;
  if (!error.max_abs_error) error.max_rel_error.reset();
  if (error.max_abs_error) error.cosine_similarity = errors_.cosine();
  if (error.max_abs_error && ranks_ > 0) error.top_k_agreement = shared_ranks_ / ranks_;
  return error;
}

}  // namespace ort_runner
