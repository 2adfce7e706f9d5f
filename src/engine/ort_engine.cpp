#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "engine/engine.hpp"
#include "engine/ort_environment.hpp"
#include "engine/ort_options.hpp"
#include "engine/ort_providers.hpp"
#include "engine/ort_session.hpp"
#include "model/tiny_model.hpp"
#include "system/process_memory.hpp"

namespace ort_runner {
namespace {

// Registering a provider proves nothing: the runtime moves whatever it declines to the CPU.
void require_nodes_on(const std::string& provider, const std::vector<Placement>& placement) {
  if (provider == "cpu") return;
  std::int64_t total = 0;
  for (const Placement& part : placement) {
    if (part.provider == provider && part.nodes > 0) return;
    total += part.nodes;
  }
  throw run_failed(
      "the provider {} took 0 of {} nodes, so nothing would run on it. It lacks these operators, "
      "types or shapes, or its driver did not start. Try --fix-dims, see --log-severity verbose, "
      "or "
      "use --provider cpu.",
      provider, total);
}

std::string_view advice_for_load_error(std::string_view message) {
  if (contains(message, "IR version") || contains(message, "official support for domain")) {
    return "The model's IR version or opset is too new for this runtime. Export it for an older "
           "opset, or name a newer runtime with --ort-dylib.";
  }
  if (contains(message, "is not a registered function/op")) {
    return "If that is a custom operator, name its library with --custom-ops.";
  }
  if (contains(message, "Could not find an implementation")) {
    return "This runtime has no kernel for that operator and type. Try another with --ort-dylib.";
  }
  if (contains(message, "bad_alloc") || contains(message, "Failed to allocate")) {
    return "It does not fit in memory. Free some, or try a smaller or quantised model.";
  }
  return "Check the model with onnx.checker; --log-severity verbose shows how far loading got.";
}

class OrtEngine final : public Engine {
 public:
  OrtEngine(const RuntimeSettings& settings, Clock::time_point start)
      : ort_(settings.ort_dylib),
        environment_(ort_, settings.log_severity),
        info_{ort_.version(), ort_.path(), ort_->GetBuildInfoString(), ms_since(start)} {}

  const RuntimeInfo& info() const override { return info_; }

  std::unique_ptr<Session> load(const LoadRequest& request) override {
    return create_session(request, [&](const OrtSessionOptions* options) {
      try {
        return ort_.create(ort_->ReleaseSession, ort_->CreateSession, environment_.get(),
                           request.model_path.c_str(), options);
      } catch (const Error& error) {
        // The model has loaded once already by the time that it is saved.
        if (request.optimized_model_path) {
          throw run_failed(
              "cannot save the optimised model as '{}': {}\nCheck that the disk has room. A graph "
              "that "
              "a provider compiled, or one over 2 GB, cannot be saved this way.",
              *request.optimized_model_path, error.what());
        }
        throw run_failed("ONNX Runtime {} cannot load the model: {}\n{}", ort_.version(),
                         error.what(), advice_for_load_error(error.what()));
      }
    });
  }

  std::unique_ptr<Session> run_tiny_model(const SessionSettings& settings) override {
    auto session = create_session({.settings = settings}, [&](const OrtSessionOptions* options) {
      return ort_.create(ort_->ReleaseSession, ort_->CreateSessionFromArray, environment_.get(),
                         tiny_.bytes.data(), tiny_.bytes.size(), options);
    });
    session->bind({&tiny_.input, 1}, {tiny_.output});
    session->run();
    session->release_outputs();
    return session;
  }

 private:
  template <class Create>
  std::unique_ptr<Session> create_session(const LoadRequest& request, const Create& create) {
    const auto options = make_session_options(ort_, request);
    ort_.check(ort_->SetSessionLogSeverityLevel(options.get(), ORT_LOGGING_LEVEL_VERBOSE));
    const auto threads_before = own_thread_count();

    LoadResult result;
    OrtHandle<OrtSession> session(nullptr, ort_->ReleaseSession);
    // Some providers open their device as they are appended, so that is part of loading.
    const auto start = Clock::now();
    result.provider_options =
        append_provider(ort_, environment_.get(), request.settings, options.get());
    result.placement = environment_.watch_placement([&] { session = create(options.get()); });
    result.load_ms = ms_since(start);

    require_nodes_on(request.settings.provider, result.placement);
    if (const auto threads = own_thread_count(); threads && threads_before) {
      result.session_threads = *threads - *threads_before + 1;
    }
    return std::make_unique<OrtModelSession>(ort_, std::move(session), std::move(result),
                                             environment_.severity());
  }

  OrtLibrary ort_;
  OrtEnvironment environment_;
  RuntimeInfo info_;
  TinyModel tiny_ = make_tiny_model();
};

}  // namespace

std::unique_ptr<Engine> open_onnxruntime(const RuntimeSettings& settings) {
  return std::make_unique<OrtEngine>(settings, Clock::now());
}

}  // namespace ort_runner
