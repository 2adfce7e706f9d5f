#pragma once

#include "core/json.hpp"
#include "result/json/result_json.hpp"

// JSON to and from a report's file, whatever its fields.
namespace ort_runner {

std::string indented_text(const Json& json);

// Throws unless it is whole JSON with a schema and a kind that this release knows.
Json read_report_json(const std::string& path, ReportExtent extent);

}  // namespace ort_runner
