#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/tasks/box_layout.hpp"

namespace ort_runner {
namespace {

// Tries each output as the one that has the boxes' edges.
class BoxFinder {
 public:
  explicit BoxFinder(const TaskEvidence& evidence)
      : facts_(evidence.facts), named_(evidence.outputs) {
    for (const NamedTensor& output : named_) outputs_.push_back(&output.tensor);
    const auto task = facts_.metadata.find("task");
    if (task != facts_.metadata.end()) ultralytics_task_ = task->second;
    is_stated_ = facts_.asked == TaskKind::kBoxes || contains(facts_.architecture, "Detection") ||
                 ultralytics_task_ == "detect" || ultralytics_task_ == "segment" ||
                 ultralytics_task_ == "pose";
  }

  std::vector<BoxLayout> find() const {
    if (ultralytics_task_ == "obb") return {};  // its boxes are rotated
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      const Shape& shape = outputs_[i]->shape();
      if (!holds_floats(*outputs_[i]) || shape.size() < 2 || shape.back() == 0 ||
          !std::all_of(shape.begin(), shape.end() - 2, [](auto size) { return size == 1; }))
        continue;
      const BoxColumns rows{i, static_cast<std::size_t>(shape.back())};
      const BoxColumns columns{i, static_cast<std::size_t>(shape[shape.size() - 2]), 0, true};
      if (auto layouts = after_nms(rows); !layouts.empty()) return layouts;
      if (auto layout = beside_scores(rows)) return {*layout};
      if (shape.size() != 3 && !is_stated_) continue;
      const bool is_wide = rows.width > columns.width;
      if (auto layout = head(is_wide ? columns : rows)) return {*layout};
      if (auto layout = head(is_wide ? rows : columns)) return {*layout};
    }
    return {};
  }

 private:
  BoxCells cells(const BoxColumns& columns) const { return {outputs_, columns}; }
  bool is_called(std::size_t output, std::string_view word) const {
    return contains(lower_case(named_[output].name), word);
  }
  std::string quoted(std::size_t output) const { return "'" + named_[output].name + "'"; }

  bool lies_within(const BoxColumns& columns, std::size_t count, double least, double most) const {
    constexpr double kSlack = 1e-3;
    const BoxCells at = cells(columns);
    return at.all_rows([&](std::size_t row) {
      for (std::size_t i = 0; i < count; ++i)
        if (at(row, i) < least - kSlack || at(row, i) > most + kSlack) return false;
      return true;
    });
  }

  bool has_corners(const BoxColumns& edges) const {
    const BoxCells at = cells(edges);
    return at.all_rows(
        [&](auto row) { return at(row, 2) >= at(row, 0) && at(row, 3) >= at(row, 1); });
  }
  bool has_sizes(const BoxColumns& edges) const {
    return lies_within(edges.from(2), 2, 0, HUGE_VAL);
  }

  std::vector<BoxLayout> after_nms(const BoxColumns& rows) const {
    // The row's width, and the columns of its edges, its score and its class.
    constexpr std::array<std::array<std::size_t, 4>, 6> kOrders{
        {{6, 0, 4, 5}, {6, 2, 1, 0}, {6, 0, 5, 4}, {7, 1, 6, 5}, {7, 1, 5, 6}, {7, 3, 2, 1}}};
    const bool has_more = is_stated_ && rows.width > 7 && rows.width < cells(rows).rows;
    std::vector<BoxLayout> layouts;
    for (const auto& [width, edges, score, label] : kOrders) {
      if (width != rows.width && (!has_more || score != 4)) continue;
      const BoxLayout layout{.edges = rows.from(edges),
                             .scores = rows.from(score),
                             .labels = rows.from(label),
                             .reason = quoted(rows.output) +
                                       " has a row for each box, with its confidence and class" +
                                       unjudged(rows.width - width)};
      const bool shows_boxes = cells(rows).rows > 1 && has_corners(layout.edges) &&
                               !lies_within(layout.edges, 4, -2, 2) &&
                               !lies_within(layout.scores, 1, 0, 0);
      if ((is_stated_ || facts_.has_nms || shows_boxes) && layout.fits_rows(outputs_))
        layouts.push_back(layout);
    }
    return layouts;
  }

