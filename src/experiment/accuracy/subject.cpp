#include "experiment/accuracy/subject.hpp"

#include <utility>

#include "experiment/accuracy/language.hpp"
#include "experiment/accuracy/streams.hpp"
#include "experiment/compare.hpp"
#include "experiment/prepare.hpp"
#include "inputs/loop/loop_data.hpp"
#include "inputs/loop/stage_graph.hpp"
#include "inputs/samples/token_model.hpp"
#include "inputs/sizes/name_words.hpp"
#include "inputs/sizes/shapes.hpp"
#include "model/folder/task_facts.hpp"

namespace ort_runner {
namespace {

// Cases may differ in the size of their batches, but in no other flag for inputs.
void check_same_data(const std::vector<LabelledCase>& cases) {
  const auto data_of = [](const LabelledCase& one) {
    InputSettings settings = one.measured.inputs;
    settings.dims.clear();
    settings.shapes.clear();
    return settings;
  };
  for (const LabelledCase& one : cases) {
    if (!one.measured.inputs.dim_cycles.empty())
      throw bad_input(
          "accuracy takes one size for each --dim. Give samples of several sizes with --data.");
    if (data_of(one) == data_of(cases.front())) continue;
    throw bad_input(
        "'{}' has other inputs than the reference, so their answers cannot be compared. Give the "
        "flags for inputs outside --case and --vary.",
        one.label);
  }
}

// Labels are read before any output is seen. Those of these two tasks stay text.
std::optional<TaskKind> task_for_labels(const Plan& reference, const AccuracySettings& settings) {
  if (settings.task) return settings.task;
  const ModelInfo& model = reference.model();
  const auto is_embedding = [](const ValueInfo& output) {
    return has_any(words_of(output.name), "embedding,embeddings,embeds,hidden,pooler,features");
  };
  if (std::ranges::all_of(model.outputs, is_embedding)) return TaskKind::kEmbedding;
  const bool spells =
      std::ranges::any_of(model.inputs, [](auto& one) { return holds_floats(one); }) &&
      std::ranges::none_of(model.outputs, [](auto& one) { return rank_of(one) == 2; }) &&
      task_facts_of(reference, settings).text_of_tokens;
  return spells ? std::optional(TaskKind::kText) : std::nullopt;
}

std::unique_ptr<SampleSet> plain_samples(Plan& reference, const std::vector<LabelledCase>& cases,
                                         const AccuracySettings& asked) {
  const InputSettings& settings = reference.measured.inputs;
  if (settings.archives.empty()) {
    plan_case(reference, nullptr, twins_in(cases));
    return generated_samples(reference.inputs);
  }
  check_shape_flags(reference.model().inputs, settings, reference.warnings);
  const std::optional<TaskKind> task = task_for_labels(reference, asked);
  return open_samples(
      {.paths = settings.archives,
       .labels = asked.labels,
       .inputs = reference.model().inputs,
       .settings = settings,
       .classes = task == TaskKind::kEmbedding ? ClassNames() : ClassNames(reference.model()),
       .outputs = reference.model().outputs,
       .task = task});
}

std::unique_ptr<SampleSet> token_samples(Plan& reference, const TokenModel& model) {
  const InputSettings& settings = reference.measured.inputs;
  return model.generated
             ? generated_samples(*model.generated)
             : open_token_samples(settings.archives, model, settings, reference.warnings);
}

void add_streams(const std::vector<LabelledCase>& cases, std::vector<Plan> plans,
                 const AccuracySettings& settings, Study& study) {
  for (std::size_t i = 0; i < cases.size(); ++i) {
    Plan& plan = plans[i];
    if (plan.measured.loop.single_call)
      throw bad_input("the reference is streamed, but '{}' is not. Give --single-call to all.",
                      cases[i].label);
    if (!std::exchange(plan.measured.loop.stream, true)) plan = prepare_model(plan.measured);
    const std::vector<ValueInfo> inputs = chunk_inputs(plan);
    if (i == 0) {
      study.samples = open_chunks(plan, inputs, settings.labels);
      add_plan_warnings(study.samples->warnings, plan.warnings);
    }
    Batcher batcher(*study.samples, inputs, plan.measured.inputs, plan.measured.model);
    wire_stream(plan, *study.samples, batcher);
    Words states = inner_states(plan, settings.scored_output);
    study.subjects.push_back({cases[i].label, cases[i].flags, start_record(std::move(plan)),
                              std::move(batcher), std::move(states)});
  }
}

}  // namespace

DataRecipes Subject::stand_ins() const {
  return batcher.stand_ins(record.plan->engine().fixes_every_axis);
}

Study prepare_study(const std::vector<LabelledCase>& cases, const AccuracySettings& settings) {
  check_same_data(cases);
  Study study{.paths = cases.front().measured.inputs.data};
  if (study.paths.empty()) study.paths = cases.front().measured.inputs.archives;
  if (study.paths.empty() && settings.labels)
    throw bad_input("--labels needs samples. Give them with --data.");
  std::vector<Plan> plans;
  plans.reserve(cases.size());
  for (const LabelledCase& one : cases) plans.push_back(prepare_model(one.measured));
  if (plans.front().measured.loop.stream || streams_unasked(plans.front())) {
    add_streams(cases, std::move(plans), settings, study);
    return study;
  }
  if (std::ranges::any_of(plans, [](const Plan& plan) { return plan.measured.loop.stream; }))
    throw bad_input("the reference is not streamed, but another case is. Give --stream to all.");
  const std::vector<TokenModel> language = wire_language_models(plans, settings);
  study.samples = language.empty() ? plain_samples(plans.front(), cases, settings)
                                   : token_samples(plans.front(), language.front());
  add_plan_warnings(study.samples->warnings, plans.front().warnings);
  if (language.empty()) warn_of_given_states(plans.front(), *study.samples);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    Plan& plan = plans[i];
    Batcher batcher(*study.samples, language.empty() ? plan.model().inputs : language[i].inputs,
                    plan.measured.inputs, plan.measured.model);
    if (i > 0 || !study.paths.empty() || !language.empty()) plan.inputs = batcher.plan();
    const Subject& subject = study.subjects.emplace_back(
        Subject{cases[i].label, cases[i].flags, start_record(std::move(plan)), std::move(batcher)});
    if (!language.empty()) check_token_lengths(subject, *study.samples);
  }
  return study;
}

void regenerate_samples(Study& study) {
  study.samples = generated_samples(study.subjects.front().record.plan->inputs);
  for (Subject& subject : study.subjects) {
    Record& record = subject.record;
    subject.batcher = {*study.samples, record.plan->model().inputs, record.plan->measured.inputs,
                       record.plan->measured.model};
    if (&subject != &study.subjects.front())
      record.replan([&](Plan& plan) { plan.inputs = subject.batcher.plan(); });
  }
}

}  // namespace ort_runner
