#include <algorithm>
#include <numeric>

#include "analysis/judge/numbers.hpp"
#include "analysis/tasks/box_match.hpp"
#include "analysis/tasks/box_task.hpp"
#include "analysis/tasks/classes.hpp"
#include "analysis/tasks/clues.hpp"
#include "core/error.hpp"
#include "spec/picture_size.hpp"

// A probability for each pixel. An answer's `classes` are the places where the foreground starts
// and ends, and its boxes are the regions, in shares of the map. A label has a class for each
// pixel.
namespace ort_runner {
namespace {

constexpr std::int64_t kVoidInMask = 255;

// The height and the width, if those are its only sizes above 1.
Shape plane_of(const Shape& shape) {
  Shape plane = shape;
  std::erase(plane, 1);
  return plane.size() == 2 ? plane : Shape();
}

// With a class for each pixel of that plane. One of another size has no foreground.
Answer as_segments(const Answer& map, const Shape& plane) {
  Answer pixels{.shape = {1, plane.at(0), plane.at(1)}, .class_count = 2};
  pixels.classes.resize(element_count(plane).value_or(0));
  const auto place = [&](std::size_t i) {
    return pixels.classes.begin() +
           std::clamp<std::int64_t>(map.classes[i], 0, std::ssize(pixels.classes));
  };
  for (std::size_t i = 0; map.shape == plane && i + 1 < map.classes.size(); i += 2)
    std::fill(place(i), std::max(place(i), place(i + 1)), 1);
  return pixels;
}

// As DB's text detectors find them: pixels above 0.3 that touch, and whose mean is above a half.
void add_regions(const std::vector<float>& map, Answer& answer) {
  constexpr float kFaintest = 0.3F;
  constexpr std::int64_t kLeastSide = 3;
  const auto [high, wide] = std::pair(answer.shape[0], answer.shape[1]);
  std::vector<bool> is_seen(map.size());
  std::vector<std::size_t> open;
  const auto reach = [&](std::int64_t place) {
    const auto at = static_cast<std::size_t>(place);
    if (map[at] > kFaintest && !is_seen[at]) is_seen[open.emplace_back(at)] = true;
  };
  for (std::int64_t start = 0; start < high * wide; ++start) {
    Extent xs;
    Extent ys;
    double sum = 0;
    double pixels = 0;
    for (reach(start); !open.empty(); ++pixels) {
      const auto [y, x] = std::div(static_cast<std::int64_t>(open.back()), wide);
      sum += map[open.back()];
      open.pop_back();
      xs.add(static_cast<double>(x));
      ys.add(static_cast<double>(y));
      for (auto row = std::max<std::int64_t>(y - 1, 0); row < std::min(y + 2, high); ++row) {
        for (auto at = std::max<std::int64_t>(x - 1, 0); at < std::min(x + 2, wide); ++at)
          reach((row * wide) + at);
      }
    }
    if (std::min(xs.spread(), ys.spread()) + 1 < kLeastSide) continue;
    const auto [w, h] = std::pair(static_cast<double>(wide), static_cast<double>(high));
    const Box box{
        0, sum / pixels, xs.least / w, ys.least / h, (xs.most + 1) / w, (ys.most + 1) / h};
    (box.score > 0.5 ? answer.boxes : answer.faint_boxes).push_back(box);
  }
  std::ranges::stable_sort(answer.boxes, std::greater(), &Box::score);
}

// Lines of text and small spots are things to count. The subject of a matte is an area, of which
// much can go while it stays one region. Above 0 if the regions are mostly such areas.
double lead_of_areas(const Answer& answer) {
  double lead = 0;
  for (const Box& box : answer.boxes) {
    const auto [wide, high] = std::pair(box.right - box.left, box.bottom - box.top);
    const bool is_line = wide * static_cast<double>(answer.shape[1]) >
                         3 * high * static_cast<double>(answer.shape[0]);
    lead += wide * high * (is_line || wide * high < 0.02 ? -1 : 1);
  }
  return lead;
}

class MapTally final : public AnswerTally {
 public:
  explicit MapTally(bool is_stream)
      : regions_(is_stream),
        pixels_(is_stream),
        segments_(class_tally(TaskKind::kSegments, {}, is_stream)) {}

  double add(const Answer& reference, const Answer& own, const Answer* label) override {
    const Answer before = as_segments(reference, reference.shape);
    const Answer now = as_segments(own, reference.shape);
    if (label != nullptr) segments_->add(before, now, label);
    const auto wanted = static_cast<double>(std::ranges::count(before.classes, 1));
    const double both =
        std::inner_product(before.classes.begin(), before.classes.end(), now.classes.begin(), 0.0);
    const double added = static_cast<double>(std::ranges::count(now.classes, 1)) - both;
    pixels_.add(wanted, both, added);
    const double of_regions = count_kept_boxes(reference, own, regions_);
    const double lead = lead_of_areas(reference);
    lead_ += lead;
    return lead > 0 ? both / std::max(wanted + added, 1.0) : of_regions;
  }

  Agreement agreement() const override {
    return lead_ > 0 ? pixels_.result(TaskKind::kMap, "foreground pixels")
                     : regions_.result(TaskKind::kMap, "regions", {"foreground"});
  }

