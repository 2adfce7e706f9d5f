#include "model/folder/model_set.hpp"

#include <filesystem>

#include "model/model_file.hpp"

namespace ort_runner {

ModelSet read_model_set(const std::string& path, const LoopSettings& /*settings*/) {
  return {.stages = {{std::filesystem::path(path).stem(), StageRole::kWhole, read_model(path)}}};
}

}  // namespace ort_runner
