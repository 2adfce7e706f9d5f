#pragma once

#include <span>

#include "analysis/comparing/output_check.hpp"

// Which output holds a model's answer, and how that meets a label.
namespace ort_runner {

inline constexpr const char* kNamedByFlag = "--scored-output names it";

struct Scoring {
  std::string output;
  std::optional<ScoreKind> kind;  // none where it holds the classes themselves
  std::string reason;
  bool is_known = false;  // from labels or a flag, and not just from its looks
  bool is_language = false;
};

// From the reference's first sample. Throws if there is a label or a name, and no output suits it.
std::optional<Scoring> choose_scoring(std::span<const NamedTensor> outputs, const Tensor* label,
                                      const std::optional<std::string>& named);

// One sample's classes, row by row. Those that are text are numbered as they are met.
class ClassReader {
 public:
  static constexpr std::int64_t kUnlabelled = -100;  // as PyTorch's losses have it
  static constexpr std::int64_t kNoAnswer = std::numeric_limits<std::int64_t>::min();

  explicit ClassReader(Scoring scoring) : scoring_(std::move(scoring)) {}

  std::vector<std::int64_t> answers(const Tensor& output);

  // Throws unless it has one of the output's classes for each of its rows.
  std::vector<std::int64_t> truths(const Tensor& label, const Tensor& output, std::size_t sample);

  std::string text_of(std::int64_t answer) const;
  const Scoring& scoring() const { return scoring_; }

 private:
  std::int64_t number_of(const std::string& text);
  std::int64_t truth_at(const Tensor& label, std::size_t row, const Tensor& output,
                        std::size_t sample);

  Scoring scoring_;
  std::map<std::string, std::int64_t> numbers_;
  Words texts_;
};

bool is_named_for_classes(std::string_view output);

}  // namespace ort_runner
