#include "analysis/warnings/warnings.hpp"

#include <fmt/ranges.h>

#include "analysis/statistics/quantiles.hpp"
#include "core/text.hpp"
#include "spec/engines.hpp"

namespace ort_runner {
namespace {

Message unfixed_dims(const Record& record) {
  if (!record.plan->measured.fix_dims || record.plan->traits().changes_shapes ||
      record.plan->engine().fixes_every_axis)
    return std::nullopt;
  if (record.plan->model().format == ModelFormat::kOrt) {
    return "--fix-dims has no effect on an .ort model, whose graph is already optimised.";
  }
  std::vector<std::string> still_open;
  for (const PlannedInput& input : record.plan->inputs.inputs) {
    const auto is_open = [&](const Axis& axis) {
      return axis.is_open() && !record.plan->fixed_dims().contains(axis.name);
    };
    if (!input.declared.axes || std::ranges::any_of(*input.declared.axes, is_open)) {
      still_open.push_back(input.recipe.name);
    }
  }
  if (still_open.empty()) return std::nullopt;
  return fmt::format(
      "--fix-dims left these inputs dynamic: {}. The runtime fixes only axes that "
      "have a name, and one size under that name.",
      list_text(still_open));
}

Message partial_placement(const Record& record) {
  const std::string& provider = record.plan->provider();
  if (provider == "cpu" || converts_only_ends_on_cpu(record)) return std::nullopt;
  for (const Placement& part : record.placement) {
    if (part.provider != "cpu" || part.nodes == 0) continue;
    std::vector<std::string> operators;
    operators.reserve(part.operators.size());
    for (const auto& [name, count] : part.operators) {
      operators.push_back(count == 1 ? name : fmt::format("{} x{}", name, count));
    }
    return fmt::format("{} took only part of the graph. Left on the CPU: {}.", provider,
                       fmt::join(operators, ", "));
  }
  return std::nullopt;
}

Message incomplete_run(const Record& record) {
  if (!record.failure || record.sample_count() == 0 || record.failure->phase != Phase::kMeasure) {
    return std::nullopt;
  }
  return fmt::format("The run ended early. These figures cover only the {} before that.",
                     count_text(record.sample_count(), record.plan->traits().noun));
}

Message file_changed(const Record& record) {
  if (!record.failure || record.failure->error.cause() != Cause::kFileChanged) return std::nullopt;
  return "This is no fault of the model: " + record.failure->error.brief();
}

Message few_steps(const Record& record) {
  const auto steps = record.sample_count() / record.plan->inputs.set_count() *
                     static_cast<std::size_t>(record.plan->wiring.new_tokens - 1);
  if (steps == 0 || steps >= samples_needed(99)) return std::nullopt;
  return fmt::format(
      "Too few steps for p99 (needs {}), so the slowest step is shown in its place. Raise "
      "--iterations or --new-tokens.",
      samples_needed(99));
}

Message few_samples(const Record& record) {
  if (record.plan->traits().times_tokens) return few_steps(record);
  std::vector<std::string> needs;
  for (const int percentile : kPercentiles) {
    if (record.sample_count() < samples_needed(percentile)) {
      needs.push_back(fmt::format("p{} (needs {})", percentile, samples_needed(percentile)));
    }
  }
  if (record.sample_count() == 0 || needs.empty()) return std::nullopt;
  const Schedule& schedule = record.plan->schedule();
  const bool ran_out_of_time =
      schedule.length_is_given && schedule.duration_s &&
      std::cmp_less(record.sample_count(), schedule.iterations.value_or(kMaxIterations));
  return fmt::format("Too few samples for {}, so the slowest sample is shown instead. Raise {}.",
                     fmt::join(needs, ", "), ran_out_of_time ? "--duration" : "--iterations");
}

Message sample_limit(const Record& record) {
  if (record.plan->schedule().iterations || std::cmp_less(record.sample_count(), kMaxIterations)) {
    return std::nullopt;
  }
  return fmt::format("The run stopped at the limit of {} samples, before its --duration was over.",
                     kMaxIterations);
}

Message mixed_shapes(const Record& record) {
  if (record.plan->inputs.cycle.empty() || record.plan->traits().times_tokens ||
      record.sample_count() == 0)
    return std::nullopt;
  return fmt::format("These figures pool {} that took turns. Each has its own under 'shapes'.",
                     count_text(record.plan->inputs.cycle.size(), "input shape"));
}

Message no_warmup(const Record& record) {
  if (record.plan->schedule().warmup > 0 || record.sample_count() == 0) return std::nullopt;
  return "There was no warm-up, so the samples include the first inferences, which are often "
         "slower.";
}

Message unused_session_flag(const Record& record) {
  const SessionSettings& session = record.plan->measured.session;
  if ((session.inter_op_threads || session.inter_op_spinning) &&
      session.execution_mode != "parallel") {
    return "The inter-op settings have no effect without --execution-mode parallel.";
  }
  if ((session.intra_op_spinning &&
       session.session_config.contains("session.intra_op.allow_spinning")) ||
      (session.inter_op_spinning &&
       session.session_config.contains("session.inter_op.allow_spinning"))) {
    return "The --session-config for spinning is ignored: the spinning flag replaces it.";
  }
  return std::nullopt;
}

Message emulated_provider(const Record& record) {
  const auto& load = record.first().load;
  if (record.plan->device.emulation || !load || !load->provider.emulation) return std::nullopt;
  return emulation_warning(*load->provider.emulation).message;
}

Message debug_runtime(const Record& record) {
  if (!record.first().runtime || !contains(record.first().runtime->build, "build type=Debug"))
    return std::nullopt;
  return "This is a debug build of ONNX Runtime, many times slower than a release. Name a release "
         "build with --ort-dylib, or with --python for that engine.";
}

Message verbose_log(const Record& record) {
  if (record.plan->measured.runtime.log_severity != "verbose" ||
      !record.plan->engine().has_verbose_log)
    return std::nullopt;
  return "With --log-severity verbose the runtime logs inside every inference, which adds to the "
         "latency.";
}

}  // namespace

bool converts_only_ends_on_cpu(const Record& record) {
  if (!record.first().load || record.plan->provider() != "qnn") return false;
  const std::vector<Placement>& placement = record.placement;
  const ProviderChoice& provider = record.first().load->provider;
  const auto offload = provider.options.find("offload_graph_io_quantization");
  const auto left = std::ranges::find(placement, "cpu", &Placement::provider);
  if (left == placement.end() || (offload != provider.options.end() && offload->second == "0")) {
    return false;
  }
  return std::ranges::all_of(left->operators, [&](const auto& entry) {
    const auto& [op_type, count] = entry;
    return (op_type == "QuantizeLinear" && count <= std::ssize(record.plan->model().inputs)) ||
           (op_type == "DequantizeLinear" && count <= std::ssize(record.plan->model().outputs));
  });
}

std::vector<Warning> warnings_about(const Record& record) {
  return run_checks(record, {
                                {"emulated", emulated_provider},
                                {"debug_runtime", debug_runtime},
                                {"verbose_log", verbose_log},
                                {"unused_flag", unused_session_flag},
                                {"unfixed_dims", unfixed_dims},
                                {"partial_placement", partial_placement},
                                {"file_changed", file_changed},
                                {"incomplete_run", incomplete_run},
                                {"mixed_shapes", mixed_shapes},
                                {"no_warmup", no_warmup},
                                {"few_samples", few_samples},
                                {"sample_limit", sample_limit},
                            });
}

}  // namespace ort_runner
