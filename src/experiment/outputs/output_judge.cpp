#include "experiment/outputs/output_judge.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "analysis/judge/verdict.hpp"
#include "formats/tensor_file.hpp"
#include "inputs/data/data_source.hpp"
#include "inputs/loop/loop_plan.hpp"
#include "inputs/plan/shared_inputs.hpp"
#include "inputs/samples/data_paths.hpp"
#include "model/folder/task_facts.hpp"
#include "spec/data_set_source.hpp"

namespace ort_runner {
namespace {

// A stream is checked for that many calls, if they take no more than that share of a case's time.
struct StreamReach {
  std::size_t calls;
  double budget_share;
};
constexpr std::array<StreamReach, 2> kStreamReaches{{{100, 0.2}, {2000, 0.04}}};
constexpr std::uint64_t kMostFurtherBytes = 256 << 20;

// Enough for randomness in a state to reach the other outputs.
constexpr std::size_t kRepeatedCalls = 4;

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

// "one generated input", "500 given data sets", "40 given chunks"
std::string data_in_words(const InputPlan& plan, std::size_t sets, bool are_chunks = false) {
  const auto is_read = [](const PlannedInput& input) { return input.recipe.is_read(); };
  std::string_view noun = are_chunks ? "generated chunk" : "generated input";
  if (std::ranges::any_of(plan.inputs, is_read)) {
    noun = std::ranges::all_of(plan.inputs, is_read) ? "given data set" : "partly generated input";
    if (are_chunks) noun = "given chunk";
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
  for (WorstSample& worst : check.worst_samples) worst.source = data_set_source(plan, worst.sample);
  return outputs;
}

// Turns a check that has counted calls as data sets into one of a stream.
void describe_stream(const InputPlan& plan, OutputCheck& check) {
  const std::size_t chunks = plan.set_count();
  check.calls_checked = std::exchange(check.data_sets_checked, chunks);
  check.calls_mismatched = check.data_sets_mismatched;
  check.data_set %= chunks;
  check.data_set_source = data_set_source(plan, check.data_set);
  for (OutputError& output : check.outputs) {
    if (output.worst_data_set) *output.worst_data_set %= chunks;
  }
  std::string text = fmt::format("{} of {}", count_text(*check.calls_checked, "streamed call"),
                                 data_in_words(plan, chunks, true));
  if (!plan.recording_starts.empty())
    text += fmt::format(" in {} recordings", plan.recording_starts.size() + 1);
  check.ran_on = std::move(text);
}

// A single call on a state that nobody gave shows nothing of the calls that follow it.
bool leaves_state_untried(const Plan& plan) {
  if (plan.traits().is_wired || plan.measured.loop.single_call) return false;
  const auto is_given = [&](const StatePair& state) {
    return std::ranges::any_of(plan.inputs.inputs, [&](const PlannedInput& input) {
      return input.recipe.name == state.input && input.recipe.is_read();
    });
  };
  if (std::ranges::all_of(plan.wiring.states, is_given)) return false;
  return !find_state(plan.model(), plan.measured.loop.states).takes_tokens;
}

}  // namespace

Standard OutputJudge::standard_for(const Plan& plan, const Plan& baseline) const {
  Standard standard{true, baseline.files.precision(), plan.files.precision(), settings_.tolerances,
                    !baseline.inputs.has_given_data()};
  if (baseline.traits().carries_state) standard.chunks = baseline.inputs.set_count();
  if (baseline.wiring.states.size() < baseline.outputs.size()) {
    for (const StatePair& state : baseline.wiring.states) standard.states.push_back(state.output);
  }
  return standard;
}

CheckedOutputs OutputJudge::check(Worker& worker, const Plan& plan, const Plan* baseline) {
  const Standard standard = standard_for(plan, baseline != nullptr ? *baseline : plan);
  if (baseline == nullptr) keep_outputs(worker, plan);
  if (baseline == nullptr || !settings_.trusts_baseline) {
    CheckedOutputs expected = against_expected(worker, plan, standard);
    // Where some data sets have no expected outputs, only the baseline's can show a match.
    if (expected.match == false || expected.check.data_sets_checked == plan.inputs.set_count()) {
      return expected;
    }
  }
  if (baseline == nullptr) {
    CheckedOutputs own = not_checked("it is the reference");
    if (!kept_.known.heads.empty()) own.answers.task = kept_.known.heads.front().task->kind;
    return own;
  }
  if (plan.step == baseline->step && plan.wiring.new_tokens != baseline->wiring.new_tokens)
    return not_checked("it makes another number of tokens than the baseline");
  try {
    CheckedOutputs outputs = against_baseline(worker, plan, *baseline, standard);
    if (outputs.match != true || !(leaves_state_untried(plan) || leaves_state_untried(*baseline)))
      return outputs;
    return not_checked(
        "one call matches, but the model seems to carry state from call to call, and a fault may "
        "show "
        "only later; add --stream to check every call, or --single-call if one is enough");
  } catch (const StoreError& error) {
    return not_checked(error.what());
  }
}

void OutputJudge::keep_outputs(Worker& worker, const Plan& baseline) {
  const double start = lab_->seconds();
  const std::size_t sets = baseline.inputs.set_count();
  kept_.store.clear();
  kept_.known = {};
  try {
    const bool is_stream = baseline.traits().carries_state;
    const auto note_repeat = [&](const auto& outputs, const auto& again) {
      kept_.known.add_repeat(outputs, again, standard_for(baseline, baseline));
    };
    OutputPass pass(worker, baseline);
    while (pass.calls() < std::max(sets, pass.calls_before())) {
      const std::size_t set = pass.calls();
      std::vector<NamedTensor> outputs = with_maps_as_tensors(pass.next());
      kept_.add(outputs);
      const bool is_repeated = !is_stream && (set == 0 || set + 1 == sets);
      if (set == 0 || is_repeated) {
        const auto own = by_picture(baseline, set, std::move(outputs));
        if (set == 0)
          kept_.known.find_tasks(task_facts_of(baseline, {.task = settings_.task}), own.front());
        if (is_repeated)
          note_repeat(own.front(), by_picture(baseline, set, outputs_for(worker, set)).front());
      }
      show_wait(start);
    }
    kept_calls_ = pass.calls();
    if (is_stream) {
      keep_further_calls(pass, start);
      for (OutputPass again(worker, baseline);
           again.calls() < std::min(kRepeatedCalls, kept_calls_);)
        note_repeat(kept_.store.next(), with_maps_as_tensors(again.next()));
    }
    kept_.store.leave_memory();
    why_none_kept_.reset();
  } catch (const StoreError& error) {
    kept_.store.clear();
    why_none_kept_ = error.what();
  }
}

// A state may take long to build up, so the stream goes on for as long as that is cheap.
void OutputJudge::keep_further_calls(OutputPass& pass, double start) {
  const auto goes_on = [&](const StreamReach& reach) {
    return kept_calls_ < reach.calls &&
           lab_->seconds() - start < reach.budget_share * case_budget_s_;
  };
  for (; kept_.store.size() < kMostFurtherBytes && std::ranges::any_of(kStreamReaches, goes_on);
       ++kept_calls_) {
    try {
      kept_.add(with_maps_as_tensors(pass.next()));
    } catch (const Error& error) {
      // A table of positions may end, later than any timed call got.
      if (error.cause() == Cause::kInputsRejected) return;
      throw;
    }
    show_wait(start);
  }
}

CheckedOutputs OutputJudge::against_stream(Worker& worker, const Plan& plan, const Plan& baseline,
                                           Judge& judge) {
  const double start = lab_->seconds();
  const std::size_t chunks = plan.inputs.set_count();
  bool is_alike = plan.step == baseline.step && chunks == baseline.inputs.set_count() &&
                  plan.inputs.recording_starts == baseline.inputs.recording_starts;
  for (std::size_t set = 0; is_alike && set < chunks; ++set)
    is_alike = have_same_inputs(baseline.inputs, plan.inputs, set);
  if (!is_alike) return not_checked("its inputs differ from the baseline's");
  std::optional<std::size_t> parted_at;
  std::vector<bool> is_mismatch(chunks);
  for (OutputPass pass(worker, plan); pass.calls() < kept_calls_;) {
    const std::size_t call = pass.calls();
    // Where a recording has shown a fault, its repeats would only blur the count.
    if (parted_at && chunks > 1 && call == chunks) break;
    if (judge.add({call, kept_.store.next(), with_maps_as_tensors(pass.next())})) {
      parted_at = parted_at.value_or(call);
      is_mismatch[call % chunks] = true;
    }
    show_wait(start);
  }
  kept_.store.leave_memory();
  CheckedOutputs outputs = judge.verdict();
  OutputCheck& check = outputs.check;
  if (check.data_sets_checked == 0) return outputs;
  describe_stream(plan.inputs, check);
  check.data_sets_mismatched = static_cast<std::size_t>(std::ranges::count(is_mismatch, true));
  check.first_mismatched_call = parted_at;
  if (parted_at) check.first_mismatched_source = data_set_source(plan.inputs, *parted_at % chunks);
  return outputs;
}

CheckedOutputs OutputJudge::against_expected(Worker& worker, const Plan& plan,
                                             const Standard& standard) const {
  const double start = lab_->seconds();
  Reference known;
  for (std::size_t set = 0; set < plan.inputs.set_count(); ++set) {
    const auto expected = expected_outputs(plan, set);
    if (!expected) continue;
    if (known.surveys.empty())
      known.find_tasks(task_facts_of(plan, {.task = settings_.task}), *expected);
    known.add(*expected);
  }
  Judge judge(known, standard);
  for (std::size_t set = 0; set < plan.inputs.set_count(); ++set) {
    if (const auto expected = expected_outputs(plan, set)) {
      judge.add({set, *expected, outputs_for(worker, set)});
      show_wait(start);
    }
  }
  CheckedOutputs outputs = with_its_data(judge.verdict(), plan.inputs);
  outputs.check.reference = "expected";
  return outputs;
}

CheckedOutputs OutputJudge::against_baseline(Worker& worker, const Plan& plan, const Plan& baseline,
                                             const Standard& standard) {
  if (why_none_kept_) return not_checked(*why_none_kept_);
  const double start = lab_->seconds();
  Judge judge(kept_.known, standard);
  kept_.store.rewind();
  if (plan.traits().carries_state || baseline.traits().carries_state)
    return against_stream(worker, plan, baseline, judge);
  std::size_t shared = 0;
  std::size_t mismatched = 0;
  const std::size_t sets = std::min(plan.inputs.set_count(), baseline.inputs.set_count());
  for (std::size_t set = 0; set < sets; ++set) {
    auto reference = kept_.store.next();
    if (!have_same_inputs(baseline.inputs, plan.inputs, set)) continue;
    const auto mask =
        mask_for(kept_.known, [&] { return make_inputs(baseline.inputs.recipes(set)); });
    const auto wanted = by_picture(baseline, set, std::move(reference));
    const auto got = by_picture(baseline, set, outputs_for(worker, set));
    bool is_mismatch = false;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      // Outputs of another shape may not come apart, and are a mismatch whole.
      is_mismatch |=
          judge.add({set, wanted[i], got[i % got.size()], nullptr, mask ? &*mask : nullptr});
    }
    mismatched += is_mismatch ? 1 : 0;
    ++shared;
    show_wait(start);
  }
  kept_.store.leave_memory();
  if (shared == 0) return not_checked("its inputs differ from the baseline's");
  CheckedOutputs outputs = judge.verdict();
  outputs.check.data_sets_checked = std::min(outputs.check.data_sets_checked, shared);
  if (outputs.check.data_sets_mismatched) outputs.check.data_sets_mismatched = mismatched;
  outputs = with_its_data(std::move(outputs), plan.inputs);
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
