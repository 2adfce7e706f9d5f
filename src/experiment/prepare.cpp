#include "experiment/prepare.hpp"

#include <filesystem>

#include "analysis/warnings/warnings.hpp"
#include "core/text.hpp"
#include "experiment/loop/choose_step.hpp"
#include "experiment/loop/prepare_loop.hpp"
#include "inputs/plan/overrides.hpp"
#include "inputs/plan/plan.hpp"
#include "inputs/plan/shared_inputs.hpp"
#include "inputs/samples/data_paths.hpp"
#include "inputs/samples/timed_samples.hpp"
#include "inputs/sizes/shape_cycle.hpp"
#include "inputs/sizes/stated_sizes.hpp"
#include "model/folder/model_set.hpp"
#include "model/model_file.hpp"
#include "platform/machine/condition_watch.hpp"
#include "platform/machine/cpus.hpp"
#include "platform/machine/device.hpp"
#include "result/output_folder.hpp"
#include "spec/providers.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

// With six generations, the true median lies between the fastest and the slowest 95% of the time.
constexpr std::int64_t kDefaultGenerations = 6;

void check_written_paths(const Case& measured, const ModelSet& files) {
  // What each file is, by its path with links resolved.
  std::map<fs::path, std::string> taken;
  std::error_code absent;
  const auto resolved = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path), absent);
  };
  for (const ModelFile& file : files.all_files()) taken[resolved(file.path)] = "the model";
  for (const std::string& path : data_paths(measured.inputs.archives))
    taken[resolved(path)] = "an input file";
  for (const auto& [name, path] : measured.inputs.files) taken[resolved(path)] = "an input file";
  for (const auto& [flag, path] :
       {std::pair{"--optimized-model-path", measured.optimized_model_path},
        {"--compiled-model-path", measured.compiled_model_path},
        {"--save-inputs", measured.save_inputs},
        {"--save-outputs", measured.save_outputs},
        {"--save-stream-outputs", measured.save_stream_outputs}}) {
    if (!path) continue;
    for (const auto& [other, what] : taken) {
      if (other == resolved(*path) || fs::equivalent(other, *path, absent)) {
        throw bad_input("{} '{}' would overwrite {}. Name another file.", flag, *path, what);
      }
    }
    taken[resolved(*path)] = fmt::format("the file of {}", flag);
    auto problem = why_unwritable(fs::absolute(*path).parent_path());
    if (fs::is_directory(*path, absent)) problem = "it is a folder";
    // An archive is renamed into place, which would replace a device such as /dev/null.
    if (flag != std::string_view("--optimized-model-path") && fs::is_other(*path, absent)) {
      problem = "it is a pipe or a device";
    }
    if (problem) {
      throw bad_input("cannot write {} '{}': {}. Name a file in a writable folder.", flag, *path,
                      *problem);
    }
  }
}

// Two sizes with the same inputs would show noise as the effect of a size.
void check_cycle(const InputPlan& plan, const std::vector<Warning>& warnings) {
  const auto sets = plan.all_sets();
  for (std::size_t i = 1; i < sets.size(); ++i) {
    const auto first = static_cast<std::size_t>(std::ranges::find(sets, sets[i]) - sets.begin());
    if (first == i) continue;
    const auto ignored = std::ranges::find_if(
        warnings, [](const Warning& warning) { return warning.code.is("unknown_dim"); });
    throw bad_input("--dim gives the model the same inputs at {} and at {}. {}",
                    sizes_text(plan.cycle[first]), sizes_text(plan.cycle[i]),
                    ignored == warnings.end() ? "Name each size once." : ignored->message);
  }
}

void plan_beside(const Plan* baseline, std::span<const ModelInfo> twins, Plan& plan) {
  InputSettings settings = plan.measured.inputs;
  const bool shares = baseline != nullptr && baseline->measured.inputs == settings;
  StatedSizes stated = read_stated_sizes(plan.model());
  for (const ModelInfo& twin : twins) {
    add_twin_sizes(plan.model(), twin, plan.measured.inputs.dims, stated);
    drop_dims_of_twin(plan.model(), twin, settings.dims);
  }
  auto shared = shares ? share_all_inputs(baseline->inputs, plan.model().inputs) : std::nullopt;
  if (shared && has_given_sizes(*shared, settings)) {
    plan.inputs = std::move(*shared);
    plan.inputs.stated = std::move(stated);
    copy_data_notes(baseline->inputs, plan.inputs);
    return;
  }
  plan.inputs = plan_for(plan.model(), settings, stated, plan.warnings);
  if (!shares) return;
  if (plan.inputs.cycle.empty()) share_some_inputs(baseline->inputs, plan.inputs);
  plan.warnings.push_back(
      {"inputs_differ",
       "Its inputs do not have the baseline's names, types or shapes, so "
       "the two may not be doing the same work. Give both the same sizes with --dim or --shape."});
}

