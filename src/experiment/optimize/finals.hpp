#pragma once

#include "experiment/compare.hpp"
#include "experiment/optimize/delivery.hpp"
#include "experiment/optimize/field.hpp"

// True measurements of candidates, as the files that the user would get.
namespace ort_runner {

// A signal, or a file that changed, ended a measurement.
struct Stopped {
  Failure failure;
};

// The check of one file on samples that nothing else has seen.
struct CheckedFile {
  Accuracy accuracy;
  std::optional<std::string> why_rejected;
};

class Finals {
 public:
  // `timed` is the original's case, and `settings` are the user's for a comparison.
  Finals(Case timed, const CompareSettings& settings, const Delivery& delivery, Workshop& workshop,
         CandidateField& field, const Lab& lab);

  // Of the file or the folder, which is written when it is first asked for.
  const std::filesystem::path& path_of(std::size_t place);
  Case case_of(std::size_t place);

  // The original and these candidates, in interleaved processes. Throws Stopped.
  Cases measure(std::span<const std::size_t> places, double seconds, std::size_t fewest_rounds);

  // Why a measured case must not be handed back. `is_final` asks for a gain that is proven.
  std::optional<std::string> why_no_better(const Cases& cases, std::size_t index,
                                           bool is_final) const;

  // The best of those that are not rejected on the way, by a short comparison.
  std::optional<std::size_t> race(std::span<const std::size_t> places, double seconds);

  // The study has the original alone, on the check's samples. Throws Stopped.
  CheckedFile check(std::size_t place, Study study, const AccuracySettings& settings);

 private:
  void say(std::span<const std::size_t> places, std::string_view doing) const;
  double figure_of(const ComparedCase& one) const;

  Case timed_;
  CompareSettings settings_;
  const Delivery& delivery_;
  Workshop& workshop_;
  CandidateField& field_;
  const Lab& lab_;
  std::map<std::size_t, std::filesystem::path> written_;
};

// Of all the files of a measured case.
std::uint64_t file_bytes_of(const Run& run);

}  // namespace ort_runner
