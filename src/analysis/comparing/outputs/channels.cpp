#include "analysis/comparing/outputs/channels.hpp"

#include <fmt/format.h>

namespace ort_runner {
namespace {

// Fewer values say nothing of a scale.
constexpr double kFewestInChannel = 4;
constexpr std::int64_t kMostChannels = 1 << 16;
constexpr int kGapOctaves = 4;

// A channel that varies this many times less than the widest is of another kind.
constexpr double kOtherKindSpread = 8;
// A small channel still gets some of the rounding error of the large ones.
constexpr double kScaleHeadroom = 4;
constexpr double kLeastScaleShare = 0.01;

// Root mean square errors, as shares of a channel's own.
constexpr double kLostChannelError = 0.5;
constexpr double kMostMeanChannelError = 0.25;
constexpr double kMostMeanChannelErrorInOneSet = 0.35;

struct ChannelScale {
  double largest = std::numeric_limits<double>::infinity();
  double rms = 0;  // 0 for a channel that is not judged
};

double rms_of(const ChannelSums& channel) {
  return channel.count > 0 ? std::sqrt(channel.squares / channel.count) : 0;
}

// What the channels of one division have in common.
struct ChannelKinds {
  explicit ChannelKinds(const std::vector<ChannelSums>& channels) {
    for (const ChannelSums& channel : channels) {
      all.add(channel.extent);
      widest = std::max(widest, channel.extent.spread());
      densest = std::max(densest, channel.nonzero / std::max(channel.count, 1.0));
      if (!channel.extent.may_be_probabilities()) continue;
      probabilities = {std::max(probabilities.largest, channel.extent.largest()),
                       std::max(probabilities.rms, rms_of(channel))};
    }
    for (const ChannelSums& channel : channels) {
      if (is_wide(channel)) wide.add(channel);
    }
  }

  bool is_wide(const ChannelSums& one) const {
    return one.extent.spread() * kOtherKindSpread >= widest;
  }

  // What a ReLU leaves of a channel is small, but has the error of what was cut off.
  bool is_cut_off(const ChannelSums& one) const { return one.nonzero < one.count * densest / 2; }

  // Rounding noise in place of zero. The cap keeps a mask's huge value from silencing the rest.
  bool is_silent(const ChannelSums& one) const {
    return one.extent.largest() <= 1e-6 * std::min(all.largest(), 1e3);
  }

