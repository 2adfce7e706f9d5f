#pragma once

#include "result/suite.hpp"

// A benchmark against its earlier self.
namespace ort_runner {

inline constexpr std::string_view kNoBaseline = "there is no baseline for it";

struct Baseline {
  std::string path;
  std::optional<std::string> created_at;  // none if there is no such file
  Benchmarks benchmarks;
  Words not_run;

  const Benchmark* find(const std::string& name) const {
    const auto found = std::ranges::find(benchmarks, name, &Benchmark::name);
    return found != benchmarks.end() ? &*found : nullptr;
  }
};

struct ChangeRule {
  double margin = CompareSettings().margin;
  std::optional<double> fail_if_slower;
  std::optional<double> fail_if_larger;
  std::optional<double> min_agreement;  // else a default, if the benchmark has any gate
  bool needs_answers = false;           // or else that gate is only for a run that has some
  bool has_any_gate = false;
  bool needs_baseline = false;  // or else its gates are skipped without one
};

// Whether another measurement could settle more. Of several cases' reasons, the last here counts.
enum class Retry : std::uint8_t { kNone, kToConfirm, kForNoise, kForLoad };

// Gives the benchmark its changes, and the rule's gates.
Retry judge_change(Benchmark& benchmark, const Benchmark* earlier, const ChangeRule& rule);

}  // namespace ort_runner
