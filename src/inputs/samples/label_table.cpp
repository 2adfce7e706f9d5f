#include "inputs/samples/label_table.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <numeric>
#include <set>

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "formats/text_table.hpp"
#include "inputs/sizes/name_words.hpp"

namespace ort_runner {
namespace {

// With a decimal point or a decimal comma.
std::optional<double> number_in_cell(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  if (cell.empty() || cell.find_first_not_of("0123456789+-.eE") != std::string::npos)
    return std::nullopt;
  char* end = nullptr;
  const double number = std::strtod(cell.c_str(), &end);
  return *end == '\0' ? std::optional(number) : std::nullopt;
}

bool heads_labels(const std::string& cell) {
  return has_any(words_of(cell),
                 "label,labels,class,classes,target,targets,truth,true,gt,y,category,answer");
}

bool heads_predictions(const std::string& cell) {
  return has_any(
      words_of(cell),
      "pred,preds,predicted,prediction,predictions,hat,score,prob,probability,confidence");
}

// Notices a column that has each sample's number once, but in another order than the rows.
class Numbering {
 public:
  explicit Numbering(std::size_t samples) : is_seen_(samples + 1) {}

  void add(const std::string& cell) {
    const double number = number_in_cell(cell).value_or(-1);
    const bool is_place = number >= 0 && number < static_cast<double>(is_seen_.size());
    const auto place = is_place ? static_cast<std::size_t>(number) : 0;
    is_numbering_ = is_numbering_ && is_place && !is_seen_[place];
    is_seen_[place] = true;
    is_shuffled_ |= number < std::exchange(last_, number);
  }

  bool is_shuffled() const { return is_numbering_ && is_shuffled_; }

 private:
  std::vector<bool> is_seen_;
  double last_ = 0;
  bool is_numbering_ = true;
  bool is_shuffled_ = false;
};

// "a/b/c.png" gives "a/b/c", "b/c" and "c". It takes text, since Windows refuses a path that is not
// UTF-8.
Words names_in(const std::string& file) {
  std::string path = with_slashes(file);
  if (const auto dot = path.find_last_of("./"); dot != std::string::npos && path[dot] == '.')
    path.resize(dot);
  Words names{path};
  for (std::size_t at = 0; (at = path.find('/', at) + 1) != 0;) names.push_back(path.substr(at));
  return names;
}

Tensor tensor_of_numbers(std::span<const double> numbers, const Shape& shape) {
  Tensor tensor(ElementType::kFloat64, shape);
  std::ranges::copy(std::as_bytes(numbers), std::as_writable_bytes(tensor.bytes()).begin());
  return tensor;
}

// What the rows after the first have in one column.
struct LabelColumn {
  bool has_numbers = true;
  bool counts_rows = true;
  bool names_files = true;
};

class LabelSheet {
 public:
  LabelSheet(const std::string& path, std::string_view bytes, std::size_t samples,
             std::span<const std::string> files)
      : path_(path), table_(bytes), samples_(samples) {
    for (std::size_t i = 0; samples > 1 && i < files.size(); ++i) {
      const auto file = std::filesystem::absolute(files[i]).lexically_normal();
      for (std::string& name : names_in(file.generic_string()))
        files_[std::move(name)].push_back(i);
    }
    survey();
    has_heading_ = is_heading();
  }

  // Calls `take` with each sample and its label, and says where they were.
  std::string read(const auto& take) {
    if (rows_ == 1 && samples_ > 1) {
      check_count(first_.size());
      for (std::size_t i = 0; i < samples_; ++i) take(i, first_[i]);
      return fmt::format("'{}'", path_);
    }
    const std::size_t column = label_column();
    check_count(rows_ - (has_heading_ ? 1 : 0));
    std::size_t names = 0;
    for (; names < columns_.size(); ++names) {
      const LabelColumn& own = columns_[names];
      if (own.names_files && (names < column || (names > column && !own.has_numbers))) break;
    }
    const bool is_by_name = names < columns_.size();
    table_.rewind();
    Words cells;
    if (has_heading_) table_.next(cells);
    Numbering first_column(samples_);
    for (std::size_t row = 0; table_.next(cells); ++row) {
      cells.resize(columns_.size());
      if (cells[column].empty())
        throw bad_input("line {} of '{}' has no label. Fill it in.", table_.line(), path_);
      take(is_by_name ? sample_named(cells[names]) : row, cells[column]);
      first_column.add(cells.front());
    }
    if (column > 0 && !is_by_name && first_column.is_shuffled()) {
      throw bad_input(
          "the first column of '{}' numbers the samples, but its rows are out of order. Sort them "
          "by "
          "that column. If the data is in the order of the rows, remove the column.",
          path_);
    }
    const std::string name = has_heading_ && column < first_.size()
                                 ? fmt::format("the column '{}' of ", first_[column])
                                 : fmt::format("column {} of ", column + 1);
    return fmt::format("{}'{}'{}", has_heading_ || columns_.size() > 1 ? name : "", path_,
                       is_by_name ? ", by the names of the files" : "");
  }

 private:
  // The samples whose paths agree with the cell's over the most folders.
  std::span<const std::size_t> samples_named(const std::string& cell) const {
    for (const std::string& name : names_in(cell)) {
      if (const auto found = files_.find(name); found != files_.end()) return found->second;
    }
    return {};
  }

  // A bare number that several files are called by is more likely a class.
  bool names_a_file(const std::string& cell) const {
    const std::size_t count = samples_named(cell).size();
    return count == 1 || (count > 1 && !number_in_cell(cell));
  }

