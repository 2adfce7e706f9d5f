#include <algorithm>
#include <numeric>

#include "analysis/comparing/outputs/numbers.hpp"
#include "analysis/tasks/box_match.hpp"
#include "analysis/tasks/box_task.hpp"
#include "core/error.hpp"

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

std::vector<bool> foreground_of(const Answer& answer) {
  std::vector<bool> is_set(element_count(answer.shape).value_or(0));
  for (std::size_t i = 0; i + 1 < answer.classes.size(); i += 2) {
    const auto end = std::min<std::int64_t>(answer.classes[i + 1], std::ssize(is_set));
    for (auto at = answer.classes[i]; at < end; ++at) is_set[static_cast<std::size_t>(at)] = true;
  }
  return is_set;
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
      : regions_(is_stream), pixels_(is_stream), changes_(is_stream) {}

  double add(const Answer& reference, const Answer& own, const Answer* label) override {
    const std::vector<bool> before = foreground_of(reference);
    std::vector<bool> now = own.shape == reference.shape ? foreground_of(own) : std::vector<bool>();
    now.resize(before.size());
    // By the label, the reference and this case, as the bits of the place.
    std::array<double, 12> counts{};
    for (std::size_t i = 0; i < before.size(); ++i) {
      const auto truth = label != nullptr ? std::min<std::int64_t>(label->classes[i], 2) : 2;
      ++counts.at((static_cast<std::size_t>(truth) * 4) + (before[i] ? 2 : 0) + (now[i] ? 1 : 0));
    }
    const auto in_all = [&](std::size_t i) {
      return counts.at(i) + counts.at(4 + i) + counts.at(8 + i);
    };
    pixels_.add(in_all(2) + in_all(3), in_all(3), in_all(1));
    if (label != nullptr) {
      Counts& group = groups_.at(samples_++ % kJackknifeGroups);
      for (std::size_t i = 0; i < group.size(); ++i) group.at(i) += counts.at(i);
      changes_.add(std::reduce(counts.begin(), counts.begin() + 8), counts[1] + counts[6],
                   counts[2] + counts[5]);
    }
    const double of_regions = count_kept_boxes(reference, own, regions_);
    const double lead = lead_of_areas(reference);
    lead_ += lead;
    return lead > 0 ? in_all(3) / std::max(in_all(1) + in_all(2) + in_all(3), 1.0) : of_regions;
  }

  Agreement agreement() const override {
    Agreement result = lead_ > 0 ? pixels_.result(TaskKind::kMap, "foreground pixels")
                                 : regions_.result(TaskKind::kMap, "regions");
    result.lost_classes.clear();
    return result;
  }

  std::optional<TaskScore> score(bool is_reference) const override {
    const auto [background, foreground] = overlaps(1, kJackknifeGroups);
    auto score = changes_.score("mean_iou", mean_iou(1, kJackknifeGroups), is_reference);
    if (score && foreground) score->others = {{"foreground_iou", *foreground}};
    if (!score || is_reference) return score;
    const auto drop = [&](std::size_t without) {
      return mean_iou(2, without) - mean_iou(1, without);
    };
    std::vector<double> drops;
    while (drops.size() < std::min(samples_, kJackknifeGroups)) drops.push_back(drop(drops.size()));
    score->drop = drop(kJackknifeGroups);
    set_ends(jackknife_interval(*score->drop, drops), score->drop_low, score->drop_high);
    return score;
  }

 private:
  using Counts = std::array<double, 8>;

  // Intersection over union of the background and the foreground, for the side with that bit.
  std::array<std::optional<double>, 2> overlaps(std::size_t side, std::size_t without) const {
    std::array<double, 2> right{};
    double wrong = 0;
    for (std::size_t group = 0; group < groups_.size(); ++group) {
      for (std::size_t i = 0; group != without && i < Counts().size(); ++i)
        ((i >= 4) == ((i & side) != 0) ? right.at(i / 4) : wrong) += groups_.at(group).at(i);
    }
    const auto share = [&](double same) {
      return same + wrong > 0 ? std::optional(same / (same + wrong)) : std::nullopt;
    };
    return {share(right[0]), share(right[1])};
  }

  double mean_iou(std::size_t side, std::size_t without) const {
    const auto [background, foreground] = overlaps(side, without);
    return (background.value_or(foreground.value_or(0)) +
            foreground.value_or(background.value_or(0))) /
           2;
  }

  KeptAnswers regions_;
  KeptAnswers pixels_;
  double lead_ = 0;
  RowChanges changes_;
  std::array<Counts, kJackknifeGroups> groups_{};
  std::size_t samples_ = 0;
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
    Answer label{.shape = reference.shape};
    for (std::int64_t y = 0; y < label.shape[0]; ++y) {
      for (std::int64_t x = 0; x < label.shape[1]; ++x) {
        const double value = mask[static_cast<std::size_t>(
            (y * plane[0] / label.shape[0] * plane[1]) + (x * plane[1] / label.shape[1]))];
        const std::int64_t number = value >= (is_grey ? 128 : 0.5) ? 1 : 0;
        label.classes.push_back(!is_grey && value == kVoidInMask ? kVoidInMask : number);
      }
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
  const TaskFacts& facts = evidence.facts;
  const bool is_asked = facts.asked == TaskKind::kMap;
  const bool takes_picture =
      std::ranges::any_of(facts.input_shapes, [](const Shape& shape) { return shape.size() == 4; });
  for (std::size_t i = 0; i < evidence.outputs.size(); ++i) {
    const auto& [name, tensor, container, rest] = evidence.outputs[i];
    const Shape plane = plane_of(tensor.shape());
    if (plane.empty() || !holds_floats(tensor) || facts.output.value_or(name) != name) continue;
    const bool is_picture =
        takes_picture && tensor.shape().size() > 2 && std::ranges::min(plane) >= kLeastSide;
    const bool is_probable = extent_of(tensor).may_be_probabilities();
    const Numbers values(tensor);
    std::size_t decided = 0;
    for (std::size_t at = 0; at < tensor.count(); ++at)
      decided += std::abs(values[at] - 0.5) > 0.45 ? 1 : 0;
    const auto last = facts.last_operators.find(name);
    const bool ends_in_sigmoid =
        last != facts.last_operators.end() && contains(last->second, "Sigmoid");
    const bool ends_in_softmax =
        last != facts.last_operators.end() && contains(last->second, "Softmax");
    const bool has_mask = evidence.label != nullptr && !plane_of(evidence.label->shape()).empty() &&
                          tensor.shape().size() == 4;
    // A grey picture lies between 0 and 1 too, but not near them. A softmax is over classes.
    const bool is_map =
        is_probable && !ends_in_softmax && (ends_in_sigmoid || decided * 4 > tensor.count() * 3);
    if (!is_asked && (!is_picture || (!is_map && !has_mask))) continue;
    return std::make_shared<MapTask>(
        i, !is_probable, facts.is_stream,
        fmt::format("'{}' has one {} for each pixel", name, is_probable ? "probability" : "logit"));
  }
  return nullptr;
}

}  // namespace ort_runner
