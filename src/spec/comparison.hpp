#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spec/options.hpp"

namespace ort_runner {

enum class Verdict : std::uint8_t { kBaseline, kFaster, kSlower, kSame, kUndecided };
inline constexpr std::array<std::string_view, 5> kVerdictNames{"baseline", "faster", "slower",
                                                               "same", "undecided"};

struct Interval {
  double low = 0;
  double high = 0;
};

// A case's score over the baseline's.
struct Ratio {
  double value = 1;
  std::optional<Interval> interval;  // empty when there are too few processes
};

// One output against its reference.
struct OutputError {
  std::string name;
  std::optional<std::string> problem;  // why the two cannot be laid side by side
  double atol = 0;
  double rtol = 0;
  bool has_default_tolerances = false;
  std::uint64_t elements = 0;
  std::uint64_t mismatches = 0;
  std::uint64_t excused = 0;  // off by over half, and matching only through the default atol
  std::uint64_t nans = 0;
  std::uint64_t infinities = 0;
  // Over the elements that are finite on both sides.
  std::optional<double> max_absolute;
  std::optional<double> max_relative;
  std::optional<double> cosine;
  std::int64_t k = 0;
  std::optional<double> top_1;
  std::optional<double> top_k;

  bool is_mostly_excused() const { return excused > elements / 2; }
};

struct OutputCheck {
  std::optional<bool> match;
  std::optional<std::string> skipped;  // why there is no answer
  std::string reference = "baseline";  // or "expected", from a test-data folder
  std::vector<OutputError> outputs;
  std::size_t data_set = 0;  // the one that `outputs` is about
  std::size_t data_sets_checked = 0;
};

// How one case stands against the baseline.
struct Standing {
  std::optional<Ratio> ratio;
  Verdict verdict = Verdict::kUndecided;
  OutputCheck outputs;
};

// A setting that tune tried.
struct SettingTrial {
  std::vector<std::string> flags;
  std::int64_t processes = 0;
  std::optional<double> ratio;
  std::string outcome;
};

}  // namespace ort_runner
