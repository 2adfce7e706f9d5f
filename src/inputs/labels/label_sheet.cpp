#include "inputs/labels/label_sheet.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "inputs/labels/column_match.hpp"

namespace ort_runner {
namespace {

// As pandas heads columns that have no names: "0,1,2", or ",0,1,2" beside its index.
bool numbers_the_columns(std::span<const std::string> cells) {
  if (cells.front().empty()) cells = cells.subspan(1);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i)) return false;
  }
  return cells.size() > 1;
}

}  // namespace

LabelSheet::LabelSheet(std::string path, std::string_view bytes, std::size_t samples,
                       const FileNames* files, const ClassNames& classes)
    : path_(std::move(path)), table_(bytes), samples_(samples), files_(files), classes_(classes) {
  pass_titles();
  start();
  if (!table_.next(first_)) throw Malformed("it has no rows");
  columns_.resize(first_.size());
  rows_ = 1;
  for (Words cells; table_.next(cells); ++rows_) {
    if (rows_ == 1) columns_.resize(std::max(cells.size(), columns_.size()));
    if (cells.size() > columns_.size())
      throw Malformed(fmt::format("line {} has more cells than the first", table_.line()));
    add(cells);
  }
  has_heading_ = is_heading();
  if (has_heading_) {
    headings_ = first_;
  } else if (is_commented_heading(table_.top_remark())) {
    headings_ = table_.top_remark();
  }
}

// Other comments are prose, which fits the columns only by chance.
bool LabelSheet::is_commented_heading(const Words& cells) const {
  if (cells.size() < 2 || cells.size() != columns_.size()) return false;
  bool has_known_word = false;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (std::ranges::count(cells[i], ' ') > 1) return false;
    if (heading_in_cell(cells[i]) == Heading::kOther) continue;
    if (columns_[i].has_extensions || (i == 0 && columns_[i].counts_rows)) return false;
    has_known_word = true;
  }
  return has_known_word;
}

bool LabelSheet::names_classes(std::size_t column) const {
  return columns_[column].classes_named * 2 > columns_[column].rows;
}

// A title is a lone cell of text, above a heading and a row for every sample.
void LabelSheet::pass_titles() {
  Words cells;
  while (table_.next(cells) && cells.size() == 1 && !number_in_cell(cells.front())) ++titles_;
  if (titles_ == 0) return;
  std::size_t below = cells.size() > 1 ? 1 : 0;
  while (below > 0 && table_.next(cells)) ++below;
  if (below != samples_ + 1) titles_ = below == samples_ ? titles_ - 1 : 0;
}

void LabelSheet::start() {
  table_.rewind();
  Words cells;
  for (std::size_t i = 0; i < titles_; ++i) table_.next(cells);
}

void LabelSheet::for_each_row(const std::function<void(const Words&)>& visit) {
  start();
  Words cells;
  if (has_heading_) table_.next(cells);
  while (table_.next(cells)) {
    cells.resize(columns_.size());
    visit(cells);
  }
}

void LabelSheet::add(const Words& cells) {
  static const std::string kEmpty;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const std::string& cell = i < cells.size() ? cells[i] : kEmpty;
    const auto number = number_in_cell(cell);
    Column& column = columns_[i];
    ++column.rows;
    column.has_numbers &= number || cell.empty();
    column.has_marks = column.has_marks && (cell.empty() || mark_in_cell(cell));
    column.is_empty &= cell.empty();
    column.has_extensions = column.has_extensions && has_extension(cell);
    column.counts_rows &=
        samples_ > 2 && number && (!column.last || number == column.last.value_or(0) + 1);
    column.last = number;
    column.classes_named += !number && !classes_.empty() && classes_.contains(cell) ? 1 : 0;
    if (files_ != nullptr && (!column.has_marks || column.rows <= 2)) add_name(cell, column);
  }
}

void LabelSheet::add_name(const std::string& cell, Column& column) const {
  const std::vector<std::size_t> found = files_->samples_named(cell);
  // A bare number that several files are called by is more likely a class.
  if (found.size() > 1 && number_in_cell(cell)) return;
  for (const std::size_t sample : found) {
    column.is_named.resize(samples_);
    column.files_named += column.is_named[sample] ? 0 : 1;
    column.is_named[sample] = true;
  }
}

// Whether it is meant to, even if some of its names are wrong.
bool LabelSheet::names_files(std::size_t column) const {
  const Column& own = columns_[column];
  if (files_ == nullptr || own.rows == 0) return false;
  if (!own.has_numbers) return own.has_extensions || own.files_named > 0;
  // Rows that count from 1 beside files that count from 0, or the other way round.
  const auto is_file = [&](double number) {
    return !files_->samples_named(fmt::format("{}", number)).empty();
  };
  const double last = own.last.value_or(0);
  if (own.counts_rows && own.rows <= samples_ && own.rows + 1 >= samples_ &&
      (is_file(last + 1) || is_file(last - static_cast<double>(samples_))))
    return false;
  return own.files_named * 2 > own.rows;
}

