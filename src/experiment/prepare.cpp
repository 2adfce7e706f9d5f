#include "experiment/prepare.hpp"

#include <filesystem>

#include "analysis/device_warnings.hpp"
#include "core/providers.hpp"
#include "inputs/plan.hpp"
#include "inputs/shared_inputs.hpp"
#include "model/model_file.hpp"
#include "report/output_folder.hpp"
#include "system/device.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

void check_optimized_model_path(const std::string& path, const ModelInfo& model) {
  std::vector<ModelFile> files = model.external_data;
  files.push_back(model.file);
  std::error_code absent;
  for (const ModelFile& file : files) {
    if (fs::equivalent(path, file.path, absent)) {
      throw bad_input("--optimized-model-path '{}' would overwrite the model. Name another file.",
                      path);
    }
  }
  const auto problem = fs::is_directory(path, absent)
                           ? "it is a folder"
                           : why_unwritable(fs::absolute(path).parent_path());
  if (problem) {
    throw bad_input(
        "cannot write --optimized-model-path '{}': {}. Name a file in a writable folder.", path,
        *problem);
  }
}

void plan_beside(const Record* baseline, Record& record) {
  const InputSettings& settings = record.measured.inputs;
  const bool shares = baseline != nullptr && baseline->measured.inputs == settings;
  if (auto shared = shares ? share_all_inputs(baseline->plan, record.model.inputs) : std::nullopt) {
    record.plan = std::move(*shared);
    return;
  }
  record.plan = plan_inputs(record.model.inputs, settings, available_memory(), record.warnings);
  if (!shares) return;
  share_some_inputs(baseline->plan, record.plan);
  record.warnings.push_back({"inputs_differ",
                             "Its inputs do not have the baseline's names, types or shapes, so "
                             "the two may not be doing the same work."});
}

}  // namespace

Record prepare(const Case& measured, const Record* baseline) {
  Record record{.started = std::chrono::system_clock::now(),
                .measured = measured,
                .device = describe_device(),
                .model = read_model(measured.model)};
  record.warnings = check_device(record.device, measured);
  check_external_data(record.model);
  if (measured.optimized_model_path) {
    check_optimized_model_path(*measured.optimized_model_path, record.model);
  }
  plan_beside(baseline, record);
  record.measured.fix_dims |= provider_named(measured.session.provider).needs_static_shapes;
  if (record.measured.fix_dims && record.model.format == ModelFormat::kOnnx) {
    record.fixed_dims = record.plan.axis_sizes;
  }
  return record;
}

}  // namespace ort_runner
