#pragma once

#include "analysis/judge/output_tally.hpp"
#include "analysis/judge/pairing.hpp"
#include "analysis/tasks/task.hpp"
#include "analysis/tasks/text_language.hpp"

// Holds a case's outputs against the reference's, one sample at a time, and keeps only sums.
// docs/reference/outputs.md has the rules.
namespace ort_runner {

// What is known of the reference. All its Judges share it, so it must outlive them.
struct Reference {
  // From the first sample. Throws if the flags or the label suit no output.
  void find_tasks(TaskFacts given, std::span<const NamedTensor> outputs,
                  const Tensor* label = nullptr);

  // Each sample comes here before it comes to a Judge.
  void add(std::span<const NamedTensor> outputs);

  // Of two inferences on the same inputs. An output that does not match itself is random, and
  // holds no answers.
  void add_repeat(std::span<const NamedTensor> first, std::span<const NamedTensor> again,
                  Standard standard);

  struct Head {
    std::shared_ptr<const Task> task;
    Words outputs;  // those that the task is given

    bool reads(const std::string& output) const;
  };

  TaskFacts facts;
  std::vector<Head> heads;  // the task, and then those of a classifier's further outputs
  std::map<std::string, OutputSurvey> surveys;
};

struct JudgedSample {
  std::size_t index = 0;
  std::span<const NamedTensor> reference;
  std::span<const NamedTensor> own;  // the same span, to score the reference itself
  const Tensor* label = nullptr;
  const Tensor* mask = nullptr;  // its TaskFacts::mask_input
};

class Judge {
 public:
  explicit Judge(const Reference& reference, Standard standard = {});

  // Returns whether the sample is a mismatch on its own. Throws if its label does not suit it.
  bool add(const JudgedSample& sample);

  // With its samples, answers, score, language figures, outputs and worst samples.
  AccuracyCase figures() const;

  // Whether the outputs match. It needs Standard::gives_verdict.
  CheckedOutputs verdict() const;

  std::optional<std::string> doubt_about_labels() const;

  // Null if none is known, or if its outputs are random.
  const Task* task() const { return heads_.empty() ? nullptr : heads_.front().task.get(); }

 private:
  struct Head : Reference::Head {
    std::unique_ptr<AnswerTally> tally;
    bool lacks_an_answer = false;
  };
  using Partners = std::span<const NamedTensor* const>;

  OutputTally& tally_of(const NamedTensor& output);
  bool add_answers(Head& head, const JudgedSample& sample, Partners partners, WorstSample& noted);

  const Reference* reference_;
  Standard standard_;
  OutputPairing pairing_;
  std::vector<Head> heads_;
  std::vector<OutputTally> outputs_;  // in the reference's order
  std::map<std::string, std::size_t> places_;
  LanguageTally language_;
  std::vector<WorstSample> worst_;
  std::size_t samples_ = 0;
  std::size_t mismatched_ = 0;
  bool is_reference_ = false;
  bool has_pair_ = false;
};

}  // namespace ort_runner