  struct Beside {
    std::optional<BoxColumns> scores;
    std::optional<BoxColumns> labels;
    std::optional<BoxColumns> by_class;
  };

  // What the other outputs say of each box.
  Beside beside(const BoxColumns& edges) const {
    const std::size_t count = cells(edges).rows;
    Beside found;
    auto& [scores, labels, by_class] = found;
    if (edges.width == 5) scores = edges.from(4);
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      const Shape& shape = outputs_[i]->shape();
      if (i == edges.output || !holds_numbers(*outputs_[i]) || is_called(i, "num") ||
          shape.size() > outputs_[edges.output]->shape().size())
        continue;
      const std::size_t size = outputs_[i]->count();
      const bool is_labels =
          !holds_floats(*outputs_[i]) || is_called(i, "label") || is_called(i, "class");
      if (size == count && !is_labels && !scores && lies_within({i}, 1, -1, 1)) {
        scores = BoxColumns{i};
      } else if (size == count) {
        if (!labels || is_called(i, "label") || is_called(i, "class")) labels = BoxColumns{i};
      } else if (!by_class && count > 1 && size > count && shape.size() > 1) {
        const bool is_transposed = std::cmp_not_equal(shape[shape.size() - 2], count);
        if (!is_transposed || std::cmp_equal(shape.back(), count))
          by_class = BoxColumns{i, size / count, 0, is_transposed};
      }
    }
    return found;
  }

  std::optional<BoxLayout> beside_scores(const BoxColumns& edges) const {
    const bool is_meant = is_stated_ || facts_.has_nms || is_called(edges.output, "box") ||
                          is_called(edges.output, "dets");
    if (!is_meant || edges.width < 4 || edges.width > 5) return std::nullopt;
    const auto [scores, labels, by_class] = beside(edges);
    if (scores ? edges.width == 5 && !labels && !facts_.has_nms : !by_class) return std::nullopt;
    BoxLayout layout{.edges = edges,
                     .scores = scores ? *scores : by_class.value(),
                     .labels = scores ? labels : std::nullopt,
                     .is_centred = !has_corners(edges),
                     .is_y_first = named_[edges.output].name.starts_with("detection_boxes") &&
                                   lies_within(edges, 4, -1, 2),
                     .needs_nms = !facts_.has_nms && !labels};
    if (layout.is_centred && !has_sizes(edges)) return std::nullopt;  // offsets from anchors
    layout.reason = fmt::format("{} has boxes, and {} their scores", quoted(edges.output),
                                quoted(layout.scores.output));
    return scores || read_classes(layout) ? std::optional(layout) : std::nullopt;
  }

  // Where another output has a score for each box and class.
  bool read_classes(BoxLayout& layout) const {
    const BoxCells score = cells(layout.scores);
    const std::size_t width = layout.classes = layout.scores.width;
    std::size_t last_wins = 0;
    bool sums_to_one = true;
    for (std::size_t row = 0; row < score.rows; ++row) {
      double sum = 0;
      double most = score(row);
      for (std::size_t i = 0; i < width; ++i) {
        sum += score(row, i);
        most = std::max(most, score(row, i));
      }
      sums_to_one &= std::abs(sum - 1) < 0.01;
      last_wins += score(row, width - 1) == most && most > 0 ? 1 : 0;
    }
    if (lies_within(layout.scores, width, 0, 1)) {
      // As in SSD, the first class is then the background.
      if (sums_to_one) layout.first_class = 1, layout.scores.first = 1, --layout.classes;
      return true;
    }
    const std::size_t named = facts_.class_names.size();
    const bool is_softmax = named + 1 == width || (named != width && last_wins * 4 > score.rows);
    layout.scoring = is_softmax ? BoxLayout::Scores::kSoftmax : BoxLayout::Scores::kSigmoids;
    layout.classes -= is_softmax ? 1 : 0;
    layout.is_centred = true;
    layout.needs_nms = false;
    layout.reason += is_softmax ? ", as DETR's softmax with a class for no object"
                                : ", as a DETR with a sigmoid for each class";
    return lies_within(layout.edges, 4, 0, 1);
  }

