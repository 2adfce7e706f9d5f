#include "experiment/accuracy/evaluate.hpp"

#include "analysis/run/run_result.hpp"
#include "analysis/suite/saved_answers.hpp"
#include "core/base64.hpp"
#include "core/hash.hpp"
#include "experiment/accuracy/answer_pass.hpp"
#include "experiment/accuracy/language.hpp"
#include "experiment/accuracy/sample_run.hpp"
#include "experiment/outputs/reference_outputs.hpp"
#include "experiment/run.hpp"
#include "inputs/data/data_source.hpp"
#include "model/folder/task_facts.hpp"
#include "platform/file.hpp"

namespace ort_runner {
namespace {

// For each case. Without a limit, the report and its memory would grow with the samples.
constexpr std::size_t kMostTimesKept = 500;

// A sample that takes so long has warmed the model up by itself.
constexpr double kWarmAfterMs = 100;

// Keeps one time in every `stride`. Its place varies, since long and short samples may take turns.
bool is_time_kept(std::size_t inference, std::size_t stride) {
  const std::size_t block = inference / stride;
  return inference % stride == (block == 0 ? 0 : seed_for_name(block, "time") % stride);
}

void describe(WorstSample& worst, SampleSet& samples) {
  worst.source = samples.source_of(worst.sample);
  if (const auto& starts = samples.recordings; starts.size() > 1)
    worst.chunk = worst.sample - *std::prev(std::ranges::upper_bound(starts, worst.sample));
  const SampleNotes notes = samples.notes_of(worst.sample);
  worst.text = notes.text;
  if (const auto jpeg = notes.picture ? read_text(*notes.picture) : std::nullopt)
    worst.picture = base64_of(*jpeg);
  if (!worst.picture && worst.boxes.empty() && worst.reference_boxes.empty()) return;
  for (const NamedTensor& input : samples.sample(worst.sample)) {
    const Shape& shape = input.tensor.shape();
    if (shape.size() < 3 || !worst.input_size.empty()) continue;
    const auto end = shape.end() - (shape.back() <= 4 ? 1 : 0);  // colours may come last
    worst.input_size.assign(end - 2, end);
  }
}

class Evaluator {
 public:
  Evaluator(Study& study, const AccuracySettings& settings, const Lab& lab,
            std::uint64_t most_kept_bytes)
      : study_(study), settings_(settings), lab_(lab), most_kept_bytes_(most_kept_bytes) {
    std::error_code unknown;
    most_kept_bytes_ = std::min<std::uint64_t>(
        most_kept_bytes_, std::filesystem::space(lab.scratch, unknown).available / 2);
  }

  Evaluation run() {
    for (; first_ < study_.samples->count && is_worth_going_on() && !interrupt_; first_ = end_) {
      for (std::size_t index = 0; index < study_.subjects.size() && !interrupt_; ++index) {
        if (!reference().failure && !study_.subjects[index].record.failure) run_process(index);
      }
    }
    lab_.console.clear();
    return result();
  }

  // The reference runs again only if its outputs were too many to keep.
  Evaluation run_again(Subject subject) {
    std::vector<Subject> others{study_.subjects.front(), std::move(subject)};
    study_.subjects.swap(others);
    const auto restore = [&](void*) { study_.subjects.swap(others); };
    const std::unique_ptr<void, decltype(restore)> at_exit(this, restore);
    const Console::Subtask without_progress(lab_.console);
    is_again_ = true;
    first_ = 0;
    if (!keeps_all_) return run();
    while (judges_.size() > 1) judges_.pop_back();
    judges_.emplace_back(kept_.known);
    run_process(1);
    return result();
  }

  std::optional<Tensor> mask_of(std::size_t sample) const {
    return mask_for(kept_.known, [&] { return study_.samples->sample(sample); });
  }

 private:
  Record& reference() const { return study_.subjects.front().record; }

  bool is_worth_going_on() const {
    const auto others = std::span(study_.subjects).subspan(1);
    const auto runs = [](const Subject& subject) { return !subject.record.failure; };
    return !reference().failure && (others.empty() || std::ranges::any_of(others, runs));
  }

