#include "inputs/labels/transcripts.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "core/json.hpp"
#include "formats/text_table.hpp"
#include "inputs/labels/cells.hpp"
#include "inputs/labels/file_names.hpp"
#include "inputs/labels/label_folder.hpp"
#include "inputs/sizes/name_words.hpp"

namespace ort_runner {
namespace {

// The higher, the likelier that this heading's column has the transcripts. 0 if it does not.
int rank_as_transcripts(const std::string& heading) {
  const std::string words = words_of(heading);
  const Heading kind = heading_in_cell(heading);
  if (kind == Heading::kPrediction || std::ranges::count(words, ' ') > 4 ||
      has_any(words, "id,domain,length,file,path,hyp,hypothesis"))
    return 0;
  constexpr std::string_view kTextWords = "text,transcript,transcription,sentence,reference,words";
  if (kind == Heading::kTruth) return 4;
  if (has_any(words, kTextWords)) return std::ranges::count(words, ' ') == 2 ? 3 : 2;
  return kind == Heading::kLabel ? 1 : 0;
}

class Transcripts final : public LabelSource {
 public:
  Transcripts(std::string path, const LabelledData& data)
      : path_(std::move(path)), files_(data.files), texts_(data.samples) {
    const FileNames names(files_);
    origin = fmt::format("the transcripts in '{}'", path_);
    if (std::error_code absent; std::filesystem::is_directory(path_, absent)) {
      read_folder(data, names);
    } else if (const std::string text = label_text_in(path_);
               !read_json_lines(text, names) && !read_table(text, names)) {
      read_lines(text, names);
    }
    const auto missing = std::ranges::find_if(texts_, std::logical_not());
    if (missing == texts_.end()) return;
    throw bad_input("'{}' has no transcript for '{}'. Add it, or take that file out of the data.",
                    path_, files_.at(static_cast<std::size_t>(missing - texts_.begin())));
  }

  Tensor at(std::size_t sample, std::span<const Shape> /*inputs*/,
            const std::optional<Framing>& /*framing*/) const override {
    Tensor label(ElementType::kString, {});
    label.strings().front() = texts_.at(sample).value_or("");
    return label;
  }

 private:
  void give(const std::vector<std::size_t>& samples, std::string_view name, std::string_view text) {
    if (samples.size() > 1 || (!samples.empty() && texts_[samples.front()])) {
      throw bad_input(
          "'{}' names '{}', which {}. Give each sample one transcript, under a name of its own.",
          path_, name, samples.size() > 1 ? "fits several samples" : "it has named before");
    }
    if (!samples.empty()) texts_[samples.front()] = trim(text);
  }

  void give_in_order(const Words& texts) {
    if (texts.size() != texts_.size()) {
      throw bad_input(
          "'{}' has {} that name no file of the data, which has {}. Start each with its file's "
          "name, or give one for each sample, in their order.",
          path_, count_text(texts.size(), "transcript"), count_text(texts_.size(), "sample"));
    }
    std::ranges::copy(texts, texts_.begin());
    origin += ", in the order of the samples";
  }

  void read_folder(const LabelledData& data, const FileNames& names) {
    const LabelFolder folder(path_, data);
    for (std::size_t i = 0; i < texts_.size(); ++i) {
      if (folder.of_samples[i].empty()) continue;
      const std::string text = label_text_in(folder.of_samples[i]);
      texts_[i] = trim(fmt::format("{}", fmt::join(label_lines_of(text), " ")));
    }
    // LibriSpeech has one for each chapter.
    for (const std::string& file : folder.others) {
      if (!file.ends_with(".trans.txt")) continue;
      const std::string text = label_text_in(file);
      for (const std::string_view line : label_lines_of(text)) read_named_line(line, names);
    }
  }

  // NeMo's manifests, and the metadata.jsonl of Hugging Face's datasets.
  bool read_json_lines(const std::string& text, const FileNames& names) {
    std::vector<Words> rows(1);
    for (const std::string_view line : label_lines_of(text)) {
      if (line.empty()) continue;
      const Json object = Json::parse(line, nullptr, false);
      if (!object.is_object()) return false;
      for (const auto& entry : object.items())
        if (rows.size() == 1 && entry.value().is_string()) rows[0].push_back(entry.key());
      Words row;
      for (const std::string& key : rows[0])
        row.push_back(
            object.contains(key) && object[key].is_string() ? object[key].get<std::string>() : "");
      rows.push_back(std::move(row));
    }
    return read_rows(rows, names);
  }

  bool read_table(const std::string& text, const FileNames& names) {
    std::vector<Words> rows;
    try {
      TextTable table(text);
      for (Words cells; table.next(cells);) rows.push_back(cells);
    } catch (const Malformed&) {
      return false;  // lines of text, in which no separator stands out
    }
    const auto is_a_name = [&](const std::string& cell) {
      return has_extension(cell) || !names.samples_named(cell).empty() ||
             (!files_.empty() && !names.samples_named(cell.substr(0, cell.find(' '))).empty());
    };
    if (rows.empty() || std::ranges::any_of(rows[0], is_a_name)) return false;
    const bool has_names = std::ranges::any_of(rows.back(), is_a_name);
    return (has_names || rows[0].size() > 1 || rows.size() == texts_.size() + 1) &&
           read_rows(rows, names);
  }

