#include "spec/model_set.hpp"

#include <algorithm>
#include <span>

namespace ort_runner {

std::vector<ModelFile> ModelSet::all_files() const {
  std::vector<ModelFile> files;
  const auto add = [&](const StageModel& stage) {
    files.push_back(stage.model.file);
    for (const ModelFile& data : stage.model.external_data) {
      if (std::ranges::count(files, data.path, &ModelFile::path) == 0) files.push_back(data);
    }
  };
  add(stages.back());
  std::ranges::for_each(std::span(stages).first(stages.size() - 1), add);
  return files;
}

Precision ModelSet::precision() const {
  Precision lowest = Precision::kFull;
  for (const StageModel& stage : stages) lowest = std::max(lowest, stage.model.precision);
  return lowest;
}

std::uint64_t ModelSet::node_count() const {
  std::uint64_t count = 0;
  for (const StageModel& stage : stages) count += stage.model.node_count;
  return count;
}

Weights ModelSet::weights() const {
  Weights sum;
  std::size_t kept = 0;
  for (const StageModel& stage : stages) {
    const Weights& own = stage.model.weights;
    for (const auto& [type, total] : own.by_type) {
      sum.by_type[type].elements += total.elements;
      sum.by_type[type].bytes += total.bytes;
    }
    kept = std::max(kept, own.largest.size());
    sum.largest.insert(sum.largest.end(), own.largest.begin(), own.largest.end());
  }
  std::ranges::stable_sort(sum.largest, std::greater(), &WeightTensor::bytes);
  sum.largest.resize(kept);
  return sum;
}

}  // namespace ort_runner