bool LabelSheet::is_heading() const {
  if (rows_ == 1) return false;
  for (std::size_t i = 0; i < first_.size(); ++i) {
    const std::string& cell = first_[i];
    if (columns_[i].has_numbers && !number_in_cell(cell)) return true;
    if (columns_[i].has_marks && !mark_in_cell(cell) && !number_in_cell(cell)) return true;
    if (names_files(i) && !columns_[i].has_numbers && !has_extension(cell) && rows_ != samples_ &&
        files_->samples_named(cell).empty())
      return true;
  }
  const auto heads_labels = [](const std::string& cell) {
    return heading_in_cell(cell) > Heading::kOther;
  };
  return rows_ == samples_ + 1 &&
         (std::ranges::any_of(first_, heads_labels) || numbers_the_columns(first_));
}

std::string LabelSheet::heading_of(std::size_t column) const {
  return column < headings_.size() ? headings_[column] : "";
}

std::string LabelSheet::column_text(std::size_t column) const {
  const std::string heading = heading_of(column);
  return heading.empty() ? fmt::format("column {}", column + 1)
                         : fmt::format("the column '{}'", heading);
}

bool LabelSheet::is_blank(std::size_t column) const {
  const bool is_first_empty = column >= first_.size() || first_[column].empty();
  return columns_[column].is_empty && is_first_empty;
}

Heading LabelSheet::kind_of(std::size_t column) const {
  return heading_in_cell(heading_of(column));
}

std::vector<std::size_t> LabelSheet::likeliest_columns() const {
  std::vector<std::size_t> left(columns_.size());
  std::iota(left.begin(), left.end(), 0);
  const auto prefer = [&](const auto& is_better) {
    if (std::ranges::any_of(left, is_better))
      std::erase_if(left, [&](std::size_t i) { return !is_better(i); });
  };
  prefer([&](std::size_t i) { return !is_blank(i); });
  for (const Heading least :
       {Heading::kOther, Heading::kQualified, Heading::kLabel, Heading::kTruth})
    prefer([&](std::size_t i) { return kind_of(i) >= least; });
  prefer([&](std::size_t i) { return !columns_[i].counts_rows || columns_[i].has_marks; });
  prefer([&](std::size_t i) { return columns_[i].has_numbers || !names_files(i); });
  prefer([&](std::size_t i) { return !names_files(i); });
  prefer([&](std::size_t i) { return names_classes(i); });
  prefer([&](std::size_t i) { return columns_[i].has_numbers || columns_[i].has_marks; });
  prefer([&](std::size_t i) { return !heads_sample_numbers(heading_of(i)); });
  return left;
}

// Empty unless they are all that could be labels, and the rows mark one of them each.
std::vector<std::size_t> LabelSheet::one_hot_columns(const std::vector<std::size_t>& likeliest) {
  const auto has_marks = [&](std::size_t i) { return columns_[i].has_marks; };
  if (!std::ranges::all_of(likeliest, has_marks)) return {};
  const auto rows_fitting = [&](const std::vector<std::size_t>& columns) {
    std::size_t fitting = 0;
    for_each_row([&](const Words& cells) {
      const auto is_marked = [&](std::size_t i) { return mark_in_cell(cells[i]) == true; };
      fitting += std::ranges::count_if(columns, is_marked) == 1 ? 1 : 0;
    });
    return fitting;
  };
  // A class may be called "gold" or "business class", which makes its column look the likeliest.
  std::vector<std::size_t> all;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (has_marks(i) && !is_blank(i) && kind_of(i) != Heading::kPrediction) all.push_back(i);
  }
  const bool is_headed = likeliest.size() == 1 && kind_of(likeliest.front()) >= Heading::kLabel;
  if (all.size() > (is_headed ? 2U : 1U) && rows_fitting(all) == row_count()) return all;
  // The rows that do not fit are errors then.
  const bool mostly_fit = likeliest.size() > 1 && rows_fitting(likeliest) * 2 > row_count();
  return mostly_fit ? likeliest : std::vector<std::size_t>();
}

bool LabelSheet::could_hold_labels(std::size_t column) const {
  const Column& own = columns_[column];
  const Heading kind = kind_of(column);
  if (kind == Heading::kPrediction || own.is_empty || own.has_extensions) return false;
  if (kind != Heading::kOther) return true;
  const bool numbers_rows = own.counts_rows && !own.has_marks;
  return !numbers_rows && !mentions_an_axis(heading_of(column));
}

