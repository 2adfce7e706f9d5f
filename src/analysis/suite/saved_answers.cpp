#include "analysis/suite/saved_answers.hpp"

#include <fmt/ranges.h>

#include "analysis/tasks/box_task.hpp"
#include "analysis/tasks/classes.hpp"
#include "analysis/tasks/text_tally.hpp"
#include "analysis/tasks/vectors.hpp"
#include "core/hash.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostSavedBytes = 2 << 20;
constexpr std::size_t kSavedSignalValues = 512;
constexpr std::size_t kSavedFaintBoxes = 50;
constexpr std::size_t kMostSavedClasses = std::size_t{1} << 27;
constexpr std::size_t kNumbersPerBox = 6;

// Seven digits hold the number of any token.
std::string saved_numbers(std::span<const double> values) {
  return fmt::format("{:.7g}", fmt::join(values, ","));
}

std::string saved_boxes(std::span<const Box> boxes) {
  std::vector<double> numbers;
  for (const Box& box : boxes) {
    numbers.insert(numbers.end(), {static_cast<double>(box.label), box.score, box.left, box.top,
                                   box.right, box.bottom});
  }
  return saved_numbers(numbers);
}

SavedAnswer saved_form(std::string data, Answer answer, TaskKind kind) {
  std::vector<std::int64_t> runs;
  for (const std::int64_t one : answer.classes) {
    if (runs.empty() || runs[runs.size() - 2] != one) runs.insert(runs.end(), {one, 0});
    ++runs.back();
  }
  if (kind == TaskKind::kSignal && answer.values.size() > kSavedSignalValues) {
    const std::vector<double> all = std::exchange(answer.values, {});
    for (std::size_t i = 0; i < kSavedSignalValues; ++i)
      answer.values.push_back(all[seed_for_name(i, "signal") % all.size()]);
  }
  answer.faint_boxes.resize(std::min(answer.faint_boxes.size(), kSavedFaintBoxes));
  return {std::move(data),
          std::move(answer.shape),
          fmt::to_string(fmt::join(runs, ",")),
          std::move(answer.firm_classes),
          saved_numbers(answer.values),
          saved_boxes(answer.boxes),
          saved_boxes(answer.faint_boxes),
          std::move(answer.text)};
}

std::vector<double> numbers_saved_in(const std::string& text) {
  std::vector<double> numbers;
  for (const std::string_view word : split(text, ',')) {
    if (!word.empty()) numbers.push_back(std::stod(std::string(word)));
  }
  return numbers;
}

std::vector<Box> boxes_saved_in(const std::string& text) {
  const std::vector<double> at = numbers_saved_in(text);
  std::vector<Box> boxes;
  for (std::size_t i = 0; i + kNumbersPerBox <= at.size(); i += kNumbersPerBox)
    boxes.push_back({to_integer(at[i]), at[i + 1], at[i + 2], at[i + 3], at[i + 4], at[i + 5]});
  return boxes;
}

Answer answer_saved_in(const SavedAnswer& saved) {
  Answer answer{saved.shape,
                {},
                numbers_saved_in(saved.values),
                boxes_saved_in(saved.boxes),
                boxes_saved_in(saved.faint_boxes),
                saved.text,
                saved.firm_classes};
  const auto runs = split(saved.classes, ',');
  for (std::size_t i = 0; i + 1 < runs.size(); i += 2) {
    const std::uint64_t count = std::stoull(std::string(runs[i + 1]));
    if (count > kMostSavedClasses - answer.classes.size()) throw std::length_error("classes");
    answer.classes.insert(answer.classes.end(), static_cast<std::size_t>(count),
                          std::stoll(std::string(runs[i])));
  }
  return answer;
}

std::unique_ptr<AnswerTally> tally_for(const SavedAnswers& saved) {
  switch (saved.task) {
    case TaskKind::kBoxes: return box_tally(saved.class_names, saved.is_stream);
    case TaskKind::kMap: return map_tally(saved.is_stream);
    case TaskKind::kText: return text_tally({.shape = saved.samples.at(0).shape});
    case TaskKind::kEmbedding: return embedding_tally();
    case TaskKind::kSignal: return signal_tally(saved.is_stream);
    default: return class_tally(saved.task, saved.class_names, saved.is_stream);
  }
}

