#include "analysis/judge/errors.hpp"

#include <fmt/format.h>

#include <map>

namespace ort_runner {
namespace {

// Small channels get some of the rounding error of large ones, but not of huge ones.
constexpr double kLargestNeighbour = 1e3;

std::string channels_text(const std::vector<std::size_t>& channels, std::size_t axis) {
  if (channels.size() == 1) return fmt::format("channel {} of axis {}", channels.front(), axis);
  if (channels.back() - channels.front() + 1 == channels.size())
    return fmt::format("channels {} to {} of axis {}", channels.front(), channels.back(), axis);
  return fmt::format("{} channels of axis {}, from {} on", channels.size(), axis, channels.front());
}

}  // namespace

void ErrorSums::add(const ErrorSums& other) {
  extent.add(other.extent);
  count += other.count;
  nonzero += other.nonzero;
  sum += other.sum;
  squares += other.squares;
  error_squares += other.error_squares;
  largest_error = std::max(largest_error, other.largest_error);
}

void Errors::count_nonfinite(double wanted, double got) {
  unlike += wanted == got || (is_nan(wanted) && is_nan(got)) ? 0 : 1;
  if (!std::isfinite(got)) ++(is_nan(got) ? nans : infinities);
}

// Row by row, so that all axes take one pass, and the sums stay in registers.
void Errors::measure(const auto& wanted, const auto& got, std::size_t count, std::size_t width) {
  constexpr double kLeastHalf = -65504;
  const bool has_columns = !axes_.empty() && axes_.back().stride == 1;
  ErrorSums* columns = has_columns ? axes_.back().channels.data() : nullptr;
  for (std::size_t start = 0; start < count; start += width) {
    ErrorSums row;
    double got_squares = 0;
    for (std::size_t i = 0; i < width; ++i) {
      const double a = wanted(start + i);
      const double b = got(start + i);
      if (!std::isfinite(a - b)) {
        count_nonfinite(a, b);
      } else if (a > kMaskedBelow) {
        row.add(a, b);
        got_squares += b * b;
        if (columns != nullptr) columns[i].add(a, b);
      } else if (a == b || (a < b && b == kLeastHalf)) {
        ++left_out;
      } else {
        masked_.add(a, b);
        got_squares += b * b;
      }
    }
    unmasked.add(row);
    got_squares_ += got_squares;
    for (Axis& axis : axes_) {
      if (axis.stride > 1) axis.channels[start / axis.stride % axis.channels.size()].add(row);
    }
  }
}

Errors::Errors(const Tensor& reference, const Tensor& actual, ChannelRule rule) : rule_(rule) {
  const std::size_t count = reference.count();
  std::size_t stride = count;
  std::size_t width = 1;
  for (std::size_t axis = 0; axis < reference.shape().size() && stride > 1; ++axis) {
    width = static_cast<std::size_t>(reference.shape()[axis]);
    stride /= width;
    if (width > 1 && width <= rule.longest_axis)
      axes_.push_back({axis, stride, std::vector<ErrorSums>(width)});
  }
  with_numbers(reference, [&](const auto& wanted) {
    with_numbers(actual, [&](const auto& got) { measure(wanted, got, count, width); });
  });
}

void Errors::add(const Errors& other) {
  if (unmasked.count == 0) {
    rule_ = other.rule_;
    axes_ = other.axes_;
  } else if (other.unmasked.count > 0) {
    std::vector<Axis> kept;
    for (Axis& axis : axes_) {
      const auto same = std::ranges::find(other.axes_, axis.number, &Axis::number);
      if (same == other.axes_.end() || same->channels.size() != axis.channels.size()) continue;
      for (std::size_t i = 0; i < axis.channels.size(); ++i)
        axis.channels[i].add(same->channels[i]);
      kept.push_back(std::move(axis));
    }
    axes_ = std::move(kept);
  }
  unmasked.add(other.unmasked);
  masked_.add(other.masked_);
  got_squares_ += other.got_squares_;
  left_out += other.left_out;
  unlike += other.unlike;
}

ErrorSums Errors::whole() const {
  ErrorSums all = unmasked;
  all.add(masked_);
  return all;
}

std::optional<double> Errors::cosine() const {
  const ErrorSums all = whole();
  const double lengths = std::sqrt(all.squares) * std::sqrt(got_squares_);
  if (lengths == 0 || !std::isfinite(lengths)) return std::nullopt;
  if (all.error_squares == 0) return 1;
  return std::clamp((all.squares + got_squares_ - all.error_squares) / 2 / lengths, -1.0, 1.0);
}

// For each channel, how many steps of scale it lies under the largest.
std::vector<int> Errors::levels_of(const Axis& axis) const {
  const auto size = static_cast<double>(axis.channels.size());
  const bool are_few = axis.channels.size() <= kFewChannels;
  // The fewer values a channel has, the likelier it is small by chance.
  const double step =
      (are_few ? 4 : 8) * std::pow(16 * size, size / std::max(unmasked.count, size));
  const double top = unmasked.extent.largest();
  std::vector<int> levels;
  for (const ErrorSums& channel : axis.channels) {
    const bool is_probability = rule_.has_probabilities && channel.extent.may_be_probabilities();
    const double own = is_probability ? std::min(top, 1.0) : channel.extent.largest();
    // Rounding noise in place of zero, and what a ReLU leaves of a feature, are of no other scale.
    const bool is_residue = own <= 1e-6 * std::min(top, kLargestNeighbour) ||
                            (!are_few && !is_probability && channel.nonzero < channel.count / 2);
    levels.push_back(is_residue || own * step > top
                         ? 0
                         : static_cast<int>((std::log(top) - std::log(own)) / std::log(step)));
  }
  return levels;
}

std::vector<OutputPart> Errors::parts() const {
  std::vector<OutputPart> parts;
  for (const Axis& axis : axes_) {
    const std::vector<int> levels = levels_of(axis);
    std::map<int, std::vector<std::size_t>> groups;
    for (std::size_t i = 0; i < levels.size(); ++i) groups[levels[i]].push_back(i);
    if (groups.size() < 2) continue;
    for (const auto& [level, channels] : groups) {
      OutputPart& part = parts.emplace_back(OutputPart{channels_text(channels, axis.number)});
      for (const std::size_t channel : channels) part.sums.add(axis.channels[channel]);
    }
  }
  const bool has_both = masked_.count > 0 && unmasked.count > 0;
  const auto side = [&](const char* word) {
    return has_both ? fmt::format("its values {} {}", word, kMaskedBelow) : "";
  };
  if (parts.empty()) parts.push_back({side("above"), unmasked});
  if (masked_.count > 0) parts.push_back({side("below"), masked_, has_both});
  return parts;
}

std::function<double(std::size_t)> Errors::scales(double largest) const {
  const double least = 0.01 * std::min(largest, kLargestNeighbour);
  std::vector<std::pair<std::size_t, std::vector<double>>> by_stride;
  for (const Axis& axis : axes_) {
    const std::vector<int> levels = levels_of(axis);
    if (std::ranges::max(levels) == 0) continue;
    std::vector<double> own(levels.size(), largest);
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (levels[i] > 0) own[i] = std::max(4 * axis.channels[i].extent.largest(), least);
    }
    by_stride.emplace_back(axis.stride, std::move(own));
  }
  return [=](std::size_t index) {
    double scale = largest;
    for (const auto& [stride, own] : by_stride)
      scale = std::min(scale, own[index / stride % own.size()]);
    return scale;
  };
}

}  // namespace ort_runner
