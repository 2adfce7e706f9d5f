#include "analysis/accuracy/case_tally.hpp"

#include <fmt/format.h>

namespace ort_runner {
namespace {

constexpr std::size_t kWorstSamplesKept = 10;

// Of floats, only those that are not finite then mismatch; of the rest, any that differ.
Tolerances without_tolerance(const Tensor& tensor) {
  return {holds_floats(tensor) ? std::numeric_limits<double>::max() : 0, 0};
}

OutputResult form_of_output(const NamedTensor& output) {
  return {output.name, type_name(output.tensor.type()), output.tensor.shape()};
}

// A problem first, and then the lowest SQNR. Other text has none, and an error on zeros the lowest.
bool is_further_off(const WorstSample& a, const WorstSample& b) {
  return std::pair(!a.problem, a.sqnr_db) < std::pair(!b.problem, b.sqnr_db);
}

}  // namespace

OutputAccuracyTally::OutputAccuracyTally(const NamedTensor& first, const OutputSurvey& survey)
    : tally_(first.name, survey, Precision::kFull, without_tolerance(first.tensor)),
      output_{first.name, type_name(first.tensor.type())},
      is_float_(holds_floats(first.tensor)) {
  tally_.leave_out_masks();
}

std::optional<WorstSample> OutputAccuracyTally::add(std::size_t sample,
                                                    const NamedTensor& reference,
                                                    const NamedTensor* actual) {
  if (!output_.shape && actual != nullptr) output_ = form_of_output(*actual);
  tally_.add(sample, reference, actual);
  auto [problem, mismatches, sums, winners] = tally_.last();
  const auto elements = static_cast<double>(reference.tensor.count());
  if (is_float_ && mismatches > 0)
    problem = "is NaN or infinite where the reference is not, or the other way round";
  if (problem && problem_count_++ == 0)
    first_problem_ = fmt::format("{} in sample {}", *problem, sample);
  if (winners.rows > 0) {
    changes_.add(winners.rows, winners.rows - winners.same);
  } else if (!is_float_ && !problem && !tally_.survey().is_random) {
    changes_.add(elements, static_cast<double>(mismatches));
  }
  std::optional<double> cosine;
  if (sums.squares > 0 && !problem) {
    cosine = cosine_of(sums).value_or(0);
    cosines_ += *cosine;
    ++cosine_count_;
    worst_cosine_ = std::min(worst_cosine_, *cosine);
  }
  if (!problem && mismatches == 0 && sums.error_squares == 0) return std::nullopt;
  is_identical_ = false;
  const double sqnr = sqnr_db_of(sums);
  return WorstSample{
      .sample = sample,
      .output = output_.name,
      .problem = problem,
      .sqnr_db = std::isfinite(sqnr) && !problem ? std::optional(sqnr) : std::nullopt,
      .cosine_similarity = cosine};
}

OutputAccuracy OutputAccuracyTally::result() const {
  const OutputError error = tally_.result();
  OutputAccuracy figures{.output = output_,
                         .paired_with = error.paired_with,
                         .skipped = error.skipped,
                         .problem = first_problem_,
                         .is_class_scores = tally_.survey().score_kind().has_value(),
                         .nans = error.nans,
                         .infinities = error.infinities};
  if (figures.problem && problem_count_ > 1)
    *figures.problem += fmt::format(", and {} more", problem_count_ - 1);
  if (tally_.survey().is_random) return figures;
  figures.is_identical = is_identical_;
  // Rows of another shape were never compared, so a share would leave them out.
  if (changes_.rows() > 0 && !error.problem) {
    const double share = 1 - (changes_.lost() / changes_.rows());
    const auto [low, high] = share_interval(share, changes_.effective_rows());
    figures.top_1_agreement = share;
    figures.top_1_agreement_low = low;
    figures.top_1_agreement_high = high;
    figures.effective_rows = changes_.effective_rows();
  }
  if (figures.problem) return figures;
  if (error.k == 5) figures.top_5_agreement = error.top_k_agreement;
  figures.max_abs_error = error.max_abs_error;
  if (const double sqnr = sqnr_db_of(tally_.sums()); std::isfinite(sqnr)) figures.sqnr_db = sqnr;
  if (cosine_count_ == 0) return figures;
  figures.cosine_similarity = cosines_ / cosine_count_;
  figures.worst_cosine_similarity = worst_cosine_;
  return figures;
}

CaseTally::CaseTally(const ReferenceSurvey& survey, const std::optional<Scoring>& scoring)
    : survey_(&survey) {
  if (scoring) classes_.emplace(*scoring);
}

void CaseTally::score(std::size_t sample, const Tensor& reference, const Tensor* own,
                      const Tensor* label, WorstSample* noted) {
  ClassReader& classes = classes_.value();
  const bool is_language = classes.scoring().is_language;
  if (label == nullptr && noted == nullptr && !is_language) return;
  if (own == nullptr || own->shape() != reference.shape() ||
      holds_numbers(*own) != holds_numbers(reference)) {
    lacks_an_answer_ = true;
    return;
  }
  const Classes wanted = classes.answers(reference);
  const Classes got = is_reference_ ? wanted : classes.answers(*own);
  const Classes truths = label != nullptr ? classes.truths(*label, reference, sample) : Classes();
  score_.add(truths, wanted, got);
  if (is_language) language_.add(truths, is_reference_ ? nullptr : &reference, *own);
  if (noted == nullptr || wanted.size() != 1) return;
  if (!truths.empty()) noted->label = classes.text_of(truths.front());
  noted->reference_answer = classes.text_of(wanted.front());
  noted->answer = classes.text_of(got.front());
}

void CaseTally::add_reference(std::size_t sample, std::span<const NamedTensor> outputs,
                              const Tensor* label) {
  is_reference_ = true;
  for (const NamedTensor& output : outputs) {
    const auto [place, is_new] = places_.try_emplace(output.name, of_reference_.size());
    if (is_new) of_reference_.push_back({form_of_output(output)});
    const NonFinite found(output.tensor);
    of_reference_[place->second].nans += found.nans;
    of_reference_[place->second].infinities += found.infinities;
    if (classes_ && output.name == classes_->scoring().output)
      score(sample, output.tensor, &output.tensor, label, nullptr);
  }
  ++samples_;
}

bool CaseTally::is_among_worst(const WorstSample& sample) const {
  return worst_.size() < kWorstSamplesKept || is_further_off(sample, worst_.back());
}

void CaseTally::add(std::size_t sample, std::span<const NamedTensor> reference,
                    std::span<const NamedTensor> actual, const Tensor* label) {
  const auto partners = pairing_.partners(reference, actual);
  std::optional<WorstSample> worst;
  std::optional<std::size_t> scored;
  for (std::size_t i = 0; i < reference.size(); ++i) {
    const std::string& name = reference[i].name;
    if (classes_ && name == classes_->scoring().output) scored = i;
    const auto [place, is_new] = places_.try_emplace(name, outputs_.size());
    if (is_new) {
      OutputSurvey survey = survey_->of(name);
      // Without labels or a name, the survey knows better than the first sample did.
      if (scored == i && classes_.value().scoring().is_known)
        survey.known_kind = classes_->scoring().kind;
      outputs_.emplace_back(reference[i], survey);
    }
    auto own = outputs_[place->second].add(sample, reference[i], partners[i]);
    if (own && (!worst || is_further_off(*own, *worst))) worst = std::move(own);
  }
  if (worst && !is_among_worst(*worst)) worst.reset();
  if (scored) {
    const NamedTensor* partner = partners[*scored];
    score(sample, reference[*scored].tensor, partner != nullptr ? &partner->tensor : nullptr, label,
          worst ? &*worst : nullptr);
  }
  ++samples_;
  if (!worst) return;
  worst_.insert(std::ranges::upper_bound(worst_, *worst, is_further_off), *worst);
  worst_.resize(std::min(worst_.size(), kWorstSamplesKept));
}

std::optional<std::string> CaseTally::doubt_about_labels() const {
  if (!classes_) return std::nullopt;
  if (auto doubt = score_.doubt_about_labels(classes_->scoring().is_language)) return doubt;
  // An output that holds the classes themselves does not say which there are.
  const auto stray = classes_->scoring().kind ? std::nullopt : score_.label_never_given();
  if (!stray) return std::nullopt;
  return fmt::format(
      "Several samples have the label {}, which the reference never gives. Check that it is one of "
      "the model's classes.",
      classes_->text_of(*stray));
}

AccuracyCase CaseTally::result() const {
  AccuracyCase figures{.samples = samples_, .worst_samples = worst_, .outputs = of_reference_};
  const Scoring* scoring = classes_ ? &classes_->scoring() : nullptr;
  for (OutputAccuracy& own : figures.outputs) {
    const bool is_known =
        scoring != nullptr && scoring->is_known && scoring->output == own.output.name;
    own.is_class_scores =
        (is_known ? scoring->kind : survey_->of(own.output.name).score_kind()).has_value();
  }
  for (const OutputAccuracyTally& output : outputs_) figures.outputs.push_back(output.result());
  if (scoring == nullptr || lacks_an_answer_) return figures;
  figures.score =
      score_.result(scoring->is_language ? "next_token_accuracy" : "top_1_accuracy", is_reference_);
  if (!scoring->is_language || samples_ == 0) return figures;
  figures.language = language_.result();
  figures.language->next_token_agreement =
      figures.outputs.at(places_.at(scoring->output)).top_1_agreement;
  return figures;
}

}  // namespace ort_runner