// As a session's setting, compiling would be timed as loading, and would fail in a second process.
void move_compiling_to_its_own_pass(Case& measured) {
  KeyValues& config = measured.session.session_config;
  if (const auto asked = config.extract("ep.context_enable"); !asked || asked.mapped() != "1")
    return;
  const auto named = config.extract("ep.context_file_path");
  if (measured.compiled_model_path) return;
  // The file gets the name and the layout that the runtime itself would give it.
  measured.compiled_model_path =
      named ? named.mapped() : fs::path(measured.model).replace_extension().string() + "_ctx.onnx";
  config.emplace("ep.context_embed_mode", "0");
}

// What the provider needs, where the user has not said otherwise.
void complete(Case& measured) {
  SessionSettings& session = measured.session;
  measured.fix_dims |= provider_named(session.provider).needs_static_shapes ||
                       engine_named(measured.runtime.engine).fixes_every_axis;
  // XNNPACK has threads of its own, and the runtime's spinning ones would take their cores.
  if (session.provider == "xnnpack" && !session.intra_op_spinning &&
      !session.session_config.contains("session.intra_op.allow_spinning")) {
    session.intra_op_spinning = false;
  }
  move_compiling_to_its_own_pass(measured);
}

void shorten_for_generations(Schedule& schedule) {
  if (!schedule.length_is_given && schedule.iterations) schedule.iterations = kDefaultGenerations;
  if (!schedule.warmup_is_given) schedule.warmup = 1;
}

std::optional<Warning> damaged_config_warning(const ModelSet& files) {
  const Words damaged = damaged_configs(files);
  if (damaged.empty()) return std::nullopt;
  return Warning("damaged_config",
                 fmt::format("Nothing was read from {} beside the model: it does not hold a JSON "
                             "object. Mend it, since it may state the context length, the first "
                             "token or the size of the cache.",
                             list_text(damaged)));
}

}  // namespace

InputPlan plan_for(const ModelInfo& model, const InputSettings& settings, const StatedSizes& stated,
                   std::vector<Warning>& warnings) {
  const Graph& graph = *model.graph;
  const std::uint64_t room = available_memory();
  InputPlan plan{.cycle = cycled_sizes(settings)};
  if (plan.cycle.empty()) return plan_inputs(model.inputs, settings, room, warnings, graph, stated);
  for (std::size_t i = 0; i < plan.cycle.size(); ++i) {
    std::vector<Warning> repeated;
    set_cycled_shape(plan, i,
                     plan_inputs(model.inputs, settings_at(settings, plan.cycle[i]), room,
                                 i == 0 ? warnings : repeated, graph, stated));
  }
  check_cycle(plan, warnings);
  check_size(plan, room);
  return plan;
}

void read_files(Plan& plan) {
  plan.files = read_model_set(plan.measured.model, plan.measured.loop);
  if (!plan.measured.loop.is_loop())
    take_given_defaults(plan.measured.inputs, plan.files.stages.back().model);
  plan.outputs = plan.model().outputs;
}

void plan_case(Plan& plan, const Plan* baseline, std::span<const ModelInfo> twins) {
  if (plan.measured.loop.is_loop()) return plan_as_loop(plan, baseline);
  note_one_call(plan);
  plan_beside(baseline, twins, plan);
}

void plan_timed_case(Plan& plan, const Plan* baseline, std::span<const ModelInfo> twins) {
  try {
    if (plan.measured.loop.is_loop()) {
      plan_as_loop(plan, baseline);
    } else if (!generate_unasked(plan, baseline)) {
      plan_beside(baseline, twins, plan);
    }
  } catch (const Error& error) {
    // What that file would have said may be just what was missing.
    const bool generates = plan.measured.loop.generate || plan.files.stages.size() > 1;
    const auto damage = generates ? damaged_config_warning(plan.files) : std::nullopt;
    if (!damage) throw;
    throw Error(error.cause(), fmt::format("{}\n{}", error.what(), damage->message));
  }
  if (!plan.measured.loop.generate) return;
  if (auto damage = damaged_config_warning(plan.files)) plan.warnings.push_back(std::move(*damage));
  shorten_for_generations(plan.measured.schedule);
}

Plan prepare_model(const Case& measured) {
  Plan plan{std::chrono::system_clock::now(), measured, describe_device()};
  read_files(plan);
  plan.warnings = check_device(plan.device, measured);
  std::ranges::move(check_engine(measured, plan.model()), std::back_inserter(plan.warnings));
  for (StageModel& stage : plan.files.stages) check_external_data(stage.model);
  complete(plan.measured);
  check_written_paths(plan.measured, plan.files);
  return plan;
}

Plan prepare(const Case& measured, const Plan* baseline, std::span<const ModelInfo> twins) {
  Plan plan = prepare_model(measured);
  plan_timed_case(plan, baseline, twins);
  find_media(plan);
  return plan;
}

Record start_record(Plan plan) {
  Conditions conditions = standing_conditions("/", allowed_cpus(), plan.measured.runtime.cpus);
  return {.plan = std::make_shared<const Plan>(std::move(plan)),
          .conditions = std::move(conditions)};
}

}  // namespace ort_runner
