#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/error.hpp"
#include "inputs/labels/box_labels.hpp"
#include "inputs/labels/cells.hpp"
#include "inputs/labels/label_folder.hpp"

namespace ort_runner {
namespace {

// "class x y width height", with or without keypoints after it, or "class x y x y x y ...".
std::optional<BoxLabels::Object> yolo_object_in(std::string line) {
  // Labelling tools let a box reach a little beyond its picture.
  constexpr double kMostShare = 1.5;
  std::ranges::replace(line, '\t', ' ');
  const std::vector<double> cells = numbers_in_cell(line);
  if (cells.size() < 5 || cells[0] < 0 || cells[0] > 1e9 || cells[0] != std::floor(cells[0]))
    return std::nullopt;
  const auto is_share = [](double cell) { return std::abs(cell) <= kMostShare; };
  if (!std::all_of(cells.begin() + 1, cells.begin() + 5, is_share)) return std::nullopt;
  BoxLabels::Object object{.number = static_cast<std::int64_t>(cells[0])};
  const bool is_outline = cells.size() > 5 && cells.size() % 2 == 1 &&
                          std::all_of(cells.begin() + 1, cells.end(), is_share);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const double reach = is_outline ? 0 : cells[3 + axis] / 2;
    double& low = object.edges.at(axis) = cells[1 + axis] - reach;
    double& high = object.edges.at(2 + axis) = cells[1 + axis] + reach;
    for (std::size_t i = 1 + axis; is_outline && i < cells.size(); i += 2) {
      low = std::min(low, cells[i]);
      high = std::max(high, cells[i]);
    }
  }
  return object;
}

// The model's number for each line of a classes.txt. Empty unless it has all of those names.
std::vector<std::int64_t> listed_yolo_classes(const Words& files, const ClassNames& classes) {
  const auto list = std::ranges::find(files, "classes.txt", [](const std::string& file) {
    return lower_case(std::filesystem::path(file).filename().string());
  });
  const std::string text = list == files.end() ? "" : label_text_in(*list);
  std::vector<std::int64_t> numbers;
  for (const std::string_view name : label_lines_of(trim(text))) {
    if (!classes.contains(std::string(name))) return {};
    numbers.push_back(classes.number_of(std::string(name), fmt::format("a line of '{}'", *list)));
  }
  return numbers;
}

}  // namespace

std::unique_ptr<LabelSource> read_yolo_labels(const std::string& folder, const LabelledData& data) {
  const LabelFolder files(folder, data);
  const auto missing = static_cast<std::size_t>(std::ranges::count(files.of_samples, ""));
  if (missing == data.samples) {
    throw bad_input(
        "no .txt file in '{}' has the name of a sample, such as '{}'. Give the folder that has "
        "YOLO's labels for these pictures.",
        folder, data.files.front());
  }
  const std::vector<std::int64_t> listed = listed_yolo_classes(files.others, data.classes);
  auto labels = std::make_unique<BoxLabels>();
  labels->is_in_shares = true;
  for (const std::string& file : files.of_samples) {
    BoxLabels::Picture picture{.name = file, .order = labels->pictures.size()};
    const std::string text = file.empty() ? "" : label_text_in(file);
    std::size_t number = 0;
    for (const std::string_view line : label_lines_of(text)) {
      ++number;
      if (line.empty()) continue;
      auto object = yolo_object_in(std::string(line));
      if (!object || (!listed.empty() && object->number >= std::ssize(listed))) {
        throw bad_input(
            "line {} of '{}' is no label of YOLO's. It should have the number of a class, and then "
            "the centre, width and height of a box as shares of the picture: '0 0.5 0.5 0.2 0.3'.",
            number, file);
      }
      if (!listed.empty()) object->number = listed[static_cast<std::size_t>(object->number)];
      picture.objects.push_back(*object);
    }
    labels->pictures.push_back(std::move(picture));
  }
  labels->origin = fmt::format(
      "YOLO's boxes in '{}'{}{}", folder, listed.empty() ? "" : ", by the names in its classes.txt",
      missing == 0 ? ""
                   : fmt::format("; no file there, and so no object, for {}",
                                 count_text(missing, "picture")));
  return labels;
}

}  // namespace ort_runner
