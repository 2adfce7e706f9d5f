#include "analysis/judge/judge.hpp"

#include <fmt/format.h>

#include "analysis/judge/verdict.hpp"
#include "spec/made_text.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kWorstSamplesKept = 10;

// A problem first, then the fewest answers kept, then the lowest SQNR. An error on zeros has none.
bool is_further_off(const WorstSample& a, const WorstSample& b) {
  const auto rank = [](const WorstSample& one) {
    return std::tuple(!one.problem, one.agreement.value_or(1), one.output.empty(), one.sqnr_db);
  };
  return rank(a) < rank(b);
}

std::optional<std::string> answer_in_words(const Answer& answer) {
  if (answer.text || answer.classes.size() != 1) return answer.text;
  return std::to_string(answer.classes.front());
}

SampleOutputs masked_by(const Tensor* mask, const std::vector<const Tensor*>& tensors) {
  SampleOutputs outputs(tensors);
  outputs.mask = mask;
  return outputs;
}

bool has_classes(const Task& task) {
  return task.kind == TaskKind::kClasses || task.kind == TaskKind::kSegments;
}

// A chunk that is played again is no further evidence.
void discount_repeats(Agreement& answers, double chunks, double calls) {
  if (calls <= chunks || !answers.agreement || !answers.effective_answers) return;
  const double repeats = calls / chunks;
  const double share = *answers.agreement;
  const double rows =
      std::max(*answers.effective_answers / repeats, std::min(*answers.effective_answers, chunks));
  answers.effective_answers = rows;
  if (!answers.answers_kept) return;  // A signal's error is no count of answers.
  const auto [low, high] = share_interval(share, rows);
  answers.agreement_low = low;
  answers.agreement_high = high;
  std::erase_if(answers.lost_classes, [&](const LostClass& lost) {
    const auto all = static_cast<double>(lost.answers);
    return share_interval(static_cast<double>(lost.kept) / all, all / repeats).high >= 0.5;
  });
}

}  // namespace

void Reference::find_tasks(TaskFacts given, std::span<const NamedTensor> outputs,
                           const Tensor* label) {
  facts = std::move(given);
  heads.clear();
  const auto task = find_task({facts, outputs, label});
  if (!task) return;
  heads.push_back({task});
  for (const NamedTensor& output : outputs) heads.front().outputs.push_back(output.name);
  if (!has_classes(*task) || facts.output) return;
  const TaskFacts plain{.last_operators = facts.last_operators, .is_stream = facts.is_stream};
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (std::ranges::count(task->read, i) > 0 || !holds_floats(outputs[i].tensor)) continue;
    const auto further = find_task({plain, outputs.subspan(i, 1)});
    if (further && has_classes(*further)) heads.push_back({further, {outputs[i].name}});
  }
}

void Reference::add(std::span<const NamedTensor> outputs) {
  for (const NamedTensor& output : outputs) surveys[output.name].add(output.tensor);
}

void Reference::add_repeat(std::span<const NamedTensor> first, std::span<const NamedTensor> again,
                           Standard standard) {
  standard.gives_verdict = true;
  OutputPairing pairing;
  const auto partners = pairing.partners(first, again);
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (partners[i] != nullptr && first[i].tensor.shape() == partners[i]->tensor.shape() &&
        have_same_elements(first[i].tensor, partners[i]->tensor))
      continue;
    OutputSurvey own;
    own.add(first[i].tensor);
    OutputTally tally(first[i], own, {}, standard);
    tally.add(0, first[i], partners[i]);
    if (!tally.was_mismatch() && tally.is_within_tolerance()) continue;
    surveys[first[i].name].is_random = true;
    const auto reads_it = [&](const Head& head) { return head.reads(first[i].name); };
    heads.erase(std::ranges::find_if(heads, reads_it), heads.end());
  }
}

bool Reference::Head::reads(const std::string& output) const {
  return std::ranges::any_of(task->read, [&](std::size_t i) { return outputs.at(i) == output; });
}

Judge::Judge(const Reference& reference, Standard standard)
    : reference_(&reference), standard_(std::move(standard)) {
  for (const Reference::Head& head : reference.heads) heads_.push_back({head, head.task->tally()});
}

OutputTally& Judge::tally_of(const NamedTensor& output) {
  const auto [place, is_new] = places_.try_emplace(output.name, outputs_.size());
  if (!is_new) return outputs_[place->second];
  OutputRole role{.counts_vary = task() != nullptr && task()->counts_vary};
  for (const Head& head : heads_) {
    if (!head.reads(output.name)) continue;
    role.is_read = true;
    role.has_boxes = head.task->kind == TaskKind::kBoxes;
    role.is_ranked = holds_floats(output.tensor) &&
                     (head.task->kind == TaskKind::kClasses || is_language_task(*head.task));
  }
  return outputs_.emplace_back(output, reference_->surveys.at(output.name), role, standard_);
}

