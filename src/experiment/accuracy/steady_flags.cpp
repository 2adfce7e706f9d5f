#include "experiment/accuracy/steady_flags.hpp"

#include <fmt/format.h>

#include "formats/elements.hpp"
#include "inputs/loop/stream/reset_flags.hpp"

namespace ort_runner {

KeyValues steady_flags(const ModelInfo& model, SampleSet& chunks) {
  const StageGraph stage(model);
  KeyValues flags;
  const auto text_of = [](const NamedTensor& flag) {
    return fmt::format("{}", element_at(flag.tensor, 0));
  };
  for (const NamedTensor& given : chunks.sample(0)) {
    const auto at = position_of(stage.inputs(), given.name);
    if (at && given.tensor.count() == 1 && only_gates(stage, *at))
      flags[given.name] = text_of(given);
  }
  for (std::size_t index = 1; index < chunks.count && !flags.empty(); ++index) {
    for (const NamedTensor& given : chunks.sample(index)) {
      if (flags.contains(given.name) && flags.at(given.name) != text_of(given))
        flags.erase(given.name);
    }
  }
  return flags;
}

}  // namespace ort_runner
