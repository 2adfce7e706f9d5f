#pragma once

#include <optional>
#include <span>
#include <string>

#include "analysis/comparing/outputs/channels.hpp"

// What an output says lies in how it varies. Beside a large offset, all of that is a small error.
namespace ort_runner {

// Says so if the case does not follow the reference around its mean, or around those of its
// channels. `is_ranked` says that it holds class scores, whose winners are checked too.
std::optional<std::string> damage_to_variation(const ChannelSums& whole,
                                               std::span<const Division> divisions, bool is_ranked);

// Notices a case that gives one answer to all data sets.
class Answers {
 public:
  void add(const Tensor& reference, const Tensor& actual);
  std::optional<std::string> damage(const ChannelSums& whole) const;

 private:
  std::optional<std::pair<std::size_t, std::size_t>> first_hashes_;
  bool reference_varies_ = false;
  bool case_varies_ = false;
};

}  // namespace ort_runner
