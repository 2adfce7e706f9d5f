#pragma once

#include <span>

#include "analysis/judge/output_tally.hpp"

// Whether outputs match, and the words for how far answers agree.
namespace ort_runner {

// An error of half the reference's size, which is 6 dB. No rounding explains it.
inline constexpr double kGrossError = 0.5;

inline CheckedOutputs not_checked(std::string why) {
  return {.check = {"baseline", std::move(why)}};
}

// `figures` are those of the same tallies.
CheckedOutputs verdict_on(std::span<const OutputTally> tallies, AccuracyCase figures,
                          const Standard& standard);

// Whether it loses a class, or surely adds so many answers that under `limit` of its own are right.
bool loses_a_class_or_floods(const Agreement& answers, double limit);

// "keeps 62 of 68 boxes (91.2%, 95% interval 82.1% to 95.9%) and adds 2". Empty without answers.
std::string agreement_text(const Agreement& answers);

// With the decimals that tell it from 0% and 100%.
std::string share_text(double share);
int decimals_for(double share);

// The classes that are lost, and the outputs that a match leaves out.
std::vector<Warning> warnings_about(const Agreement& answers);
std::vector<Warning> warnings_about(const CheckedOutputs& outputs);

}  // namespace ort_runner
