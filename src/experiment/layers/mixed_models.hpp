#pragma once

#include "experiment/accuracy/evaluate.hpp"
#include "experiment/processor/processor_faults.hpp"
#include "model/conversion/model_mixer.hpp"

namespace ort_runner {

// The mixes of a study's reference and one candidate, as files and as evaluated cases. They run
// without the processor's faults: no product saturates, and an overflow is real.
class MixedModels {
 public:
  // Throws if the two are not made of the same stages.
  MixedModels(const Study& study, std::size_t index, const ProcessorFaults& faults,
              const Evaluation& evaluation, const Accuracy& accuracy, const Lab& lab);

  // Each gives the path of every stage. The files last until the next call.
  Words save(const Converted& converted);
  Words save_tapped(TapKind kind);

  // Evaluates a mix as the candidate was, on all samples. It is the last case.
  const Accuracy& evaluated(const Converted& converted);

  std::size_t unit_count() const { return mixer.conversion.units.size(); }

  // The reference's names for its files; none if it has only one.
  Words file_names() const;

  // The stages that have converted nodes. The others are always the candidate's own files.
  std::vector<std::size_t> converted_stages() const;

  const Subject& reference;
  const Subject candidate;
  const ModelMixer mixer;

 private:
  Words save_each(const std::function<std::string(std::size_t stage)>& model_of);

  const ProcessorFaults& faults_;
  const Evaluation& evaluation_;
  const Accuracy& accuracy_;
  WeightFile weights_;
  std::map<Converted, Accuracy> evaluated_;
};

}  // namespace ort_runner