  // False unless the first row is a heading.
  bool read_rows(std::vector<Words>& rows, const FileNames& names) {
    const Words& heading = rows[0];
    const auto best = std::ranges::max_element(heading, {}, rank_as_transcripts);
    if (best == heading.end() || rank_as_transcripts(*best) == 0) return false;
    const auto column = static_cast<std::size_t>(best - heading.begin());
    if (std::ranges::count(heading, rank_as_transcripts(*best), rank_as_transcripts) > 1) {
      throw bad_input(
          "several columns of '{}' could hold the transcripts: {}. Give the right one the heading "
          "'truth'.",
          path_, list_text(heading));
    }
    origin = fmt::format("the column '{}' of '{}'", *best, path_);
    Words texts;
    std::vector<std::size_t> named(heading.size());
    bool has_names = false;
    for (Words& row : std::span(rows).subspan(1)) {
      if (row.size() > heading.size() && column + 1 < heading.size()) {
        throw bad_input("row {} of '{}' has more cells than its heading. Put its text in quotes.",
                        texts.size() + 1, path_);
      }
      row.resize(std::max(row.size(), heading.size()));
      // The last column may hold separators without quotes.
      const auto cells = std::span(row).subspan(column, row.size() + 1 - heading.size());
      texts.push_back(fmt::format("{}", fmt::join(cells, ", ")));
      for (std::size_t i = 0; i < heading.size(); ++i) {
        const bool may_name =
            i != column && (!number_in_cell(row[i]) || heads_sample_names(heading[i]));
        named[i] += may_name && !names.samples_named(row[i]).empty() ? 1 : 0;
        has_names |= may_name && !files_.empty() &&
                     (has_extension(row[i]) || heads_sample_names(heading[i]));
      }
    }
    const auto by = static_cast<std::size_t>(std::ranges::max_element(named) - named.begin());
    if (named[by] == 0 && !has_names) give_in_order(texts);
    for (std::size_t i = 0; named[by] > 0 && i < texts.size(); ++i)
      give(names.samples_named(rows[i + 1][by]), rows[i + 1][by], texts[i]);
    return true;
  }

  bool read_named_line(std::string_view line, const FileNames& names) {
    const auto take = [&](std::string_view name, std::string_view text) {
      const auto unquoted = [](std::string_view cell) {
        cell = trim(cell);
        const bool is_quoted = cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"');
        return is_quoted ? cell.substr(1, cell.size() - 2) : cell;
      };
      const auto samples = names.samples_named(std::string(unquoted(name)));
      give(samples, name, unquoted(text));
      return !samples.empty();
    };
    // Sphinx: "<s> text </s> (ID)"
    if (const std::size_t open = line.rfind('(');
        line.ends_with(')') && open != std::string::npos) {
      std::string_view text = trim(line.substr(0, open));
      if (text.starts_with("<s>") && text.ends_with("</s>")) text = text.substr(3, text.size() - 7);
      if (take(line.substr(open + 1, line.size() - open - 2), text)) return true;
    }
    // The name ends at the first separator at which it fits a file.
    for (std::size_t end = 0; end != line.size();) {
      end = std::min(line.find_first_of("\t|,; ", end + 1), line.size());
      // LJSpeech has the text twice, and last as it is spoken.
      const std::size_t start = line.substr(end).starts_with('|') ? line.rfind('|') : end;
      if (take(line.substr(0, end), line.substr(std::min(start + 1, line.size())))) return true;
      if (!line.substr(end).starts_with(' ')) break;
    }
    return false;
  }

  void read_lines(const std::string& text, const FileNames& names) {
    Words lines;
    for (const std::string_view line : label_lines_of(text)) lines.emplace_back(line);
    if (!lines.empty() && lines.back().empty()) lines.pop_back();
    while (lines.size() > texts_.size() && lines.back().empty()) lines.pop_back();
    std::size_t named = 0;
    std::set<std::string> ids;
    for (const std::string& line : lines) {
      named += read_named_line(line, names) ? 1 : 0;
      const std::string first = line.substr(0, line.find_first_of("\t|,; "));
      if (first != line &&
          (has_extension(first) || first.find_first_of("0123456789") != std::string::npos))
        ids.insert(first);
    }
    // Ids that fit no file must not be scored as words.
    if (ids.size() == lines.size() && ids.size() > 1 && named == 0) {
      throw bad_input(
          "the lines of '{}' start with names, such as '{}', that fit no file of the data. Name "
          "the "
          "samples' own files, or put the lines in the data's order under the heading 'text'.",
          path_, *ids.begin());
    }
    // Files that are named after what they say leave nothing beside the name.
    const bool has_text = std::ranges::any_of(texts_, [](const auto& one) { return one > ""; });
    if (!has_text ||
        (named * 2 <= lines.size() && ids.size() * 2 <= lines.size() && named < texts_.size()))
      give_in_order(lines);
  }

  std::string path_;
  Words files_;
  std::vector<std::optional<std::string>> texts_;
};

}  // namespace

std::unique_ptr<LabelSource> read_transcripts(const std::string& path, const LabelledData& data) {
  return std::make_unique<Transcripts>(path, data);
}

}  // namespace ort_runner
