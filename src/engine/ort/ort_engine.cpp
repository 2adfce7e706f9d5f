#include <bit>
#include <map>

#include "core/clock.hpp"
#include "core/text.hpp"
#include "engine/failures.hpp"
#include "engine/ort/ort_options.hpp"
#include "engine/ort/ort_providers.hpp"
#include "engine/ort/ort_values.hpp"

namespace ort_runner {
namespace {

class OrtModelSession final : public Session {
 public:
  OrtModelSession(const OrtLibrary& ort, std::shared_ptr<OrtSession> session, int log_level,
                  bool io_binding)
      : ort_(ort),
        session_(std::move(session)),
        log_level_(log_level),
        io_binding_(io_binding),
        run_options_(ort.create(ort->ReleaseRunOptions, ort->CreateRunOptions)) {
    // The session may log verbosely so that its placement can be read; runs must not inherit that.
    ort_.check(ort_->RunOptionsSetRunLogSeverityLevel(run_options_.get(), log_level));
  }

  std::unique_ptr<Session> another_caller() const override {
    return std::make_unique<OrtModelSession>(ort_, session_, log_level_, io_binding_);
  }

  void bind(const Values& inputs, Values& outputs) override {
    if (!io_binding_) return;
    if (binding_ != nullptr && !binding_->keeps_outputs) collect(outputs);
    binding_has_run_ = false;
    if (!bindings_.contains(&inputs)) bindings_.emplace(&inputs, make_binding(inputs, outputs));
    binding_ = &bindings_.at(&inputs);
  }

  void run(const Values& inputs, Values& outputs) override {
    try {
      if (binding_ != nullptr) {
        ort_.check(
            ort_->RunWithBinding(session_.get(), run_options_.get(), binding_->handle.get()));
        binding_has_run_ = true;
        return;
      }
      ort_.check(ort_->Run(session_.get(), run_options_.get(), inputs.names().data(),
                           inputs.array<OrtValue>(), inputs.all().size(), outputs.names().data(),
                           outputs.all().size(), outputs.array<OrtValue>()));
    } catch (const Error& error) {
      throw inference_error(error.what());
    }
  }

  void collect(Values& outputs) override {
    if (!std::exchange(binding_has_run_, false)) return;
    OrtIoBinding* handle = binding_->handle.get();
    OrtAllocator* allocator = default_allocator(ort_);
    OrtValue** values = nullptr;
    std::size_t count = 0;
    ort_.check(ort_->GetBoundOutputValues(handle, allocator, &values, &count));
    std::ranges::transform(std::span(values, count), outputs.all().begin(),
                           [](OrtValue* value) { return std::bit_cast<Value>(value); });
    ort_.check(ort_->AllocatorFree(allocator, static_cast<void*>(values)));
    if (std::exchange(binding_->keeps_outputs, true)) return;
    for (std::size_t i = 0; i < count; ++i) {
      ort_.check(ort_->BindOutput(handle, outputs.names()[i], outputs.array<OrtValue>()[i]));
    }
  }

  std::optional<ArenaUse> arena_use() const override {
    if (!ort_.has_api(23)) return std::nullopt;
    const auto allocator = ort_.create(ort_->ReleaseAllocator, ort_->CreateAllocator,
                                       session_.get(), cpu_memory(ort_).get());
    const auto stats =
        ort_.create(ort_->ReleaseKeyValuePairs, ort_->AllocatorGetStats, allocator.get());
    const auto figure = [&](const char* key) {
      const char* value = ort_->GetKeyValue(stats.get(), key);
      return value != nullptr ? leading_number(value).value_or(0) : 0;
    };
    if (figure("TotalAllocated") == 0) return std::nullopt;
    return ArenaUse{figure("InUse"), figure("MaxInUse"), figure("TotalAllocated")};
  }

  std::string end_profile() override {
    OrtAllocator* allocator = default_allocator(ort_);
    char* name = nullptr;
    ort_.check(ort_->SessionEndProfiling(session_.get(), allocator, &name));
    std::string path = name;
    ort_.check(ort_->AllocatorFree(allocator, name));
    return path;
  }

 private:
  // For --io-binding: one data set with its outputs. Only a run can tell the outputs' shapes, so
  // the first one allocates them and every later one writes to the same memory.
  struct Binding {
    OrtHandle<OrtIoBinding> handle;
    bool keeps_outputs = false;
  };

