#include "engine/ort_session.hpp"

namespace ort_runner {
namespace {

std::optional<Shape> tensor_shape(const OrtLibrary& ort, const OrtValue* value) {
  int has_value = 0;
  int is_tensor = 0;
  if (value != nullptr) ort.check(ort->HasValue(value, &has_value));
  if (has_value != 0) ort.check(ort->IsTensor(value, &is_tensor));
  if (is_tensor == 0) return std::nullopt;
  const auto info =
      ort.create(ort->ReleaseTensorTypeAndShapeInfo, ort->GetTensorTypeAndShape, value);
  std::size_t rank = 0;
  ort.check(ort->GetDimensionsCount(info.get(), &rank));
  Shape shape(rank);
  ort.check(ort->GetDimensions(info.get(), shape.data(), rank));
  return shape;
}

}  // namespace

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
  const auto cpu = ort_.create(ort_->ReleaseMemoryInfo, ort_->CreateCpuMemoryInfo,
                               OrtArenaAllocator, OrtMemTypeDefault);
  for (auto& [name, tensor] : inputs) {
    owned_inputs_.push_back(ort_.create(ort_->ReleaseValue, ort_->CreateTensorWithDataAsOrtValue,
                                        cpu.get(), tensor.bytes().data(), tensor.bytes().size(),
                                        tensor.shape().data(), tensor.shape().size(),
                                        static_cast<ONNXTensorElementDataType>(tensor.type())));
    inputs_.push_back(owned_inputs_.back().get());
    input_names_.push_back(name.c_str());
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
    throw run_failed(
        "the model does not run on these inputs: {}\nSet their sizes with --dim or "
        "--shape and their values with --fill or --int-fill-max, or give real ones "
        "with --inputs.",
        error.what());
  }
}

std::vector<std::optional<Shape>> OrtModelSession::output_shapes() const {
  std::vector<std::optional<Shape>> shapes;
  shapes.reserve(outputs_.size());
  for (const OrtValue* output : outputs_) shapes.push_back(tensor_shape(ort_, output));
  return shapes;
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