// Returns how many samples both have. A stream's chunk counts only after the same chunks.
std::size_t add_shared_samples(const SavedAnswers& before, const SavedAnswers& now,
                               AnswerTally& tally) {
  std::map<std::string_view, const SavedAnswer*> by_data;
  for (const SavedAnswer& one : before.samples) by_data.emplace(one.data, &one);
  std::size_t shared = 0;
  for (const SavedAnswer& own : now.samples) {
    const SavedAnswer* wanted = by_data.contains(own.data) ? by_data.at(own.data) : nullptr;
    if (before.is_stream) {
      if (shared == before.samples.size() || before.samples[shared].data != own.data) break;
      wanted = &before.samples[shared];
    }
    if (wanted == nullptr) continue;
    tally.add(answer_saved_in(*wanted), answer_saved_in(own), nullptr);
    ++shared;
  }
  return shared;
}

}  // namespace

AnswerSaver::AnswerSaver(const Reference& reference, std::span<const NamedTensor> first,
                         std::size_t samples)
    : heads_(reference.heads) {
  const TaskFacts& facts = reference.facts;
  for (const NamedTensor& output : reference.heads.empty() ? first : first.first(0)) {
    const auto survey = reference.surveys.find(output.name);
    const bool is_random = survey != reference.surveys.end() && survey->second.is_random;
    if (holds_numbers(output.tensor) && !is_random)
      heads_.push_back({signal_in(0, facts.is_stream), {output.name}});
  }
  for (const Reference::Head& head : heads_) {
    const bool is_main = saved.empty() && !reference.heads.empty();
    saved.push_back({head.task->kind, is_main ? std::nullopt : std::optional(head.outputs.front()),
                     is_main ? facts.class_names : Words(), facts.is_stream, samples});
  }
}

bool AnswerSaver::is_full() const { return bytes_ >= kMostSavedBytes || heads_.empty(); }

void AnswerSaver::add(const std::string& data, std::span<const NamedTensor> outputs,
                      const Tensor* mask) {
  constexpr std::size_t kBytesAround = 256;
  for (std::size_t i = 0; i < heads_.size(); ++i) {
    std::vector<const Tensor*> tensors;
    for (const std::string& name : heads_[i].outputs) {
      const auto found = std::ranges::find(outputs, name, &NamedTensor::name);
      if (found != outputs.end()) tensors.push_back(&found->tensor);
    }
    if (tensors.size() < heads_[i].outputs.size()) continue;
    SampleOutputs given(tensors);
    given.mask = mask;
    const SavedAnswer& one = saved[i].samples.emplace_back(
        saved_form(data, heads_[i].task->answer(given), saved[i].task));
    bytes_ += kBytesAround + one.classes.size() + one.values.size() + one.boxes.size() +
              one.faint_boxes.size() + one.text.value_or("").size();
  }
}

HeldAnswers held_to(std::span<const SavedAnswers> earlier, std::span<const SavedAnswers> later) {
  HeldAnswers worst{.remark = "the baseline's model gave no answer on this data"};
  const auto rank = [](const std::optional<Agreement>& of) {
    return of ? std::pair(of->lost_classes.empty(), of->agreement.value_or(2))
              : std::pair(true, 3.0);
  };
  for (const SavedAnswers& before : earlier) {
    auto now = std::ranges::find(later, before.output, &SavedAnswers::output);
    // An output may have been renamed.
    if (now == later.end() && later.size() == earlier.size())
      now = later.begin() + (&before - earlier.data());
    if (now == later.end() || now->task != before.task) {
      return {.remark = fmt::format("it no longer gives the baseline's answers ({})",
                                    before.output.value_or(name_of(before.task))),
              .are_lost = true};
    }
    const auto tally = tally_for(before);
    const std::size_t shared = add_shared_samples(before, *now, *tally);
    if (shared == 0) {
      return {.remark =
                  "the baseline has answers to other data, or to data that was prepared "
                  "otherwise. If you meant that change, save it again",
              .are_to_other_data = true};
    }
    Agreement answers = tally->agreement();
    if ((!answers.agreement && answers.answers_added.value_or(0) == 0) ||
        rank(answers) >= rank(worst.answers))
      continue;
    worst = {std::move(answers), before.output ? fmt::format(" in '{}'", *before.output) : ""};
    if (shared < now->sample_count)
      worst.remark += fmt::format(", on {} of the {} samples", shared, now->sample_count);
  }
  return worst;
}

}  // namespace ort_runner