  std::optional<BoxLayout> head(const BoxColumns& all) const {
    if (all.width < 5 || cells(all).rows < 2 || !has_sizes(all)) return std::nullopt;
    for (std::size_t i = 0; i < 4 && !is_stated_; ++i)
      if (lies_within(all.from(i), 1, -2, 2)) return std::nullopt;
    std::size_t scored = 0;
    while (4 + scored < all.width && lies_within(all.from(4 + scored), 1, 0, 1)) ++scored;
    const std::size_t named = facts_.class_names.size();
    if (named > 0 && !ultralytics_task_.empty()) scored = std::min(scored, named);
    const bool is_named = named > 0 && (scored == named || scored == named + 1);
    const std::size_t more = all.width - 4 - scored;
    const auto has_their_masks = [&](const Tensor* other) {
      return other->shape().size() == 4 && std::cmp_equal(other->shape()[1], more);
    };
    if (scored == 0 || (more > 0 && !is_named && std::ranges::none_of(outputs_, has_their_masks)))
      return std::nullopt;
    const bool is_v5 = is_named ? scored > named : has_objectness(all, scored);
    const std::size_t classes = scored - (is_v5 ? 1 : 0);
    return BoxLayout{
        .edges = all,
        .scores = all.from(is_v5 ? 5 : 4),
        .classes = classes,
        .scoring = is_v5 ? BoxLayout::Scores::kTimesObjectness : BoxLayout::Scores::kProbabilities,
        .is_centred = !has_corners(all),
        .needs_nms = true,
        .reason = fmt::format("{} is a YOLO head: a box, {}{} for each of {} anchors{}",
                              quoted(all.output), is_v5 ? "an objectness and " : "",
                              count_text(classes, "class score"), cells(all).rows, unjudged(more))};
  }

  // Beside an objectness, the scores say which class an anchor would have, so that even the
  // background has one. Without it they are near 0 there, and the first is like the others.
  bool has_objectness(const BoxColumns& all, std::size_t scored) const {
    constexpr std::size_t kCocoClasses = 80;
    if (scored == 1 || scored == kCocoClasses || scored == kCocoClasses + 1)
      return scored > kCocoClasses;
    const BoxCells score = cells(all.from(4));
    std::size_t with_a_class = 0;
    std::size_t first_is_least = 0;
    for (std::size_t row = 0; row < score.rows; ++row) {
      Extent others;
      for (std::size_t i = 1; i < scored; ++i) others.add(score(row, i));
      with_a_class += others.most > 0.05 ? 1 : 0;
      first_is_least += score(row) < others.least ? 1 : 0;
    }
    if (all.is_transposed) return std::min(with_a_class, first_is_least) * 4 > score.rows * 3;
    return with_a_class * 2 > score.rows;
  }

  static std::string unjudged(std::size_t columns) {
    return columns == 0 ? "" : fmt::format("; its {} further columns are not judged", columns);
  }

  const TaskFacts& facts_;
  std::span<const NamedTensor> named_;
  std::vector<const Tensor*> outputs_;
  std::string ultralytics_task_;
  bool is_stated_ = false;
};

}  // namespace

std::vector<BoxLayout> find_box_layouts(const TaskEvidence& evidence) {
  return BoxFinder(evidence).find();
}

}  // namespace ort_runner
