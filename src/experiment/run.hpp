#pragma once

#include "render/console.hpp"
#include "result/output_folder.hpp"
#include "result/record.hpp"
#include "worker/worker.hpp"

// A failure or an interrupt in any of these ends up in the record, beside whatever was measured
// before it.
namespace ort_runner {

struct MeasureOptions {
  bool follows_another = false;  // so that --cooldown comes first
  // Gets the worker, with the model still loaded, once every reading is taken.
  std::function<void(Worker&)> afterwards;
};

// Measures a prepared record's case.
void measure(Record& record, const OutputFolder& folder, Console& console,
             const MeasureOptions& options = {});

// Times a measured record's case again in a fresh process, and appends the samples.
void resample(Record& record, Console& console);

// Resamples until the record has as many processes as its schedule asks for.
void finish_repeats(Record& record, Console& console);

}  // namespace ort_runner
