#include "inputs/samples/label_table.hpp"

#include <algorithm>
#include <utility>

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "inputs/labels/label_sheet.hpp"

namespace ort_runner {
namespace {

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

Tensor tensor_of_numbers(std::span<const double> numbers, const Shape& shape) {
  Tensor tensor(ElementType::kFloat64, shape);
  std::ranges::copy(std::as_bytes(numbers), std::as_writable_bytes(tensor.bytes()).begin());
  return tensor;
}

// The class of each column of a one-hot row, where the headings say more than the order does:
// pandas sorts those columns by their names, and leaves out a class that no sample has.
Words classes_of_columns(Words headings, const ClassNames& classes) {
  const auto is_class = [&](const std::string& heading) { return classes.contains(heading); };
  if (std::ranges::any_of(headings, is_class)) return headings;
  // "label_" of "label_cat", or "class " of "class 7".
  const std::string& first = headings.front();
  const std::size_t before_digits = first.find_last_not_of("0123456789") + 1;
  const bool is_numbered = before_digits < first.size();
  const std::string prefix = first.substr(0, is_numbered ? before_digits : first.find('_') + 1);
  for (std::string& heading : headings) {
    if (!heading.starts_with(prefix)) return {};
    heading.erase(0, prefix.size());
  }
  if (std::ranges::any_of(headings, is_class)) return headings;
  bool are_in_order = true;
  std::optional<double> last;
  for (const std::string& heading : headings) {
    const auto number = number_in_cell(heading);
    if (!number) return {};
    are_in_order &= !last || *number == *last + 1;
    last = number;
  }
  return are_in_order ? Words() : headings;
}

// Gives each sample the label of its row.
class LabelReader {
 public:
  using Take = std::function<void(std::size_t sample, const std::string& label)>;

  LabelReader(const std::string& path, std::string_view bytes, std::size_t samples,
              std::span<const std::string> files, const ClassNames& classes)
      : path_(path),
        samples_(samples),
        files_(files),
        names_(files),
        sheet_(path, bytes, samples, samples > 1 && !files.empty() ? &names_ : nullptr, classes),
        lines_(files.size()) {}

  // Returns where the labels were.
  std::string read(const ClassNames& classes, const Take& take) {
    if (sheet_.row_count() == 1 && !sheet_.has_heading() && samples_ > 1) {
      check_count(sheet_.first_row().size());
      for (std::size_t i = 0; i < samples_; ++i) take(i, sheet_.first_row()[i]);
      return fmt::format("'{}'", path_);
    }
    layout_ = sheet_.layout();
    Words headings;
    for (const std::size_t column : layout_.labels) headings.push_back(sheet_.heading_of(column));
    if (is_one_hot()) hot_classes_ = classes_of_columns(std::move(headings), classes);
    const std::optional<std::size_t> names = layout_.names;
    names ? read_by_name(*names, take) : read_in_order(take);
    return origin() + (names ? ", by the names of the files" : "");
  }

  // Of a one-hot row whose labels are places in it, and else 0.
  std::size_t hot_width() const {
    return is_one_hot() && hot_classes_.empty() ? layout_.labels.size() : 0;
  }

 private:
  bool is_one_hot() const { return layout_.labels.size() > 1; }

  std::string origin() const {
    if (is_one_hot()) {
      return fmt::format("the {} one-hot columns of '{}', each for the class of its {}",
                         layout_.labels.size(), path_, hot_width() > 0 ? "place" : "heading");
    }
    if (!sheet_.has_heading() && sheet_.column_count() == 1) return fmt::format("'{}'", path_);
    return fmt::format("{} of '{}'", sheet_.column_text(layout_.labels.front()), path_);
  }

  std::string label_in_row(const Words& cells) const {
    const std::vector<std::size_t>& columns = layout_.labels;
    if (!is_one_hot()) {
      if (!cells[columns.front()].empty()) return cells[columns.front()];
      throw bad_input("line {} of '{}' has no label. Fill it in.", sheet_.line(), path_);
    }
    const auto is_marked = [&](std::size_t column) { return mark_in_cell(cells[column]) == true; };
    if (const auto marks = std::ranges::count_if(columns, is_marked); marks != 1) {
      throw bad_input(
          "line {} of '{}' marks {} classes, while most rows are one-hot. Mark exactly one class "
          "for each sample.",
          sheet_.line(), path_, marks);
    }
    const auto place =
        static_cast<std::size_t>(std::ranges::find_if(columns, is_marked) - columns.begin());
    return hot_classes_.empty() ? std::to_string(place) : hot_classes_[place];
  }

