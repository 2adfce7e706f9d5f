#include <fmt/format.h>

#include <numeric>

#include "analysis/judge/numbers.hpp"
#include "analysis/tasks/classes.hpp"
#include "analysis/tasks/clues.hpp"
#include "analysis/tasks/kept_answers.hpp"
#include "analysis/tasks/vectors.hpp"
#include "core/error.hpp"
#include "core/hash.hpp"

namespace ort_runner {
namespace {

using UnitVector = std::vector<float>;

// Empty if it has no direction.
UnitVector unit_vector(const Answer& answer, std::size_t row) {
  const auto width = static_cast<std::size_t>(answer.shape.empty() ? 0 : answer.shape.back());
  if ((row + 1) * width > answer.values.size()) return {};
  const auto values = std::span(answer.values).subspan(row * width, width);
  const double length =
      std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0));
  UnitVector unit;
  if (!std::isfinite(length) || length == 0) return unit;
  for (const double value : values) unit.push_back(static_cast<float>(value / length));
  return unit;
}

// Below -1 if either has no direction. Several sums let the compiler use vector instructions.
float likeness_of(const UnitVector& a, const UnitVector& b) {
  if (a.empty() || a.size() != b.size()) return -2;
  std::array<float, 8> sums{};
  const float* x = a.data();
  const float* y = b.data();
  std::size_t i = 0;
  for (; i + sums.size() <= a.size(); i += sums.size()) {
    for (std::size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += x[i + lane] * y[i + lane];
  }
  return std::inner_product(x + i, x + a.size(), y + i, std::reduce(sums.begin(), sums.end()));
}

// Each side finds a sample's nearest neighbours among its own embeddings. To bound time and memory,
// they are sought in an even draw of the samples, and one that leaves the draw is judged then.
class EmbeddingTally : public AnswerTally {
 public:
  double add(const Answer& reference, const Answer& own, const Answer* label) override {
    constexpr std::size_t kMostHeld = 2048;
    const auto rows =
        static_cast<std::size_t>(reference.shape.empty() ? 0 : reference.shape.front());
    double least = 1;
    finished_.reset();
    for (std::size_t row = 0; row < rows; ++row) {
      Point point{unit_vector(reference, row), unit_vector(own, row),
                  label != nullptr ? label->classes.at(row) : kVoidClass};
      if (point.wanted != point.got)
        least = std::min<double>(least, likeness_of(point.wanted, point.got));
      if (++seen_ <= kMostHeld) {
        held_.push_back(std::move(point));
        continue;
      }
      if (const std::size_t place = seed_for_name(seen_, "embedding") % seen_; place < kMostHeld)
        std::swap(point, held_[place]);
      judge(point, counts_);
    }
    return std::max(least, 0.0);
  }

  Agreement agreement() const override {
    return finished().kept.result(TaskKind::kEmbedding, "neighbours");
  }

  std::optional<TaskScore> score(bool is_reference) const override {
    if (std::ranges::all_of(held_, [](const Point& one) { return one.label == kVoidClass; }))
      return std::nullopt;
    const Counts& all = finished();
    return all.right_or_not.score("neighbour_accuracy", all.right / all.right_or_not.rows(),
                                  is_reference);
  }

 private:
  struct Point {
    UnitVector wanted;
    UnitVector got;
    std::int64_t label = kVoidClass;
  };
  struct Counts {
    KeptAnswers kept;
    RowChanges right_or_not;
    double right = 0;
  };

  void judge(const Point& point, Counts& counts) const {
    constexpr float kTie = 1e-6F;
    std::vector<std::size_t> others;
    std::vector<float> wanted(held_.size());
    std::vector<float> got(held_.size());
    for (std::size_t i = 0; i < held_.size(); ++i) {
      if (&held_[i] == &point) continue;
      others.push_back(i);
      wanted[i] = likeness_of(point.wanted, held_[i].wanted);
      got[i] = likeness_of(point.got, held_[i].got);
    }
    if (others.empty()) return;
    const auto count = std::clamp<std::ptrdiff_t>(std::ssize(held_) / 10, 1, 10);
    const auto nearest = [&](const std::vector<float>& likeness) {
      std::vector<std::size_t> best(static_cast<std::size_t>(count));
      std::ranges::partial_sort_copy(others, best, [&](std::size_t a, std::size_t b) {
        return std::pair(-likeness[a], a) < std::pair(-likeness[b], b);
      });
      return best;
    };
    const std::vector<std::size_t> before = nearest(wanted);
    const std::vector<std::size_t> after = nearest(got);
    const auto is_near = [&](std::size_t i) { return wanted[i] >= wanted[before.back()] - kTie; };
    // In a space that is turned as a whole, it would find nothing in the reference's index.
    const bool is_in_place =
        likeness_of(point.wanted, point.got) + kTie >=
        std::reduce(wanted.begin(), wanted.end()) / static_cast<float>(others.size());
    const auto is_kept = [&](std::size_t i) { return is_in_place && is_near(i) && got[i] > -2; };
    // Where all are equally near, no answer could be wrong.
    if (!std::ranges::all_of(others, is_near))
      counts.kept.add(static_cast<double>(count),
                      static_cast<double>(std::ranges::count_if(after, is_kept)));
    if (point.label == kVoidClass) return;
    const bool was_right = !point.wanted.empty() && held_[before.front()].label == point.label;
    const bool is_right = !point.got.empty() && held_[after.front()].label == point.label;
    counts.right += is_right ? 1 : 0;
    counts.right_or_not.add(1, was_right && !is_right ? 1 : 0, is_right && !was_right ? 1 : 0);
  }

  const Counts& finished() const {
    if (finished_) return *finished_;
    Counts& all = finished_.emplace(counts_);
    for (const Point& point : held_) judge(point, all);
    return all;
  }

  std::vector<Point> held_;
  std::size_t seen_ = 0;
  Counts counts_;  // of those that are no longer held
  mutable std::optional<Counts> finished_;
};

class EmbeddingTask : public Task {
 public:
  Answer answer(SampleOutputs outputs) const override {
    const Tensor& tensor = *outputs[read.front()];
    const Shape& shape = tensor.shape();
    if (tensor.count() == 0 || !holds_numbers(tensor)) return {};
    const auto rows = static_cast<std::size_t>(shape.size() > 1 ? shape[0] : 1);
    const auto tokens =
        static_cast<std::size_t>(shape.size() == 3 && !pooling.empty() ? shape[1] : 1);
    const std::size_t width = tensor.count() / rows / tokens;
    const bool has_mask =
        tokens > 1 && outputs.mask != nullptr && outputs.mask->count() == rows * tokens;
    Answer answer{.shape = {static_cast<std::int64_t>(rows), static_cast<std::int64_t>(width)}};
    answer.values.resize(rows * width);
    const Numbers values(tensor);
    for (std::size_t row = 0; row < rows; ++row) {
      std::vector<std::size_t> pooled;
      for (std::size_t token = row * tokens; token < (row + 1) * tokens; ++token) {
        if (has_mask && element_at(*outputs.mask, token) == 0) continue;
        if (pooling == "last") pooled.clear();
        if (pooling != "first" || pooled.empty()) pooled.push_back(token);
      }
      for (const std::size_t token : pooled) {
        for (std::size_t i = 0; i < width; ++i)
          answer.values[(row * width) + i] +=
              values[(token * width) + i] / static_cast<double>(pooled.size());
      }
    }
    return answer;
  }

  Answer label(const Tensor& given, const Answer& reference, std::size_t sample) const override {
    if (reference.shape.empty() || std::cmp_not_equal(given.count(), reference.shape.front())) {
      throw bad_input("sample {} has {}. Give one class for each embedding, or leave out --labels.",
                      sample, count_text(given.count(), "label"));
    }
    Answer label;
    for (std::size_t i = 0; i < given.count(); ++i) {
      label.text =
          holds_numbers(given) ? fmt::format("{}", element_at(given, i)) : given.strings()[i];
      label.classes.push_back(class_of_text(*label.text));
    }
    return label;
  }

  std::unique_ptr<AnswerTally> tally() const override { return embedding_tally(); }

  // Between the two directions.
  double distance(SampleOutputs reference, SampleOutputs own) const override {
    const Answer wanted = answer(reference);
    const Answer got = answer(own);
    if (wanted.shape != got.shape) return 1;
    double most = 0;
    for (std::size_t row = 0; !wanted.shape.empty() && std::cmp_less(row, wanted.shape[0]); ++row) {
      const UnitVector a = unit_vector(wanted, row);
      const UnitVector b = unit_vector(got, row);
      if (a.size() != b.size()) return 1;
      double squares = 0;
      for (std::size_t i = 0; i < a.size(); ++i) squares += (a[i] - b[i]) * (a[i] - b[i]);
      most = std::max(most, std::sqrt(squares / 2));
    }
    return most;
  }

  std::string pooling;  // empty for an output that is pooled already
};

// The higher, the likelier that it is the embedding that users take. 0 for none.
int rank_as_embedding(const OutputClues& output, bool is_alone) {
  const Shape& shape = output.shape;
  if (!holds_floats(output.tensor) || shape.empty() || shape.back() < 8 ||
      output.is_called("logit prob"))
    return 0;
  if (shape.size() == 3) {
    if (!output.is_called("hidden embed")) return 0;
    // A language encoder's own pooler is trained for another purpose.
    if (output.has_tokens(shape[1])) return 3;
    return output.picture() != nullptr ? 1 : 0;
  }
  if (shape.size() > 3) return 0;
  if (output.is_called("emb")) return 4;
  const bool is_normalised = output.last_operator == "LpNormalization" ||
                             (is_alone && output.last_operator == "Div" && shape.back() % 64 == 0);
  if (output.is_called("pool feat vector") || is_normalised) return 2;
  const bool is_of_media =
      output.picture() != nullptr || output.facts.mask_input || output.facts.has_gate_on_answers;
  return is_alone && is_of_media && shape.back() % 64 == 0 && shape.back() >= 128 &&
                 !output.has_tokens(shape.back())
             ? 1
             : 0;
}

}  // namespace

