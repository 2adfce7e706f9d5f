#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/folder/class_names.hpp"

namespace ort_runner {

// One text for the ways to write a label: "1", "1.0", "True" and the name of class 1.
// Null for a name that several classes share.
std::optional<std::string> plain_label(const std::string& cell, const ClassNames& classes);

// How another column of a table compares with its column of labels, row by row.
class ColumnMatch {
 public:
  // `share` is that of all labels which equal `other`.
  void add(const std::string& label, const std::string& other, double share);

  // Whether it says something else than the labels do. A text that always goes with the same
  // number, as a class's name or its family does, says nothing else.
  bool differs() const { return agreements_ < rows_ && !(is_text_ && follows_labels_); }

  // Whether it agrees with them far more often than by chance, as a model's answers would.
  bool tracks() const;

  bool mostly_agrees() const { return agreements_ * 2 > rows_; }

  // Beside whole numbers, those are weights or measurements.
  bool has_only_other_fractions() const { return has_fractions_ && !labels_have_fractions_; }

 private:
  double rows_ = 0;
  double agreements_ = 0;
  double by_chance_ = 0;
  bool is_text_ = true;  // in each row, beside a label that is a number
  bool follows_labels_ = true;
  bool has_fractions_ = false;
  bool labels_have_fractions_ = false;
  std::map<std::string, std::string> text_by_label_;
};

}  // namespace ort_runner
