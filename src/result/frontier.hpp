#pragma once

#include "result/run.hpp"
#include "spec/options.hpp"

// What `optimize` tried, and how it chose.
namespace ort_runner {

enum class Fate : std::uint8_t {
  kFailed,
  kNotJudged,
  kSlower,
  kOverBudget,
  kWithinBudget,
  kRejected,
  kChosen
};
inline constexpr std::array<std::string_view, 7> kFateNames{
    "failed", "not judged", "slower", "over budget", "within budget", "rejected", "chosen"};
constexpr const auto& names_of(Fate) { return kFateNames; }

constexpr const auto& names_of(Objective) { return kObjectiveNames; }

inline constexpr const char* kOriginal = "original";
inline constexpr const char* kOptimized = "optimized";

// clang-format off
struct GivenBack {
  FIELD(std::optional<std::string>, to, "The recipe of the copy that these nodes come from; null for float.");
  FIELD(Words, nodes, "Their names in the float model.");

  bool operator==(const GivenBack&) const = default;
};

struct StageMix {
  FIELD(std::string, stage, "Its file's name, without the variant or the extension.");
  FIELD(std::string, recipe, "The conversions that made it, in order, or 'original'.");
  FIELD(std::vector<GivenBack>, given_back, "The nodes that are not that copy's.");

  bool operator==(const StageMix&) const = default;
};

using Mix = std::vector<StageMix>;

struct FileCandidate {
  FIELD(std::size_t, number, "What --pick takes.");
  FIELD(std::string, recipe, "What it is, in words.");
  FIELD(Fate, outcome, "'chosen'; 'within budget' or 'over budget' by the search's forecast; 'rejected' by a later measurement; 'slower' than the original; 'not judged' on enough samples, since a better one was known; or 'failed'.");
  FIELD(std::optional<std::string>, reason, "Why it failed, was rejected, or breaks any budget.");
  FIELD(std::size_t, samples, "How many of the search's samples its figures cover.");
  FIELD(std::optional<double>, ratio, "Its time over the original's. A rough figure, with no interval.");
  FIELD(std::optional<std::uint64_t>, weight_bytes, "The size of its weights.");
  FIELD_AS(Agreement, answers, "", "");
  FIELD(std::optional<TaskScore>, score, "Against the labels; null without any.");
  FIELD(std::optional<double>, sqnr_db, "Of its noisiest output; null if they are identical.");
  FIELD(std::optional<double>, distance, "How far its outputs have moved towards other answers: 0 for not at all, and about 1 for a loss of them all.");
  FIELD(std::optional<double>, budget_share, "The share of the budget that it is expected to take on new samples, with a margin for chance.");
  FIELD(Mix, stages, "How to make each of its files.");
};

struct Choice {
  FIELD(Objective, objective, "What was made least: latency, which for a language model is the time for a token; memory; or size.");
  FIELD(std::optional<AccuracyGates>, budget, "The loss that was allowed; null without --data, where the outputs must match. 'strict' is whether --strict was given.");
  FIELD(std::string, chosen_for, "The processor and the provider. Another may favour another file, and round differently.");
  FIELD(std::size_t, calibration_samples, "How many the converters may have seen.");
  FIELD(std::size_t, search_samples, "How many others the search saw.");
  FIELD(std::size_t, check_samples, "How many others again the written file was checked on; 0 if it was not checked.");
  FIELD(std::size_t, unused_samples, "How many there was no time for.");
  FIELD(std::optional<std::string>, split_hash, "A hash of the first samples of the search, and the number of all; null without --data.");
  FIELD(Words, unjudged_outputs, "The SQNR of each output that has changed, and that the budget does not cover.");
  FIELD(std::size_t, files_checked, "How many files the check has seen. It is above 1 where it rejected one.");
  FIELD(std::vector<Gate>, budget_gates, "The budget against the written file's figures in that check.");
  FIELD(std::optional<std::uint64_t>, samples_to_settle, "How many samples in all would bring the interval within the budget, if it is not.");
  FIELD(std::optional<std::size_t>, nearest_miss, "Where the original is kept, the candidate that came closest.");
  FIELD(std::optional<std::size_t>, picked, "What --pick named, which is written whatever it measures.");
  FIELD(std::uint64_t, original_bytes, "The size of the original's files.");
  FIELD(std::uint64_t, written_bytes, "That of the written ones.");
  FIELD(bool, is_cut_short, "Whether --time-budget ended the search before it had tried all that it would.");
  FIELD(double, elapsed_ms, "The whole command's time.");
};
// clang-format on

}  // namespace ort_runner