// The other columns that could as well be the truth, and that say something else.
std::vector<std::size_t> LabelSheet::rivals_of(std::size_t chosen) {
  std::map<std::size_t, ColumnMatch> matches;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (i != chosen && could_hold_labels(i)) matches[i] = {};
  }
  if (matches.empty()) return {};
  std::map<std::optional<std::string>, double> shares;
  for_each_row([&](const Words& cells) {
    shares[plain_label(cells[chosen], classes_)] += 1 / static_cast<double>(row_count());
  });
  for_each_row([&](const Words& cells) {
    const auto label = plain_label(cells[chosen], classes_);
    for (auto& [i, match] : matches) {
      const auto other = plain_label(cells[i], classes_);
      const auto share = shares.find(other);
      if (label && other) match.add(*label, *other, share != shares.end() ? share->second : 0);
    }
  });
  std::vector<std::size_t> rivals;
  for (const auto& [i, match] : matches) {
    if (!match.differs() || match.has_only_other_fractions()) continue;
    const bool looks_like_labels =
        names_classes(i) || kind_of(i) > Heading::kQualified ||
        (kind_of(i) == Heading::kQualified && heads_a_kind_of_label(heading_of(i)));
    // What tracks the column that is called the truth is some model's answer.
    const bool is_rival = kind_of(chosen) == Heading::kTruth ? looks_like_labels && !match.tracks()
                                                             : looks_like_labels || match.tracks();
    if (is_rival || (kind_of(chosen) == Heading::kQualified && match.mostly_agrees()))
      rivals.push_back(i);
  }
  return rivals;
}

// Of several, the one that names the most.
std::optional<std::size_t> LabelSheet::name_column(const std::vector<std::size_t>& labels) {
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (!names_files(i) || std::ranges::count(labels, i) > 0) continue;
    const bool may_be_classes = columns_[i].has_numbers && i > labels.front();
    if (may_be_classes && !heads_sample_numbers(heading_of(i)) &&
        !heads_sample_names(heading_of(i)))
      continue;
    if (!best || columns_[i].files_named > columns_[*best].files_named) best = i;
  }
  return best ? best : unmatched_name_column(labels);
}

// A name of its own for each row is meant to match a file, even if none does. Under no heading,
// a cell of several words is rather the sample's text.
std::optional<std::size_t> LabelSheet::unmatched_name_column(
    const std::vector<std::size_t>& labels) {
  for (std::size_t i = 0; files_ != nullptr && i < columns_.size(); ++i) {
    const std::string heading = heading_of(i);
    if (columns_[i].has_numbers || columns_[i].has_marks || names_classes(i) ||
        std::ranges::count(labels, i) > 0 || (!heading.empty() && !heads_sample_names(heading)))
      continue;
    std::unordered_set<std::string> names;
    for_each_row([&](const Words& cells) {
      if (!heading.empty() || !contains(cells[i], " ")) names.insert(cells[i]);
    });
    if (names.size() == row_count()) return i;
  }
  return std::nullopt;
}

LabelSheet::Layout LabelSheet::layout() {
  std::vector<std::size_t> labels = likeliest_columns();
  if (std::vector<std::size_t> hot = one_hot_columns(labels); !hot.empty())
    return {hot, name_column(hot)};
  const std::size_t chosen = labels.front();
  if (labels.size() == 1) {
    for (const std::size_t rival : rivals_of(chosen)) labels.push_back(rival);
  }
  if (labels.size() > 1) {
    Words names;
    for (const std::size_t i : labels) names.push_back(column_text(i));
    throw bad_input(
        "{} of '{}' could hold the labels: {}. Keep the right one of these and remove the rest, or "
        "put 'pred' in the heading of a model's answers.",
        count_text(labels.size(), "column"), path_, list_text(names));
  }
  const bool is_only_left = kind_of(chosen) == Heading::kOther && !names_classes(chosen);
  for (std::size_t i = 0; is_only_left && i < columns_.size(); ++i) {
    if (!heads_scores(heading_of(i)) || columns_[chosen].has_extensions) continue;
    throw bad_input(
        "no column of '{}' is headed as labels are, and {} could hold them as well as {}. Give "
        "the right one the heading 'label'.",
        path_, column_text(i), column_text(chosen));
  }
  const Column& own = columns_[chosen];
  const bool is_about_samples = own.has_extensions || (own.counts_rows && chosen == 0);
  for (std::size_t i = 0; is_about_samples && i < columns_.size(); ++i) {
    if (kind_of(chosen) != Heading::kOther || kind_of(i) != Heading::kPrediction) continue;
    throw bad_input(
        "'{}' has no column of labels, since {} is headed as a model's predictions. If it does "
        "hold the right answers, give it the heading 'label'.",
        path_, column_text(i));
  }
  return {labels, name_column(labels)};
}

}  // namespace ort_runner
