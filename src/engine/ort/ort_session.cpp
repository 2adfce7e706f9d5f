#include "engine/ort/ort_session.hpp"

#include "core/text.hpp"
#include "engine/failures.hpp"
#include "engine/ort/ort_values.hpp"

namespace ort_runner {

OrtModelSession::OrtModelSession(const OrtLibrary& ort, std::shared_ptr<const OrtLoadedModel> model)
    : ort_(ort),
      model_(std::move(model)),
      session_(model_->session.get()),
      run_options_(ort.create(ort->ReleaseRunOptions, ort->CreateRunOptions)) {
  // The session may log verbosely so that its placement can be read; runs must not inherit that.
  ort_.check(ort_->RunOptionsSetRunLogSeverityLevel(run_options_.get(), model_->run_log_severity));
}

std::unique_ptr<Session> OrtModelSession::another_caller() const {
  return std::make_unique<OrtModelSession>(ort_, model_);
}

void OrtModelSession::bind(std::span<NamedTensor> inputs, const std::vector<std::string>& outputs) {
  release_outputs();
  owned_output_names_ = outputs;
  if (model_->io_binding) {
    binding_ = &bindings_.try_emplace(inputs.data(), ort_, session_, inputs, outputs).first->second;
    return;
  }
  owned_inputs_.clear();
  inputs_.clear();
  input_names_.clear();
  output_names_.clear();
  for (NamedTensor& input : inputs) {
    if (input.container == Container::kAbsent) continue;
    inputs_.push_back(make_value(ort_, input, owned_inputs_));
    input_names_.push_back(input.name.c_str());
  }
  for (const std::string& name : owned_output_names_) output_names_.push_back(name.c_str());
  outputs_.assign(outputs.size(), nullptr);
}

void OrtModelSession::run() {
  try {
    if (binding_ != nullptr) {
      ort_.check(ort_->RunWithBinding(session_, run_options_.get(), binding_->get()));
      binding_has_run_ = true;
      return;
    }
    ort_.check(ort_->Run(session_, run_options_.get(), input_names_.data(), inputs_.data(),
                         inputs_.size(), output_names_.data(), outputs_.size(), outputs_.data()));
  } catch (const Error& error) {
    throw inference_error(error.what());
  }
}

std::vector<OrtValue*> OrtModelSession::last_outputs() const {
  return binding_has_run_ ? binding_->keep_outputs() : outputs_;
}

std::vector<std::optional<Shape>> OrtModelSession::output_shapes() const {
  std::vector<std::optional<Shape>> shapes;
  for (const OrtValue* output : last_outputs()) shapes.push_back(tensor_shape(ort_, output));
  return shapes;
}

std::vector<NamedTensor> OrtModelSession::copy_outputs() const {
  std::vector<NamedTensor> copies;
  const std::vector<OrtValue*> outputs = last_outputs();
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    copy_value(ort_, owned_output_names_[i], outputs[i], copies);
  }
  return copies;
}

void OrtModelSession::release_outputs() {
  if (std::exchange(binding_has_run_, false)) binding_->keep_outputs();
  free_outputs();
}

void OrtModelSession::free_outputs() {
  for (OrtValue*& output : outputs_) ort_->ReleaseValue(std::exchange(output, nullptr));
}

std::optional<ArenaUse> OrtModelSession::arena_use() const {
  if (!ort_.has_api(23)) return std::nullopt;
  const auto allocator =
      ort_.create(ort_->ReleaseAllocator, ort_->CreateAllocator, session_, cpu_memory(ort_).get());
  const auto stats =
      ort_.create(ort_->ReleaseKeyValuePairs, ort_->AllocatorGetStats, allocator.get());
  const auto figure = [&](const char* key) {
    const char* value = ort_->GetKeyValue(stats.get(), key);
    return value != nullptr ? leading_number(value).value_or(0) : 0;
  };
  if (figure("TotalAllocated") == 0) return std::nullopt;
  return ArenaUse{figure("InUse"), figure("MaxInUse")};
}

std::string OrtModelSession::end_profile() {
  OrtAllocator* allocator = default_allocator(ort_);
  char* name = nullptr;
  ort_.check(ort_->SessionEndProfiling(session_, allocator, &name));
  std::string path = name;
  ort_.check(ort_->AllocatorFree(allocator, name));
  return path;
}

}  // namespace ort_runner
