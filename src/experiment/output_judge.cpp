#include "experiment/output_judge.hpp"

#include <filesystem>

#include "analysis/comparing/output_check.hpp"
#include "formats/tensor_file.hpp"
#include "inputs/plan/shared_inputs.hpp"

namespace ort_runner {
namespace {

// Further data sets go unchecked once the parent holds this much, so that it crowds no model.
constexpr std::size_t kMostKeptOutputBytes = 64 << 20;

// Those beside the inputs, if all of them came from one ONNX test-data folder.
std::optional<std::vector<NamedTensor>> expected_outputs(const Prepared& record, std::size_t set) {
  const std::vector<InputRecipe> inputs = record.plan.recipes(set);
  if (record.measured.inputs.archives.empty() || inputs.empty()) return std::nullopt;
  const auto folder_of = [](const InputRecipe& input) {
    return std::filesystem::path(input.file.value_or("")).parent_path();
  };
  const auto folder = folder_of(inputs.front());
  const auto is_from_folder = [&](const InputRecipe& input) {
    return input.file && folder_of(input) == folder;
  };
  if (!std::ranges::all_of(inputs, is_from_folder)) return std::nullopt;
  std::vector<NamedTensor> outputs;
  for (const ValueInfo& output : record.model.outputs) {
    const auto path = folder / fmt::format("output_{}.pb", outputs.size());
    if (output.type.kind != ValueKind::kTensor || !std::filesystem::exists(path)) {
      return std::nullopt;
    }
    const std::string name = read_file_header(path, output.type).name;
    outputs.push_back({name.empty() ? output.name : name, read_tensor_file(path)});
  }
  return outputs;
}

}  // namespace

CheckedOutputs OutputJudge::check(Worker& worker, const Prepared& record,
                                  const Prepared* baseline) {
  if (baseline == nullptr) keep_outputs(worker, record);
  CheckedOutputs result = check_set(worker, record, baseline, 0);
  std::size_t checked = result.match ? 1 : 0;
  for (; result.match == true && checked < record.plan.set_count(); ++checked) {
    CheckedOutputs next = check_set(worker, record, baseline, checked);
    if (!next.match) break;
    if (next.match == false) result = std::move(next);
  }
  result.check.data_sets_checked = checked;
  return result;
}

void OutputJudge::keep_outputs(Worker& worker, const Prepared& baseline) {
  std::size_t bytes = 0;
  for (std::size_t set = 0; set < baseline.plan.set_count() && bytes < kMostKeptOutputBytes;
       ++set) {
    for (const NamedTensor& output : baseline_outputs_.emplace_back(worker.fetch_outputs(set))) {
      bytes += output.tensor.bytes().size();
    }
  }
  const CheckedOutputs again = check_outputs(baseline_outputs_.front(), worker.fetch_outputs(0),
                                             baseline.model.precision, settings_.tolerances);
  if (again.match == true) return;
  baseline_outputs_.clear();
  why_none_ = "the baseline's outputs change from one inference to the next";
}

CheckedOutputs OutputJudge::check_set(Worker& worker, const Prepared& record,
                                      const Prepared* baseline, std::size_t set) const {
  const Precision precision =
      std::max(record.model.precision, (baseline != nullptr ? *baseline : record).model.precision);
  const auto against = [&](std::span<const NamedTensor> reference, const char* name) {
    CheckedOutputs result =
        check_outputs(reference, worker.fetch_outputs(set), precision, settings_.tolerances);
    result.check.reference = name;
    result.check.data_set = set;
    return result;
  };
  if (baseline == nullptr || !settings_.trusts_baseline) {
    if (const auto expected = expected_outputs(record, set)) return against(*expected, "expected");
  }
  if (baseline == nullptr) return not_checked("it is the reference");
  if (set >= baseline_outputs_.size()) return not_checked(why_none_);
  if (!have_same_inputs(baseline->plan, record.plan, set)) {
    return not_checked("its inputs differ from the baseline's");
  }
  return against(baseline_outputs_[set], "baseline");
}

}  // namespace ort_runner
