#include "experiment/accuracy/subject.hpp"

#include "experiment/compare.hpp"
#include "experiment/prepare.hpp"
#include "inputs/sizes/shapes.hpp"

namespace ort_runner {
namespace {

// A batch is a case's own. Everything else about the data is the reference's.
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

Batcher batcher_for(SampleSet& samples, const Record& record) {
  return {samples, record.model.inputs, record.measured.inputs, record.measured.model};
}

void adopt_plan(Subject& subject) {
  Record& record = subject.record;
  record.plan = subject.batcher.plan();
  record.fixed_dims = dims_to_fix(record);
}

}  // namespace

DataRecipes Subject::stand_ins() const {
  return batcher.stand_ins(engine_named(record.measured.runtime.engine).fixes_every_axis);
}

Study prepare_study(const std::vector<LabelledCase>& cases, const AccuracySettings& settings) {
  check_same_data(cases);
  Study study{.paths = settings.data};
  std::ranges::copy(cases.front().measured.inputs.archives, std::back_inserter(study.paths));
  const bool is_generated = study.paths.empty();
  if (is_generated && settings.labels)
    throw bad_input("--labels needs the samples that they belong to. Give those with --data.");
  for (const auto& [label, flags, given] : cases) {
    const bool is_reference = study.subjects.empty();
    Case measured = given;
    measured.inputs.archives = study.paths;
    Record record = is_generated && is_reference ? prepare(measured, nullptr, twins_in(cases))
                                                 : prepare_model(measured);
    if (is_reference) {
      study.samples =
          is_generated
              ? generated_samples(record.plan)
              : open_samples(
                    {study.paths, settings.labels, record.model.inputs, {}, measured.inputs});
    }
    Batcher batcher = batcher_for(*study.samples, record);
    study.subjects.push_back({label, flags, std::move(record), std::move(batcher)});
    if (is_generated && is_reference) continue;
    adopt_plan(study.subjects.back());
    if (!is_reference) continue;
    Record& own = study.subjects.back().record;
    check_shape_flags(own.model.inputs, measured.inputs, own.warnings);
  }
  return study;
}

void regenerate_samples(Study& study) {
  study.samples = generated_samples(study.subjects.front().record.plan);
  for (Subject& subject : study.subjects) {
    subject.batcher = batcher_for(*study.samples, subject.record);
    if (&subject != &study.subjects.front()) adopt_plan(subject);
  }
}

}  // namespace ort_runner
