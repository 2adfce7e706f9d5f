#include "cli/optimize/ready_to_optimize.hpp"

#include "cli/host/host.hpp"
#include "cli/preparing/preparing.hpp"

namespace ort_runner {

ReadyToOptimize ready_to_optimize(const Case& measured, const Options& options) {
  ReadyToOptimize ready;
  for (const std::string& model : options.optimize.candidates) {
    Case& copy = ready.own_copies.emplace_back(Case{.model = model});
    if (options.host != nullptr) options.host->need(copy);
  }
  for (Case& copy : ready.own_copies) fetch_model(copy, options);
  ready.timed = made_ready(measured, options);
  if (options.host != nullptr) options.host->need_companions(ready.timed);
  if (measured.inputs.data.empty()) return ready;
  Options as_accuracy = options;
  as_accuracy.command = kAccuracy;
  Case judged = measured;
  judged.model = ready.timed.model;
  // These say how to time a generation, which is judged by its scores.
  judged.loop.generate = false;
  judged.io_binding = false;
  ready.judged = made_ready(judged, as_accuracy);
  return ready;
}

}  // namespace ort_runner
