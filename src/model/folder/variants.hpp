#pragma once

#include "model/folder/layout.hpp"
#include "spec/case.hpp"

namespace ort_runner {

struct FolderChoice {
  StageFiles stages;
  std::optional<std::string> variant;  // as --variant takes it; none where there was no choice
  Words other_variants;                // that every stage has
};

// The files of a folder that --variant and --decoder choose. It opens none of them.
FolderChoice choose_stages(const std::string& folder, const LoopSettings& settings,
                           const FolderReader& names_in = names_in_folder);

}  // namespace ort_runner
