#include <filesystem>

#include "core/clock.hpp"
#include "engine/batch_json.hpp"
#include "engine/failures.hpp"
#include "engine/ort/ort_options.hpp"
#include "engine/providers/provider_choice.hpp"
#include "engine/python/python_process.hpp"
#include "model/tiny_model.hpp"
#include "spec/providers.hpp"

namespace ort_runner {
namespace {

using Data = std::vector<std::span<const char>>;

// The types that numpy has, under the names that it shares with type_name().
constexpr auto kNumpyTypes = std::to_array(
    {ElementType::kFloat32, ElementType::kUint8, ElementType::kInt8, ElementType::kUint16,
     ElementType::kInt16, ElementType::kInt32, ElementType::kInt64, ElementType::kString,
     ElementType::kBool, ElementType::kFloat16, ElementType::kFloat64, ElementType::kUint32,
     ElementType::kUint64});

// In the order of Container.
constexpr auto kContainers = std::to_array({"tensor", "sequence", "map", "sequence of maps"});

// Appends the tensors' bytes to `data`.
Json describe_inputs(std::span<const NamedTensor> inputs, Data& data) {
  Json described = Json::array();
  for (const NamedTensor& input : inputs) {
    if (input.container == Container::kAbsent) continue;
    Json tensors = Json::array();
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
    described.push_back({{"name", input.name},
                         {"container", kContainers.at(static_cast<std::size_t>(input.container))},
                         {"tensors", std::move(tensors)}});
  }
  return described;
}

Json describe_settings(const LoadRequest& request) {
  const SessionSettings& settings = request.settings;
  std::vector<std::string> custom_ops;
  std::ranges::transform(settings.custom_ops, std::back_inserter(custom_ops), custom_ops_path);
  return {{"threads", settings.threads},
          {"inter_op_threads", settings.inter_op_threads},
          {"execution_mode", settings.execution_mode},
          {"optimization_level", settings.graph_optimization_level},
          {"cpu_arena", !settings.disable_cpu_arena},
          {"mem_pattern", !settings.disable_mem_pattern},
          {"config_entries", config_entries(request)},
          {"fixed_dims", request.fixed_dims},
          {"custom_ops", custom_ops},
          {"io_binding", request.io_binding},
          {"logs_placement", request.logs_placement},
          {"profile_prefix", request.profile_prefix},
          {"optimized_model_path", request.optimized_model_path}};
}

// Python holds one session. `current` counts them, so that a replaced one leaves the new one alone.
class PythonSession final : public Session {
 public:
  PythonSession(PythonProcess& python, const std::vector<const NamedTensor*>& sets,
                const std::size_t& current, LoadResult result)
      : python_(python),
        sets_(sets),
        current_(current),
        number_(current),
        result_(std::move(result)) {}
  PythonSession(const PythonSession&) = delete;
  PythonSession& operator=(const PythonSession&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): the parent reports a worker that aborts
  ~PythonSession() override {
    if (number_ == current_) python_.call("unload");
  }

  const LoadResult& load_result() const override { return result_; }

  void bind(std::span<NamedTensor> inputs, const std::vector<std::string>& outputs) override {
    Data data;
    const auto held = std::ranges::find(sets_, inputs.data());
    const Json feed =
        held != sets_.end() ? Json(held - sets_.begin()) : describe_inputs(inputs, data);
    python_.call("bind", {{"inputs", feed}, {"outputs", outputs}}, data);
  }

  void run() override { infer("run", Json::object()); }

  std::optional<BatchCost> run_batch_remotely(const Batch& batch) override {
    return infer("time", {{"batch", batch}}).get<BatchCost>();
  }

  std::vector<std::optional<Shape>> output_shapes() const override {
    return python_.call("output_shapes").get<std::vector<std::optional<Shape>>>();
  }

  std::vector<NamedTensor> copy_outputs() const override {
    std::vector<NamedTensor> copies;
    for (const Json& item : python_.call("copy_outputs")) {
      const auto* type = std::ranges::find(kNumpyTypes, item.at("type").get<std::string>(),
                                           [](ElementType each) { return type_name(each); });
      Tensor tensor(kNumpyTypes.at(type - kNumpyTypes.begin()), item.at("shape").get<Shape>());
      python_.receive(tensor.bytes());
      std::ranges::copy(item.at("strings").get<std::vector<std::string>>(),
                        tensor.strings().begin());
      copies.push_back({item.at("name"), std::move(tensor)});
    }
    return copies;
  }