  Binding make_binding(const Values& inputs, const Values& outputs) const {
    auto handle = ort_.create(ort_->ReleaseIoBinding, ort_->CreateIoBinding, session_.get());
    for (std::size_t i = 0; i < inputs.all().size(); ++i) {
      ort_.check(ort_->BindInput(handle.get(), inputs.names()[i], inputs.array<OrtValue>()[i]));
    }
    ort_.check(ort_->SynchronizeBoundInputs(handle.get()));
    const auto cpu = cpu_memory(ort_);
    for (const char* name : outputs.names()) {
      ort_.check(ort_->BindOutputToDevice(handle.get(), name, cpu.get()));
    }
    return {std::move(handle)};
  }

  const OrtLibrary& ort_;
  std::shared_ptr<OrtSession> session_;  // with the other callers
  int log_level_;
  bool io_binding_;
  OrtHandle<OrtRunOptions> run_options_;
  std::map<const Values*, Binding> bindings_;
  Binding* binding_ = nullptr;
  bool binding_has_run_ = false;
};

void add_to_log(void* log, OrtLoggingLevel level, const char*, const char*, const char*,
                const char* message) {
  static_cast<RuntimeLog*>(log)->add(level, message);
}

class OrtEngine final : public Engine {
 public:
  explicit OrtEngine(const RuntimeSettings& settings)
      : ort_(settings.ort_dylib),
        log_(settings.log_severity),
        environment_{ort_.create(ort_->ReleaseEnv, ort_->CreateEnvWithCustomLogger, add_to_log,
                                 &log_, static_cast<OrtLoggingLevel>(log_.level()), "ort_runner")} {
    ort_.check(ort_->DisableTelemetryEvents(environment_.handle.get()));
    info = {ort_.version(), ort_.path(), ort_->GetBuildInfoString()};
  }

  void release(Value value) override { ort_->ReleaseValue(std::bit_cast<OrtValue*>(value)); }

  std::optional<Shape> shape_of(Value value) override {
    return tensor_shape(ort_, std::bit_cast<OrtValue*>(value));
  }

  void copy_tensors(const std::string& name, Value value,
                    std::vector<NamedTensor>& copies) override {
    copy_value(ort_, name, std::bit_cast<OrtValue*>(value), copies);
  }

  Value make_zeros(ElementType type, const Shape& shape) override {
    return std::bit_cast<Value>(zero_value(ort_, type, shape).release());
  }

  TensorView view_of(Value value) override {
    return view_of_value(ort_, std::bit_cast<OrtValue*>(value));
  }

  std::unique_ptr<Session> load(const LoadRequest& request, const LoadData& data) override {
    const auto options = make_session_options(ort_, request);
    const int level = request.logs_placement ? ORT_LOGGING_LEVEL_VERBOSE : log_.level();
    ort_.check(ort_->SetSessionLogSeverityLevel(options.get(), level));
    log_.take_placement();

    LoadResult result;
    // Some providers open their device as they are appended, so that is part of loading.
    const auto start = Clock::now();
    result.provider = append_provider(ort_, environment_, request, options.get());
    const std::shared_ptr<OrtSession> session = create(request, data, options.get());
    result.load_ms = ms_since(start);
    result.placement = log_.take_placement();

    if (records_placement(request) && ort_.has_api(24)) {
      result.placement = placement_of(assigned_parts(ort_, session.get()));
    }
    auto caller =
        std::make_unique<OrtModelSession>(ort_, session, log_.level(), request.io_binding);
    caller->loaded = std::move(result);
    return caller;
  }

 private:
  Value make_value(NamedTensor& input) override {
    try {
      return std::bit_cast<Value>(make_ort_value(ort_, input).release());
    } catch (const Error& error) {
      throw run_failed(
          "ONNX Runtime {} cannot take the input '{}': {}\nIf its type is too new for this "
          "runtime, name another with --ort-dylib.",
          ort_.version(), input.name, error.what());
    }
  }

  OrtHandle<OrtSession> create(const LoadRequest& request, const LoadData& data,
                               const OrtSessionOptions* options) const {
    if (data.model) {
      return ort_.create(ort_->ReleaseSession, ort_->CreateSessionFromArray,
                         environment_.handle.get(), data.model->data(), data.model->size(),
                         options);
    }
    try {
      return ort_.create(ort_->ReleaseSession, ort_->CreateSession, environment_.handle.get(),
                         ort_path(request.model_path).c_str(), options);
    } catch (const Error& error) {
      throw load_error(request, ort_.version(), error.what(), "--ort-dylib");
    }
  }

  OrtLibrary ort_;
  RuntimeLog log_;
  OrtEnvironment environment_;
};

}  // namespace

std::unique_ptr<Engine> open_onnxruntime(const RuntimeSettings& settings) {
  return std::make_unique<OrtEngine>(settings);
}

}  // namespace ort_runner