// Returns whether it finds the reference's detections, to within the tolerance.
bool Judge::add_answers(Head& head, const JudgedSample& sample, Partners partners,
                        WorstSample& noted) {
  const Task& task = *head.task;
  std::vector<const Tensor*> theirs;
  std::vector<const Tensor*> ours;
  for (const std::string& name : head.outputs) {
    const auto found = std::ranges::find(sample.reference, name, &NamedTensor::name);
    const bool is_there = found != sample.reference.end();
    const NamedTensor* own =
        is_there ? partners[static_cast<std::size_t>(found - sample.reference.begin())] : nullptr;
    const bool fits = own != nullptr && have_one_form(found->tensor, own->tensor,
                                                      task.counts_vary || is_made_output(name));
    head.lacks_an_answer = head.lacks_an_answer || !is_there || (!fits && head.reads(name));
    if (head.lacks_an_answer) return false;
    theirs.push_back(&found->tensor);
    ours.push_back(fits ? &own->tensor : theirs.back());
  }
  const SampleOutputs wanted = masked_by(sample.mask, theirs);
  const SampleOutputs got = masked_by(sample.mask, ours);
  const bool is_main = &head == &heads_.front();
  const Answer expected = task.answer(wanted);
  const std::optional<Answer> other =
      is_reference_ ? std::nullopt : std::optional(task.answer(got));
  const Answer& own = other ? *other : expected;
  std::optional<Answer> label;
  if (is_main && sample.label != nullptr) label = task.label(*sample.label, expected, sample.index);
  const double agreement = head.tally->add(expected, own, label ? &*label : nullptr);
  noted.agreement = std::min(noted.agreement.value_or(1), agreement);
  if (!is_main) return false;
  if (is_language_task(task) && !standard_.gives_verdict)
    language_.add(*theirs[task.read.front()], *ours[task.read.front()], label ? &*label : nullptr);
  noted.label = label ? answer_in_words(*label) : std::nullopt;
  noted.reference_answer = answer_in_words(expected);
  noted.answer = answer_in_words(own);
  noted.reference_boxes = expected.boxes;
  noted.boxes = own.boxes;
  return task.counts_vary && standard_.gives_verdict && agreement == 1 &&
         task.distance(wanted, got) <= standard_.rtol();
}

bool Judge::add(const JudgedSample& sample) {
  is_reference_ = sample.own.data() == sample.reference.data();
  const auto partners = pairing_.partners(sample.reference, sample.own);
  WorstSample noted{.sample = sample.index};
  bool keeps_rows = false;
  for (Head& head : heads_) {
    if (is_reference_ && sample.label == nullptr) break;
    keeps_rows = add_answers(head, sample, partners, noted) || keeps_rows;
  }
  std::optional<WorstSample> worst;
  bool is_mismatch = false;
  for (std::size_t i = 0; i < sample.reference.size(); ++i) {
    const NamedTensor& output = sample.reference[i];
    if (reference_->facts.generates && is_made_output(output.name)) continue;
    has_pair_ = has_pair_ || partners[i] != nullptr;
    OutputTally& tally = tally_of(output);
    if (is_reference_) continue;
    auto own = tally.add(sample.index, output, partners[i], keeps_rows);
    is_mismatch = is_mismatch || tally.was_mismatch();
    if (own && (!worst || is_further_off(*own, *worst))) worst = std::move(own);
  }
  mismatched_ += is_mismatch ? 1 : 0;
  // People read a text to see that the model works at all.
  const bool shows_text = samples_++ == 0 && task() != nullptr && task()->kind == TaskKind::kText;
  if (is_reference_ || (!worst && noted.agreement.value_or(1) == 1 && !shows_text)) return false;
  if (worst) {
    noted.output = worst->output;
    noted.problem = worst->problem;
    noted.sqnr_db = worst->sqnr_db;
    noted.cosine_similarity = worst->cosine_similarity;
  }
  worst_.insert(std::ranges::upper_bound(worst_, noted, is_further_off), noted);
  if (worst_.size() > kWorstSamplesKept) worst_.pop_back();
  return is_mismatch;
}

std::optional<std::string> Judge::doubt_about_labels() const {
  return heads_.empty() ? std::nullopt : heads_.front().tally->doubt_about_labels();
}

AccuracyCase Judge::figures() const {
  AccuracyCase one{.samples = samples_, .worst_samples = worst_};
  for (const OutputTally& tally : outputs_)
    one.outputs.push_back(is_reference_ ? tally.figures_of_reference() : tally.figures());
  if (task() != nullptr) one.answers.task = task()->kind;
  for (const Head& head : heads_) {
    if (head.lacks_an_answer || samples_ == 0) continue;
    Agreement own = is_reference_ ? Agreement{head.task->kind} : head.tally->agreement();
    discount_repeats(own, static_cast<double>(standard_.chunks.value_or(samples_)),
                     static_cast<double>(samples_));
    if (&head == &heads_.front()) {
      one.score = head.tally->score(is_reference_);
      if (is_language_task(*head.task)) one.language = language_.result();
    }
    if (heads_.size() > 1 && own.answers_are)
      *own.answers_are += fmt::format(" of '{}'", head.outputs.at(head.task->read.front()));
    bool shows_something = false;
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      OutputAccuracy& figures = one.outputs[i];
      if (!head.reads(outputs_[i].name())) continue;
      shows_something = shows_something || !figures.shows_nothing();
      if (!has_classes(*head.task)) continue;
      figures.is_class_scores = contains(figures.output.dtype, "float");
      figures.top_1_agreement = own.agreement;
      figures.top_1_agreement_low = own.agreement_low;
      figures.top_1_agreement_high = own.agreement_high;
      figures.effective_rows = own.effective_answers;
    }
    const auto rank = [](const Agreement& of) {
      return std::pair(of.lost_classes.empty(), of.agreement.value_or(2));
    };
    if (shows_something && rank(own) <= rank(one.answers)) one.answers = std::move(own);
  }
  return one;
}

CheckedOutputs Judge::verdict() const {
  if (outputs_.empty()) return not_checked("the reference gave no tensors");
  if (!has_pair_) return not_checked("the two models' outputs have nothing in common");
  CheckedOutputs checked = verdict_on(outputs_, figures(), standard_);
  checked.check.data_sets_mismatched = mismatched_;
  if (task() != nullptr) checked.check.task_reason = task()->reason;
  return checked;
}

}  // namespace ort_runner
