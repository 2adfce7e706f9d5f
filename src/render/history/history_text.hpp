#pragma once

#include <span>

#include "render/render.hpp"
#include "result/history.hpp"

namespace ort_runner {

// In any format but those for CI.
std::string render(const History& history, const RenderOptions& options);

// A row for each run of each line.
std::string history_csv(const History& history);

// For the page: the lines of one benchmark as charts, and their latest runs.
Section benchmark_over_time(const History& history, std::span<const HistoryLine> lines);

std::string quantity_text(Metric metric, double value);

// "+12%", or "-1.5 points" for a share.
std::string step_text(const LastingChange& change);

// "model: hash 1f0c22aa to 9b7e0d31; machine: other load 0.0 CPUs to 1.5 CPUs"
std::string other_changes_text(const std::vector<OtherChange>& changes);

// "2026-03-01 14:05"
std::string date_text(const HistoryReport& report);

}  // namespace ort_runner
