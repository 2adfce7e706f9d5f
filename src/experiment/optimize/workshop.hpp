#pragma once

#include <set>

#include "core/json.hpp"
#include "experiment/accuracy/subject.hpp"
#include "model/conversion/model_mixer.hpp"
#include "result/frontier.hpp"

namespace ort_runner {

// Not an Error, which would count against the candidate.
struct OutOfTime {};

// The converters are not installed, or one of them is not.
struct NoConverter : Error {
  using Error::Error;
};

// Has the helper make a copy. It throws its errors, and OutOfTime after `seconds`.
using Converter =
    std::function<void(const Json& request, const std::string& activity, double seconds)>;

// Makes the files of candidates, in a hidden folder that goes with this object.
class Workshop {
 public:
  Workshop(const Plan& original, const std::filesystem::path& output, Converter convert,
           const Lab& lab);

  // A copy of the user's own, which `recipe` then names. Throws if it cannot stand in.
  void adopt(const std::string& recipe, const ModelSet& files);

  // The subject must outlive this object.
  void calibrate_on(const Subject& subject, std::vector<std::size_t> samples);
  bool has_samples_for(std::size_t stage) const;

  bool has_failed(std::size_t stage, const std::string& recipe) const {
    return failures_.contains({stage, recipe});
  }

  bool has_a_copy() const { return files_.size() > original_.files.stages.size(); }

  // Every stage as the original has it.
  Mix unchanged() const;

  // The next four throw Error if a converter fails, and Malformed if copies cannot be spliced.

  // Of one stage's copy and its float base.
  const ModelMixer& mixer_of(std::size_t stage, const std::string& recipe);
  std::string base_file_of(std::size_t stage, const std::string& recipe);

  // The path of each stage, fit for a trial.
  Words files_of(const Mix& mix);

  // A file that lasts until the next call.
  std::string trial_file(std::size_t stage, const std::string& recipe, const Converted& converted);

  std::filesystem::path folder() const { return folder_.path().parent_path(); }

  double deadline_s = 0;  // by the lab's clock, for converting

 private:
  using Key = std::pair<std::size_t, std::string>;

  std::string file_of(std::size_t stage, const std::string& recipe);
  std::string convert(std::size_t stage, const std::string& recipe);
  std::string calibration_file();
  std::string spliced(std::size_t stage, const StageMix& mix);

  const Plan& original_;
  Converter convert_;
  const Lab& lab_;
  StagedFile folder_;
  const Subject* calibrated_ = nullptr;
  std::vector<std::size_t> calibration_;
  std::map<Key, std::string> files_;
  std::map<Key, Error> failures_;
  std::set<std::string> adopted_;
  std::map<Key, ModelMixer> mixers_;
  WeightFile weights_;
  std::vector<std::pair<StageMix, std::string>> mixes_;
  std::size_t conversions_ = 0;
};

}  // namespace ort_runner
