#pragma once

#include "model/folder/config_file.hpp"
#include "model/folder/listing.hpp"
#include "spec/model_set.hpp"

// Which of a folder's graphs make up its model, in the order of their calls.
namespace ort_runner {

struct StageFile {
  std::string name;
  StageRole role = StageRole::kWhole;
  std::filesystem::path file;
};

using StageFiles = std::vector<StageFile>;

// By the files' names. Each `file` is left for the choice of a variant. `decoder` is --decoder.
StageFiles stages_by_name(const Listing& listing, const std::optional<std::string>& decoder);

// As onnxruntime-genai's configuration names them.
StageFiles stages_by_config(const std::string& folder, const ConfigFile& config);

}  // namespace ort_runner
