#pragma once

#include "core/members.hpp"
#include "spec/task_facts.hpp"

// What a model answers, and how well two models' answers agree.
namespace ort_runner {

// clang-format off
struct Box {
  FIELD(std::int64_t, label, "Its class.");
  FIELD(double, score, "Its confidence; 1 in a label.");
  FIELD(double, left, "In the pixels of the model's input, or in shares of its size where the model gives those; so are the next three.");
  FIELD(double, top, "Its upper edge.");
  FIELD(double, right, "Its right edge.");
  FIELD(double, bottom, "Its lower edge.");
  bool is_crowd = false;  // in COCO's labels
};

// Of one sample. A label has this form too. Each task fills what it needs.
struct Answer {
  FIELD(Shape, shape, "Of 'classes' or 'values', where there are several.");
  FIELD(std::vector<std::int64_t>, classes, "One for the sample, or for each of its pixels or tokens; for text, the tokens.");
  FIELD(std::vector<double>, values, "An embedding or a signal.");
  FIELD(std::vector<Box>, boxes, "The detections, the surest first.");
  FIELD(std::vector<Box>, faint_boxes, "Those under the threshold of confidence.");
  FIELD(std::optional<std::string>, text, "The text, or the name of its one class.");
  std::vector<std::int64_t> firm_classes = {};  // those that some pixel or token has by a clear lead
  std::int64_t class_count = 0;                 // 0 where the output does not say
};

struct SavedAnswer {
  FIELD(std::string, data, "A hash of the sample's inputs.");
  FIELD(Shape, shape, "Of its classes or values, where there are several.");
  FIELD(std::string, classes, "Its classes or tokens, each followed by how often it repeats: '7,20' is twenty of class 7.");
  FIELD(std::vector<std::int64_t>, firm_classes, "Those that some pixel or token has by a clear lead.");
  FIELD(std::string, values, "An embedding, or a few hundred values from all over a signal.");
  FIELD(std::string, boxes, "Six numbers for each: its class, its confidence, and its left, top, right and bottom edges.");
  FIELD(std::string, faint_boxes, "The same for the surest of those under the threshold of confidence.");
  FIELD(std::optional<std::string>, text, "The text, or the name of its one class.");
};

struct SavedAnswers {
  FIELD(TaskKind, task, "What they are. Where no task is known, each output is held as a signal.");
  FIELD(std::optional<std::string>, output, "The output that they come from; null for the model's task.");
  FIELD(Words, class_names, "The names of the classes, by number.");
  FIELD(bool, is_stream, "Whether the samples are chunks of recordings.");
  FIELD(std::uint64_t, sample_count, "How many samples the run had.");
  FIELD(std::vector<SavedAnswer>, samples, "The first samples, up to about 2 MiB of answers.");
};

struct LostClass {
  FIELD(std::string, name, "Its name, or else its number.");
  FIELD(std::uint64_t, answers, "How many of the reference's answers have it.");
  FIELD(std::uint64_t, kept, "How many of those this case keeps.");
};

struct Agreement {
  FIELD(std::optional<TaskKind>, task, "classes, segments, boxes, map, text, embedding or signal; null if none is known.");
  FIELD(std::optional<double>, agreement, "The share of the reference's answers that it keeps; null in the reference, without a task, or if the reference gave no answer.");
  FIELD(std::optional<double>, agreement_low, "The lower end of its 95% interval.");
  FIELD(std::optional<double>, agreement_high, "The upper end.");
  FIELD(std::optional<double>, effective_answers, "How many independent answers the interval rests on. Those of one sample count for less where they change together.");
  FIELD(std::optional<std::string>, answers_are, "What is counted, in the plural: 'classes', 'pixels', 'boxes', 'words'.");
  FIELD(std::optional<std::uint64_t>, answers, "How many the reference gave.");
  FIELD(std::optional<std::uint64_t>, answers_kept, "How many of those this case gave too.");
  FIELD(std::optional<std::uint64_t>, answers_added, "How many only this case gave, where their number can vary.");
  FIELD(std::vector<LostClass>, lost_classes, "The classes that it all but stops giving, however rare they are.");
};

struct OtherScore {
  FIELD(std::string, metric, "Such as 'map_50' or 'character_accuracy'.");
  FIELD(double, value, "From 0 to 1, or for text 1 less the error rate.");
};

struct TaskScore {
  FIELD(std::string, metric, "'top_1_accuracy', 'next_token_accuracy', 'mean_iou', 'map', 'word_accuracy' or 'neighbour_accuracy'.");
  FIELD(double, value, "Higher is better, and 1 is the best. For text it is 1 less the error rate.");
  FIELD(std::optional<double>, drop, "The reference's value less this one, on the same samples; below 0 for a gain. Null in the reference.");
  FIELD(std::optional<double>, drop_low, "The lower end of the drop's 95% interval, for paired answers.");
  FIELD(std::optional<double>, drop_high, "The upper end.");
  FIELD(std::uint64_t, labels, "How many labels were scored.");
  FIELD(std::uint64_t, lost, "Those that only the reference got right.");
  FIELD(std::uint64_t, gained, "Those that only this case got right.");
  FIELD(std::optional<double>, effective_rows, "How many independent labels the interval rests on.");
  FIELD(std::vector<OtherScore>, others, "The field's further scores.");
};

struct AccuracyGates {
  FIELD(std::optional<double>, max_drop, "The gate on the score's drop, as a share; null for none.");
  FIELD(std::optional<double>, min_agreement, "The gate on the task's agreement; null for none.");
  FIELD(std::optional<double>, min_sqnr_db, "The gate on the SQNR of each output, and of each part of another scale; null for none.");
  FIELD(bool, strict, "Whether a gate that is not settled counts as not met.");
};
// clang-format on

}  // namespace ort_runner
