#include "engine/ort_session.hpp"

#include "engine/failures.hpp"
#include "engine/ort_values.hpp"

namespace ort_runner {

OrtModelSession::OrtModelSession(const OrtLibrary& ort, OrtHandle<OrtSession> session,
                                 LoadResult result, OrtLoggingLevel run_log_severity)
    : ort_(ort),
      session_(std::move(session)),
      result_(std::move(result)),
      run_options_(ort.create(ort->ReleaseRunOptions, ort->CreateRunOptions)) {
  // The session logs verbosely so that its placement can be read; runs must not inherit that.
  ort_.check(ort_->RunOptionsSetRunLogSeverityLevel(run_options_.get(), run_log_severity));
}

void OrtModelSession::bind(std::span<NamedTensor> inputs, const std::vector<std::string>& outputs) {
  release_outputs();
  owned_inputs_.clear();
  inputs_.clear();
  input_names_.clear();
  output_names_.clear();
  for (NamedTensor& input : inputs) {
    if (input.container == Container::kAbsent) continue;
    inputs_.push_back(make_value(ort_, input, owned_inputs_));
    input_names_.push_back(input.name.c_str());
  }
  owned_output_names_ = outputs;
  for (const std::string& name : owned_output_names_) output_names_.push_back(name.c_str());
  outputs_.assign(outputs.size(), nullptr);
}

void OrtModelSession::run() {
  try {
    ort_.check(ort_->Run(session_.get(), run_options_.get(), input_names_.data(), inputs_.data(),
                         inputs_.size(), output_names_.data(), outputs_.size(), outputs_.data()));
  } catch (const Error& error) {
    throw inference_error(error.what());
  }
}

std::vector<std::optional<Shape>> OrtModelSession::output_shapes() const {
  std::vector<std::optional<Shape>> shapes;
  shapes.reserve(outputs_.size());
  for (const OrtValue* output : outputs_) shapes.push_back(tensor_shape(ort_, output));
  return shapes;
}

std::vector<NamedTensor> OrtModelSession::copy_outputs() const {
  std::vector<NamedTensor> copies;
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    copy_value(ort_, owned_output_names_[i], outputs_[i], copies);
  }
  return copies;
}

void OrtModelSession::release_outputs() {
  for (OrtValue*& output : outputs_) ort_->ReleaseValue(std::exchange(output, nullptr));
}

std::string OrtModelSession::end_profile() {
  OrtAllocator* allocator = nullptr;
  ort_.check(ort_->GetAllocatorWithDefaultOptions(&allocator));
  char* name = nullptr;
  ort_.check(ort_->SessionEndProfiling(session_.get(), allocator, &name));
  std::string path = name;
  ort_.check(ort_->AllocatorFree(allocator, name));
  return path;
}

}  // namespace ort_runner
