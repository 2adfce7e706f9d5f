#pragma once

#include "core/record.hpp"
#include "report/console.hpp"
#include "report/output_folder.hpp"
#include "worker/worker.hpp"

namespace ort_runner {

// Measures a prepared record's case. A failure or an interrupt ends up in the record, beside
// whatever was measured before it.
// `afterwards` gets the worker, with the model still loaded, once every reading is taken.
void measure(Record& record, const OutputFolder& folder, Console& console,
             const std::function<void(Worker&)>& afterwards = nullptr);

LoadRequest load_request(const Record& record);

Failure failure_of(const std::exception& exception, std::string phase);

}  // namespace ort_runner
