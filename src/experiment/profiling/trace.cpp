#include "experiment/profiling/trace.hpp"

#include <fstream>

#include "core/error.hpp"
#include "core/json.hpp"
#include "platform/file.hpp"
#include "spec/providers.hpp"

namespace ort_runner {
namespace {

constexpr std::string_view kBeforeName = R"("name" :")";
constexpr std::string_view kAfterName = R"(","args" : {)";

constexpr std::string_view kKernelSuffix = "_kernel_time";

// From [{"float": [1, 3]}].
std::vector<std::string> traced_shapes(const Json& args, const char* key) {
  std::vector<std::string> shapes;
  for (const Json& tensor : args.value(key, Json::array())) {
    for (const auto& [type, shape] : tensor.items()) shapes.push_back(type + shape_text(shape));
  }
  return shapes;
}

class TraceReader {
 public:
  explicit TraceReader(const std::function<bool(std::size_t)>& is_wanted) : is_wanted_(is_wanted) {}

  // Each event is dropped once it is noted, since a trace can be hundreds of megabytes.
  std::optional<Trace> read(const std::string& path) && {
    const auto keep = [&](int depth, Json::parse_event_t event, const Json& parsed) {
      if (event == Json::parse_event_t::key) return parsed != "thread_scheduling_stats";
      if (depth != 1 || event != Json::parse_event_t::object_end) return true;
      note(parsed);
      return false;
    };
    if (Json::parse(std::ifstream(path, std::ios::binary), keep, false).is_discarded()) {
      return std::nullopt;
    }
    return std::move(trace_);
  }

 private:
  void note(const Json& event) {
    std::string name = event.value("name", "");
    const std::string category = event.value("cat", "");
    // An inference's own event follows those of its nodes.
    if (category == "Session" && name == "model_run" && is_wanted_(runs_++))
      trace_.run_starts.push_back(event.at("ts"));
    if (category != "Node" || !is_wanted_(runs_) || !name.ends_with(kKernelSuffix)) return;
    name.resize(name.size() - kKernelSuffix.size());
    const Json& args = event.at("args");
    const std::string op = args.value("op_name", "");
    // Nodes of different subgraphs can share a name.
    const auto [entry, is_new] = known_.try_emplace(
        fmt::format("{} {} {}", args.value("node_index", ""), op, name), trace_.nodes.size());
    if (is_new) {
      trace_.nodes.push_back({.name = name,
                              .op = op,
                              .provider = flag_name_of_provider(args.value("provider", "")),
                              .input_shapes = traced_shapes(args, "input_type_shape"),
                              .output_shapes = traced_shapes(args, "output_type_shape")});
    }
    trace_.calls.push_back({entry->second, event.at("tid"), event.at("ts"), event.at("dur")});
  }

  const std::function<bool(std::size_t)>& is_wanted_;
  std::size_t runs_ = 0;
  Trace trace_;
  std::map<std::string, std::size_t> known_;
};

}  // namespace

std::string escape_event_name(std::string_view event) {
  const std::size_t marker = event.find(kBeforeName);
  const std::size_t end = event.rfind(kAfterName);
  const std::size_t start = marker + kBeforeName.size();
  if (marker == std::string_view::npos || end == std::string_view::npos || end < start) {
    return std::string(event);
  }
  const std::string quoted =
      Json(event.substr(start, end - start)).dump(-1, ' ', false, Json::error_handler_t::replace);
  return fmt::format("{}{}{}", event.substr(0, start - 1), quoted, event.substr(end + 1));
}

Trace read_trace(const std::string& path, const std::function<bool(std::size_t)>& is_wanted) {
  if (auto trace = TraceReader(is_wanted).read(path)) return std::move(*trace);
  const std::string repaired = path + ".tmp";
  {
    std::ifstream in(path, std::ios::binary);
    std::ofstream out(repaired, std::ios::binary);
    std::string event;
    for (std::string line; std::getline(in, line);) {
      event += line + '\n';
      const bool name_goes_on = event.find(kBeforeName) != std::string::npos &&
                                event.find(kAfterName) == std::string::npos;
      if (!name_goes_on) out << escape_event_name(std::exchange(event, {}));
    }
  }
  auto trace = TraceReader(is_wanted).read(repaired);
  if (!trace) {
    // Half a trace is of no use, and the report may need its space.
    std::filesystem::remove(path);
    std::filesystem::remove(repaired);
    throw run_failed(
        "the runtime did not write a whole trace to '{}'. Check that the disk has room.", path);
  }
  std::filesystem::rename(repaired, path);
  return std::move(*trace);
}

}  // namespace ort_runner
