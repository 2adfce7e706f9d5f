#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What one cell of a table of labels says.
namespace ort_runner {

// With a decimal point or a decimal comma.
std::optional<double> number_in_cell(std::string cell);

// One number, or a list such as "[0, 1, 0]" or "0 1 0". Empty for other text.
std::vector<double> numbers_in_cell(const std::string& cell);

// 1 or 0, or True or False as pandas writes a one-hot row.
std::optional<bool> mark_in_cell(const std::string& cell);

// The later in this list, the likelier that its column has the labels.
enum class Heading : std::uint8_t {
  kPrediction,  // "pred", "model_label"
  kOther,
  kQualified,  // "fine_label", "resnet_label", "y"
  kLabel,      // "label", "ClassId"
  kTruth,      // "actual", "y_true"
};
Heading heading_in_cell(const std::string& cell);

// As "fine_label" and "true_species" do, while "label_source" and "target_size" head something
// else.
bool heads_a_kind_of_label(const std::string& cell);

// "score" may head a model's confidence, but as well a rating that is the truth.
bool heads_scores(const std::string& cell);

// "id", "image_id", "row"
bool heads_sample_numbers(const std::string& cell);

// "file", "image_url", "id"
bool heads_sample_names(const std::string& cell);

// "y", "Roi.Y1"
bool mentions_an_axis(const std::string& cell);

}  // namespace ort_runner
