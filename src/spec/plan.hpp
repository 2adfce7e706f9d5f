#pragma once

#include <chrono>

#include "core/readings.hpp"
#include "core/warning.hpp"
#include "spec/input_plan.hpp"
#include "spec/step.hpp"
#include "spec/wiring.hpp"

namespace ort_runner {

// All that is settled about a case before a process starts.
struct Plan {
  std::chrono::system_clock::time_point started;
  Case measured;
  DeviceInfo device;
  ModelSet files{.stages = {{}}};
  StepKind step = StepKind::kCall;
  Wiring wiring;  // for a plain call, only the states that a loop would carry
  InputPlan inputs;
  std::vector<ValueInfo> outputs;  // of a step
  std::optional<Media> media;
  std::vector<Warning> warnings;

  // The last stage, which gives the answer.
  const ModelInfo& model() const { return files.stages.back().model; }

  const StepTraits& traits() const { return traits_of(step); }
  const EngineTraits& engine() const { return engine_named(measured.runtime.engine); }
  const std::string& provider() const { return measured.session.provider; }
  const Schedule& schedule() const { return measured.schedule; }

  // What --fix-dims makes of the inputs.
  AxisSizes fixed_dims() const {
    const bool fixes =
        measured.fix_dims && !traits().changes_shapes && model().format == ModelFormat::kOnnx;
    return fixes ? inputs.axis_sizes : AxisSizes();
  }
};

}  // namespace ort_runner
