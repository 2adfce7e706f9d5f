#include <fmt/ranges.h>

#include <array>
#include <map>

#include "analysis/comparing/comparison.hpp"
#include "spec/providers.hpp"

namespace ort_runner {
namespace {

// The same statement in C++, Python and Java.
using Statement = std::array<std::string, 3>;

// A JSON string is a valid literal in all three.
std::string literal(const std::string& text) { return setting_value(text).json; }

template <class... Args>
Statement statement(std::string_view cpp, std::string_view python, std::string_view java,
                    const Args&... args) {
  return {fmt::format(fmt::runtime(cpp), args...), fmt::format(fmt::runtime(python), args...),
          fmt::format(fmt::runtime(java), args...)};
}

Statement optimization_level(const std::string& name) {
  static const std::map<std::string, std::pair<const char*, const char*>> kLevels{
      {"disable", {"ORT_DISABLE_ALL", "NO_OPT"}},
      {"basic", {"ORT_ENABLE_BASIC", "BASIC_OPT"}},
      {"extended", {"ORT_ENABLE_EXTENDED", "EXTENDED_OPT"}},
      {"layout", {"ORT_ENABLE_LAYOUT", "LAYOUT_OPT"}},
      {"all", {"ORT_ENABLE_ALL", "ALL_OPT"}}};
  const auto& [c_name, java_name] = kLevels.at(name);
  return statement("options.SetGraphOptimizationLevel({0});",
                   "options.graph_optimization_level = ort.GraphOptimizationLevel.{0}",
                   "options.setOptimizationLevel(OrtSession.SessionOptions.OptLevel.{1});", c_name,
                   java_name);
}

void add_settings(const Config& config, std::vector<Statement>& code) {
  for (const auto& [row, values] : given_settings(config.asked)) {
    for (const std::string& value : row.code.front().empty() ? Words() : values) {
      std::string capitals = value;
      std::ranges::transform(value, capitals.begin(),
                             [](unsigned char c) { return std::toupper(c); });
      code.push_back(statement(row.code[0], row.code[1], row.code[2],
                               row.file == FileRole::kNone ? value : literal(value), capitals));
    }
  }
  if (const auto& level = config.asked.session.graph_optimization_level)
    code.push_back(optimization_level(*level));
  for (const auto& [key, value] : session_entries(config.asked)) {
    code.push_back(statement("options.AddConfigEntry({}, {});",
                             "options.add_session_config_entry({}, {})",
                             "options.addConfigEntry({}, {});", literal(key), literal(value)));
  }
  for (const auto& [name, size] : config.effective.fixed_dims) {
    code.push_back(statement(
        "Ort::ThrowOnError(Ort::GetApi().AddFreeDimensionOverrideByName(options, {}, {}));",
        "options.add_free_dimension_override_by_name({}, {})",
        "options.setSymbolicDimensionValue({}, {});", literal(name), size));
  }
}

// It picks the device as a run does: an NPU before a GPU before a CPU. {0} is the provider, {1} the
// library, and the rest are the options in each language.
constexpr std::array kPluginCode{
    R"(env.RegisterExecutionProviderLibrary("{0}", {1});
std::vector<Ort::ConstEpDevice> best;
for (const auto& device : env.GetEpDevices()) {{
  if (device.EpName() != std::string("{0}")) continue;
  if (best.empty() || device.Device().Type() > best[0].Device().Type()) best = {{device}};
}}
options.AppendExecutionProvider_V2(env, best, std::unordered_map<std::string, std::string>{{{2}}});)",
    R"(ort.register_execution_provider_library("{0}", {1})
devices = [device for device in ort.get_ep_devices() if device.ep_name == "{0}"]
best = max(devices, key=lambda device: int(device.device.type))
options.add_provider_for_devices([best], {3})
providers = None  # the options hold it)",
    R"(var env = OrtEnvironment.getEnvironment();
env.registerExecutionProviderLibrary("{0}", {1});
var best = env.getEpDevices().stream()
    .filter(device -> device.getEpName().equals("{0}"))
    .max(Comparator.comparing(device -> device.getDevice().getType()));
options.addExecutionProvider(List.of(best.orElseThrow()), Map.of({4}));)"};

// In C++ and Java, three providers have calls and option types of their own.
Statement provider_statement(const std::string& provider, const EffectiveConfig& effective) {
  static const std::map<std::string, std::pair<const char*, const char*>> kWithOptionMap{
      {"xnnpack", {"XNNPACK", "addXnnpack"}},
      {"webgpu", {"WebGPU", "addWebGPU"}},
      {"qnn", {"QNN", "addQnn"}},
      {"coreml", {"CoreML", "addCoreML"}}};
  Words pairs;
  Words braced;
  Words entries;
  for (const auto& [key, value] : effective.provider_options.value_or(KeyValues())) {
    pairs.push_back(literal(key) + ", " + literal(value));
    braced.push_back("{" + pairs.back() + "}");
    entries.push_back(literal(key) + ":" + literal(value));
  }
  const std::string dictionary = fmt::format("{{{}}}", fmt::join(entries, ","));
  const std::string_view name = provider_named(provider).runtime_name;
  if (const auto& plugin = effective.provider_library) {
    return statement(kPluginCode[0], kPluginCode[1], kPluginCode[2], name, literal(*plugin),
                     fmt::join(braced, ", "), dictionary, fmt::join(pairs, ", "));
  }
  const std::string python = fmt::format(R"(providers = [("{}", {})])", name, dictionary);
  const auto known = kWithOptionMap.find(provider);
  if (known == kWithOptionMap.end()) {
    const std::string comment =
        fmt::format("// Then append {} through its own call, with {}.", name, dictionary);
    return {comment, python, comment};
  }
  return {fmt::format(R"(options.AppendExecutionProvider("{}", {{{}}});)", known->second.first,
                      fmt::join(braced, ", ")),
          python,
          fmt::format("options.{}(Map.of({}));", known->second.second, fmt::join(pairs, ", "))};
}

}  // namespace

SessionCode session_code(const Config& config) {
  std::vector<Statement> code{{"Ort::SessionOptions options;", "options = ort.SessionOptions()",
                               "var options = new OrtSession.SessionOptions();"}};
  add_settings(config, code);
  if (const std::string& provider = config.asked.session.provider; provider != "cpu") {
    code.push_back(provider_statement(provider, config.effective));
  }
  Statement whole;
  for (const Statement& line : code) {
    for (std::size_t language = 0; language < whole.size(); ++language) {
      whole[language] += line[language] + '\n';
    }
  }
  return {whole[0], whole[1], whole[2]};
}

}  // namespace ort_runner
