#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "result/answers.hpp"

// One case's outputs against their reference.
namespace ort_runner {

// clang-format off
struct OutputError {
  FIELD(std::string, name, "The output's name.");
  FIELD(std::optional<std::string>, paired_with, "The name of its reference, if that is another.");
  FIELD(std::optional<std::string>, skipped, "Why it counts neither for a match nor against one: its reference is random, empty, NaN or constant.");
  FIELD(std::optional<std::string>, problem, "Why it is a mismatch even if no single element is: its shape, or at lower precision a gross error in it or in some of its channels.");
  FIELD(std::optional<std::size_t>, worst_data_set, "The one with its largest error, among those that do not match if there are any; counted from 0.");
  FIELD(std::uint64_t, elements, "How many elements it has. This and the figures below are over all data sets.");
  FIELD(std::uint64_t, mismatches, "How many are not finite where the reference is, or the other way round; and, where a tolerance decides, further than atol + rtol * |reference| from it.");
  FIELD(std::optional<std::uint64_t>, left_out, "How many count in no figure: masked scores, below -5000, that are the same on both sides.");
  FIELD(double, atol, "The absolute tolerance in the worst data set. The default differs by channel: this is the least that an element exceeded, or else the widest.");
  FIELD(double, rtol, "The relative tolerance that was used.");
  FIELD(std::optional<double>, max_abs_error, "The largest error, among elements that are finite on both sides.");
  FIELD(std::optional<double>, max_rel_error, "The largest relative error, among those whose reference exceeds atol.");
  FIELD(std::optional<double>, cosine_similarity, "Of the finite elements, as two vectors.");
  FIELD(std::optional<double>, top_1_agreement, "The share of rows whose largest element is in the same place; null unless it is read as class scores.");
  FIELD(std::optional<double>, top_k_agreement, "The share of each row's k largest places that both sides have.");
  FIELD(std::int64_t, k, "5, or half the row if that is less; 0 if the output is no list of scores.");
  FIELD(std::uint64_t, nans, "NaN elements in this case's output.");
  FIELD(std::uint64_t, infinities, "Infinite elements in this case's output.");

  bool is_mismatch() const { return problem || mismatches > 0; }
};

struct WorstSample {
  FIELD(std::size_t, sample, "Its place in the data, counted from 0.");
  FIELD(std::optional<std::string>, source, "Its file or folder, where the data has several.");
  FIELD(std::optional<std::size_t>, chunk, "Its place in its recording, counted from 0, where there are several recordings.");
  FIELD(std::string, output, "Its worst output.");
  FIELD(std::optional<std::string>, problem, "What is wrong with that output, where no figure can say.");
  FIELD(std::optional<double>, sqnr_db, "Of that output in this sample.");
  FIELD(std::optional<double>, cosine_similarity, "The same.");
  FIELD(std::optional<std::string>, label, "Its true class or text, where a sample has one answer.");
  FIELD(std::optional<std::string>, reference_answer, "The class or the text that the reference gives.");
  FIELD(std::optional<std::string>, answer, "The one that this case gives.");
  FIELD(std::optional<double>, agreement, "The share of the reference's answers that this case keeps in it.");
  FIELD(std::vector<Box>, reference_boxes, "What the reference detects.");
  FIELD(std::vector<Box>, boxes, "What this case detects.");
  FIELD(std::optional<std::string>, text, "The sample itself, if it is text.");
  FIELD(std::optional<std::string>, picture, "The sample as the model saw it, if it is a picture: a small JPEG in Base64.");
  FIELD(Shape, input_size, "The height and the width of that input, in whose pixels the boxes are.");
};

struct OutputCheck {
  FIELD(std::string, reference, "'baseline', or 'expected' for the outputs in an ONNX test-data folder.");
  FIELD(std::optional<std::string>, skipped, "Why outputs_match is null.");
  FIELD(std::optional<std::string>, ran_on, "The data of the check, in words: 'one generated input', '500 given data sets'.");
  FIELD(std::optional<std::string>, decided_by, "'tolerance' at equal precision, or with --atol or --rtol. Else 'task', or 'error' where no task is known or the inputs were generated.");
  FIELD(std::optional<std::string>, task_reason, "Why the outputs were read as that task's.");
  FIELD(std::size_t, data_sets_checked, "How many data sets were compared.");
  FIELD(std::optional<std::size_t>, data_sets_mismatched, "How many of them are a mismatch on their own. It can be 0 where all of them together are one.");
  FIELD(std::size_t, data_set, "The worst one, counted from 0.");
  FIELD(std::optional<std::string>, data_set_source, "Its file or folder, or its sizes in a --dim list.");
  FIELD(std::optional<std::size_t>, calls_checked, "For a stream: how many calls were compared, each on the state that the last one left. The chunks repeat if there are fewer.");
  FIELD(std::optional<std::size_t>, calls_mismatched, "How many of those calls are a mismatch on their own.");
  FIELD(std::optional<std::size_t>, first_mismatched_call, "The call at which the outputs part, counted from 0; null if no single call is a mismatch.");
  FIELD(std::optional<std::string>, first_mismatched_source, "The file of that call's chunk.");
  FIELD(std::vector<OutputError>, outputs, "Each output against its reference.");
  FIELD(std::vector<WorstSample>, worst_samples, "Up to ten data sets, the furthest from the reference first.");
};

struct CheckedOutputs {
  FIELD_AS(std::optional<bool>, match, "outputs_match", "Whether every output that could be checked matches its reference; null if none could, or if the data cannot tell.");
  FIELD_AS(OutputCheck, check, "output_check", "The comparison of outputs.");
  FIELD_AS(Agreement, answers, "", "");
};
// clang-format on

}  // namespace ort_runner
