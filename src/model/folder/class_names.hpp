#pragma once

#include "spec/model_set.hpp"

namespace ort_runner {

// The numbers of a classifier's classes, by their names.
class ClassNames {
 public:
  ClassNames() = default;

  // From `id2label` in the configuration beside the model, or else `names` in Ultralytics'
  // metadata. A model that outputs text has none.
  explicit ClassNames(const ModelInfo& model);

  bool empty() const { return numbers_.empty(); }
  bool contains(const std::string& name) const { return !numbers_of(name).empty(); }
  const Words& by_number() const { return names_; }

  // A name may be one of the synonyms between a class's commas, and have _ or - for a blank. Those
  // and capitals count only where they tell two classes apart. Throws unless one class has that
  // name. `place` says where the name was: "sample 3".
  std::int64_t number_of(const std::string& name, std::string_view place) const;

  // "id2label in config.json"
  const std::string& origin() const { return origin_; }

 private:
  void add(std::string_view number, std::string_view name);
  std::vector<std::int64_t> numbers_of(const std::string& name) const;

  Words names_;
  std::multimap<std::string, std::int64_t> numbers_;  // by each loose form of a name
  std::string origin_;
};

}  // namespace ort_runner
