#include "report/info_text.hpp"

#include <fmt/ranges.h>

#include "core/signature.hpp"
#include "core/text.hpp"
#include "report/inputs_report.hpp"
#include "report/text_block.hpp"

namespace ort_runner {
namespace {

std::string or_unknown(const Json& text) {
  return text.is_null() ? "unknown" : text.get<std::string>();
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
  TextBlock device("device");
  device.field("name", or_unknown(system.at("device")));
  device.field(
      "os", fmt::format("{} ({})", or_unknown(system.at("os")), or_unknown(system.at("kernel"))));
  device.field("cpu", fmt::format("{} ({})", or_unknown(system.at("cpu")),
                                  or_unknown(system.at("architecture"))));
  device.field("cpus", fmt::format("{} usable of {}", system.at("usable_cpus").dump(),
                                   system.at("logical_cpus").dump()));
  device.field("memory", memory.is_null() ? "unknown" : bytes_text(memory));
  if (system.at("emulated")) device.field("note", "EMULATED: timing is refused on this CPU");
  const Json& library = system.at("runtime");
  if (library.is_null()) return device.text();

  TextBlock runtime("runtime");
  runtime.field("version",
                or_unknown(library.at("name")) + " " + or_unknown(library.at("version")));
  runtime.path("path", or_unknown(library.at("path")));
  runtime.field("build", or_unknown(library.at("build")));

  TextBlock providers("providers");
  for (const Json& provider : info.at("providers")) {
    providers.field(or_unknown(provider.at("name")),
                    provider.at("available") ? "available" : or_unknown(provider.at("reason")));
  }
  return fmt::format("{}\n{}\n{}", device.text(), runtime.text(), providers.text());
}

std::string signature_text(const Json& signature) {
  std::string text;
  for (const char* side : {"inputs", "outputs"}) {
    text += fmt::format("{}:\n", side);
    for (const Json& value : signature.at(side)) text += "  " + printable(value_line(value)) + '\n';
  }
  if (const Json& planned = signature.at("planned_inputs"); !planned.empty()) {
    TextBlock block("a run would feed:");
    add_input_rows(planned, block);
    text += block.text();
  }
  return text;
}

}  // namespace ort_runner