std::unique_ptr<AnswerTally> embedding_tally() { return std::make_unique<EmbeddingTally>(); }

std::shared_ptr<Task> find_embedding(const TaskEvidence& evidence) {
  std::shared_ptr<EmbeddingTask> best;
  int best_rank = evidence.facts.asked ? -1 : 0;
  for (const OutputClues& output : OutputClues::of(evidence)) {
    const int rank =
        rank_as_embedding(output, evidence.outputs.size() == 1 && evidence.label == nullptr);
    if (rank <= best_rank || !holds_numbers(output.tensor)) continue;
    best_rank = rank;
    best = std::make_shared<EmbeddingTask>();
    best->kind = TaskKind::kEmbedding;
    best->read = {output.place};
    best->reason = fmt::format("'{}' has the {} of an embedding", output.name,
                               output.is_called("emb pool feat vector") ? "name" : "form");
    if (output.shape.size() != 3) continue;
    // A vision transformer puts a token for the whole picture before its square of patches.
    const double side = std::sqrt(static_cast<double>(output.shape[1] - 1));
    best->pooling =
        output.picture() != nullptr && side == std::floor(side) ? "first" : evidence.facts.pooling;
    best->reason = fmt::format("'{}' has a vector for each token, of which the {} is taken",
                               output.name, best->pooling);
  }
  return best;
}

}  // namespace ort_runner
