#include "result/json/json_text.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "platform/file.hpp"
#include "result/report_summary.hpp"

namespace ort_runner {
namespace {

constexpr int kDeepestNesting = 32;

// Without building anything, since copying or printing a deep tree would overflow the stack.
template <class Char>
bool is_too_deep(std::basic_string_view<Char> text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size() && depth <= kDeepestNesting; ++i) {
    const Char c = text[i];
    if (c == '"') in_string = !in_string;
    if (in_string && c == '\\') ++i;
    if (!in_string && (c == '{' || c == '[')) ++depth;
    if (!in_string && (c == '}' || c == ']')) --depth;
  }
  return depth > kDeepestNesting;
}

Error not_a_report(const std::string& path) {
  return bad_input("'{}' is not an ort_runner report. A run saves its own in reports/, as JSON.",
                   path);
}

template <class Char>
Json parse_report(std::basic_string_view<Char> text, const std::string& path) {
  // Past a byte order mark and blanks, so that a model of gigabytes is not read to its end.
  if (text.substr(0, 64).find(Char{'{'}) == text.npos || is_too_deep(text))
    throw not_a_report(path);
  try {
    return Json::parse(text.begin(), text.end());
  } catch (const Json::exception& error) {
    const auto* syntax = dynamic_cast<const Json::parse_error*>(&error);
    if (syntax == nullptr || syntax->byte < text.size()) {
      throw bad_input(
          "'{}' is damaged, or is not an ort_runner report: it is not valid JSON. Use "
          "the file in reports/ as it was saved.",
          path);
    }
    throw bad_input("the report '{}' is cut short. Copy it again from reports/.", path);
  }
}

void append(const Json& json, std::size_t depth, std::string& text) {
  if (!json.is_structured() || json.empty() ||
      (json.is_array() && std::ranges::all_of(json, &Json::is_number))) {
    text += one_line_json(json, true);
    return;
  }
  const char* separator = json.is_object() ? "{\n" : "[\n";
  for (const auto& item : json.items()) {
    text.append(std::exchange(separator, ",\n")).append(2 * (depth + 1), ' ');
    if (json.is_object()) text += one_line_json(item.key(), true) + ": ";
    append(item.value(), depth + 1, text);
  }
  text.append("\n").append(2 * depth, ' ').append(json.is_object() ? "}" : "]");
}

}  // namespace

std::string indented_text(const Json& json) {
  std::string text;
  append(json, 0, text);
  text += '\n';
  return text;
}

bool is_saved_report(const std::string& path) {
  if (std::error_code absent; std::filesystem::is_directory(path, absent)) return false;
  return path.ends_with(".json") || MappedFile(path, "model").bytes().starts_with('{');
}

std::optional<std::string> kind_of_report(const std::string& path) {
  constexpr std::string_view kKey = R"("kind": ")";
  const MappedFile file(path, "report");
  const std::string_view head = file.bytes().substr(0, 128);
  if (!contains(head, R"("schema_version":)") || !contains(head, kKey)) return std::nullopt;
  return std::string(split(head.substr(head.find(kKey) + kKey.size()), '"').front());
}

Json read_report_json(const std::string& path, ReportExtent extent) {
  const MappedFile file(path, "report");
  Json report = parse_json_file(file.bytes(), [&](auto text) {
    // A folder may hold traces and tokenisers of any size.
    if (extent == ReportExtent::kSummary && !may_be_report(text)) throw not_a_report(path);
    return extent == ReportExtent::kWhole ? parse_report(text, path)
                                          : parse_report(decltype(text)(summary_of(text)), path);
  });
  const Json version = report.is_object() ? report.value("schema_version", Json()) : Json();
  if (!version.is_number() || version < 1) throw not_a_report(path);
  if (version != kSchemaVersion) {
    throw bad_input(
        "the report '{}' has schema version {}, and this release reads version {}. Use a newer "
        "ort_runner.",
        path, version.dump(), kSchemaVersion);
  }
  const Json kind = report.value("kind", Json());
  if (kind == "history") {
    throw bad_input("'{}' is a saved history. Give the reports that it was made from.", path);
  }
  if (!kind.is_string() || !report.contains("status")) throw not_a_report(path);
  if (std::ranges::count(kKindNames, kind.get<std::string>()) == 0) {
    throw bad_input("the report '{}' is of the unknown kind {}. Use a newer ort_runner.", path,
                    kind.dump());
  }
  return report;
}

}  // namespace ort_runner
