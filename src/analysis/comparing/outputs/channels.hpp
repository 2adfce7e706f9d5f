#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/comparing/outputs/numbers.hpp"

// The parts of an output that have scales of their own, such as boxes and scores. Nothing says
// which axis holds them, so every axis is tried.
namespace ort_runner {

struct ChannelSums {
  Extent extent;  // of the reference, as are the next four
  double count = 0;
  double nonzero = 0;
  double sum = 0;
  double squares = 0;
  double got_sum = 0;
  double got_squares = 0;
  double products = 0;
  double error_squares = 0;  // beyond a given rtol

  void add(double wanted, double got, double rtol) {
    const double error = error_beyond(rtol, wanted, got);
    extent.add(wanted);
    ++count;
    nonzero += wanted == 0 ? 0 : 1;
    sum += wanted;
    squares += wanted * wanted;
    got_sum += got;
    got_squares += got * got;
    products += wanted * got;
    error_squares += error * error;
  }
  void add(const ChannelSums& other);
};

// One way to divide an output into channels.
struct Division {
  std::optional<std::size_t> axis;  // without one: the values under `cut`, and the others
  std::size_t stride = 1;
  double cut = 0;
  std::vector<ChannelSums> channels;

  std::size_t channel_of(std::size_t index, double wanted) const {
    if (axis) return index / stride % channels.size();
    return wanted != 0 && std::abs(wanted) < cut ? 0 : 1;
  }
};

// Of one data set.
class Channels {
 public:
  // `is_rounded` says that a side computes in less than float32. Errors count beyond `rtol`.
  Channels(const Tensor& reference, const Tensor& actual, bool is_rounded, double rtol);

  // The size of the values among which an element stands; infinite if it stands in no channel.
  double scale_at(std::size_t index, double wanted) const;

  // Says which channels are far off for their own scale, if that spoils the output.
  std::optional<std::string> damage() const;

  const std::vector<Division>& divisions() const { return divisions_; }

 private:
  bool is_rounded_;
  std::vector<Division> divisions_;
  std::vector<std::vector<double>> scales_;  // by division and channel
};

// Over all data sets, along the axes that keep their size. Only so does a row have channels.
class ChannelTotals {
 public:
  void add(const Channels& set);
  std::optional<std::string> damage(bool is_rounded) const;

  std::span<const Division> divisions() const {
    return divisions_ ? std::span(*divisions_) : std::span<const Division>();
  }

 private:
  std::optional<std::vector<Division>> divisions_;
};

}  // namespace ort_runner