  Extent all;
  ChannelSums wide;
  ChannelScale probabilities{0, 0};
  double widest = 0;
  double densest = 0;
};

std::vector<ChannelScale> scales_of(const Division& division, bool is_rounded) {
  const ChannelKinds kinds(division.channels);
  std::vector<ChannelScale> scales;
  scales.reserve(division.channels.size());
  for (const ChannelSums& channel : division.channels) {
    ChannelScale own{channel.extent.largest(), rms_of(channel)};
    if (channel.count < kFewestInChannel || kinds.all.largest() == 0) {
      own = {};
    } else if (kinds.is_silent(channel) ||
               (division.axis && (kinds.is_wide(channel) || kinds.is_cut_off(channel)))) {
      own = {std::max(own.largest, kinds.wide.extent.largest()),
             std::max(own.rms, rms_of(kinds.wide))};
    } else {
      // An unlikely class may be rounded to zero, as long as the likely ones are kept.
      if (is_rounded && channel.extent.may_be_probabilities()) own = kinds.probabilities;
      own.largest =
          std::max(own.largest * kScaleHeadroom, kinds.wide.extent.largest() * kLeastScaleShare);
    }
    scales.push_back(own);
  }
  return scales;
}

// The size under the highest wide gap between the sizes of the values, or 0.
double gap_of(const Tensor& reference, bool is_rounded) {
  constexpr int kOctaves = 256;
  std::vector<double> counts(kOctaves);
  std::vector<Extent> extents(kOctaves);
  const Numbers values(reference);
  for (std::size_t i = 0; i < reference.count(); ++i) {
    const double value = values[i];
    if (value == 0 || !std::isfinite(value)) continue;
    const auto octave =
        static_cast<std::size_t>(std::clamp(std::ilogb(value) + (kOctaves / 2), 0, kOctaves - 1));
    ++counts[octave];
    extents[octave].add(value);
  }
  double cut = 0;
  Extent below;
  int last = -1;
  for (int octave = 0; octave < kOctaves; ++octave) {
    if (counts[static_cast<std::size_t>(octave)] == 0) continue;
    if (last >= 0 && octave - last > kGapOctaves) {
      cut = std::ldexp(1, last + 1 - (kOctaves / 2));
      if (is_rounded && below.may_be_probabilities()) cut = 1 + Extent::kSlack;
    }
    below.add(extents[static_cast<std::size_t>(octave)]);
    last = octave;
  }
  return cut;
}

std::vector<Division> divisions_of(const Tensor& reference, bool is_rounded) {
  std::vector<Division> divisions;
  if (reference.count() == 0) return divisions;
  std::size_t stride = reference.count();
  for (std::size_t axis = 0; axis < reference.shape().size(); ++axis) {
    const std::int64_t size = reference.shape()[axis];
    stride /= static_cast<std::size_t>(size);
    if (size < 2 || size > kMostChannels) continue;
    divisions.push_back(
        {axis, stride, 0, std::vector<ChannelSums>(static_cast<std::size_t>(size))});
  }
  if (const double cut = gap_of(reference, is_rounded); cut > 0) {
    divisions.push_back({.cut = cut, .channels = std::vector<ChannelSums>(2)});
  }
  return divisions;
}

double median_rms(const std::vector<ChannelSums>& channels) {
  std::vector<double> sizes(channels.size());
  std::ranges::transform(channels, sizes.begin(), rms_of);
  const auto middle = sizes.begin() + (std::ssize(sizes) / 2);
  std::ranges::nth_element(sizes, middle);
  return *middle;
}

// Among many learnt features a few faint ones drown in any rounding, so those alone do not count.
std::optional<std::string> damage_in(const Division& division, bool is_rounded, double most_mean) {
  const std::vector<ChannelSums>& channels = division.channels;
  const std::vector<ChannelScale> scales = scales_of(division, is_rounded);
  const double usual = median_rms(channels);
  std::vector<double> errors(channels.size());
  double count = 0;
  double error_squares = 0;
  bool has_lost_a_usual_one = false;
  for (std::size_t i = 0; i < channels.size(); ++i) {
    const ChannelSums& channel = channels[i];
    count += channel.count;
    if (scales[i].rms == 0) continue;
    errors[i] = std::sqrt(channel.error_squares / channel.count) / scales[i].rms;
    error_squares += std::min(errors[i] * errors[i], 1.0) * channel.count;
    // Among hundreds of short channels, one is far off by chance.
    const double limit = kLostChannelError * (1 + (2 / std::sqrt(channel.count)));
    if (errors[i] > limit && rms_of(channel) >= usual / 2) {
      has_lost_a_usual_one = true;
    }
  }
  if (!has_lost_a_usual_one && error_squares <= most_mean * most_mean * count) {
    return std::nullopt;
  }
  const auto worst = static_cast<std::size_t>(std::ranges::max_element(errors) - errors.begin());
  const std::string how_far = fmt::format("is off by {:.0f}%", errors[worst] * 100);
  if (!division.axis) {
    return fmt::format("{} in its values {} {:.2g}", how_far, worst == 0 ? "under" : "over",
                       division.cut);
  }
  const auto spoilt =
      std::ranges::count_if(errors, [](double error) { return error > kMostMeanChannelError; });
  return fmt::format(
      "{} in channel {} of axis {}, whose values reach {:.2g} (far off: {} of {} channels)",
      how_far, worst, *division.axis, channels[worst].extent.largest(), spoilt, channels.size());
}

std::optional<std::string> first_damage(const std::vector<Division>& divisions, bool is_rounded,
                                        double most_mean) {
  for (const Division& division : divisions) {
    if (auto damage = damage_in(division, is_rounded, most_mean)) return damage;
  }
  return std::nullopt;
}

}  // namespace

void ChannelSums::add(const ChannelSums& other) {
  extent.add(other.extent);
  count += other.count;
  nonzero += other.nonzero;
  sum += other.sum;
  squares += other.squares;
  got_sum += other.got_sum;
  got_squares += other.got_squares;
  products += other.products;
  error_squares += other.error_squares;
}

Channels::Channels(const Tensor& reference, const Tensor& actual, bool is_rounded, double rtol)
    : is_rounded_(is_rounded), divisions_(divisions_of(reference, is_rounded)) {
  const Numbers references(reference);
  const Numbers actuals(actual);
  for (Division& division : divisions_) {
    for (std::size_t i = 0; i < reference.count(); ++i) {
      const double wanted = references[i];
      const double got = actuals[i];
      if (!std::isfinite(wanted) || !std::isfinite(got)) continue;
      division.channels[division.channel_of(i, wanted)].add(wanted, got, rtol);
    }
    std::vector<double>& largest = scales_.emplace_back();
    for (const ChannelScale& scale : scales_of(division, is_rounded)) {
      largest.push_back(scale.largest);
    }
  }
}

double Channels::scale_at(std::size_t index, double wanted) const {
  double scale = std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < divisions_.size(); ++i) {
    scale = std::min(scale, scales_[i][divisions_[i].channel_of(index, wanted)]);
  }
  return scale;
}

std::optional<std::string> Channels::damage() const {
  return first_damage(divisions_, is_rounded_, kMostMeanChannelErrorInOneSet);
}

void ChannelTotals::add(const Channels& set) {
  if (!divisions_) {
    divisions_ = set.divisions();
    return;
  }
  std::vector<Division> kept;
  for (Division& total : *divisions_) {
    const auto same = std::ranges::find(set.divisions(), total.axis, &Division::axis);
    if (!total.axis || same == set.divisions().end()) continue;
    if (same->channels.size() != total.channels.size()) continue;
    for (std::size_t i = 0; i < total.channels.size(); ++i)
      total.channels[i].add(same->channels[i]);
    kept.push_back(std::move(total));
  }
  divisions_ = std::move(kept);
}

std::optional<std::string> ChannelTotals::damage(bool is_rounded) const {
  return divisions_ ? first_damage(*divisions_, is_rounded, kMostMeanChannelError) : std::nullopt;
}

}  // namespace ort_runner
