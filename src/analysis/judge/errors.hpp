#pragma once

#include <functional>

#include "analysis/judge/numbers.hpp"

// An output's errors, as a whole and in its parts of different scales, such as boxes and scores.
namespace ort_runner {

// Models rule out a class by a huge negative score, which would drown every other error.
inline constexpr double kMaskedBelow = -5e3;

struct ErrorSums {
  Extent extent;  // of the reference, as are the next four
  double count = 0;
  double nonzero = 0;
  double sum = 0;
  double squares = 0;
  double error_squares = 0;
  double largest_error = 0;

  void add(double wanted, double got) {
    extent.add(wanted);
    ++count;
    nonzero += wanted == 0 ? 0 : 1;
    sum += wanted;
    squares += wanted * wanted;
    error_squares += (got - wanted) * (got - wanted);
    largest_error = std::max(largest_error, std::abs(got - wanted));
  }
  void add(const ErrorSums& other);

  // The errors' root mean square as a share of the reference's: infinite for an error on zeros.
  double error() const { return error_squares == 0 ? 0 : std::sqrt(error_squares / squares); }
  double sqnr_db() const { return -20 * std::log10(error()); }
};

struct OutputPart {
  std::string name;  // "channels 4 to 83 of axis 1"; empty for an output that has one scale
  ErrorSums sums;
  bool is_masked = false;
};

// Nothing says which axis holds the channels, so every axis up to that long is tried.
struct ChannelRule {
  std::size_t longest_axis = 1024;
  bool has_probabilities = false;  // then all channels within 0 and 1 are of one scale
};

// Up to so many channels are each a quantity of its own. More are features or classes.
inline constexpr std::size_t kFewChannels = 16;

class Errors {
 public:
  Errors() = default;

  // Of one sample: two numeric tensors of one shape.
  Errors(const Tensor& reference, const Tensor& actual, ChannelRule rule);

  // Channels last along the axes that keep their size.
  void add(const Errors& other);

  ErrorSums whole() const;
  std::optional<double> cosine() const;
  std::vector<OutputPart> parts() const;

  // Gives for an element of one sample the size of the values that it stands among.
  std::function<double(std::size_t)> scales(double largest) const;

  ErrorSums unmasked;
  std::uint64_t left_out = 0;  // masked alike on both sides
  std::uint64_t unlike = 0;    // not finite on one side, and not the same on the other
  std::uint64_t nans = 0;      // in the case's, as is the next
  std::uint64_t infinities = 0;

 private:
  struct Axis {
    std::size_t number = 0;
    std::size_t stride = 1;
    std::vector<ErrorSums> channels;
  };

  void count_nonfinite(double wanted, double got);
  void measure(const auto& wanted, const auto& got, std::size_t count, std::size_t width);
  std::vector<int> levels_of(const Axis& axis) const;

  ChannelRule rule_;
  std::vector<Axis> axes_;
  ErrorSums masked_;
  double got_squares_ = 0;
};

}  // namespace ort_runner