  void run_process(std::size_t index) {
    Subject& subject = study_.subjects[index];
    Record& record = subject.record;
    const auto stand_ins = [&] {
      if (record.search && record.processes.empty()) regenerate_samples(study_);
      return subject.stand_ins();
    };
    const ProcessOptions options{.follows_another = index > 0 || first_ > 0,
                                 .sample_pass = SamplePass{stand_ins, [&](Process& process) {
                                                             return take_samples(index, process);
                                                           }}};
    if (record.processes.empty() && !is_again_) {
      measure(record, lab_, options);
    } else {
      record.add(timed_process(record, lab_, options));
    }
    if (record.is_interrupted()) interrupt_ = record.failure;
    if (index == 0 && record.failure && record.failure->error.cause() == Cause::kBadInput)
      throw Error(record.failure->error);
  }

  BatchCost take_samples(std::size_t index, Process& process) {
    Subject& subject = study_.subjects[index];
    const std::size_t count = study_.samples->count;
    SampleRun run(*process.worker, subject);
    warm_up(index, run, process.record);
    const double cpu_before = run.worker_cpu_seconds;
    const std::size_t stride = ((count - 1) / subject.batcher.size() / kMostTimesKept) + 1;
    std::size_t inferences = 0;
    run.on_time = [&](double ms) {
      if (is_time_kept(inferences++, stride)) process.record.samples.push_back({ms});
    };
    if (index == 0) {
      run_reference(run);
    } else {
      run_candidate(index, run);
    }
    BatchCost cost{run.usage.scaled(static_cast<double>(process.record.samples.size()) /
                                    static_cast<double>(inferences))};
    cost.warmup_cpu_seconds = run.worker_cpu_seconds - cpu_before - cost.measured.cpu_seconds;
    if (!subject.record.processes.empty()) return cost;
    // Memory is read on whichever batch ran last.
    if (sizes_vary()) run.run_alone(batch_from(subject, run.largest_first, count));
    warn_of_unsplit(run.unsplit_outputs, subject);
    return cost;
  }

  bool is_generated() const {
    return std::ranges::none_of(study_.samples->inputs,
                                [](const SampleInput& one) { return one.first.recipe.is_read(); });
  }

  bool sizes_vary() const {
    return std::ranges::any_of(study_.samples->inputs,
                               [](const SampleInput& input) { return input.least != input.most; });
  }

  static void warn_of_unsplit(const std::set<std::string>& outputs, Subject& subject) {
    if (outputs.empty()) return;
    subject.record.warnings.push_back(
        {"unsplit_output",
         fmt::format(
             "These outputs have no axis of the batch's size, {}, so each sample is judged by the "
             "output of its whole batch: {}. Run one sample at a time if the model can.",
             subject.batcher.size(), list_text({outputs.begin(), outputs.end()}))});
  }

  void warm_up(std::size_t index, SampleRun& run, ProcessRecord& own) {
    const Subject& subject = study_.subjects[index];
    const DataSet batch = batch_from(subject, first_, study_.samples->count);
    own.input_hashes.assign(1, {});
    std::ranges::transform(batch, std::back_inserter(own.input_hashes.front()), content_hash_of);
    const Schedule& schedule = subject.record.plan->schedule();
    std::int64_t warmup = schedule.warmup;
    const bool is_first_look = index == 0 && first_ == 0;
    std::vector<std::vector<NamedTensor>> looks;
    for (std::int64_t i = 0; i < std::max<std::int64_t>(warmup, is_first_look ? 2 : 0); ++i) {
      run.restart();
      auto [ms, outputs] = run.run_alone(batch);
      if (i < warmup) own.warmup.push_back({ms});
      if (ms > kWarmAfterMs && !schedule.warmup_is_given) warmup = std::min(warmup, i + 1);
      if (is_first_look && i < 2)
        looks.push_back(std::move(run.by_sample(std::move(outputs)).front()));
    }
    if (!is_first_look) return;
    choose_task(run, looks[0], looks[1]);
    judges_.clear();
    for (std::size_t i = 0; i < study_.subjects.size(); ++i) judges_.emplace_back(kept_.known);
    if (lab_.saves_answers && !is_again_ && !is_generated())
      saver_.emplace(kept_.known, looks[0], study_.samples->count);
  }