  void release_outputs() override { python_.call("release_outputs"); }
  std::string end_profile() override { return python_.call("end_profile"); }

 private:
  Json infer(std::string_view command, const Json& arguments) {
    try {
      return python_.call(command, arguments);
    } catch (const Error& error) {
      throw inference_error(error.what());
    }
  }

  PythonProcess& python_;
  const std::vector<const NamedTensor*>& sets_;
  const std::size_t& current_;
  std::size_t number_;
  LoadResult result_;
};

class PythonEngine final : public Engine {
 public:
  PythonEngine(const RuntimeSettings& settings, int sample_buffer, Clock::time_point start)
      : python_(settings, sample_buffer),
        info_{.version = python_.greeting().at("version"),
              .path = python_.greeting().at("path"),
              .build = python_.greeting().at("build"),
              .load_ms = ms_since(start),
              .name = "ONNX Runtime for Python"} {
    python_.call("set_log_level", {{"level", python_.log_level()}});
  }

  const RuntimeInfo& info() const override { return info_; }

  // Python gives its own id, since what was started may be a script around it.
  MeteredProcess process() override {
    return {fmt::format("/proc/{}", python_.greeting().at("pid").get<int>()),
            [this] { return python_.call("trim_heap").get<bool>(); }};
  }

  void take_inputs(std::span<const std::vector<NamedTensor>> sets) override {
    sets_.clear();
    Data data;
    Json described = Json::array();
    for (const auto& set : sets) {
      described.push_back(describe_inputs(set, data));
      sets_.push_back(set.data());
    }
    python_.call("take_inputs", {{"sets", std::move(described)}}, data);
  }

  std::unique_ptr<Session> load(const LoadRequest& request) override {
    return create_session(request, request.model_path, {});
  }

  std::unique_ptr<Session> run_tiny_model(const LoadRequest& request) override {
    TinyModel tiny = make_tiny_model();
    auto session = create_session(request, tiny.bytes.size(), {tiny.bytes});
    session->bind({&tiny.input, 1}, {tiny.output});
    session->run();
    session->release_outputs();
    return session;
  }

 private:
  ProviderChoice choose_provider(const LoadRequest& request) {
    const std::string_view name = provider_named(request.settings.provider).runtime_name;
    const auto built_in = python_.greeting().at("providers").get<std::vector<std::string>>();
    const ProviderSource source{std::ranges::count(built_in, name) > 0,
                                std::filesystem::path(info_.path).parent_path(), "--python"};
    return set_up_provider(request, source, [&](const ProviderChoice& choice) {
      const Json arguments{{"name", name}, {"options", choice.options}, {"plugin", choice.plugin}};
      if (python_.call("choose_provider", arguments) == false) {
        throw no_device_error(choice.plugin.value());
      }
    });
  }

  // `model` is a path, or the size of the model in `data`.
  std::unique_ptr<Session> create_session(const LoadRequest& request, const Json& model,
                                          const Data& data) {
    ++sessions_;
    python_.call("unload");
    python_.call("set_options", {{"settings", describe_settings(request)}});
    const auto threads_before = thread_count(process());

    LoadResult result;
    // Some providers open their device as they are chosen, so that is part of loading.
    const auto start = Clock::now();
    result.provider = choose_provider(request);
    try {
      python_.call("load", {{"model", model}}, data);
    } catch (const Error& error) {
      if (error.cause() == Cause::kBadInput) throw;
      throw load_error(request, info_.version, error.what(), "--python");
    }
    result.load_ms = ms_since(start);
    result.placement = python_.take_placement();
    if (records_placement(request)) {
      const auto parts = python_.call("assigned_parts").get<std::vector<AssignedPart>>();
      if (!parts.empty()) result.placement = placement_of(parts);
    }

    require_nodes_on(request.settings.provider, result.placement);
    if (const auto threads = thread_count(process()); threads && threads_before) {
      result.session_threads = *threads - *threads_before + 1;
    }
    return std::make_unique<PythonSession>(python_, sets_, sessions_, std::move(result));
  }

  PythonProcess python_;
  RuntimeInfo info_;
  std::vector<const NamedTensor*> sets_;  // where the originals of Python's data sets are
  std::size_t sessions_ = 0;
};

}  // namespace

std::unique_ptr<Engine> open_python(const RuntimeSettings& settings, int sample_buffer) {
  return std::make_unique<PythonEngine>(settings, sample_buffer, Clock::now());
}

}  // namespace ort_runner
