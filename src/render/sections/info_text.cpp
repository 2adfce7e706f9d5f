#include "render/sections/info_text.hpp"

#include <fmt/ranges.h>

#include "core/signature.hpp"
#include "core/text.hpp"
#include "render/sections/run_sections.hpp"

namespace ort_runner {
namespace {

std::string or_unknown(const Json& text) {
  return text.is_null() ? "unknown" : text.get<std::string>();
}

// It is empty, and nothing follows it here.
std::string without_last_line(const Document& document) {
  std::string text = terminal_text(document);
  text.pop_back();
  return text;
}

std::string value_line(const Json& value) {
  const Json& shape = value.at("shape");
  std::string line = fmt::format("{}: shape={} dtype={}", value.at("name").get<std::string>(),
                                 shape.is_null() ? "unknown" : shape_text(shape),
                                 value.at("dtype").get<std::string>());
  std::vector<std::string> open_axes;
  bool has_names = false;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const Json& name = value.at("symbolic_dims").at(i);
    has_names = has_names || name.is_string();
    if (shape[i] == kOpenSize) {
      open_axes.push_back(name.is_string() ? name.get<std::string>() : "?");
    }
  }
  if (has_names) line += fmt::format(" symbolic_dims={}", fmt::join(open_axes, ", "));
  return line;
}

}  // namespace

std::string info_text(const Json& info) {
  const Json& system = info.at("system");
  const Json& memory = system.at("memory_bytes");
  Section device{"device"};
  device.field("name", or_unknown(system.at("device")));
  device.field(
      "os", fmt::format("{} ({})", or_unknown(system.at("os")), or_unknown(system.at("kernel"))));
  device.field("cpu", fmt::format("{} ({})", or_unknown(system.at("cpu")),
                                  or_unknown(system.at("architecture"))));
  device.field("cpus", fmt::format("{} usable of {}", system.at("usable_cpus").dump(),
                                   system.at("logical_cpus").dump()));
  device.field("memory", memory.is_null() ? "unknown" : bytes_text(memory));
  if (system.at("emulated")) device.alert("note", "EMULATED: timing is refused on this CPU");
  const Json& library = system.at("runtime");
  if (library.is_null()) return without_last_line({device});

  Section runtime{"runtime"};
  runtime.field("version",
                or_unknown(library.at("name")) + " " + or_unknown(library.at("version")));
  runtime.field("path", or_unknown(library.at("path")), Field::Style::kVerbatim);
  runtime.field("build", or_unknown(library.at("build")));

  Section providers{"providers"};
  for (const Json& provider : info.at("providers")) {
    providers.field(or_unknown(provider.at("name")),
                    provider.at("available") ? "available" : or_unknown(provider.at("reason")));
  }
  return without_last_line({device, runtime, providers});
}

std::string signature_text(const Json& signature) {
  std::string text;
  for (const char* side : {"inputs", "outputs"}) {
    text += fmt::format("{}:\n", side);
    for (const Json& value : signature.at(side)) text += "  " + printable(value_line(value)) + '\n';
  }
  if (const Json& planned = signature.at("planned_inputs"); !planned.empty()) {
    text += without_last_line({{"a run would feed:", {inputs_table(planned)}}});
  }
  return text;
}

}  // namespace ort_runner