  // Refuses a gate that could never be settled, before any time is spent on the samples.
  void choose_task(SampleRun& run, std::span<const NamedTensor> outputs,
                   std::span<const NamedTensor> again) {
    const Plan& plan = *reference().plan;
    TaskFacts facts = task_facts_of(plan, settings_);
    facts.input_names.clear();
    facts.input_shapes.clear();
    for (const NamedTensor& input : study_.samples->sample(0)) {
      facts.input_names.push_back(input.name);
      facts.input_shapes.push_back(input.tensor.shape());
    }
    settle_language(study_, run, outputs, facts);
    const auto label = label_of(0);
    kept_.known = {};
    kept_.known.find_tasks(std::move(facts), outputs, label ? &*label : nullptr);
    kept_.known.add_repeat(outputs, again, {.reference = plan.files.precision()});
    if (settings_.limits.max_drop && !label)
      throw bad_input("--max-drop needs --labels. Without any, use --min-agreement or --min-sqnr.");
    if (settings_.limits.min_agreement && kept_.known.heads.empty()) {
      throw bad_input(
          "--min-agreement needs a task, and the reference's outputs show none. Name it with "
          "--task, or the output that holds classes with --scored-output, or use --min-sqnr.");
    }
  }

  std::optional<Tensor> label_of(std::size_t sample) const {
    SampleSet& samples = *study_.samples;
    return samples.labels_from ? std::optional(samples.label(sample)) : std::nullopt;
  }

  void judge(std::size_t index, std::size_t sample, std::span<const NamedTensor> wanted,
             std::span<const NamedTensor> own) {
    auto label = label_of(sample);
    const auto mask = index > 0 || label || saver_ ? mask_of(sample) : std::nullopt;
    judges_[index].add({sample, wanted, own, label ? &*label : nullptr, mask ? &*mask : nullptr});
    if (index == 0 && saver_ && !is_again_ && !saver_->is_full()) {
      Words hashes;
      std::ranges::transform(study_.samples->sample(sample), std::back_inserter(hashes),
                             content_hash_of);
      saver_->add(hash_of_sample(std::move(hashes)), own, mask ? &*mask : nullptr);
    }
    if (label && index == 0)
      labels_digest_ = seed_for_name(labels_digest_, content_hash_of({"", std::move(*label)}));
  }

  void run_reference(SampleRun& run) {
    kept_.store.clear();
    if (first_ == 0) samples_digest_ = labels_digest_ = 0;
    run.on_batch = [this](const DataSet& batch) {
      for (const NamedTensor& input : batch)
        samples_digest_ = seed_for_name(samples_digest_, content_hash_of(input));
    };
    const auto take = [&](std::size_t sample, const std::vector<NamedTensor>& outputs) {
      kept_.add(outputs);
      judge(0, sample, outputs, outputs);
    };
    end_ = run.run(first_, study_.samples->count, take, [&](std::size_t next) {
      show_progress(next - first_);
      return kept_.store.size() < most_kept_bytes_;
    });
    keeps_all_ = end_ - first_ == study_.samples->count;
    done_ += end_ - first_;
  }

  void run_candidate(std::size_t index, SampleRun& run) {
    kept_.store.rewind();
    const auto take = [&](std::size_t sample, const std::vector<NamedTensor>& outputs) {
      judge(index, sample, kept_.store.next(), outputs);
    };
    run.run(first_, end_, take, [&](std::size_t next) {
      show_progress(next - first_);
      return true;
    });
    done_ += end_ - first_;
  }

  void show_progress(std::size_t further) const {
    const double all =
        static_cast<double>(study_.samples->count) * static_cast<double>(study_.subjects.size());
    lab_.console.advance("evaluating", static_cast<double>(done_ + further) / all,
                         lab_.seconds() - start_);
  }

