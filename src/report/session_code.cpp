#include "report/session_code.hpp"

#include <fmt/ranges.h>

#include <array>
#include <map>

#include "spec/providers.hpp"

namespace ort_runner {
namespace {

// The same statement in C++, Python and Java.
using Statement = std::array<std::string, 3>;

// A JSON string is a valid literal in all three.
std::string literal(const Json& text) {
  return text.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <class... Args>
Statement statement(const char* cpp, const char* python, const char* java, const Args&... args) {
  return {fmt::format(fmt::runtime(cpp), args...), fmt::format(fmt::runtime(python), args...),
          fmt::format(fmt::runtime(java), args...)};
}

Statement config_entry(const Json& key, const Json& value) {
  return statement("options.AddConfigEntry({}, {});", "options.add_session_config_entry({}, {})",
                   "options.addConfigEntry({}, {});", literal(key), literal(value));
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

void add_thread_settings(const Json& config, std::vector<Statement>& code) {
  if (const Json& cpus = config.at("cpus"); cpus.is_array()) {
    code.push_back(
        statement("// First confine this thread to the CPUs {0} with sched_setaffinity.",
                  "os.sched_setaffinity(0, [{0}])",
                  "// First confine this thread to the CPUs {0}, which takes native code.",
                  fmt::format("{}", fmt::join(cpus.get<std::vector<int>>(), ", "))));
  }
  if (const Json& threads = config.at("threads"); threads.is_number()) {
    code.push_back(statement("options.SetIntraOpNumThreads({});",
                             "options.intra_op_num_threads = {}",
                             "options.setIntraOpNumThreads({});", threads.dump()));
  }
  if (const Json& threads = config.at("inter_op_threads"); threads.is_number()) {
    code.push_back(statement("options.SetInterOpNumThreads({});",
                             "options.inter_op_num_threads = {}",
                             "options.setInterOpNumThreads({});", threads.dump()));
  }
  if (const Json& mode = config.at("execution_mode"); mode.is_string()) {
    code.push_back(statement(
        "options.SetExecutionMode(ORT_{});", "options.execution_mode = ort.ExecutionMode.ORT_{}",
        "options.setExecutionMode(OrtSession.SessionOptions.ExecutionMode.{});",
        mode == "parallel" ? "PARALLEL" : "SEQUENTIAL"));
  }
  for (const std::string pool : {"intra_op", "inter_op"}) {
    if (const Json& spins = config.at(pool + "_spinning"); spins.is_boolean()) {
      code.push_back(config_entry("session." + pool + ".allow_spinning", spins ? "1" : "0"));
    }
  }
}

void add_graph_settings(const Json& config, std::vector<Statement>& code) {
  if (const Json& level = config.at("graph_optimization_level"); level.is_string()) {
    code.push_back(optimization_level(level));
  }
  if (config.at("disable_cpu_arena") == true) {
    code.push_back({"options.DisableCpuMemArena();", "options.enable_cpu_mem_arena = False",
                    "options.setCPUArenaAllocator(false);"});
  }
  if (config.at("disable_mem_pattern") == true) {
    code.push_back({"options.DisableMemPattern();", "options.enable_mem_pattern = False",
                    "options.setMemoryPatternOptimization(false);"});
  }
  for (const auto& [key, value] : config.at("session_config").items()) {
    code.push_back(config_entry(key, value));
  }
  for (const auto& [name, size] : config.at("effective").at("fixed_dims").items()) {
    code.push_back(statement(
        "Ort::ThrowOnError(Ort::GetApi().AddFreeDimensionOverrideByName(options, {}, {}));",
        "options.add_free_dimension_override_by_name({}, {})",
        "options.setSymbolicDimensionValue({}, {});", literal(name), size.dump()));
  }
  for (const Json& library : config.at("custom_ops")) {
    code.push_back(statement("options.RegisterCustomOpsLibrary({});",
                             "options.register_custom_ops_library({})",
                             "options.registerCustomOpLibrary({});", literal(library)));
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
Statement provider_statement(const std::string& provider, const Json& options, const Json& plugin) {
  static const std::map<std::string, std::pair<const char*, const char*>> kWithOptionMap{
      {"xnnpack", {"XNNPACK", "addXnnpack"}},
      {"webgpu", {"WebGPU", "addWebGPU"}},
      {"qnn", {"QNN", "addQnn"}}};
  std::vector<std::string> pairs;
  std::vector<std::string> braced;
  for (const auto& [key, value] : options.items()) {
    pairs.push_back(literal(key) + ", " + literal(value));
    braced.push_back("{" + pairs.back() + "}");
  }
  const std::string_view name = provider_named(provider).runtime_name;
  if (plugin.is_string()) {
    return statement(kPluginCode[0], kPluginCode[1], kPluginCode[2], name, literal(plugin),
                     fmt::join(braced, ", "), literal(options), fmt::join(pairs, ", "));
  }
  const std::string python = fmt::format(R"(providers = [("{}", {})])", name, literal(options));
  const auto known = kWithOptionMap.find(provider);
  if (known == kWithOptionMap.end()) {
    const std::string comment =
        fmt::format("// Then append {} through its own call, with {}.", name, literal(options));
    return {comment, python, comment};
  }
  return {fmt::format(R"(options.AppendExecutionProvider("{}", {{{}}});)", known->second.first,
                      fmt::join(braced, ", ")),
          python,
          fmt::format("options.{}(Map.of({}));", known->second.second, fmt::join(pairs, ", "))};
}

}  // namespace

Json session_code(const Json& config) {
  std::vector<Statement> code{{"Ort::SessionOptions options;", "options = ort.SessionOptions()",
                               "var options = new OrtSession.SessionOptions();"}};
  add_thread_settings(config, code);
  add_graph_settings(config, code);
  if (const std::string provider = config.at("provider"); provider != "cpu") {
    const Json& effective = config.at("effective").at("provider_options");
    code.push_back(provider_statement(provider, effective.is_null() ? Json::object() : effective,
                                      config.at("effective").at("provider_library")));
  }
  Statement whole;
  for (const Statement& line : code) {
    for (std::size_t language = 0; language < whole.size(); ++language) {
      whole[language] += line[language] + '\n';
    }
  }
  return {{"cpp", whole[0]}, {"python", whole[1]}, {"java", whole[2]}};
}

}  // namespace ort_runner
