#pragma once

#include "spec/model_set.hpp"

namespace ort_runner {

// The numbers of a classifier's classes, by their names.
class ClassNames {
 public:
  ClassNames() = default;

  // From `id2label` in the configuration beside the model. A model that outputs text has none.
  explicit ClassNames(const ModelInfo& model);

  bool empty() const { return numbers_.empty(); }
  bool contains(const std::string& name) const { return numbers_.contains(lower_case(name)); }

  // Capitals count only where they tell two classes apart. Throws unless one class has that name.
  // `place` says where the name was: "sample 3".
  std::int64_t number_of(const std::string& name, std::string_view place) const;

  // "id2label in config.json"
  const std::string& origin() const { return origin_; }

 private:
  // By the name in lower case.
  std::multimap<std::string, std::pair<std::string, std::int64_t>> numbers_;
  std::string origin_;
};

}  // namespace ort_runner
