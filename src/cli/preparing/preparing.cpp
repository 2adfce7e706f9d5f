#include "cli/preparing/preparing.hpp"

#include <algorithm>
#include <filesystem>

#include "cli/command_line.hpp"
#include "cli/host/host.hpp"
#include "cli/preparing/data_request.hpp"
#include "cli/preparing/helper.hpp"
#include "experiment/accuracy/streams.hpp"
#include "experiment/prepare.hpp"
#include "inputs/samples/data_paths.hpp"
#include "model/folder/listing.hpp"
#include "platform/file.hpp"
#include "spec/settings.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

// A timed run passes over all its samples once, so these keep it as long as one without data.
constexpr std::size_t kTimedSamples = 100;
constexpr std::size_t kTimedPrompts = 6;
constexpr std::size_t kTimedRecordings = 10;
constexpr std::int64_t kMostTimedSamples = 1000;

// optimize times many files, and judges their answers on other samples.
std::size_t few_samples_of(const Plan& plan) {
  constexpr std::size_t kFewSamples = 12;
  constexpr std::size_t kFewRecordings = 2;
  if (!takes_prompts(plan)) return takes_chunks(plan) ? kFewRecordings : kFewSamples;
  return plan.files.stages.front().role == StageRole::kEncoder ? kFewRecordings : 1;
}

std::size_t timed_samples_of(const Plan& plan, Command command) {
  const Schedule& schedule = plan.schedule();
  if (command == kOptimize) return few_samples_of(plan);
  if (takes_chunks(plan)) return kTimedRecordings;
  if (schedule.length_is_given && schedule.iterations)
    return static_cast<std::size_t>(std::min(*schedule.iterations, kMostTimedSamples));
  return takes_prompts(plan) ? kTimedPrompts : kTimedSamples;
}

bool is_for_helper(const std::string& path, const Options& options) {
  if (options.host != nullptr && path.starts_with(kOnDevice)) return false;
  std::error_code unreadable;
  Words names;
  if (options.host != nullptr) {
    names = options.host->answer_to("holds", path, options.is_in_suite);
    if (names.front() != "folder") return names.front() == "file" && file_needs_preparing(path);
    names.erase(names.begin());
  } else if (is_folder(path)) {
    names = names_in_folder(path, unreadable);
  } else {
    return fs::exists(path, unreadable) && file_needs_preparing(path);
  }
  // Labels may be an array among pictures.
  if (const auto& labels = options.accuracy.labels; labels && names.size() > 1)
    std::erase(names, fs::path(*labels).filename().string());
  return needs_preparing(names);
}

bool is_for_helper(const Words& paths, const Options& options) {
  const auto count = std::ranges::count_if(
      paths, [&](const std::string& path) { return is_for_helper(path, options); });
  if (count == 0 || count == std::ssize(paths)) return count > 0;
  throw bad_input(
      "some of --data {} are tensors or missing, and some must be prepared. Give one kind.",
      list_text(paths));
}

void refuse_preparing_flags(const Case& measured) {
  for (const auto& [row, values] : given_settings({.preparing = measured.preparing})) {
    throw bad_input("{} is for pictures, sound or text, and {}. Leave it out.", row.flag,
                    measured.inputs.data.empty() ? "there is no --data" : "--data holds tensors");
  }
}

// A converted copy that lies alone says nothing, so it takes what the first model does.
bool states_own_preparation(const Plan& plan, const Plan& first) {
  if (plan.measured.preparing != first.measured.preparing) return true;
  const fs::path graph = plan.files.stages.front().model.file.path;
  const fs::path theirs = first.files.stages.front().model.file.path;
  return graph.parent_path() != theirs.parent_path() &&
         std::ranges::any_of(configs_describing(graph), [](const fs::path& file) {
           std::error_code absent;
           return fs::exists(file, absent);
         });
}

std::string prepared_folder(const Json& request, const Options& options) {
  return place_of_helpers(ask_helper(request, "preparing the data", options).at("folder"),
                          FileRole::kRead, options);
}