  void read_in_order(const Take& take) {
    check_count(sheet_.row_count());
    Numbering first_column(samples_);
    std::size_t row = 0;
    sheet_.for_each_row([&](const Words& cells) {
      take(row++, label_in_row(cells));
      first_column.add(cells.front());
    });
    if (layout_.labels.front() == 0 || !first_column.is_shuffled()) return;
    throw bad_input(
        "the first column of '{}' numbers the samples, but its rows are out of order. Sort them by "
        "that column. If the data is in the order of the rows, remove the column.",
        path_);
  }

  void read_by_name(std::size_t column, const Take& take) {
    std::optional<std::pair<std::size_t, std::string>> stranger;  // the first, with its line
    std::size_t strangers = 0;
    sheet_.for_each_row([&](const Words& cells) {
      const std::vector<std::size_t> found = names_.samples_named(cells[column]);
      if (!found.empty()) return take(claim(found, cells[column]), label_in_row(cells));
      if (strangers++ == 0) stranger.emplace(sheet_.line(), cells[column]);
    });
    const auto left = static_cast<std::size_t>(std::ranges::find(lines_, 0U) - lines_.begin());
    const std::string unlabelled =
        left < samples_ ? fmt::format("no row names '{}'", files_[left]) : "";
    if (stranger) {
      throw bad_input(
          "line {} of '{}' names the file '{}', which is not in the data{}{}. {}", stranger->first,
          path_, stranger->second,
          strangers > 1
              ? fmt::format(" (nor are those of {})", count_text(strangers - 1, "more line"))
              : "",
          unlabelled.empty() ? "" : ", and " + unlabelled,
          strangers == sheet_.row_count()
              ? "Name the samples' own files, or sort the rows as the data is sorted and remove "
                "that column."
              : "Correct the name, or remove the row.");
    }
    if (unlabelled.empty()) return;
    throw bad_input("'{}' has {}, but the data has {}: {}. Add its row.", path_,
                    count_text(sheet_.row_count(), "label"), count_text(samples_, "sample"),
                    unlabelled);
  }

  std::size_t claim(const std::vector<std::size_t>& found, const std::string& cell) {
    if (found.size() > 1) {
      throw bad_input(
          "line {} of '{}' names the file '{}', but {} samples have that name. Give each name its "
          "folder, or sort the rows as the data is sorted and remove that column.",
          sheet_.line(), path_, cell, found.size());
    }
    const std::size_t earlier = std::exchange(lines_[found.front()], sheet_.line());
    if (earlier == 0) return found.front();
    throw bad_input(
        "line {} of '{}' names the file '{}', which line {} has labelled already. Correct one of "
        "the two.",
        sheet_.line(), path_, cell, earlier);
  }

  void check_count(std::size_t labels) const {
    if (labels == samples_) return;
    const bool may_be_heading =
        labels == samples_ + 1 && !sheet_.has_heading() && sheet_.row_count() > 1;
    throw bad_input("'{}' has {}{}, but the data has {}. {}", path_, count_text(labels, "label"),
                    sheet_.has_heading()
                        ? fmt::format(" under the heading {}", list_text(sheet_.first_row()))
                        : "",
                    count_text(samples_, "sample"),
                    may_be_heading ? "If its first line is a heading, remove it or make it 'label'."
                                   : "Give one label for each sample, in their order.");
  }

  const std::string& path_;
  std::size_t samples_;
  std::span<const std::string> files_;
  FileNames names_;
  LabelSheet sheet_;
  LabelSheet::Layout layout_;
  Words hot_classes_;
  std::vector<std::size_t> lines_;  // the one that names each file, or 0
};

}  // namespace

LabelTable::LabelTable(const std::string& path, std::string_view bytes, std::size_t samples,
                       std::span<const std::string> files, const ClassNames& classes)
    : places_(samples) {
  std::map<std::string, std::uint32_t> known;
  try {
    LabelReader reader(path, bytes, samples, files, classes);
    origin_ = reader.read(classes, [&](std::size_t sample, const std::string& text) {
      const auto [entry, is_new] = known.try_emplace(text, texts_.size());
      if (is_new) texts_.push_back(text);
      places_[sample] = entry->second;
    });
    hot_width_ = reader.hot_width();
  } catch (const Malformed& problem) {
    throw bad_input(
        "cannot read labels from '{}': {}. Save it as CSV, with a line for each sample.", path,
        problem.what());
  }
}

Tensor LabelTable::at(std::size_t sample) const {
  const std::string& text = texts_[places_.at(sample)];
  std::vector<double> numbers = numbers_in_cell(text);
  if (hot_width_ > 0) {
    // As a row, so that its length is held against the model's classes.
    const auto place = static_cast<std::size_t>(numbers.at(0));
    numbers.assign(hot_width_, 0);
    numbers[place] = 1;
  }
  if (!numbers.empty())
    return tensor_of_numbers(numbers, numbers.size() > 1 ? Shape{std::ssize(numbers)} : Shape());
  Tensor label(ElementType::kString, {});
  label.strings().front() = text;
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
