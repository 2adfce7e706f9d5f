#include "core/clock.hpp"
#include "core/error.hpp"
#include "engine/engine.hpp"
#include "engine/failures.hpp"
#include "engine/ort/ort_environment.hpp"
#include "engine/ort/ort_options.hpp"
#include "engine/ort/ort_providers.hpp"
#include "engine/ort/ort_session.hpp"
#include "model/tiny_model.hpp"
#include "platform/machine/process_memory.hpp"

namespace ort_runner {
namespace {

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
        throw load_error(request, ort_.version(), error.what(), "--ort-dylib");
      }
    });
  }

  std::unique_ptr<Session> run_tiny_model(const LoadRequest& request) override {
    auto session = create_session(request, [&](const OrtSessionOptions* options) {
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
    ort_.check(ort_->SetSessionLogSeverityLevel(options.get(), request.logs_placement
                                                                   ? ORT_LOGGING_LEVEL_VERBOSE
                                                                   : environment_.severity()));
    const auto threads_before = thread_count();

    LoadResult result;
    OrtHandle<OrtSession> session(nullptr, ort_->ReleaseSession);
    // Some providers open their device as they are appended, so that is part of loading.
    const auto start = Clock::now();
    result.provider = append_provider(ort_, environment_.get(), request, options.get());
    result.placement = environment_.watch_placement([&] { session = create(options.get()); });
    result.load_ms = ms_since(start);

    if (records_placement(request) && ort_.has_api(24)) {
      result.placement = placement_of(assigned_parts(ort_, session.get()));
    }
    require_nodes_on(request.settings.provider, result.placement);
    if (const auto threads = thread_count(); threads && threads_before) {
      result.session_threads = *threads - *threads_before + 1;
    }
    return std::make_unique<OrtModelSession>(
        ort_,
        std::make_shared<OrtLoadedModel>(OrtLoadedModel{
            std::move(session), std::move(result), environment_.severity(), request.io_binding}));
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