  void survey() {
    if (!table_.next(first_)) throw Malformed("it has no rows");
    columns_.resize(first_.size(), {.counts_rows = samples_ > 2, .names_files = !files_.empty()});
    std::vector<std::optional<double>> last(columns_.size());
    for (Words cells; table_.next(cells); ++rows_) {
      if (rows_ == 1 && cells.size() > columns_.size()) {
        columns_.resize(cells.size(), columns_.back());
        last.resize(cells.size());
      }
      if (cells.size() > columns_.size()) {
        throw Malformed(fmt::format("line {} has more cells than the first", table_.line()));
      }
      cells.resize(columns_.size());
      for (std::size_t i = 0; i < cells.size(); ++i) {
        const auto number = number_in_cell(cells[i]);
        LabelColumn& column = columns_[i];
        column.has_numbers &= number || cells[i].empty();
        column.counts_rows &= number && (!last[i] || number == last[i].value_or(0) + 1);
        column.names_files = column.names_files && names_a_file(cells[i]);
        last[i] = number;
      }
    }
  }

  bool is_heading() const {
    if (rows_ == 1) return false;
    for (std::size_t i = 0; i < first_.size(); ++i) {
      if (columns_[i].has_numbers && !number_in_cell(first_[i])) return true;
      if (columns_[i].names_files && !names_a_file(first_[i])) return true;
    }
    return rows_ == samples_ + 1 && std::ranges::any_of(first_, heads_labels);
  }

  std::size_t label_column() const {
    std::vector<std::size_t> left(columns_.size());
    std::iota(left.begin(), left.end(), 0);
    const auto prefer = [&](const auto& is_better) {
      if (std::ranges::any_of(left, is_better))
        std::erase_if(left, [&](std::size_t i) { return !is_better(i); });
    };
    const auto is_called = [&](std::size_t i) {
      return has_heading_ && i < first_.size() && heads_labels(first_[i]);
    };
    prefer([&](std::size_t i) {
      return !has_heading_ || i >= first_.size() || !heads_predictions(first_[i]);
    });
    prefer(is_called);
    prefer([&](std::size_t i) { return !columns_[i].counts_rows; });
    prefer([&](std::size_t i) { return !columns_[i].names_files; });
    prefer([&](std::size_t i) { return columns_[i].has_numbers; });
    if (left.size() == 1) return left.front();
    throw bad_input(
        "{} of '{}' could hold the labels; its first row is {}. Remove the other columns, or give "
        "the right one the heading 'label'.",
        count_text(left.size(), "column"), path_, list_text(first_));
  }

  void check_count(std::size_t labels) const {
    if (labels == samples_) return;
    const bool may_be_heading = labels == samples_ + 1 && !has_heading_ && rows_ > 1;
    throw bad_input("'{}' has {}{}, but the data has {}. {}", path_, count_text(labels, "label"),
                    has_heading_ ? fmt::format(" under the heading {}", list_text(first_)) : "",
                    count_text(samples_, "sample"),
                    may_be_heading ? "If its first line is a heading, remove it or make it 'label'."
                                   : "Give one label for each sample, in their order.");
  }

  std::size_t sample_named(const std::string& cell) {
    const auto found = samples_named(cell);
    if (found.size() > 1) {
      throw bad_input(
          "line {} of '{}' names the file '{}', but {} samples have that name. Give the files "
          "names "
          "of their own, or sort the rows as the data is sorted and remove that column.",
          table_.line(), path_, cell, found.size());
    }
    if (!found.empty() && labelled_.insert(found.front()).second) return found.front();
    throw bad_input(
        "line {} of '{}' names the file '{}', which is not in the data or already has a label. "
        "Correct that line.",
        table_.line(), path_, cell);
  }

  const std::string& path_;
  TextTable table_;
  std::size_t samples_;
  std::map<std::string, std::vector<std::size_t>> files_;  // the samples, by each of their names
  std::set<std::size_t> labelled_;
  Words first_;
  std::size_t rows_ = 1;
  std::vector<LabelColumn> columns_;
  bool has_heading_ = false;
};

}  // namespace

LabelTable::LabelTable(const std::string& path, std::string_view bytes, std::size_t samples,
                       std::span<const std::string> files)
    : places_(samples) {
  std::map<std::string, std::uint32_t> known;
  try {
    origin_ = LabelSheet(path, bytes, samples, files)
                  .read([&](std::size_t sample, const std::string& text) {
                    const auto [entry, is_new] = known.try_emplace(text, texts_.size());
                    if (is_new) texts_.push_back(text);
                    places_[sample] = entry->second;
                  });
  } catch (const Malformed& problem) {
    throw bad_input(
        "cannot read labels from '{}': {}. Save it as CSV, with a line for each sample.", path,
        problem.what());
  }
}

Tensor LabelTable::at(std::size_t sample) const {
  const std::string& text = texts_[places_.at(sample)];
  const auto number = number_in_cell(text);
  Tensor label(number ? ElementType::kFloat64 : ElementType::kString, {});
  if (number) std::memcpy(label.bytes().data(), &*number, sizeof *number);
  if (!number) label.strings().front() = text;
  return label;
}

Tensor with_class_numbers(Tensor label, const ClassNames& classes, std::size_t sample) {
  if (label.type() != ElementType::kString || classes.empty()) return label;
  std::vector<double> numbers;
  for (const std::string& name : label.strings()) {
    const auto number = number_in_cell(name);
    numbers.push_back(
        number ? *number
               : static_cast<double>(classes.number_of(name, fmt::format("sample {}", sample))));
  }
  return tensor_of_numbers(numbers, label.shape());
}

}  // namespace ort_runner