  std::optional<TaskScore> score(bool is_reference) const override {
    return segments_->score(is_reference);
  }

 private:
  KeptAnswers regions_;
  KeptAnswers pixels_;
  double lead_ = 0;
  std::unique_ptr<AnswerTally> segments_;
};

class MapTask final : public Task {
 public:
  MapTask(std::size_t output, bool has_logits, bool is_stream, std::string why)
      : has_logits_(has_logits), is_stream_(is_stream) {
    kind = TaskKind::kMap;
    reason = std::move(why);
    read = {output};
  }

  Answer answer(SampleOutputs outputs) const override {
    const std::vector<float> map = probabilities(outputs);
    Answer answer{.shape = plane_of(outputs[read[0]]->shape())};
    if (answer.shape.empty()) answer.shape = {1, std::ssize(map)};
    for (std::size_t i = 0; i <= map.size(); ++i) {
      if ((i < map.size() && map[i] > 0.5F) == (answer.classes.size() % 2 == 0))
        answer.classes.push_back(static_cast<std::int64_t>(i));
    }
    add_regions(map, answer);
    return answer;
  }

  // A mask of 0 and 1 has 255 for void. A picture in black and white has it for the foreground.
  Answer label(const Tensor& given, const Answer& reference, std::size_t sample) const override {
    const Shape plane = plane_of(given.shape());
    if (plane.empty() || !holds_numbers(given)) {
      throw bad_input(
          "the label of sample {} has the shape {}, but the model gives a map of {}. Give a mask "
          "for each sample.",
          sample, shape_text(given.shape()), shape_text(reference.shape));
    }
    const Numbers mask(given);
    double most = 0;
    for (std::size_t i = 0; i < given.count(); ++i)
      if (mask[i] != kVoidInMask) most = std::max(most, mask[i]);
    const bool is_grey = most >= 128 || (most == 0 && given.type() == ElementType::kUint8);
    Answer label{.shape = {1, plane[0], plane[1]}};
    for (std::size_t i = 0; i < given.count(); ++i) {
      const std::int64_t number = mask[i] >= (is_grey ? 128 : 0.5) ? 1 : 0;
      label.classes.push_back(!is_grey && mask[i] == kVoidInMask ? kVoidClass : number);
    }
    return label;
  }

  std::unique_ptr<AnswerTally> tally() const override { return map_tally(is_stream_); }

  double distance(SampleOutputs reference, SampleOutputs own) const override {
    const std::vector<float> wanted = probabilities(reference);
    const std::vector<float> found = probabilities(own);
    if (wanted.size() != found.size()) return 1;
    double apart = 0;
    double either = 1;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      apart += std::abs(wanted[i] - found[i]);
      either += std::max(wanted[i], found[i]);
    }
    return apart / either;
  }

 private:
  std::vector<float> probabilities(SampleOutputs outputs) const {
    const Numbers values(*outputs[read[0]]);
    std::vector<float> map(outputs[read[0]]->count());
    for (std::size_t i = 0; i < map.size(); ++i) {
      const double value = has_logits_ ? 1 / (1 + std::exp(-values[i])) : values[i];
      map[i] = value > 0 ? static_cast<float>(std::min(value, 1.0)) : 0;
    }
    return map;
  }

  bool has_logits_;
  bool is_stream_;
};

}  // namespace

std::unique_ptr<AnswerTally> map_tally(bool is_stream) {
  return std::make_unique<MapTally>(is_stream);
}

std::shared_ptr<Task> find_map(const TaskEvidence& evidence) {
  constexpr std::int64_t kLeastSide = 8;
  const bool is_asked = evidence.facts.asked == TaskKind::kMap;
  const bool has_mask = evidence.label != nullptr && !plane_of(evidence.label->shape()).empty();
  for (const OutputClues& output : OutputClues::of(evidence)) {
    const Tensor& tensor = output.tensor;
    const Shape plane = plane_of(tensor.shape());
    if (plane.empty() || !holds_floats(tensor)) continue;
    const bool is_picture = picture_size_in(evidence.facts.input_shapes).first > 1 &&
                            tensor.shape().size() > 2 && std::ranges::min(plane) >= kLeastSide;
    if (!is_asked && (!is_picture || contains(output.last_operator, "Softmax"))) continue;
    const bool is_probable = extent_of(tensor).may_be_probabilities();
    // A grey picture or a depth lies between 0 and 1 too, but not near them.
    const Numbers values(tensor);
    std::size_t decided = 0;
    for (std::size_t i = 0; i < tensor.count(); ++i)
      decided += std::abs(values[i] - 0.5) > 0.45 ? 1 : 0;
    const bool is_map =
        is_probable && decided * 4 > tensor.count() * 3 && !output.is_called("depth disp");
    if (!is_asked && !is_map && (!has_mask || tensor.shape().size() != 4)) continue;
    return std::make_shared<MapTask>(output.place, !is_probable, evidence.facts.is_stream,
                                     fmt::format("'{}' has one {} for each pixel", output.name,
                                                 is_probable ? "probability" : "logit"));
  }
  return nullptr;
}

}  // namespace ort_runner
