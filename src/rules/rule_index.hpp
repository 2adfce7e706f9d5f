#pragma once

#include <initializer_list>
#include <span>
#include <unordered_map>

#include "core/text.hpp"
#include "rules/facts.hpp"

namespace ort_runner {

// Finds an operator's rule in some tables.
template <class Function>
class RuleIndex {
 public:
  RuleIndex(std::initializer_list<std::span<const Rule<Function>>> tables) {
    for (const auto table : tables) {
      for (const Rule<Function>& rule : table) {
        for (const std::string_view op : split(rule.ops, ' ')) rules_.emplace(op, rule.apply);
      }
    }
  }

  // Null if it has none. The runtime's own twin of a standard operator shares that one's rule.
  Function* find(std::string_view op) const {
    auto found = rules_.find(op);
    if (found == rules_.end() && op.starts_with("ms.")) found = rules_.find(op.substr(3));
    return found == rules_.end() ? nullptr : found->second;
  }

 private:
  std::unordered_map<std::string_view, Function*> rules_;
};

}  // namespace ort_runner
