#include "experiment/side_passes.hpp"

#include "experiment/process.hpp"
#include "model/model_file.hpp"
#include "platform/file.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

// Only loads, as `change` says.
LoadResult load_aside(const Record& record, const Lab& lab,
                      const std::function<void(LoadRequest&)>& change) {
  Workload workload = workload_of(*record.plan);
  std::ranges::for_each(workload.models, change);
  Process process(lab, record.plan->schedule(), lab.events());
  process.load(record.plan->measured.runtime, workload, {});
  process.worker->unload();
  return process.record.load.value();
}

// A failure, or a `save_as` that returns false, keeps an earlier file. The runtime names the files
// that go with a model after it, so it is written under its own name in another folder.
bool save_whole(const fs::path& named, const std::function<bool(const fs::path&)>& save_as) {
  const fs::path target = fs::weakly_canonical(fs::absolute(named));
  const StagedFile model(target.parent_path() / named.filename());
  if (!save_as(model.path())) return false;
  model.move_to(target);
  return true;
}

// The name for the weights of an optimised model, which must not replace those that it came from.
std::string data_file_name(const fs::path& saved, const ModelInfo& source) {
  const auto is_taken = [&](const fs::path& path) {
    return std::ranges::any_of(source.external_data, [&](const ModelFile& data) {
      std::error_code absent;
      return fs::equivalent(data.path, path, absent);
    });
  };
  fs::path path = saved;
  do path += ".data";
  while (is_taken(path));
  return path.filename().string();
}

// Older runtimes keep pointing at the source's external data, by a path relative to the new model.
void require_own_data(const fs::path& staged, const fs::path& folder, const ModelInfo& source) {
  const fs::path source_folder = fs::path(source.file.path).parent_path();
  for (const ModelFile& data : read_model(staged.string()).external_data) {
    const fs::path location = fs::path(data.path).lexically_relative(staged.parent_path());
    std::error_code absent;
    if (fs::exists(data.path) ||
        fs::equivalent(folder / location, source_folder / location, absent))
      continue;
    throw run_failed(
        "cannot save the optimised model there: this runtime leaves weights in '{}'. Save it in "
        "that model's folder or as an .ort file, or use a newer runtime.",
        (source_folder / location).string());
  }
}

}  // namespace

void complete_placement(Record& record, const Lab& lab) {
  if (!record.placement.empty() || !record.plan->engine().has_providers) return;
  record.placement = load_aside(record, lab, [](LoadRequest& request) {
                       request.logs_placement = true;
                     }).placement;
}

void save_inputs(const Record& record, const Lab& lab) {
  const auto worker = lab.start_worker(record.plan->schedule().load_timeout_s, lab.events());
  worker->make_inputs({record.plan->inputs.recipes()});
  worker->save_inputs(record.plan->measured.save_inputs.value());
}

void save_optimized_model(const Record& record, const Lab& lab) {
  const fs::path named = record.plan->measured.optimized_model_path.value();
  const fs::path target = fs::weakly_canonical(fs::absolute(named));
  const bool has_data = !record.plan->model().external_data.empty() && !fs::is_other(named);
  const auto save_as = [&](const fs::path& path) {
    load_aside(record, lab, [&](LoadRequest& request) {
      request.optimized_model_path = path.string();
      if (!has_data) return;
      request.settings.session_config.emplace(
          "session.optimized_model_external_initializers_file_name",
          data_file_name(target, record.plan->model()));
    });
    if (has_data) require_own_data(path, target.parent_path(), record.plan->model());
    return true;
  };
  fs::is_other(named) ? save_as(named) : save_whole(named, save_as);
}

void save_compiled_model(Record& record, const Lab& lab) {
  std::string_view step = "save";
  const auto save_as = [&](const fs::path& path) {
    load_aside(record, lab, [&](LoadRequest& request) {
      KeyValues& config = request.settings.session_config;
      config["ep.context_enable"] = "1";
      config["ep.context_file_path"] = path.string();
      config.emplace("ep.context_embed_mode", "1");
    });
    if (!fs::exists(path) || !read_model(path.string()).compiled_for) return false;
    // Some providers write a file that they cannot read.
    step = "load back";
    load_aside(record, lab, [&](LoadRequest& request) { request.model_path = path.string(); });
    return true;
  };
  const std::string& named = record.plan->measured.compiled_model_path.value();
  const std::string& provider = record.plan->provider();
  std::string why_not = fmt::format("the provider {} has no compiled form to save", provider);
  if (record.plan->model().compiled_for) why_not = "the model is compiled already";
  try {
    if (!record.plan->model().compiled_for && provider_named(provider).compiles &&
        save_whole(named, save_as))
      return;
  } catch (const Error& error) {
    const bool may_split =
        !record.plan->measured.session.session_config.contains("ep.context_embed_mode");
    throw run_failed(
        "cannot {} the compiled model: {}\n{}", step, error.brief(),
        may_split ? "Check that the disk has room, or keep the context in a file of its own with "
                    "--session-config ep.context_embed_mode=0."
                  : "Check that the disk has room, or try another version of the provider.");
  }
  record.warnings.push_back(
      {"nothing_compiled",
       fmt::format("Nothing was compiled, so '{}' was not written: {}.", named, why_not)});
}

}  // namespace ort_runner
