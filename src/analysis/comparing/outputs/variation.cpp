#include "analysis/comparing/outputs/variation.hpp"

#include <fmt/format.h>

namespace ort_runner {
namespace {

// As a share of the sum of squares. Less is the rounding of float32.
constexpr double kLeastVariation = 1e-10;
constexpr double kFewestForASpread = 8;
constexpr double kMostErrorBySpread = 0.4;

// Most logits belong to classes that lose by far, and sound quantisation moves those a lot.
constexpr double kMostErrorBySpreadOfScores = 1;

// Inputs that are much alike move a channel less than sound rounding does, so the spread within
// channels counts as at least this share of that of all values.
constexpr double kLeastSpreadShare = 0.5;

// How far the case must move when the reference moves by 1.
constexpr double kLeastSlope = 1.0 / 3;
constexpr double kSureDeviations = 4;

// Sums of squares and products, each value taken from its channel's mean.
struct Variation {
  explicit Variation(std::span<const ChannelSums> channels) {
    for (const ChannelSums& one : channels) {
      if (one.count == 0) continue;
      wanted += one.squares - (one.sum * one.sum / one.count);
      got += one.got_squares - (one.got_sum * one.got_sum / one.count);
      shared += one.products - (one.sum * one.got_sum / one.count);
      freedom += one.count - 1;
      longest = std::max(longest, one.count);
    }
  }

  double wanted = 0;
  double got = 0;
  double shared = 0;
  double freedom = 0;
  double longest = 0;
};

std::optional<std::string> damage_around_means(std::span<const ChannelSums> channels,
                                               const ChannelSums& whole, bool is_ranked) {
  const Variation own(channels);
  if (own.wanted <= kLeastVariation * whole.squares) return std::nullopt;
  const Variation all({&whole, 1});
  const double spread = std::sqrt(std::max(all.wanted, own.wanted));
  const double most_error =
      is_ranked ? kMostErrorBySpreadOfScores * spread
                : kMostErrorBySpread * std::max(std::sqrt(own.wanted), kLeastSpreadShare * spread);
  const double error = std::sqrt(whole.error_squares);
  // A given rtol may explain it all.
  if (error <= kMostErrorBySpread * std::sqrt(own.wanted)) return std::nullopt;
  if (own.got < 1e-4 * own.wanted) return "stays constant where the reference varies";
  if (own.longest < kFewestForASpread) return std::nullopt;
  if (error > most_error) {
    return fmt::format("is off by {:.0f}% of the reference's spread",
                       100 * error / std::sqrt(own.wanted));
  }
  const double slope = own.shared / own.wanted;
  const double doubt =
      std::sqrt(std::max(own.got - (slope * own.shared), 0.0) / (own.wanted * own.freedom));
  if (slope + (kSureDeviations * doubt) < kLeastSlope) return "does not vary with the reference";
  return std::nullopt;
}

std::size_t hash_of_elements(const Tensor& tensor) {
  return std::hash<std::string_view>()({tensor.bytes().data(), tensor.bytes().size()});
}

}  // namespace

std::optional<std::string> damage_to_variation(const ChannelSums& whole,
                                               std::span<const Division> divisions,
                                               bool is_ranked) {
  if (auto damage = damage_around_means({&whole, 1}, whole, is_ranked)) return damage;
  for (const Division& division : divisions) {
    if (!division.axis) continue;
    if (const auto damage = damage_around_means(division.channels, whole, is_ranked)) {
      return fmt::format("{}, within the channels of axis {}", *damage, *division.axis);
    }
  }
  return std::nullopt;
}

void Answers::add(const Tensor& reference, const Tensor& actual) {
  if (case_varies_) return;
  const std::pair hashes(hash_of_elements(reference), hash_of_elements(actual));
  if (!first_hashes_) first_hashes_ = hashes;
  reference_varies_ = reference_varies_ || hashes.first != first_hashes_->first;
  case_varies_ = hashes.second != first_hashes_->second;
}

std::optional<std::string> Answers::damage(const ChannelSums& whole) const {
  if (case_varies_ || !reference_varies_ ||
      whole.error_squares <= kLeastVariation * whole.squares) {
    return std::nullopt;
  }
  return "is the same for all data sets, though the reference varies";
}

}  // namespace ort_runner
