#include <fmt/format.h>

#include <numeric>

#include "analysis/judge/numbers.hpp"
#include "analysis/tasks/classes.hpp"
#include "analysis/tasks/clues.hpp"
#include "model/graph.hpp"

namespace ort_runner {
namespace {

// What speaks for an output, the strongest last.
enum class ClassClue : std::uint8_t { kNone, kAsked, kShape, kName, kGraph, kItself };

struct ClassGuess {
  ClassClue clue = ClassClue::kNone;
  std::string reason;
  ClassForm form;
  TaskKind kind = TaskKind::kClasses;
};

// Height and width.
std::pair<std::int64_t, std::int64_t> sides_of(const Shape& shape, bool has_channels_last) {
  return has_channels_last ? std::pair(shape[1], shape[2]) : std::pair(shape[2], shape[3]);
}

std::size_t axis_of_classes(const OutputClues& output) {
  const Shape& shape = output.shape;
  if (shape.size() < 3) return shape.size() - 1;
  const std::size_t last = shape.size() - 1;
  const auto named = std::ssize(output.facts.class_names);
  if ((shape[1] == named) != (shape[last] == named)) return shape[1] == named ? 1 : last;
  if (shape.size() == 3)
    return output.has_tokens(shape[2]) && !output.has_tokens(shape[1]) && shape[1] > 1 ? 1 : 2;
  const Shape* picture = output.picture();
  // A map's sides are more alike than a side and the number of classes.
  if (picture == nullptr || shape.size() > 4)
    return std::abs(shape[1] - shape[2]) >= std::abs(shape[last] - shape[last - 1]) ? 1 : last;
  // The layout in which the map has the picture's proportions, and else the picture's own.
  const bool is_last = (*picture)[3] < (*picture)[1];
  const auto misfit = [&, sides = sides_of(*picture, is_last)](bool has_channels_last) {
    const auto [height, width] = sides_of(shape, has_channels_last);
    return std::abs(std::log(static_cast<double>(height * sides.second) /
                             static_cast<double>(width * sides.first)));
  };
  return (misfit(!is_last) < misfit(is_last)) != is_last ? last : 1;
}

// Going by its first row: whether the scores, or else their exponentials, add up to 1.
bool adds_up_to_one(const OutputClues& output, std::size_t axis, bool are_logarithms) {
  const Shape& shape = output.shape;
  if (shape[axis] < 2) return false;
  const auto stride = std::reduce(shape.begin() + static_cast<std::ptrdiff_t>(axis) + 1,
                                  shape.end(), std::int64_t{1}, std::multiplies());
  double sum = 0;
  for (std::int64_t i = 0; i < shape[axis]; ++i) {
    const double value = element_at(output.tensor, static_cast<std::size_t>(i * stride));
    if (value < 0 && !are_logarithms) return false;
    sum += are_logarithms ? std::exp(value) : value;
  }
  return std::abs(sum - 1) < (are_logarithms ? 0.002 : 0.02);
}

// For logits that nothing names: those of a picture, or of each of its pixels.
bool has_shape_of_logits(const OutputClues& output, std::size_t axis) {
  const Shape& shape = output.shape;
  const Shape* picture = output.picture();
  const bool is_gated = output.facts.has_gate_on_answers;
  if (shape.size() <= 2) {
    // Embeddings come in multiples of 64, and coordinates are positive or small.
    const Extent extent = extent_of(output.tensor);
    return shape[axis] % 64 != 0 && (is_gated || (picture != nullptr && shape[axis] > 4 &&
                                                  extent.least < 0 && extent.most > 2));
  }
  if (picture == nullptr || shape.size() != 4) return false;
  const bool is_last = (*picture)[3] < (*picture)[1];
  return sides_of(shape, axis == 3) == sides_of(*picture, is_last) && shape[axis] != 3 &&
         shape[axis] != (*picture)[is_last ? 3 : 1] &&
         (is_gated || contains(output.last_operator, "Conv") || output.last_operator == "Add");
}

// The form and the kind that the output has if it is class scores.
ClassGuess as_scores(const OutputClues& output, const Tensor* label) {
  const std::string& op = output.last_operator;
  ClassGuess guess;
  ClassForm& form = guess.form;
  form.axis = axis_of_classes(output);
  const std::int64_t width = output.shape[form.axis];
  const auto rows = static_cast<std::int64_t>(output.tensor.count()) / width;
  if (output.shape.size() > 2 && rows > output.shape[0]) guess.kind = TaskKind::kSegments;
  const bool is_sigmoid = contains(op, "Sigmoid");
  const bool is_linear = is_one_of(op, "Gemm MatMul Add Conv") || output.is_called("logit");
  if (is_sigmoid || adds_up_to_one(output, form.axis, false) ||
      ((output.is_called("prob") || (width == 1 && !is_linear)) &&
       extent_of(output.tensor).may_be_probabilities()))
    form.values = ClassForm::kProbabilities;
  const bool has_one_label = label != nullptr && std::cmp_equal(label->count(), rows);
  form.is_multi_label = width > 1 && guess.kind == TaskKind::kClasses && !has_one_label &&
                        (is_sigmoid || output.facts.is_multi_label);
  return guess;
}

ClassGuess guess_of_scores(const OutputClues& output, const Tensor* label) {
  using enum ClassClue;
  const TaskFacts& facts = output.facts;
  const std::string& op = output.last_operator;
  ClassGuess guess = as_scores(output, label);
  const ClassForm& form = guess.form;
  const std::int64_t width = output.shape[form.axis];
  const bool is_sigmoid = contains(op, "Sigmoid");
  const bool adds_up =
      adds_up_to_one(output, form.axis, false) || adds_up_to_one(output, form.axis, true);
  const auto because = [&](ClassClue clue, std::string reason) {
    std::tie(guess.clue, guess.reason) = std::pair(clue, std::move(reason));
    return guess;
  };
  if (output.is_called("embed hidden feat pool state box point landmark coord audio wav depth "
                       "atten latent vector quer"))
    return guess;
  if (width == 1 || is_sigmoid) {
    // A lone logit may be a reranker's or a regression's, and many sigmoids may be a picture.
    if (guess.kind == TaskKind::kSegments) return guess;
    if (is_sigmoid && (width == 1 || output.is_called("prob class label score pred tag") ||
                       facts.is_multi_label || std::ssize(facts.class_names) == width))
      return because(kGraph, "its last operator is " + op);
    if (output.is_called("prob") && form.values == ClassForm::kProbabilities)
      return because(kName, fmt::format("'{}' is a probability", output.name));
    return guess;
  }
  if (contains(op, "Softmax") && (adds_up || !holds_floats(output.tensor)))
    return because(kGraph, "its last operator is " + op);
  if (op.ends_with("Classifier")) return because(kGraph, "its last operator is " + op);
  if (std::ssize(facts.class_names) == width && (width > 2 || output.is_called("logit")))
    return because(kGraph, fmt::format("'{}' has a score for each of the model's {} named classes",
                                       output.name, width));
  if (output.is_called("logit prob class") ||
      (guess.kind == TaskKind::kSegments && output.is_called("seg")))
    return because(kName, fmt::format("'{}' is named as class scores are", output.name));
  if (adds_up) return because(kName, fmt::format("the scores in '{}' add up to 1", output.name));
  if (holds_floats(output.tensor) && has_shape_of_logits(output, form.axis))
    return because(kShape, fmt::format("'{}' has the shape of class scores", output.name));
  return guess;
}

ClassGuess guess_of_classes(const OutputClues& output, const Tensor* label) {
  const Tensor& tensor = output.tensor;
  const bool is_named = output.is_called("label class pred seg mask");
  const bool is_picked = output.last_operator == "ArgMax";
  // Narrow integers may be quantised scores.
  const bool are_scores =
      holds_floats(tensor) || (holds_numbers(tensor) && element_bits(tensor.type()) <= 16 &&
                               tensor.type() != ElementType::kBool && !is_named &&
                               (label == nullptr || label->count() != tensor.count()));
  if (are_scores && !is_picked) return guess_of_scores(output, label);
  ClassGuess guess{.form = {ClassForm::kClassesThemselves, kMaxRank}};
  if (output.shape.size() > 1 && std::cmp_greater(tensor.count(), output.shape[0]))
    guess.kind = TaskKind::kSegments;
  // The five best classes of one sample are not a class for each of its tokens.
  const bool is_list = guess.kind == TaskKind::kSegments && output.shape.size() == 2 &&
                       !output.has_tokens(output.shape[1]);
  if (is_picked || (!is_list && (is_named || contains(output.last_operator, "Classifier") ||
                                 !holds_numbers(tensor)))) {
    guess.clue = ClassClue::kItself;
    guess.reason = fmt::format("'{}' holds the classes themselves", output.name);
  }
  return guess;
}

bool suits_label(const OutputClues& output, const ClassGuess& guess, const Tensor& label) {
  const std::size_t all = output.tensor.count();
  const std::size_t width = guess.form.axis < output.shape.size()
                                ? static_cast<std::size_t>(output.shape[guess.form.axis])
                                : 1;
  const auto sides =
      std::ranges::count_if(label.shape(), [](std::int64_t size) { return size > 1; });
  return label.count() == all / width || label.count() == all ||
         (guess.kind == TaskKind::kSegments && output.shape.size() > 2 && sides > 1);
}

std::shared_ptr<ClassTask> task_of_guess(const OutputClues& output, const ClassGuess& guess) {
  auto task = std::make_shared<ClassTask>();
  task->kind = output.facts.asked.value_or(guess.kind);
  task->reason = guess.reason;
  task->read = {output.place};
  task->form = guess.form;
  task->form.is_multi_label &= task->kind == TaskKind::kClasses;
  task->output_name = output.name;
  task->gives_text = !holds_numbers(output.tensor);
  const bool is_lone = guess.form.axis < output.shape.size() && output.shape[guess.form.axis] == 1;
  if (!task->gives_text && (!is_lone || output.facts.class_names.size() == 2))
    task->class_names = output.facts.class_names;
  task->is_stream = output.facts.is_stream;
  return task;
}

// Extractive question answering picks the first and the last token of its answer.
std::shared_ptr<Task> find_span(const std::vector<OutputClues>& outputs) {
  const auto called = [&](std::string_view word) {
    return std::ranges::find_if(outputs, [&](const OutputClues& one) {
      return one.is_called(word) && holds_floats(one.tensor) && one.shape.size() == 2 &&
             one.has_tokens(one.shape[1]);
    });
  };
  const auto start = called("start");
  const auto end = called("end");
  if (start == outputs.end() || end == outputs.end() || start == end) return nullptr;
  auto task = task_of_guess(
      *start, {.reason = fmt::format("'{}' and '{}' each pick a token", start->name, end->name),
               .form = {.axis = 1, .picks_tokens = true}});
  task->read.push_back(end->place);
  task->class_names.clear();
  return task;
}

}  // namespace

std::shared_ptr<Task> find_classes(const TaskEvidence& evidence, bool is_wanted) {
  const TaskFacts& facts = evidence.facts;
  const std::vector<OutputClues> outputs = OutputClues::of(evidence);
  if (auto span = facts.asked != TaskKind::kSegments ? find_span(outputs) : nullptr) return span;
  // The classes of a detector's candidates are not its answers.
  if (!is_wanted && (facts.has_nms || std::ranges::any_of(outputs, [](const auto& one) {
                       return one.is_called("box");
                     })))
    return nullptr;
  std::shared_ptr<ClassTask> best;
  std::shared_ptr<ClassTask> scores;
  std::pair<bool, ClassClue> best_rank;
  for (const OutputClues& output : outputs) {
    ClassGuess guess = guess_of_classes(output, evidence.label);
    if (evidence.label != nullptr && !suits_label(output, guess, *evidence.label)) continue;
    if (guess.clue == ClassClue::kNone && !is_wanted) continue;
    if (guess.clue == ClassClue::kNone) {
      guess.clue = guess.form.values == ClassForm::kClassesThemselves ? ClassClue::kAsked
                                                                      : ClassClue::kShape;
      guess.reason = fmt::format("'{}' suits the labels", output.name);
    }
    const auto task = task_of_guess(output, guess);
    if (!scores && guess.clue >= ClassClue::kName && guess.clue != ClassClue::kItself)
      scores = task;
    const std::pair rank(facts.asked == guess.kind, guess.clue);
    if (rank > best_rank) std::tie(best, best_rank) = std::pair(task, rank);
  }
  if (best && best->form.values == ClassForm::kClassesThemselves) best->of_scores = scores;
  return best;
}

}  // namespace ort_runner
