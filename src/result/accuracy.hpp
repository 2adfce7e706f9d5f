#pragma once

#include "result/answers.hpp"
#include "result/comparison.hpp"
#include "result/layers.hpp"

// How far the answers of several cases are from the first one's, over a set of samples.
namespace ort_runner {

// clang-format off
struct OutputAccuracy {
  FIELD_AS(OutputResult, output, "", "");
  FIELD(std::optional<std::string>, paired_with, "The name of the reference's output that it stands for, if that is another.");
  FIELD(std::optional<std::string>, skipped, "Why a match would show nothing: its reference is random, empty, NaN or constant.");
  FIELD(std::optional<std::string>, problem, "Why it has no SQNR, error or cosine: in some sample it is missing, has another shape, or is not finite where the reference is.");
  FIELD(std::optional<bool>, is_identical, "Whether every element equals the reference's. This and the figures below are over all samples, and null in the reference itself.");
  FIELD(std::optional<double>, sqnr_db, "10 log10 of the reference's sum of squares over that of the errors. Null if it is identical, which is an infinite SQNR, for text, and where its rows vary.");
  FIELD(std::optional<std::string>, worst_part, "Where it has parts of different scales, such as boxes and scores, the one with the lowest SQNR: 'channels 4 to 83 of axis 1'.");
  FIELD(std::optional<double>, worst_part_sqnr_db, "That part's own SQNR, which the tables show and --min-sqnr gates.");
  FIELD(std::optional<std::uint64_t>, left_out, "How many elements count in no figure: masked scores, below -5000, that are the same on both sides.");
  FIELD(std::optional<bool>, is_read, "Whether the task's answers come from it.");
  FIELD(std::optional<bool>, rows_vary, "Whether it has a row for each detection, so that only the task can pair its values with the reference's.");
  FIELD(std::optional<double>, max_abs_error, "The largest error of any element.");
  FIELD(std::optional<double>, cosine_similarity, "The mean of each sample's own cosine. Samples whose reference is all zeros have none.");
  FIELD(std::optional<double>, worst_cosine_similarity, "The least of them.");
  FIELD(std::optional<double>, top_1_agreement, "The share of rows of class scores with the reference's winner; for integers or text, that of equal elements. Pixels and tokens count without a background that both give. Else null.");
  FIELD(std::optional<double>, top_1_agreement_low, "The lower end of its 95% interval (Wilson's).");
  FIELD(std::optional<double>, top_1_agreement_high, "The upper end.");
  FIELD(std::optional<double>, effective_rows, "How many independent rows the interval rests on. The rows of one sample, such as its tokens, count for less where they change together.");
  FIELD(std::optional<double>, top_5_agreement, "The share of each row's five best classes that both sides have; null with fewer than ten classes.");
  FIELD(bool, is_class_scores, "Whether it was read as class scores.");
  FIELD(std::uint64_t, nans, "Its NaN elements.");
  FIELD(std::uint64_t, infinities, "Its infinite elements.");

  // To differ from a constant reference does show something.
  bool shows_nothing() const { return skipped && is_identical != false; }

  std::optional<double> least_sqnr_db() const { return worst_part ? worst_part_sqnr_db : sqnr_db; }
};

struct LanguageFigures {
  FIELD(std::uint64_t, tokens, "The tokens that were predicted: all but each sample's first, without padding.");
  FIELD(std::optional<double>, perplexity, "e to the mean negative log-likelihood of those tokens; null if that is not finite.");
  FIELD(std::optional<double>, next_token_agreement, "The share of positions where it would pick the reference's next token; null in the reference.");
  FIELD(std::optional<double>, kl_divergence, "The mean over positions of KL(reference || this case), in nats; null in the reference, or if it is not finite.");
};

struct AccuracyCase {
  FIELD(std::string, label, "Its name in the output.");
  FIELD(Words, flags, "The arguments that set it apart.");
  FIELD(std::size_t, samples, "How many samples its figures cover: all, unless it failed or was interrupted.");
  FIELD(std::size_t, batch_size, "The samples in one inference. The last batch is filled with copies, which do not count.");
  FIELD(std::optional<double>, sample_ms, "The median time of its inferences on the samples, over the batch size.");
  FIELD(std::optional<double>, ratio, "That over the reference's. It is rough: `compare` gives an interval.");
  FIELD(std::optional<bool>, is_of_other_precision, "Whether it computes in another precision than the reference. Generated inputs can then show only gross damage.");
  FIELD_AS(Agreement, answers, "", "");
  FIELD(std::optional<TaskScore>, score, "Against the labels; null without any, or if its scored output does not fit them.");
  FIELD(std::optional<LanguageFigures>, language, "For a language model; else null.");
  FIELD(std::vector<WorstSample>, worst_samples, "Up to ten, the furthest from the reference first.");
  FIELD_AS(LayerFindings, findings, "", "");
  FIELD_AS(Run, run, "", "");
  // In the file, this takes the place of the run's list, whose fields it has too.
  FIELD(std::vector<OutputAccuracy>, outputs, "One for each of the reference's outputs, with its shape in the first sample. A language model's cache is left out.");

  bool has_failed() const { return run.outcome.status == Status::kFailed; }
};

struct AccuracyData {
  FIELD(Words, paths, "What --data named; empty for generated inputs, which say little about accuracy.");
  FIELD(bool, is_generated, "Whether no input came from a file.");
  FIELD(Words, unused_arrays, "The arrays that are neither an input nor the labels.");
  FIELD(std::optional<std::string>, labels, "Where the labels came from; null without any.");
  FIELD(std::optional<std::string>, samples_hash, "A hash of all samples, as the reference was given them; null unless the reference ran on all.");
  FIELD(std::optional<std::string>, labels_hash, "The same of their labels; null also without any.");
  FIELD(std::optional<std::string>, scored_output, "The reference's output that holds its answer; null if none does.");
  FIELD(std::optional<std::string>, scored_because, "Why that one, which is the task's reason.");
  FIELD(std::optional<std::string>, task_reason, "Why the outputs were read as the cases' task; null if none is known.");
  FIELD(Words, class_names, "By number, for the boxes of the worst samples; else empty.");
  FIELD(std::optional<std::size_t>, recordings, "For a stream, whose samples are chunks: how many recordings they make up, each from a fresh state. Else null.");
  FIELD(Words, states_left_out, "A stream's outputs that feed the next call. They are judged only by what they do to the other outputs.");
};

struct Accuracy {
  FIELD_AS(Outcome, outcome, "", "");
  FIELD(std::string, conclusion, "The answer, in one sentence.");
  FIELD(std::size_t, samples, "How many samples the data has.");
  FIELD(AccuracyData, data, "The samples and their labels.");
  FIELD(AccuracyGates, limits, "The gates on accuracy that were asked for.");
  FIELD(SystemResult, system, "The device and the runtime of the reference.");
  FIELD(std::vector<Difference>, differences, "The settings and conditions that are not the same in all cases.");
  FIELD(std::vector<AccuracyCase>, cases, "What was evaluated. The first is the reference. 'latency' has the times of up to 500 inferences, drawn from all parts of the data.");
};
// clang-format on

}  // namespace ort_runner
