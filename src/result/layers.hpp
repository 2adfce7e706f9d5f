#pragma once

#include "core/members.hpp"
#include "core/text.hpp"
#include "result/answers.hpp"

// What --layers finds. An error is a power, as a share of the float values': 0.01 is 20 dB.
namespace ort_runner {

// clang-format off
enum class CureVerdict : std::uint8_t { kNotNeeded, kCured, kSpread };
inline constexpr std::array kCureVerdictNames{"not_needed", "cured", "spread"};
constexpr const auto& names_of(CureVerdict) { return kCureVerdictNames; }

struct LayerResult {
  FIELD(std::string, node, "The reference's name for the node, or that of its first output if it has none.");
  FIELD(std::optional<std::string>, file, "The reference's file that holds it, where the model has several.");
  FIELD(std::string, op_type, "Its operator in the reference.");
  FIELD(std::uint64_t, position, "Its place among the converted nodes, from 1 at the inputs.");
  FIELD(Words, with_nodes, "Other nodes that are converted and restored along with it.");
  FIELD(std::optional<double>, harm, "How far its conversion moves the answers: about 1 for a loss of them all. Without a task, the power of the change to the outputs, over theirs. Null if it makes them NaN or infinite.");
  FIELD(std::optional<double>, harm_sqnr_db, "Without a task, the same as an SQNR; null also for no change.");
  FIELD(double, harm_share, "Its share of all nodes' harm. With a task it is a share of their squares, since independent errors add up that way.");
  FIELD(std::uint64_t, measured_with, "1, or the size of a group of little harm that was measured together, of which it has an even share.");
  FIELD(std::optional<double>, own_error, "The power of its result's error over that of the float node on the same inputs; null if not finite or not read.");
  FIELD(std::optional<double>, own_sqnr_db, "The same as an SQNR; null also for no error.");
  FIELD(std::optional<double>, accumulated_error, "The power of its result's error over that of the reference's tensor; null if not finite or not read.");
  FIELD(std::optional<double>, accumulated_sqnr_db, "The same as an SQNR; null also for no error.");
  FIELD(bool, overflows, "Whether its result or one of its weights is too large for float16, in which the candidate holds it.");
};

struct Overflow {
  FIELD(std::string, node, "The first node whose result, or else one of whose weights, does not fit in float16.");
  FIELD(std::string, tensor, "That result or weight.");
  FIELD(std::optional<double>, largest, "Its largest magnitude in float32, if that could be read. float16 ends at 65504.");
};

struct HiddenOverflow {
  FIELD_AS(Overflow, first, "", "");
  FIELD(Words, keep_in_float32, "The nodes whose results overflow, and those that read them.");
};

struct FileBlame {
  FIELD(std::string, file, "Its name in the reference.");
  FIELD(std::uint64_t, converted_nodes, "How many of its nodes were converted.");
  FIELD(double, harm_share, "Their share of all nodes' harm.");
  FIELD(std::optional<Agreement>, in_float, "The answers on all samples with this whole file in float; null without a task.");
  FIELD(Words, exclude, "Its part of 'exclude'.");
};

struct TapCheck {
  FIELD(bool, outputs_unchanged, "Whether the final outputs were the candidate's own while inner tensors were read.");
  FIELD(std::optional<double>, sqnr_db, "If not, the SQNR between the two.");
};

struct Cure {
  FIELD(CureVerdict, verdict, "not_needed; cured, by a short list; or spread, if no short list is enough.");
  FIELD(bool, is_for_gates, "Whether the list was to meet the gates, and not to recover most of the loss.");
  FIELD(bool, is_enough, "Whether it does that. For gates, a long list may.");
  FIELD(std::optional<std::string>, code, "Python that gives the list to ONNX Runtime's converter for this format.");
  FIELD(Words, already_in_float, "The nodes that the candidate leaves in float, and that must stay so beside those of 'exclude'. The code lists both.");
  FIELD(bool, is_estimate, "True if there is a list: the figures below are of a model spliced from the two files, and converting again can give others.");
  FIELD(std::optional<double>, recovered, "The share of the lost answers that come back on all samples. Where too few are lost to tell, that of the outputs' error, as a power.");
  FIELD(std::optional<double>, sqnr_db, "The expected SQNR of the worst output, on all samples.");
  FIELD(std::optional<double>, top_1_agreement, "The expected agreement of the worst output.");
  FIELD(std::optional<Agreement>, answers, "The expected agreement with the reference's answers; null without a task.");
  FIELD(std::optional<double>, score, "The expected score, if there are labels.");
  FIELD(std::optional<double>, drop, "The expected drop from the reference's score.");
  FIELD(std::optional<double>, sample_ms, "The expected time for a sample.");
  FIELD(std::optional<double>, time_ratio, "That over the candidate's, from two tries. It is rough: `compare` gives an interval.");
  FIELD(std::vector<double>, time_ratio_tries, "Those two, the lesser first.");
};

struct Blame {
  FIELD(std::string, format, "How the candidate was converted: qdq, operator, dynamic, nbits, float16 or other.");
  FIELD(std::optional<TaskKind>, task, "The task whose answers the harm is measured on; null if it is measured on the outputs' values.");
  FIELD(std::vector<FileBlame>, files, "Where the model has several: each file, the most harmful first.");
  FIELD(std::uint64_t, nodes, "The reference's nodes that depend on an input.");
  FIELD(std::uint64_t, matched_nodes, "Those that were found in the candidate. The rest are blamed in groups.");
  FIELD(double, matched_share, "The second over the first.");
  FIELD(std::uint64_t, samples, "The samples that each spliced model ran, spread over the data.");
  FIELD(std::optional<std::string>, trials_differ, "What the trials do otherwise than the case, so as to blame the file and not the processor.");
  FIELD(std::uint64_t, trials, "The spliced models that were run.");
  FIELD(bool, splicing_is_faithful, "Whether the spliced model with every node converted gives the candidate's outputs, within a tenth of their error.");
  FIELD(std::optional<double>, unconverted_sqnr_db, "The outputs' SQNR with no node converted, if the provider or the inputs' type alone costs a tenth of the error or more.");
  FIELD(std::optional<TapCheck>, taps, "Reading a tensor can change what the runtime fuses. Null if none could be read.");
  FIELD(std::optional<std::string>, why_no_taps, "Then, why.");
  FIELD(std::optional<Overflow>, first_overflow, "Null if nothing overflows on those samples.");
  FIELD(std::optional<Cure>, cure, "What leaving the nodes of 'exclude' in float does; null if the search for them failed.");
};

struct LayerFindings {
  FIELD(std::vector<LayerResult>, layers, "From --layers: the converted nodes, the most harmful to the final outputs first.");
  FIELD(Words, exclude, "From --layers: the reference's nodes to leave in float.");
  FIELD(std::optional<Blame>, blame, "From --layers: how those were found, and what the list does.");
  FIELD(std::optional<HiddenOverflow>, hidden_overflow, "A float16 overflow that changes the outputs, and that the provider hides by computing in float32. The trials of --layers then make it real.");
  FIELD(std::optional<std::string>, why_no_layers, "Why --layers could blame nothing in this case, or did not finish.");
};
// clang-format on

}  // namespace ort_runner
