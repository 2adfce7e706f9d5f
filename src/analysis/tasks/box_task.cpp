#include "analysis/tasks/box_task.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/tasks/box_layout.hpp"
#include "analysis/tasks/box_match.hpp"
#include "analysis/tasks/box_precision.hpp"
#include "core/error.hpp"
#include "spec/picture_size.hpp"

namespace ort_runner {
namespace {

// Both sides against the labels, under one way to number the labels' classes.
struct BoxScores {
  BoxPrecision reference;
  BoxPrecision own;
  RowChanges changes;  // in which labelled boxes are found with confidence
  double found = 0;    // by the reference
};

double mean_over_overlaps(const BoxPrecision::ByOverlap& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

// A label's `values` are its picture's place in COCO's order, that picture's edges in the input,
// the input's width and height, and whether its `classes` are a second numbering.
class BoxTally final : public AnswerTally {
 public:
  BoxTally(Words class_names, bool is_stream, bool is_detr)
      : names_(std::move(class_names)), is_detr_(is_detr), kept_(is_stream) {}

  double add(const Answer& reference, const Answer& own, const Answer* label) override {
    if (label != nullptr) {
      std::vector<Box> truths = label->boxes;
      add_scores(reference, own, truths, label->values, scores_[0]);
      for (std::size_t i = 0; i < label->classes.size(); ++i) truths[i].label = label->classes[i];
      if (label->values[7] != 0) add_scores(reference, own, truths, label->values, scores_[1]);
    }
    return count_kept_boxes(reference, own, kept_);
  }

  Agreement agreement() const override { return kept_.result(TaskKind::kBoxes, "boxes", names_); }

  std::optional<TaskScore> score(bool is_reference) const override {
    const BoxScores& scores = fitting_scores();
    const auto own = scores.own.means();
    auto score = scores.changes.score("map", mean_over_overlaps(own[0]), is_reference);
    if (!score) return score;
    score->others = {{"map_50", own[0][0]}, {"map_75", own[0][5]}};
    if (is_reference) return score;
    std::vector<double> drops;
    for (const auto& reference : scores.reference.means())
      drops.push_back(mean_over_overlaps(reference) - mean_over_overlaps(own.at(drops.size())));
    // The jackknife cannot see what might have changed in a few samples, and happened not to.
    const Interval spread = jackknife_interval(drops[0], std::span(drops).subspan(1));
    const double unseen = drop_interval(0, 0, score->effective_rows.value()).high;
    score->drop = drops[0];
    score->drop_low = std::max(std::min(spread.low, drops[0] - unseen), -1.0);
    score->drop_high = std::min(std::max(spread.high, drops[0] + unseen), 1.0);
    return score;
  }

  std::optional<std::string> doubt_about_labels() const override {
    const BoxScores& scores = fitting_scores();
    if (scores.found * 10 >= scores.changes.rows()) return std::nullopt;
    return fmt::format("the reference finds only {} of the {} labelled boxes", scores.found,
                       scores.changes.rows());
  }

 private:
  const BoxScores& fitting_scores() const {
    return scores_.at(scores_[1].found > scores_[0].found ? 1 : 0);
  }

  // As each family's own code brings them back to the picture.
  std::vector<Box> placed(const Answer& answer, const std::vector<double>& place) const {
    const Box picture{0, 1, place[1], place[2], place[3], place[4]};
    if (is_detr_) return in_pixels(all_boxes_of(answer), picture);
    std::vector<Box> boxes = in_pixels(all_boxes_of(answer), {0, 1, 0, 0, place[5], place[6]});
    for (Box& box : boxes) {
      for (double* x : {&box.left, &box.right}) *x = std::clamp(*x, picture.left, picture.right);
      for (double* y : {&box.top, &box.bottom}) *y = std::clamp(*y, picture.top, picture.bottom);
    }
    return boxes;
  }

  void add_scores(const Answer& reference, const Answer& own, const std::vector<Box>& truths,
                  const std::vector<double>& place, BoxScores& scores) const {
    std::vector<Box> single = truths;
    std::erase_if(single, [](const Box& box) { return box.is_crowd; });
    const auto found_by = [&](const Answer& answer, BoxPrecision& precision) {
      const std::vector<Box> boxes = placed(answer, place);
      precision.add(boxes, truths, static_cast<std::uint32_t>(to_integer(place[0])));
      return pair_boxes(single, std::span(boxes).first(answer.boxes.size()));
    };
    const BoxPairs now = found_by(own, scores.own);
    const BoxPairs before = &reference == &own ? now : found_by(reference, scores.reference);
    double lost = 0;
    double gained = 0;
    for (std::size_t i = 0; i < single.size(); ++i) {
      scores.found += before[i] ? 1 : 0;
      if (before[i].has_value() != now[i].has_value()) ++(before[i] ? lost : gained);
    }
    scores.changes.add(static_cast<double>(single.size()), lost, gained);
  }

  Words names_;
  bool is_detr_;
  KeptAnswers kept_;
  std::array<BoxScores, 2> scores_;
};

class BoxTask final : public Task {
 public:
  BoxTask(std::vector<BoxLayout> layouts, const TaskEvidence& evidence)
      : layouts_(std::move(layouts)),
        names_(evidence.facts.class_names),
        is_stream_(evidence.facts.is_stream),
        has_labels_(evidence.label != nullptr),
        input_size_(picture_size_in(evidence.facts.input_shapes)) {
    const BoxLayout& layout = layouts_.front();
    kind = TaskKind::kBoxes;
    reason = layout.reason;
    counts_vary = !layout.needs_nms && !layout.is_detr();
    const Shape& edges = evidence.outputs[layout.edges.output].tensor.shape();
    for (std::size_t i = 0; i < evidence.outputs.size(); ++i) {
      const auto& [name, tensor, container, rest] = evidence.outputs[i];
      const bool is_read = i == layout.edges.output || i == layout.scores.output ||
                           (layout.labels && i == layout.labels->output);
      // A count of the boxes, or a mask for each, cannot be compared value by value.
      const bool goes_with_boxes =
          counts_vary && (tensor.count() == 1 || (edges.size() == 2 && !tensor.shape().empty() &&
                                                  tensor.shape().front() == edges.front()));
      if (is_read || goes_with_boxes) read.push_back(i);
      if (!is_read && goes_with_boxes && tensor.count() != 1)
        reason += fmt::format("; '{}' is not judged", name);
    }
  }

  Answer answer(SampleOutputs outputs) const override {
    const BoxLayout& layout = layout_of(outputs);
    const double for_scores = layout.needs_nms ? 0.001 : 0;
    Answer answer;
    for (const Box& box :
         layout.boxes(outputs, has_labels_ ? for_scores : layout.threshold() - kHairOfConfidence))
      (box.score > layout.threshold() ? answer.boxes : answer.faint_boxes).push_back(box);
    return answer;
  }

  // Eight columns are those of inputs/labels/box_labels.hpp.
  Answer label(const Tensor& given, const Answer& /*reference*/,
               std::size_t sample) const override {
    const std::size_t width =
        given.shape().empty() ? 0 : static_cast<std::size_t>(given.shape().back());
    const bool is_framed = width == 8 && given.count() > 0;
    if (!holds_numbers(given) || (width != 5 && !is_framed)) {
      throw bad_input(
          "the label of sample {} is {}, but the model finds boxes. Give COCO's JSON, a folder of "
          "YOLO's labels, or rows of a class and a left, top, right and bottom edge.",
          sample, holds_numbers(given) ? "of shape " + shape_text(given.shape()) : "text");
    }
    const Numbers at(given);
    const auto [high, wide] = input_size_;
    Answer label{.values = {0, -HUGE_VAL, -HUGE_VAL, HUGE_VAL, HUGE_VAL, wide, high, 0}};
    if (layouts_.front().is_detr()) label.values = {0, 0, 0, wide, high, wide, high, 0};
    for (std::size_t i = 0; is_framed && i < width; ++i) label.values[i] = at[i];
    for (std::size_t i = is_framed ? width : 0; i < given.count(); i += width) {
      if (at[i] < 0) continue;  // padding
      label.boxes.push_back({to_integer(at[i]), 1, at[i + 1], at[i + 2], at[i + 3], at[i + 4],
                             is_framed && at[i + 5] != 0});
      label.classes.push_back(to_integer(at[is_framed ? i + 6 : i]));
    }
    return label;
  }

  std::unique_ptr<AnswerTally> tally() const override {
    return std::make_unique<BoxTally>(names_, is_stream_, layouts_.front().is_detr());
  }

  // Each box weighs what it has above a low confidence, so that none comes or goes with a jump.
  double distance(SampleOutputs reference, SampleOutputs own) const override {
    const double threshold = layouts_.front().threshold();
    const double floor = threshold / 5;
    const std::vector<Box> wanted = layout_of(reference).boxes(reference, floor);
    const std::vector<Box> found = layout_of(own).boxes(own, floor);
    double before = 0;
    double now = 0;
    double common = 0;
    const BoxPairs pairs = pair_boxes(wanted, found);
    for (const Box& box : found) now += box.score - floor;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      before += wanted[i].score - floor;
      if (const auto j = pairs[i]) {
        common +=
            (std::min(wanted[i].score, found[*j].score) - floor) * overlap_of(wanted[i], found[*j]);
      }
    }
    return std::max(before + now - (2 * common), 0.0) / std::max(before + now - common, threshold);
  }

 private:
  const BoxLayout& layout_of(SampleOutputs outputs) const {
    const auto fits = [&](const BoxLayout& layout) { return layout.fits_rows(outputs); };
    const auto found = layouts_.size() > 1 ? std::ranges::find_if(layouts_, fits) : layouts_.end();
    return found == layouts_.end() ? layouts_.front() : *found;
  }

  std::vector<BoxLayout> layouts_;
  Words names_;
  bool is_stream_;
  bool has_labels_;
  std::pair<double, double> input_size_;
};

}  // namespace

std::unique_ptr<AnswerTally> box_tally(Words class_names, bool is_stream) {
  return std::make_unique<BoxTally>(std::move(class_names), is_stream, false);
}

std::shared_ptr<Task> find_boxes(const TaskEvidence& evidence) {
  std::vector<BoxLayout> layouts = find_box_layouts(evidence);
  if (layouts.empty()) return nullptr;
  auto task = std::make_shared<BoxTask>(std::move(layouts), evidence);
  const auto is_asked_for = [&](std::size_t i) {
    return evidence.outputs[i].name == evidence.facts.output;
  };
  return !evidence.facts.output || std::ranges::any_of(task->read, is_asked_for) ? task : nullptr;
}

}  // namespace ort_runner
