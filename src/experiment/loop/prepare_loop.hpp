#pragma once

#include "result/record.hpp"

// The steps of prepare() that are about stages, state and media. They throw as it does.
namespace ort_runner {

// The last stage, with the files, the weights and the lowest precision of all.
ModelInfo sum_of_stages(const ModelSet& files);

void plan_as_loop(Prepared& record, const Prepared* baseline);

// For a run that is no loop.
void note_single_call(Prepared& record);

// It also sets the rate of --paced.
void find_media(Prepared& record);

// The inputs of a loop's last stage in one call, as far as their shapes are known.
InputPlan plan_of_one_call(const Prepared& record);

}  // namespace ort_runner
