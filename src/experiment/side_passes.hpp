#pragma once

#include <filesystem>

#include "render/console.hpp"
#include "result/record.hpp"
#include "worker/worker.hpp"

// Work that would disturb the measurement, and so comes after it.
namespace ort_runner {

// Progress, and no log: only a case's first process shows that.
WorkerEvents quiet_events(Console& console, std::string_view activity, const Schedule& schedule);

// Inferences that are not samples: back to back, with the case's timeout.
std::vector<double> run_aside(Worker& worker, const Record& record, std::int64_t iterations,
                              std::int64_t callers = 1, std::int64_t turn_length = 1);

// Runs each shape of the cycle twice in a row. The first of the two pays for the change.
void time_shape_changes(Worker& worker, Record& record);

// Each of these has a process of its own.
void save_inputs(const Record& record, Console& console);
void save_optimized_model(const Record& record, Console& console);
void save_compiled_model(Record& record, Console& console);
std::vector<Placement> read_placement(const Record& record, const WorkerEvents& events);
void take_profile(Record& record, const std::filesystem::path& folder, Console& console);

}  // namespace ort_runner
