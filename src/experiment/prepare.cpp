#include "experiment/prepare.hpp"

#include <filesystem>

#include "analysis/device_warnings.hpp"
#include "analysis/engine_warnings.hpp"
#include "core/providers.hpp"
#include "inputs/plan.hpp"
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

}  // namespace

Record prepare(const Case& measured) {
  Record record{.started = std::chrono::system_clock::now(),
                .measured = measured,
                .device = describe_device(),
                .model = read_model(measured.model)};
  record.warnings = check_device(record.device, measured);
  std::ranges::move(check_engine(measured, record.model), std::back_inserter(record.warnings));
  check_external_data(record.model);
  if (measured.optimized_model_path) {
    check_optimized_model_path(*measured.optimized_model_path, record.model);
  }
  record.plan =
      plan_inputs(record.model.inputs, measured.inputs, available_memory(), record.warnings);
  record.measured.fix_dims |= provider_named(measured.session.provider).needs_static_shapes ||
                              measured.runtime.engine == "tract";
  if (record.measured.fix_dims && record.model.format == ModelFormat::kOnnx) {
    record.fixed_dims = record.plan.axis_sizes;
  }
  return record;
}

}  // namespace ort_runner
