#include "render/render.hpp"
#include "render/sections/loop/loop_sections.hpp"
#include "render/sections/run_sections.hpp"
#include "render/sections/tensor_lists.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

// It is empty, and nothing follows it here.
std::string without_last_line(const Document& document) {
  std::string text = terminal_text(document);
  text.pop_back();
  return text;
}

std::string value_line(const DeclaredValue& value) {
  std::string line = fmt::format("  {}: shape={} dtype={}", value.name,
                                 text_or(value.shape, shape_text, "unknown"), value.dtype);
  Row open_axes;
  bool has_names = false;
  for (std::size_t i = 0; value.shape && i < value.shape->size(); ++i) {
    const auto& name = value.symbolic_dims.value().at(i);
    has_names = has_names || name;
    if (value.shape->at(i) == kOpenSize) open_axes.push_back(name.value_or("?"));
  }
  if (has_names) line += " symbolic_dims=" + joined(open_axes, ", ");
  return printable(line) + '\n';
}

}  // namespace

std::string info_text(const Info& info) {
  const SystemResult& system = info.system;
  Section device{"device"};
  device.field("name", system.device.value_or("unknown"));
  device.field("os", fmt::format("{} ({})", system.os.value_or("unknown"), system.kernel));
  device.field("cpu", fmt::format("{} ({})", system.cpu.value_or("unknown"), system.architecture));
  device.field("cpus", fmt::format("{} usable of {}", system.usable_cpus, system.logical_cpus));
  device.field("memory", text_or(system.memory_bytes, bytes_text, "unknown"));
  if (system.emulated) device.alert("note", "EMULATED: timing is refused on this CPU");
  if (!system.runtime) return without_last_line({device});

  Section runtime{"runtime"};
  runtime.field("version", runtime_text(*system.runtime));
  runtime.field("path", system.runtime->path, Field::Style::kVerbatim);
  runtime.field("build", system.runtime->build);

  Section providers{"providers"};
  for (const auto& [name, available, reason] : info.providers) {
    providers.field(name, available ? "available" : reason.value_or("unknown"));
  }
  return without_last_line({device, runtime, providers});
}

std::string signature_text(const Signature& signature) {
  std::string text;
  for (const auto& [name, inputs, outputs] : signature.earlier_stages) {
    text += printable(name) + " inputs:\n";
    for (const DeclaredValue& input : inputs) text += value_line(input);
    text += printable(name) + " outputs:\n";
    for (const DeclaredValue& output : outputs) text += value_line(output);
  }
  text += "inputs:\n";
  for (const DeclaredInput& input : signature.inputs) text += value_line(input.value);
  text += "outputs:\n";
  for (const DeclaredValue& output : signature.outputs) text += value_line(output);
  if (!signature.states.empty())
    text += without_last_line({states_section(signature.states, true)});
  if (signature.planned_inputs.empty()) return text;
  return text +
         without_last_line({{"a run would feed:", {inputs_table(signature.planned_inputs)}}});
}

}  // namespace ort_runner
