#pragma once

#include <map>

#include "engine/engine.hpp"
#include "engine/ort/ort_binding.hpp"
#include "engine/ort/ort_library.hpp"

namespace ort_runner {

// What the callers of one session share.
struct OrtLoadedModel {
  OrtHandle<OrtSession> session;
  LoadResult result;
  OrtLoggingLevel run_log_severity;
  bool io_binding = false;
};

class OrtModelSession final : public Session {
 public:
  OrtModelSession(const OrtLibrary& ort, std::shared_ptr<const OrtLoadedModel> model);
  OrtModelSession(const OrtModelSession&) = delete;
  OrtModelSession& operator=(const OrtModelSession&) = delete;
  ~OrtModelSession() override { free_outputs(); }

  const LoadResult& load_result() const override { return model_->result; }
  std::unique_ptr<Session> another_caller() const override;
  void bind(std::span<NamedTensor> inputs, const std::vector<std::string>& outputs) override;
  void run() override;
  std::vector<std::optional<Shape>> output_shapes() const override;
  std::vector<NamedTensor> copy_outputs() const override;
  void release_outputs() override;
  std::optional<ArenaUse> arena_use() const override;
  std::string end_profile() override;

 private:
  void free_outputs();
  std::vector<OrtValue*> last_outputs() const;

  const OrtLibrary& ort_;
  std::shared_ptr<const OrtLoadedModel> model_;
  OrtSession* session_;
  OrtHandle<OrtRunOptions> run_options_;
  std::vector<OrtHandle<OrtValue>> owned_inputs_;
  std::vector<std::string> owned_output_names_;
  // The arrays that Run() takes, built once.
  std::vector<const char*> input_names_;
  std::vector<const OrtValue*> inputs_;
  std::vector<const char*> output_names_;
  std::vector<OrtValue*> outputs_;
  // With --io-binding, these take the arrays' place.
  std::map<const NamedTensor*, OrtBinding> bindings_;
  OrtBinding* binding_ = nullptr;
  bool binding_has_run_ = false;
};

}  // namespace ort_runner
