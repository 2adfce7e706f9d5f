#include "inputs/labels/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "core/text.hpp"
#include "inputs/sizes/name_words.hpp"

namespace ort_runner {
namespace {

constexpr std::string_view kTruthWords = "truth,true,gt,groundtruth,actual,gold,expected";
constexpr std::string_view kLabelWords =
    "label,labels,labelid,class,classes,classid,target,targets,category,answer,annotated,"
    "annotation";
constexpr std::string_view kPredictionWords =
    "pred,preds,predict,predicted,prediction,predictions,hat,score,prob,probability,confidence,"
    "guess,guessed,inferred,estimated,detected,logit,logits,argmax";
constexpr std::string_view kNumberWords = "id,ids,idx,index,no,nr,num,number";

bool has_only(const std::string& words, std::string_view wanted) {
  return std::ranges::all_of(split(trim(words), ' '), [&](std::string_view word) {
    return has_any(fmt::format(" {} ", word), wanted);
  });
}

}  // namespace

std::optional<double> number_in_cell(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  if (cell.empty() || cell.find_first_not_of("0123456789+-.eE") != std::string::npos)
    return std::nullopt;
  char* end = nullptr;
  const double number = std::strtod(cell.c_str(), &end);
  return *end == '\0' ? std::optional(number) : std::nullopt;
}

std::vector<double> numbers_in_cell(const std::string& cell) {
  if (const auto number = number_in_cell(cell)) return {*number};
  std::string list = cell;
  std::ranges::replace_if(list, [](char c) { return contains("[](),\r\n", {&c, 1}); }, ' ');
  std::vector<double> numbers;
  for (const std::string_view word : split(list, ' ')) {
    const auto number = number_in_cell(std::string(word));
    if (number) numbers.push_back(*number);
    if (!number && !word.empty()) return {};
  }
  return numbers;
}

std::optional<bool> mark_in_cell(const std::string& cell) {
  if (const auto number = number_in_cell(cell))
    return *number == 0 || *number == 1 ? std::optional(*number == 1) : std::nullopt;
  const std::string word = lower_case(cell);
  return word == "true" || word == "false" ? std::optional(word == "true") : std::nullopt;
}

Heading heading_in_cell(const std::string& cell) {
  const std::string words = words_of(cell);
  // "model_label" is a model's answer, but "car_model" may be the class.
  const bool is_of_a_model =
      has_any(words, "model") && (words == " model " || has_any(words, kLabelWords) ||
                                  has_any(words, "output,out,result,top"));
  if (is_of_a_model || has_any(words, kPredictionWords)) return Heading::kPrediction;
  const bool says_truth = has_any(words, kTruthWords);
  if (says_truth || has_any(words, kLabelWords)) {
    if (!has_only(words, fmt::format("{},{},{},ground,y", kTruthWords, kLabelWords, kNumberWords)))
      return Heading::kQualified;
    return says_truth ? Heading::kTruth : Heading::kLabel;
  }
  // With a digit or another word, it is a coordinate: "y1", "Roi.Y1", "y_min".
  const bool is_y = has_any(words, "y") && has_only(words, "y,test,train,val,valid,dev") &&
                    cell.find_first_of("0123456789") == std::string::npos;
  return is_y ? Heading::kQualified : Heading::kOther;
}

bool heads_a_kind_of_label(const std::string& cell) {
  const std::string words = words_of(cell);
  const std::string last = fmt::format(" {} ", split(trim(words), ' ').back());
  return has_any(words, kTruthWords) || has_any(last, kLabelWords);
}

bool heads_scores(const std::string& cell) {
  const std::string words = words_of(cell);
  return has_any(words, "score") && !has_any(words, "model,pred,predicted,prediction,confidence");
}

bool heads_sample_numbers(const std::string& cell) {
  return has_only(words_of(cell), fmt::format("{},row,sample,image,img,file", kNumberWords));
}

bool heads_sample_names(const std::string& cell) {
  constexpr std::string_view kNameWords =
      "name,file,filename,fname,path,filepath,url,uri,sample,image,img,photo,picture,audio,clip";
  return has_only(words_of(cell), fmt::format("{},{}", kNameWords, kNumberWords));
}

bool mentions_an_axis(const std::string& cell) { return has_any(words_of(cell), "x,y"); }

}  // namespace ort_runner
