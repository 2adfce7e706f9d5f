#pragma once

#include "core/warning.hpp"
#include "spec/case.hpp"
#include "spec/input_plan.hpp"
#include "spec/model_set.hpp"

namespace ort_runner {

// `path` is a model's file, which gives one stage, or an exporter's folder.
ModelSet read_model_set(const std::string& path, const LoopSettings& settings);

// The part of that which only a generation needs. Throws if a folder has half of a model.
void read_for_generation(const std::string& path, ModelSet& set);

// The configuration files that a generation reads, and that hold no JSON object.
Words damaged_configs(const ModelSet& set);

// From the stages' metadata, and the configuration files around the last one.
LoopFacts read_loop_facts(const std::vector<StageModel>& stages);

// What one call or generation covers: by the flags, or else where the model's metadata or
// configuration leaves no doubt. Throws if a flag does not suit the model or its inputs.
std::optional<Media> media_of(const ModelSet& set, const LoopSettings& settings,
                              const InputPlan& plan, std::vector<Warning>& warnings);

}  // namespace ort_runner
