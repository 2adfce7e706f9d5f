#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/json.hpp"
#include "inputs/labels/box_labels.hpp"
#include "inputs/labels/file_names.hpp"
#include "inputs/labels/label_folder.hpp"

namespace ort_runner {
namespace {

// An id is a number or a text, and sorts as that.
template <class T>
using ByCocoId = std::map<Json, T>;

class CocoReader {
 public:
  CocoReader(const std::string& path, const LabelledData& data)
      : path_(path), data_(data), json_(Json::parse(label_text_in(path))) {
    for (const char* key : {"images", "annotations", "categories"}) {
      if (json_.contains(key) && json_.at(key).is_array()) continue;
      throw bad_input(
          "'{}' is JSON, but has no list of '{}'. Give COCO's annotations, or a table with a row "
          "for each sample.",
          path, key);
    }
  }

  std::unique_ptr<BoxLabels> read() && {
    find_pictures();
    for (const Json& category : json_.at("categories"))
      categories_[category.at("id")].name = trim(category.value("name", ""));
    for (const Json& one : json_.at("annotations")) {
      if (!samples_.contains(one.at("image_id"))) continue;
      if (!categories_.contains(one.at("category_id"))) {
        throw bad_input("'{}' has a box of the category {}, which it does not list. Add it.", path_,
                        one_line_json(one.at("category_id")));
      }
      categories_[one.at("category_id")].is_used = true;
    }
    const std::string numbering = number_categories();
    for (const Json& one : json_.at("annotations")) {
      const auto sample = samples_.find(one.at("image_id"));
      if (sample == samples_.end()) continue;
      const auto [left, top, width, height] = one.at("bbox").get<std::array<double, 4>>();
      const Json crowd = one.value("iscrowd", Json(0));
      const Json& id = one.at("category_id");
      const std::int64_t number = categories_.at(id).number;
      labels_->pictures[sample->second].objects.push_back(
          {number,
           id.is_number_integer() ? id.get<std::int64_t>() : number,
           {left, top, left + width, top + height},
           crowd == 1 || crowd == true});
    }
    const std::size_t listed = json_.at("images").size();
    labels_->origin = fmt::format(
        "COCO's boxes in '{}'{}; its categories are the model's classes {}", path_,
        listed > data_.samples ? fmt::format(", for {} of its {} pictures", data_.samples, listed)
                               : "",
        numbering);
    return std::move(labels_);
  }

 private:
  struct Category {
    std::string name;
    bool is_used = false;
    std::int64_t number = 0;
  };

  void find_pictures() {
    const Json& images = json_.at("images");
    Words listed;
    for (const Json& image : images) listed.push_back(image.value("file_name", ""));
    if (data_.files.empty() && listed.size() != data_.samples) {
      throw bad_input(
          "'{}' lists {}, but the data has {}, without names. Give --data the pictures themselves.",
          path_, count_text(listed.size(), "picture"), count_text(data_.samples, "sample"));
    }
    const FileNames names(data_.files.empty() ? Words() : listed);
    for (std::size_t sample = 0; sample < data_.samples; ++sample) {
      const std::vector<std::size_t> found =
          data_.files.empty() ? std::vector{sample} : names.samples_named(data_.files[sample]);
      if (found.size() != 1) {
        throw bad_input("'{}' lists {} called '{}'. {}", path_, count_text(found.size(), "picture"),
                        data_.files[sample],
                        found.empty() ? "Add it to 'images', or take it out of the data."
                                      : "Give each 'file_name' its folder.");
      }
      const Json& image = images.at(found.front());
      if (!samples_.emplace(image.at("id"), sample).second) {
        throw bad_input(
            "two samples, of which one is '{}', have the id {} in '{}'. Give each its own.",
            listed[found.front()], one_line_json(image.at("id")), path_);
      }
      labels_->pictures.push_back({.name = listed[found.front()],
                                   .width = image.value("width", 0.0),
                                   .height = image.value("height", 0.0)});
    }
    std::size_t order = 0;
    for (const auto& [id, sample] : samples_) labels_->pictures[sample].order = order++;
  }

  // Returns how.
  std::string number_categories() {
    const ClassNames& classes = data_.classes;
    std::int64_t place = 0;
    std::size_t named = 0;
    std::size_t named_in_place = 0;
    bool are_all_named = true;
    for (auto& [id, category] : categories_) {
      category.number = place++;
      are_all_named &= !category.is_used || classes.contains(category.name);
      if (!classes.contains(category.name)) continue;
      ++named;
      named_in_place += classes.number_of(category.name, "a box") == category.number ? 1 : 0;
    }
    // "LABEL_0" and "class0" are what exporters put where they know no name.
    const bool has_no_names =
        classes.empty() || classes.contains("LABEL_0") || classes.contains("class0");
    if (named == 0 && has_no_names) {
      labels_->has_second_numbers = true;
      return "by their order or by their ids, whichever the reference's boxes fit";
    }
    // Some models spell a few of COCO's names otherwise: "sofa" for "couch".
    if (!are_all_named && named_in_place == named && named * 2 > categories_.size())
      return "by their order, as most of their names show";
    for (auto& [id, category] : categories_) {
      if (category.is_used)
        category.number = classes.number_of(category.name, fmt::format("a box in '{}'", path_));
    }
    return "by their names";
  }

  const std::string& path_;
  const LabelledData& data_;
  Json json_;
  ByCocoId<std::size_t> samples_;
  ByCocoId<Category> categories_;
  std::unique_ptr<BoxLabels> labels_ = std::make_unique<BoxLabels>();
};

}  // namespace

std::unique_ptr<LabelSource> read_coco_labels(const std::string& path, const LabelledData& data) {
  try {
    return CocoReader(path, data).read();
  } catch (const Json::exception& problem) {
    const std::string_view why = problem.what();
    throw bad_input("cannot read COCO's annotations from '{}': {}. Export them again.", path,
                    why.substr(why.find(' ') + 1));
  }
}

}  // namespace ort_runner
