#pragma once

#include <functional>

#include "formats/text_table.hpp"
#include "inputs/labels/cells.hpp"
#include "inputs/labels/file_names.hpp"
#include "model/folder/class_names.hpp"

namespace ort_runner {

// Works out what a table's columns are. It reads the text several times, and keeps none of it.
class LabelSheet {
 public:
  struct Layout {
    std::vector<std::size_t> labels;   // one column, or those of a one-hot row
    std::optional<std::size_t> names;  // the column that names each row's file
  };

  // `files` is null unless each sample has one. Throws Malformed.
  LabelSheet(std::string path, std::string_view bytes, std::size_t samples, const FileNames* files,
             const ClassNames& classes);

  // Throws unless it is clear.
  Layout layout();

  // Those below the heading, each with a cell for every column.
  void for_each_row(const std::function<void(const Words& cells)>& visit);

  std::size_t row_count() const { return rows_ - (has_heading_ ? 1 : 0); }
  std::size_t line() const { return table_.line(); }
  bool has_heading() const { return has_heading_; }
  const Words& first_row() const { return first_; }
  std::size_t column_count() const { return columns_.size(); }

  // Empty where there is none.
  std::string heading_of(std::size_t column) const;

  // "the column 'label'", "column 2"
  std::string column_text(std::size_t column) const;

 private:
  // What the rows after the first have in it.
  struct Column {
    std::size_t rows = 0;
    bool is_empty = true;
    bool has_numbers = true;
    bool has_marks = true;
    bool has_extensions = true;
    bool counts_rows = true;
    std::optional<double> last;
    std::size_t classes_named = 0;
    std::size_t files_named = 0;  // different ones
    std::vector<bool> is_named;   // by sample
  };

  void pass_titles();
  void start();
  void add(const Words& cells);
  void add_name(const std::string& cell, Column& column) const;
  bool is_heading() const;
  bool is_commented_heading(const Words& cells) const;
  bool names_classes(std::size_t column) const;
  bool names_files(std::size_t column) const;
  bool is_blank(std::size_t column) const;
  Heading kind_of(std::size_t column) const;
  std::optional<std::size_t> name_column(const std::vector<std::size_t>& labels);
  std::vector<std::size_t> likeliest_columns() const;
  std::vector<std::size_t> one_hot_columns(const std::vector<std::size_t>& likeliest);
  std::optional<std::size_t> unmatched_name_column(const std::vector<std::size_t>& labels);
  bool could_hold_labels(std::size_t column) const;
  std::vector<std::size_t> rivals_of(std::size_t chosen);

  std::string path_;
  TextTable table_;
  std::size_t samples_;
  const FileNames* files_;
  const ClassNames& classes_;
  std::size_t titles_ = 0;  // rows above the table
  std::size_t rows_ = 0;
  Words first_;
  Words headings_;  // the first row, or a comment above it
  std::vector<Column> columns_;
  bool has_heading_ = false;
};

}  // namespace ort_runner
