#include "experiment/output_judge.hpp"

#include <filesystem>

#include "formats/tensor_file.hpp"
#include "inputs/plan/shared_inputs.hpp"
#include "inputs/samples/data_paths.hpp"
#include "spec/data_set_source.hpp"

namespace ort_runner {
namespace {

// A folder of ONNX test data has them beside its inputs.
std::optional<std::vector<NamedTensor>> expected_outputs(const Plan& plan, std::size_t set) {
  if (plan.traits().is_wired || plan.measured.inputs.archives.empty()) return std::nullopt;
  const std::filesystem::path folder = data_set_source(plan.inputs, set).value_or("");
  if (!is_folder(folder.string())) return std::nullopt;
  std::vector<NamedTensor> outputs;
  for (const ValueInfo& output : plan.model().outputs) {
    const std::string path = (folder / fmt::format("output_{}.pb", outputs.size())).string();
    if (output.type.kind != ValueKind::kTensor || !std::filesystem::exists(path)) {
      return std::nullopt;
    }
    const std::string name = read_file_header(path, output.type).name;
    outputs.push_back({name.empty() ? output.name : name, read_tensor_file(path)});
  }
  return outputs;
}

// "one generated input", "500 given data sets"
std::string data_in_words(const InputPlan& plan, std::size_t sets) {
  const auto is_read = [](const PlannedInput& input) { return input.recipe.is_read(); };
  std::string_view noun = "generated input";
  if (std::ranges::any_of(plan.inputs, is_read)) {
    noun = std::ranges::all_of(plan.inputs, is_read) ? "given data set" : "partly generated input";
  }
  return sets == 1 ? fmt::format("one {}", noun) : count_text(sets, noun);
}

std::vector<NamedTensor> outputs_for(Worker& worker, std::size_t set) {
  return with_maps_as_tensors(worker.fetch_outputs(set));
}

CheckedOutputs with_its_data(CheckedOutputs outputs, const InputPlan& plan) {
  OutputCheck& check = outputs.check;
  if (check.data_sets_checked == 0) return outputs;
  check.ran_on = data_in_words(plan, check.data_sets_checked);
  check.data_set_source = data_set_source(plan, check.data_set);
  return outputs;
}

}  // namespace

CheckedOutputs OutputJudge::check(Worker& worker, const Plan& plan, const Plan* baseline) {
  const Precision precision =
      std::max(plan.files.precision(), (baseline != nullptr ? *baseline : plan).files.precision());
  if (baseline == nullptr) keep_outputs(worker, plan);
  if (baseline == nullptr || !settings_.trusts_baseline) {
    CheckedOutputs expected = against_expected(worker, plan, precision);
    // Where some data sets have no expected outputs, only the baseline's can show a match.
    if (expected.match == false || expected.check.data_sets_checked == plan.inputs.set_count()) {
      return expected;
    }
  }
  if (baseline == nullptr) return not_checked("it is the reference");
  if (plan.step == baseline->step && plan.wiring.new_tokens != baseline->wiring.new_tokens)
    return not_checked("it makes another number of tokens than the baseline");
  try {
    return against_baseline(worker, plan, *baseline, precision);
  } catch (const StoreError& error) {
    return not_checked(error.what());
  }
}

void OutputJudge::keep_outputs(Worker& worker, const Plan& baseline) {
  const double start = lab_->seconds();
  const std::size_t sets = baseline.inputs.set_count();
  kept_.store.clear();
  try {
    for (std::size_t set = 0; set < sets; ++set) {
      const std::vector<NamedTensor> outputs = outputs_for(worker, set);
      kept_.add(outputs);
      if (set == 0 || set + 1 == sets) {
        kept_.survey.add_repeat(outputs, outputs_for(worker, set), baseline.files.precision(),
                                settings_.tolerances);
      }
      show_wait(start);
    }
    kept_.store.leave_memory();
    why_none_kept_.reset();
  } catch (const StoreError& error) {
    kept_.store.clear();
    why_none_kept_ = error.what();
  }
}

CheckedOutputs OutputJudge::against_expected(Worker& worker, const Plan& plan,
                                             Precision precision) const {
  const double start = lab_->seconds();
  ReferenceSurvey survey;
  for (std::size_t set = 0; set < plan.inputs.set_count(); ++set) {
    if (const auto expected = expected_outputs(plan, set)) survey.add(*expected);
  }
  OutputChecker checker(survey, precision, settings_.tolerances);
  for (std::size_t set = 0; set < plan.inputs.set_count(); ++set) {
    if (const auto expected = expected_outputs(plan, set)) {
      checker.add(set, *expected, outputs_for(worker, set));
      show_wait(start);
    }
  }
  CheckedOutputs outputs = with_its_data(checker.result(), plan.inputs);
  outputs.check.reference = "expected";
  return outputs;
}

CheckedOutputs OutputJudge::against_baseline(Worker& worker, const Plan& plan, const Plan& baseline,
                                             Precision precision) {
  if (why_none_kept_) return not_checked(*why_none_kept_);
  const double start = lab_->seconds();
  OutputChecker checker(kept_.survey, precision, settings_.tolerances);
  kept_.store.rewind();
  std::size_t shared = 0;
  const std::size_t sets = std::min(plan.inputs.set_count(), baseline.inputs.set_count());
  for (std::size_t set = 0; set < sets; ++set) {
    const auto reference = kept_.store.next();
    if (!have_same_inputs(baseline.inputs, plan.inputs, set)) continue;
    checker.add(set, reference, outputs_for(worker, set));
    ++shared;
    show_wait(start);
  }
  kept_.store.leave_memory();
  if (shared == 0) return not_checked("its inputs differ from the baseline's");
  CheckedOutputs outputs = with_its_data(checker.result(), plan.inputs);
  if (outputs.match == true && shared < plan.inputs.set_count()) {
    return not_checked(fmt::format("its inputs differ from the baseline's in {} of {} data sets",
                                   plan.inputs.set_count() - shared, plan.inputs.set_count()));
  }
  return outputs;
}

void OutputJudge::show_wait(double start) const {
  lab_->console.waiting("checking the outputs", lab_->seconds() - start);
}

}  // namespace ort_runner