// Whether one sample comes out the same, or the second model does not say how it should.
bool prepare_alike(Json first, const Json& second, const Options& options) {
  const auto first_sample = [&] {
    return read_text(data_paths({prepared_folder(first, options)}).front());
  };
  first["most"] = 1;
  const auto theirs = first_sample();
  for (const char* key : {"model", "metadata", "outputs", "flags"}) first[key] = second.at(key);
  try {
    return first_sample() == theirs;
  } catch (const Error& error) {
    if (error.cause() != Cause::kBadInput) throw;
    return true;
  }
}

// Every case gets the same files. It also gets the same tensors, unless it needs others.
void prepare_data(const std::vector<LabelledCase>& cases, std::vector<Plan>& plans,
                  const Options& options) {
  const Json first = data_request(plans.front(), options);
  const std::string shared = prepared_folder(first, options);
  Words folders{shared};
  for (std::size_t i = 1; i < plans.size(); ++i) {
    Json own = data_request(plans[i], options);
    const bool is_alike =
        !states_own_preparation(plans[i], plans.front()) || prepare_alike(first, own, options);
    if (!is_alike && options.command == kAccuracy) {
      throw bad_input(
          "'{}' prepares the data in another way than '{}', so the same tensors would wrong one "
          "of them. Accuracy is for copies of one model. To prepare for all in one way, give "
          "--processor or --preprocess.",
          cases[i].label, cases.front().label);
    }
    const bool shares = options.command == kAccuracy || own.at("inputs") == first.at("inputs") ||
                        can_take_prepared(own, shared);
    if (is_alike) own["model"] = first.at("model");
    folders.push_back(is_alike && shares ? shared : prepared_folder(own, options));
  }
  for (std::size_t i = 0; i < plans.size(); ++i) {
    Case& measured = plans[i].measured;
    measured.loop.stream = takes_chunks(plans[i]);
    measured.inputs.archives = {folders[i]};
  }
}

void take_tensors(Plan& plan, const Options& options) {
  InputSettings& inputs = plan.measured.inputs;
  refuse_preparing_flags(plan.measured);
  const Setting row{.flag = "--data", .file = FileRole::kRead};
  // --inputs is more of the data only for accuracy.
  Words paths;
  for (const std::string& path : inputs.data) {
    paths.push_back(options.host != nullptr
                        ? options.host->settled_place_of(row, path, options.is_in_suite)
                        : path);
  }
  inputs.archives.insert(inputs.archives.begin(), paths.begin(), paths.end());
  if (options.command != kAccuracy) plan.measured.loop.stream |= streams_unasked(plan);
}

}  // namespace

std::vector<LabelledCase> made_ready(std::vector<LabelledCase> cases, const Options& options) {
  for (LabelledCase& one : cases) fetch_model(one.measured, options);
  const Words& data = options.measured.inputs.data;
  if (data.empty()) {
    for (const LabelledCase& one : cases) refuse_preparing_flags(one.measured);
    return cases;
  }
  const bool needs_helper = is_for_helper(data, options);
  std::vector<Plan> plans;
  for (const LabelledCase& one : cases) {
    if (!one.measured.inputs.archives.empty() && (needs_helper || options.command != kAccuracy))
      throw bad_input("--data and --inputs both give the inputs. Keep one.");
    Plan& plan = plans.emplace_back(Plan{.measured = one.measured});
    read_files(plan);
    if (options.command != kAccuracy)
      plan.measured.inputs.most_samples = timed_samples_of(plans.front(), options.command);
    if (!needs_helper) take_tensors(plan, options);
  }
  if (needs_helper) prepare_data(cases, plans, options);
  for (std::size_t i = 0; i < cases.size(); ++i) cases[i].measured = plans[i].measured;
  return cases;
}

Case made_ready(const Case& measured, const Options& options) {
  return made_ready({{.measured = measured}}, options).front().measured;
}

}  // namespace ort_runner
