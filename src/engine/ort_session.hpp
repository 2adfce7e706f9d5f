#pragma once

#include "engine/engine.hpp"
#include "engine/ort_library.hpp"

namespace ort_runner {

class OrtModelSession final : public Session {
 public:
  OrtModelSession(const OrtLibrary& ort, OrtHandle<OrtSession> session, LoadResult result,
                  OrtLoggingLevel run_log_severity);
  OrtModelSession(const OrtModelSession&) = delete;
  OrtModelSession& operator=(const OrtModelSession&) = delete;
  ~OrtModelSession() override { release_outputs(); }

  const LoadResult& load_result() const override { return result_; }
  void bind(std::span<NamedTensor> inputs, const std::vector<std::string>& outputs) override;
  void run() override;
  std::vector<std::optional<Shape>> output_shapes() const override;
  std::vector<NamedTensor> copy_outputs() const override;
  void release_outputs() override;
  std::string end_profile() override;

 private:
  const OrtLibrary& ort_;
  OrtHandle<OrtSession> session_;
  LoadResult result_;
  OrtHandle<OrtRunOptions> run_options_;
  std::vector<OrtHandle<OrtValue>> owned_inputs_;
  std::vector<std::string> owned_output_names_;
  // The arrays that Run() takes, built once.
  std::vector<const char*> input_names_;
  std::vector<const OrtValue*> inputs_;
  std::vector<const char*> output_names_;
  std::vector<OrtValue*> outputs_;
};

}  // namespace ort_runner
