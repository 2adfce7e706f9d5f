#pragma once

#include "analysis/judge/judge.hpp"

namespace ort_runner {

// How far one model's outputs are from another's over a few samples, by the judge's own measures.
class OutputDistance {
 public:
  // Without a reference there is no task, and every output counts.
  explicit OutputDistance(const Reference* reference = nullptr);

  // Both have the same outputs in the same order, under the reference's names.
  void add(std::span<const NamedTensor> from, std::span<const NamedTensor> to,
           const Tensor* mask = nullptr);

  // A power, so that independent errors add up: the square of the task's mean distance, or else the
  // error of the worst part of any output, of which 0.01 is an SQNR of 20 dB. It is infinite if
  // only one of the two has a finite value somewhere.
  double error() const;

  bool has_task() const { return !heads_.empty(); }

 private:
  struct HeadSum {
    const Reference::Head* head;
    double distances = 0;
  };
  struct OutputSum {
    Errors errors;
    double misshapen = 0;  // samples
    bool holds_floats = false;
  };

  void add_answers(HeadSum& sum, std::span<const NamedTensor> from, std::span<const NamedTensor> to,
                   const Tensor* mask);
  void add_values(const NamedTensor& from, const Tensor& to);
  double error_of_values() const;

  const Reference* reference_;
  std::vector<HeadSum> heads_;
  std::map<std::string, OutputSum> outputs_;
  double samples_ = 0;
  bool breaks_ = false;
};

}  // namespace ort_runner
