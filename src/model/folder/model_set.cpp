#include "model/folder/model_set.hpp"

#include <algorithm>
#include <filesystem>

#include "core/error.hpp"
#include "model/folder/config_file.hpp"
#include "model/folder/layout.hpp"
#include "model/folder/variants.hpp"
#include "model/model_file.hpp"

namespace ort_runner {
namespace {

ModelSet read_lone_file(const std::string& path, const LoopSettings& settings) {
  ModelSet set{.stages = {{graph_name(path).stage, StageRole::kWhole, read_model(path)}}};
  if (settings.variant || settings.decoder) {
    const std::filesystem::path folder = std::filesystem::path(path).parent_path();
    throw bad_input(
        "{} chooses among a folder's files, and '{}' is one file. Name its folder, {}, or leave "
        "the flag out.",
        settings.variant ? "--variant" : "--decoder", path,
        shell_word(folder.empty() ? "." : folder.string()));
  }
  return set;
}

// An encoder or a decoder alone means a partial copy, whose figures would pass for the whole
// model's.
void refuse_half_a_chain(const ModelSet& set, const std::string& folder) {
  const StageModel& first = set.stages.front();
  if (first.role == StageRole::kEncoder) return;
  if (first.name == "encoder_model" || first.name.ends_with("encoder")) {
    throw bad_input(
        "'{}' has an encoder, {}, but no decoder to generate with. Copy that there too.", folder,
        first.name);
  }
  for (const StageModel& stage : set.stages) {
    for (const ValueInfo& input : stage.model.inputs) {
      if (input.name != "encoder_hidden_states" && input.name != "n_layer_cross_k") continue;
      throw bad_input(
          "{} takes an encoder's output, '{}', but '{}' has no encoder. Copy that there too, or "
          "name the decoder's file to measure it alone.",
          stage.name, input.name, folder);
    }
  }
}

ModelSet read_folder(const std::string& folder, const LoopSettings& settings) {
  ModelSet set{.folder = std::filesystem::absolute(folder).string()};
  while (set.folder->size() > 1 &&
         (with_slashes(*set.folder).ends_with('/') || set.folder->ends_with("/."))) {
    set.folder->pop_back();
  }
  const FolderChoice choice = choose_stages(folder, settings);
  set.variant = choice.variant;
  set.other_variants = choice.other_variants;
  for (const StageFile& stage : choice.stages) {
    if (std::error_code absent; !exists(symlink_status(stage.file, absent))) {
      throw bad_input("{} names '{}', which is missing. Copy it there, or mend the name.",
                      kGenaiConfig, stage.file.string());
    }
    set.stages.push_back({stage.name, stage.role, read_model(stage.file.string())});
  }
  return set;
}

}  // namespace

ModelSet read_model_set(const std::string& path, const LoopSettings& settings) {
  std::error_code absent;
  ModelSet set = std::filesystem::is_directory(path, absent) ? read_folder(path, settings)
                                                             : read_lone_file(path, settings);
  if (settings.generate) read_for_generation(path, set);
  return set;
}

void read_for_generation(const std::string& path, ModelSet& set) {
  if (set.folder) refuse_half_a_chain(set, path);
  set.facts = read_loop_facts(set.stages);
}

Words damaged_configs(const ModelSet& set) {
  Words damaged;
  for (const ConfigFile& config :
       shared_configs(set.stages.back().model, {std::string(kGenaiConfig), "generation_config.json",
                                                "config.json", "preprocessor_config.json"})) {
    if (config.is_damaged()) damaged.push_back(config.name);
  }
  return damaged;
}

}  // namespace ort_runner
