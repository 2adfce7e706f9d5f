#include <fmt/format.h>

#include "analysis/accuracy/shares.hpp"
#include "analysis/judge/numbers.hpp"
#include "analysis/tasks/clues.hpp"
#include "analysis/tasks/vectors.hpp"
#include "core/error.hpp"

namespace ort_runner {
namespace {

struct SignalEnergy {
  SignalEnergy() = default;
  SignalEnergy(std::span<const double> wanted, std::span<const double> got) {
    for (std::size_t i = 0; i < std::max(wanted.size(), got.size()); ++i) {
      // What one side lacks is silence.
      const double a = i < wanted.size() ? wanted[i] : 0;
      const double b = i < got.size() ? got[i] : 0;
      if (std::isfinite(a)) signal += a * a;
      if (a != b && !(is_nan(a) && is_nan(b))) error += (a - b) * (a - b);
    }
  }

  // 1 less the error's size over the signal's: 0.9 at 20 dB, and 0.99 at 40 dB.
  double kept() const {
    if (error == 0) return 1;
    return error < signal ? 1 - std::sqrt(error / signal) : 0;
  }

  double signal = 0;
  double error = 0;
};

class SignalTally : public AnswerTally {
 public:
  explicit SignalTally(bool is_stream) : stretch_(is_stream ? 16 : 1) {}

  double add(const Answer& reference, const Answer& own, const Answer* /*label*/) override {
    const SignalEnergy one(reference.values, own.values);
    const std::size_t group = samples_++ / stretch_ % kJackknifeGroups;
    groups_.resize(std::max(groups_.size(), group + 1));
    groups_[group].signal += one.signal;
    groups_[group].error += one.error;
    return one.kept();
  }

  Agreement agreement() const override {
    Agreement result{.task = TaskKind::kSignal, .answers_are = "signals", .answers = samples_};
    const SignalEnergy all = without(groups_.size());
    if (all.signal == 0 && all.error == 0) return result;
    std::vector<double> others(groups_.size());
    for (std::size_t group = 0; group < groups_.size(); ++group)
      others[group] = without(group).kept();
    const auto [low, high] = jackknife_interval(all.kept(), others);
    result.agreement = all.kept();
    result.agreement_low = std::max(low, 0.0);
    result.agreement_high = high;
    result.effective_answers = static_cast<double>(samples_);
    return result;
  }

  std::optional<TaskScore> score(bool /*is_reference*/) const override { return std::nullopt; }

 private:
  SignalEnergy without(std::size_t left_out) const {
    SignalEnergy all;
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      if (group == left_out) continue;
      all.signal += groups_[group].signal;
      all.error += groups_[group].error;
    }
    return all;
  }

  std::size_t stretch_;  // neighbouring chunks are alike, so they share a group
  std::size_t samples_ = 0;
  std::vector<SignalEnergy> groups_;
};

class SignalTask : public Task {
 public:
  explicit SignalTask(bool is_stream) : is_stream_(is_stream) {}

  Answer answer(SampleOutputs outputs) const override {
    const Tensor& tensor = *outputs[read.front()];
    Answer answer{.shape = tensor.shape()};
    answer.values.resize(holds_numbers(tensor) ? tensor.count() : 0);
    const Numbers values(tensor);
    for (std::size_t i = 0; i < answer.values.size(); ++i) answer.values[i] = values[i];
    return answer;
  }

  Answer label(const Tensor& /*given*/, const Answer& /*reference*/,
               std::size_t /*sample*/) const override {
    throw bad_input(
        "the model gives a signal, which labels cannot score. Leave out --labels, or give the "
        "model's task with --task.");
  }

  std::unique_ptr<AnswerTally> tally() const override { return signal_tally(is_stream_); }

  double distance(SampleOutputs reference, SampleOutputs own) const override {
    const SignalEnergy one(answer(reference).values, answer(own).values);
    if (!std::isfinite(one.error)) return 1;
    return one.error == 0 ? 0 : std::sqrt(one.error / (one.signal + one.error));
  }

 private:
  bool is_stream_;
};

std::optional<std::string> why_a_signal(const OutputClues& output) {
  constexpr std::int64_t kShortestSound = 4000;
  const Shape& shape = output.tensor.shape();
  if (output.is_called("logit prob class embed hidden feat state cache box") ||
      output.tensor.count() < 16)
    return std::nullopt;
  if (output.is_called("audio wav enh denois spectro depth reconstr"))
    return "is named as a sound or a picture is";
  const Shape* picture = output.picture();
  if (const std::size_t axis = picture != nullptr && (*picture)[3] < (*picture)[1] ? 3 : 1;
      picture != nullptr && shape.size() == 4 && shape[2] >= (*picture)[2] &&
      (shape[axis] == 3 || shape[axis] == (*picture)[axis]))
    return "is a picture";
  if (output.facts.is_stream && !output.facts.input_shapes.empty() &&
      std::ranges::count(output.facts.input_shapes, shape) > 0)
    return "has the shape of the stream's chunks";
  const bool is_one_axis = std::cmp_equal(shape.back(), output.tensor.count());
  if (is_one_axis && shape.back() >= kShortestSound &&
      (shape.size() > 2 || std::ranges::count(output.facts.input_shapes, shape) > 0))
    return "is a waveform";
  return std::nullopt;
}

}  // namespace

std::unique_ptr<AnswerTally> signal_tally(bool is_stream) {
  return std::make_unique<SignalTally>(is_stream);
}

std::shared_ptr<Task> signal_in(std::size_t output, bool is_stream) {
  auto task = std::make_shared<SignalTask>(is_stream);
  task->kind = TaskKind::kSignal;
  task->read = {output};
  return task;
}

std::shared_ptr<Task> find_signal(const TaskEvidence& evidence) {
  std::shared_ptr<Task> any;
  for (const OutputClues& output : OutputClues::of(evidence)) {
    if (!holds_numbers(output.tensor)) continue;
    auto task = signal_in(output.place, evidence.facts.is_stream);
    if (const auto why = holds_floats(output.tensor) ? why_a_signal(output) : std::nullopt) {
      task->reason = fmt::format("'{}' {}", output.name, *why);
      return task;
    }
    if (!any && evidence.facts.asked) any = task;
  }
  return any;
}

}  // namespace ort_runner
