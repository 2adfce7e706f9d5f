#pragma once

#include <functional>

#include "result/history.hpp"
#include "result/result.hpp"

namespace ort_runner {

// Indented, with each list of numbers on one line, so that a million samples do not bury the rest.
// It is ASCII, so it is safe on a terminal; bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Result& result);
std::string json_text(const History& history);
std::string json_text(const Info& info);
std::string json_text(const Signature& signature);

// With the digits that the report has.
std::string number_text(double number);
std::string number_text(Count count);

// Whether the file holds JSON rather than a model.
bool is_saved_report(const std::string& path);

// From the first lines of a file that this program saved; empty for any other.
std::optional<std::string> kind_of_report(const std::string& path);

struct SavedReport {
  Result result;
  // The file as it was saved, but with that result's gates. Unknown fields are kept.
  std::function<std::string(const Result&)> json_text;
};

// A summary is several times quicker to read. It has no profile and no guide, and samples only
// where they are of several data sets.
enum class ReportExtent : std::uint8_t { kWhole, kSummary };

// Throws unless it is a whole report of a kind and a schema that this release knows.
SavedReport read_report(const std::string& path, ReportExtent extent = ReportExtent::kWhole);

}  // namespace ort_runner
