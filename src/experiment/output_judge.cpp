#include "experiment/output_judge.hpp"

#include <filesystem>
#include <set>

#include "formats/tensor_file.hpp"
#include "inputs/plan/shared_inputs.hpp"

namespace ort_runner {
namespace {

// Those beside the inputs, if all of them came from one ONNX test-data folder.
std::optional<std::vector<NamedTensor>> expected_outputs(const Plan& plan, std::size_t set) {
  const std::vector<InputRecipe> inputs = plan.inputs.recipes(set);
  if (plan.traits().is_wired || plan.measured.inputs.archives.empty() || inputs.empty())
    return std::nullopt;
  const auto folder_of = [](const InputRecipe& input) {
    return std::filesystem::path(input.file.value_or("")).parent_path();
  };
  const auto folder = folder_of(inputs.front());
  const auto is_from_folder = [&](const InputRecipe& input) {
    return input.file && folder_of(input) == folder;
  };
  if (!std::ranges::all_of(inputs, is_from_folder)) return std::nullopt;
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

// Its file, the one folder of its files, or else its sizes.
std::optional<std::string> source_of_set(const InputPlan& plan, std::size_t set) {
  std::set<std::string> files;
  std::set<std::string> folders;
  for (const InputRecipe& input : plan.recipes(set)) {
    if (!input.is_read()) continue;
    const std::string path = input.archive.value_or(input.file.value_or(""));
    files.insert(path);
    if (path.ends_with(".pb")) folders.insert(std::filesystem::path(path).parent_path().string());
  }
  if (folders.size() == 1 && !folders.begin()->empty()) return *folders.begin();
  if (!files.empty()) return list_text({files.begin(), files.end()});
  return set < plan.cycle.size() ? std::optional(sizes_text(plan.cycle[set])) : std::nullopt;
}

CheckedOutputs with_its_data(CheckedOutputs outputs, const InputPlan& plan) {
  OutputCheck& check = outputs.check;
  if (check.data_sets_checked == 0) return outputs;
  check.ran_on = data_in_words(plan, check.data_sets_checked);
  check.data_set_source = source_of_set(plan, check.data_set);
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
  } catch (const std::system_error& error) {
    return not_checked(
        fmt::format("the baseline's outputs could not be read back ({})", error.code().message()));
  }
}

void OutputJudge::keep_outputs(Worker& worker, const Plan& baseline) {
  const double start = lab_->seconds();
  const std::size_t sets = baseline.inputs.set_count();
  try {
    OutputStore store(lab_->scratch);
    for (std::size_t set = 0; set < sets; ++set) {
      std::vector<NamedTensor> outputs = worker.fetch_outputs(set);
      store.add(outputs);
      outputs = with_maps_as_tensors(std::move(outputs));
      survey_.add(outputs);
      if (set == 0 || set + 1 == sets) {
        survey_.add_repeat(outputs, with_maps_as_tensors(worker.fetch_outputs(set)),
                           baseline.files.precision(), settings_.tolerances);
      }
      show_wait(start);
    }
    store.leave_memory();
    baseline_outputs_.emplace(std::move(store));
  } catch (const std::system_error& error) {
    why_none_ = fmt::format(
        "the baseline's outputs could not be kept in '{}' ({}); free some space, or name another "
        "folder with --output-dir",
        lab_->scratch.string(), error.code().message());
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
      checker.add(set, *expected, with_maps_as_tensors(worker.fetch_outputs(set)));
      show_wait(start);
    }
  }
  CheckedOutputs outputs = with_its_data(checker.result(), plan.inputs);
  outputs.check.reference = "expected";
  return outputs;
}

CheckedOutputs OutputJudge::against_baseline(Worker& worker, const Plan& plan, const Plan& baseline,
                                             Precision precision) const {
  if (!baseline_outputs_) return not_checked(why_none_);
  const double start = lab_->seconds();
  OutputChecker checker(survey_, precision, settings_.tolerances);
  std::uint64_t position = 0;
  std::size_t shared = 0;
  const std::size_t sets = std::min(plan.inputs.set_count(), baseline.inputs.set_count());
  for (std::size_t set = 0; set < sets; ++set) {
    const auto reference = with_maps_as_tensors(baseline_outputs_->next(position));
    if (!have_same_inputs(baseline.inputs, plan.inputs, set)) continue;
    checker.add(set, reference, with_maps_as_tensors(worker.fetch_outputs(set)));
    ++shared;
    show_wait(start);
  }
  baseline_outputs_->leave_memory();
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
