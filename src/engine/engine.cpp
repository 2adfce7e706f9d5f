#include "engine/engine.hpp"

#include "core/clock.hpp"
#include "platform/process.hpp"

namespace ort_runner {

Values Engine::make_values(DataSet& set) {
  Values values(*this, {});
  for (NamedTensor& input : set) {
    if (input.container != Container::kAbsent) values.add(input.name, make_value(input));
  }
  return values;
}

Value Engine::make_zeros(ElementType /*type*/, const Shape& /*shape*/) {
  throw run_failed("{} cannot hold a state between calls", info.name);
}

TensorView Engine::view_of(Value /*value*/) {
  throw run_failed("{} does not show its tensors in place", info.name);
}

std::unique_ptr<Engine> open_engine(const RuntimeSettings& settings,
                                    const Descriptor& sample_buffer) {
  // Official builds of ONNX Runtime report to Microsoft from the moment they are loaded.
  set_environment("ORT_DISABLE_TELEMETRY", "1", IfSet::kReplace);
  const auto start = Clock::now();
  auto engine = [&] {
    if (settings.engine == "ort") return open_onnxruntime(settings);
    if (settings.engine == "tract") return open_tract(settings);
    if (settings.engine == "python") return open_python(settings, sample_buffer);
    throw run_failed("this build cannot open the engine {}", settings.engine);
  }();
  engine->info.load_ms = ms_since(start);
  return engine;
}

}  // namespace ort_runner