  AccuracyCase case_of(std::size_t index) const {
    Subject& subject = study_.subjects[index];
    AccuracyCase one = judges_.empty() ? AccuracyCase() : judges_[index].figures();
    one.label = subject.label;
    one.flags = subject.flags;
    one.is_of_other_precision =
        subject.record.plan->files.precision() != reference().plan->files.precision();
    one.batch_size = subject.batcher.size();
    one.run = run_of(subject.record);
    if (index == 0 && saver_) one.run.saved_answers = saver_->saved;
    if (sizes_vary() || subject.record.plan->traits().changes_shapes) {
      one.run.compute = {};
      explain_gaps(one.run.compute, "the work depends on each sample's size");
    }
    if (one.samples == 0) {
      for (const OutputResult& output : one.run.outputs) one.outputs.push_back({output});
    }
    for (WorstSample& worst : one.worst_samples) describe(worst, *study_.samples);
    const bool has_labels = index == 0 && !judges_.empty() && study_.samples->labels_from;
    if (const auto doubt = has_labels ? judges_.front().doubt_about_labels() : std::nullopt)
      one.run.outcome.warnings.push_back({"doubtful_labels", *doubt});
    return one;
  }

  Evaluation result() const {
    const SampleSet& samples = *study_.samples;
    Evaluation evaluation{
        .data = {study_.paths, is_generated(), samples.unused_arrays, samples.labels_from},
        .task = kept_.known.heads.empty() ? nullptr : kept_.known.heads.front().task,
        .interrupt = interrupt_,
        .reference = &kept_.known};
    if (!samples.recordings.empty()) evaluation.data.recordings = samples.recordings.size();
    evaluation.data.states_left_out = study_.subjects.front().inner_states;
    for (std::size_t index = 0; index < study_.subjects.size(); ++index) {
      if (!study_.subjects[index].record.processes.empty())
        evaluation.cases.push_back(case_of(index));
    }
    if (evaluation.cases.front().samples == samples.count) {
      evaluation.data.samples_hash = fmt::format("{:016x}", samples_digest_);
      if (samples.labels_from) evaluation.data.labels_hash = fmt::format("{:016x}", labels_digest_);
    }
    if (const auto& task = evaluation.task) {
      AccuracyData& data = evaluation.data;
      data.scored_output = kept_.known.heads.front().outputs.at(task->read.at(0));
      data.task_reason = data.scored_because = task->reason;
      if (settings_.scored_output) data.scored_because = "--scored-output names it";
      if (task->kind == TaskKind::kBoxes) data.class_names = kept_.known.facts.class_names;
    }
    return evaluation;
  }

  Study& study_;
  const AccuracySettings& settings_;
  const Lab& lab_;
  std::uint64_t most_kept_bytes_;
  double start_ = lab_.seconds();
  ReferenceOutputs kept_{lab_.scratch};  // of this round
  std::vector<Judge> judges_;            // by subject, once the reference has answered
  std::optional<AnswerSaver> saver_;     // of the reference's
  std::size_t first_ = 0;                // the samples of this round
  std::size_t end_ = 0;
  std::uint64_t done_ = 0;  // by all subjects together
  std::uint64_t samples_digest_ = 0;
  std::uint64_t labels_digest_ = 0;
  std::optional<Failure> interrupt_;
  bool keeps_all_ = false;  // whether one round held every sample
  bool is_again_ = false;
};

}  // namespace

Evaluation evaluate(Study& study, const AccuracySettings& settings, const Lab& lab,
                    std::uint64_t most_kept_bytes) {
  const auto evaluator = std::make_shared<Evaluator>(study, settings, lab, most_kept_bytes);
  Evaluation evaluation = evaluator->run();
  evaluation.again = [evaluator](Subject subject) {
    return evaluator->run_again(std::move(subject));
  };
  evaluation.mask_of = std::bind_front(&Evaluator::mask_of, evaluator);
  return evaluation;
}

}  // namespace ort_runner
