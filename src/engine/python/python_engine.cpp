#include <filesystem>

#include "core/clock.hpp"
#include "engine/failures.hpp"
#include "engine/messages.hpp"
#include "engine/ort/ort_options.hpp"
#include "engine/providers/provider_choice.hpp"
#include "engine/python/python_process.hpp"
#include "spec/providers.hpp"

namespace ort_runner {
namespace {

// The types that numpy has, under the names that it shares with type_name().
constexpr auto kNumpyTypes = std::to_array(
    {ElementType::kFloat32, ElementType::kUint8, ElementType::kInt8, ElementType::kUint16,
     ElementType::kInt16, ElementType::kInt32, ElementType::kInt64, ElementType::kString,
     ElementType::kBool, ElementType::kFloat16, ElementType::kFloat64, ElementType::kUint32,
     ElementType::kUint64});

// In the order of Container.
constexpr auto kContainers = std::to_array({"tensor", "sequence", "map", "sequence of maps"});

// The request, with what the settings come down to in place of what the user gave.
LoadRequest resolved(LoadRequest request) {
  request.settings.session_config = config_entries(request);
  for (std::string& library : request.settings.custom_ops) library = custom_ops_path(library);
  return request;
}

// A value is a number, under which Python keeps the object.
Json feed_of(const Values& inputs) {
  Json feed = Json::object();
  for (std::size_t i = 0; i < inputs.all().size(); ++i) feed[inputs.names()[i]] = inputs.all()[i];
  return feed;
}

class PythonSession final : public Session {
 public:
  PythonSession(PythonProcess& python, LoadResult result) : python_(python) {
    loaded = std::move(result);
  }
  PythonSession(const PythonSession&) = delete;
  PythonSession& operator=(const PythonSession&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): the parent reports a worker that aborts
  ~PythonSession() override { python_.call("unload"); }

  void run(const Values& inputs, Values& outputs) override {
    infer("run", {{"feed", feed_of(inputs)}}, outputs);
  }

  std::optional<BatchCost> run_batch_remotely(const Batch& batch, std::span<const Values> sets,
                                              Values& outputs) override {
    outputs.release();
    Json feeds;
    for (const Values& inputs : sets) feeds.push_back(feed_of(inputs));
    return infer("time", {{"batch", batch}, {"feeds", std::move(feeds)}}, outputs).get<BatchCost>();
  }

  std::string end_profile() override { return python_.call("end_profile"); }

 private:
  Json infer(std::string_view command, Json arguments, Values& outputs) {
    arguments["names"] = outputs.names();
    try {
      Json result = python_.call(command, arguments);
      std::ranges::copy(result.at("outputs").get<std::vector<Value>>(), outputs.all().begin());
      return result;
    } catch (const Error& error) {
      if (error.cause() == Cause::kBadInput) throw;
      throw inference_error(error.what());
    }
  }

  PythonProcess& python_;
};

class PythonEngine final : public Engine {
 public:
  PythonEngine(const RuntimeSettings& settings, const Descriptor& sample_buffer)
      : python_(settings, sample_buffer) {
    const Json& greeting = python_.greeting();
    info = {greeting.at("version"), greeting.at("path"), greeting.at("build"), 0,
            "ONNX Runtime for Python"};
    python_.call("set_log_level", {{"level", python_.log().level()}});
  }

  // Python gives its own id, since what was started may be a script around it.
  MeteredProcess process() override {
    return {python_.greeting().at("pid").get<std::int64_t>(),
            [this] { return python_.call("trim_heap").get<bool>(); }};
  }

  void release(Value value) override { python_.call("release", {{"number", value}}); }

  std::optional<Shape> shape_of(Value value) override {
    return python_.call("shape_of", {{"number", value}}).get<std::optional<Shape>>();
  }

  void copy_tensors(const std::string& name, Value value,
                    std::vector<NamedTensor>& copies) override {
    for (const Json& item : python_.call("copy_tensors", {{"output", name}, {"number", value}})) {
      const auto* type = std::ranges::find(kNumpyTypes, item.at("type").get<std::string>(),
                                           [](ElementType each) { return type_name(each); });
      Tensor tensor(kNumpyTypes.at(type - kNumpyTypes.begin()), item.at("shape").get<Shape>());
      python_.receive(tensor.bytes());
      std::ranges::copy(item.at("strings").get<std::vector<std::string>>(),
                        tensor.strings().begin());
      copies.push_back({item.at("name"), std::move(tensor)});
    }
  }

  std::unique_ptr<Session> load(const LoadRequest& request, const LoadData& data) override {
    python_.call("unload");
    python_.call("set_options", {{"request", resolved(request)}});

    LoadResult result;
    // Some providers open their device as they are chosen, so that is part of loading.
    const auto start = Clock::now();
    result.provider = choose_provider(request);
    try {
      // Python reads a number as the size of a model that follows.
      const Json model = data.model ? Json(data.model->size()) : Json(request.model_path);
      python_.call("load", {{"model", model}}, {data.model.value_or("")});
    } catch (const Error& error) {
      if (error.cause() == Cause::kBadInput) throw;
      throw load_error(request, info.version, error.what(), "--python");
    }
    result.load_ms = ms_since(start);
    result.placement = python_.log().take_placement();
    if (records_placement(request)) {
      const auto parts = python_.call("assigned_parts").get<std::vector<AssignedPart>>();
      if (!parts.empty()) result.placement = placement_of(parts);
    }
    return std::make_unique<PythonSession>(python_, std::move(result));
  }

 private:
  Value make_value(NamedTensor& input) override {
    std::vector<std::span<const char>> data;
    Json tensors;
    const auto add = [&](const Tensor& tensor) {
      if (std::ranges::count(kNumpyTypes, tensor.type()) == 0) {
        throw run_failed("the input '{}' is {}, which numpy does not have. Use --engine ort.",
                         input.name, type_name(tensor.type()));
      }
      tensors.push_back(
          {{"type", type_name(tensor.type())},
           {"shape", tensor.shape()},
           {"strings", std::vector(tensor.strings().begin(), tensor.strings().end())}});
      data.push_back(tensor.bytes());
    };
    add(input.tensor);
    std::ranges::for_each(input.rest, add);
    const char* container = kContainers.at(static_cast<std::size_t>(input.container));
    return python_.call("make_value", {{"container", container}, {"tensors", tensors}}, data)
        .get<Value>();
  }

  ProviderChoice choose_provider(const LoadRequest& request) {
    const std::string_view name = provider_named(request.settings.provider).runtime_name;
    const auto built_in = python_.greeting().at("providers").get<std::vector<std::string>>();
    const ProviderSource source{std::ranges::count(built_in, name) > 0,
                                std::filesystem::path(info.path).parent_path(), "--python"};
    return set_up_provider(request, source, [&](const ProviderChoice& choice) {
      const Json arguments{{"name", name}, {"options", choice.options}, {"plugin", choice.plugin}};
      if (python_.call("choose_provider", arguments) == false) {
        throw no_device_error(choice.plugin.value());
      }
    });
  }

  PythonProcess python_;
};

}  // namespace

std::unique_ptr<Engine> open_python(const RuntimeSettings& settings,
                                    const Descriptor& sample_buffer) {
  return std::make_unique<PythonEngine>(settings, sample_buffer);
}

}  // namespace ort_runner
