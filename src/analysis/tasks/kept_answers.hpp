#pragma once

#include <map>

#include "analysis/accuracy/shares.hpp"

namespace ort_runner {

// Its name, or else its number.
std::string name_of_class(const Words& names, std::int64_t number);

// How many of the reference's answers one case keeps.
class KeptAnswers {
 public:
  explicit KeptAnswers(bool is_stream = false) : changes_(is_stream) {}

  // Once for each sample. Returns its own agreement.
  double add(double answers, double kept, std::optional<double> added = std::nullopt);

  // Once for each class that the reference gives in a sample. A sample is one piece of evidence
  // that a class is lost, but a region that the reference is firm about counts by its width.
  void add_class(std::int64_t number, double answers, double kept, bool is_firm = false);

  Agreement result(TaskKind task, std::string answers_are, const Words& class_names = {}) const;

 private:
  struct OfClass {
    double answers = 0;
    double kept = 0;
    double evidence = 0;
  };

  RowChanges changes_;
  std::optional<double> added_;
  std::map<std::int64_t, OfClass> classes_;
};

}  // namespace ort_runner
