#include "experiment/loop/spoken_tokens.hpp"

#include <cmath>

#include "core/error.hpp"
#include "experiment/processor/replay.hpp"
#include "spec/made_text.hpp"

namespace ort_runner {

std::optional<std::int64_t> spoken_tokens(const Plan& plan, const Lab& lab) {
  if (plan.measured.loop.new_tokens || plan.inputs.set_ms.empty() ||
      !plan.wiring.free_run.transcribes || plan.wiring.free_run.rules.ends.empty())
    return std::nullopt;
  const Replay replay(plan, lab);
  double tokens = 0;
  try {
    for (const auto& outputs :
         replay.outputs(workload_of(plan), std::array{SampleRange{0, replay.count}})) {
      for (const NamedTensor& output : outputs)
        tokens += output.name == kMadeTokens ? static_cast<double>(output.tensor.count()) : 0;
    }
  } catch (const Error&) {
    return std::nullopt;  // The measurement meets the same error, and reports it.
  }
  // A rate of decoding needs two.
  return std::max<std::int64_t>(std::llround(tokens / static_cast<double>(replay.count)), 2);
}

}  // namespace ort_runner
