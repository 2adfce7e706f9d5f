#include "cli/host/host.hpp"

#include <cstdlib>

#include "cli/publish.hpp"
#include "core/error.hpp"
#include "experiment/optimize/delivery.hpp"
#include "model/folder/variants.hpp"
#include "model/model_file.hpp"
#include "platform/file.hpp"
#include "platform/interrupts.hpp"
#include "platform/process.hpp"
#include "render/units.hpp"
#include "spec/hub_name.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

// Not JSON, since a file's name need not be UTF-8.
constexpr std::string_view kBetweenFields = "\x1f";

// By FileRole, for those that are paths.
constexpr auto kRoleNames =
    std::to_array<const char*>({"", "model", "read", "read", "read_if_file", "written",
                                "output_dir", "", "", "suite", "for_helper"});

std::string plan_line(const Words& fields) {
  for (const std::string& field : fields) {
    if (contains(field, "\n") || contains(field, kBetweenFields))
      throw bad_input("the name '{}' has a line break or a separator in it. Rename it.", field);
  }
  return joined(fields, kBetweenFields);
}

bool leaves_a_compiled_model(const Case& measured) {
  const KeyValues& config = measured.session.session_config;
  const auto enabled = config.find("ep.context_enable");
  return enabled != config.end() && enabled->second == "1" && !measured.compiled_model_path &&
         !config.contains("ep.context_file_path");
}

}  // namespace

std::optional<Host> Host::of_this_process(bool is_planning) {
  const char* file = std::getenv("ORT_RUNNER_HOST_ANSWERS");
  if (file == nullptr && !is_planning) return std::nullopt;
  Host host;
  host.is_planning_ = is_planning;
  host.has_posix_shell_ = std::getenv("ORT_RUNNER_HOST_IS_WINDOWS") == nullptr;
  const std::string text = file != nullptr ? read_text(file).value_or("") : "";
  const auto lines = split(text, '\n');
  for (std::size_t i = 0; i + 1 < lines.size(); i += 2) {
    const auto fields = split(lines[i + 1], kBetweenFields.front());
    host.answers_.emplace(lines[i], Words(fields.begin(), fields.end()));
  }
  return host;
}

void Host::tell(const Words& fields) const {
  if (is_planning_) print(plan_line(fields) + '\n');
}

// Empty until ort_device has answered, in which case it plans again.
Words Host::ask(const Words& question) const {
  tell(question);
  const auto answer = answers_.find(plan_line(question));
  if (answer != answers_.end()) return answer->second;
  if (is_planning_) return {};
  throw run_failed("ort_device did not prepare '{}'. Run the command again.", question.back());
}

std::string Host::place_of(const Setting& row, const std::string& path, bool is_in_suite) {
  std::string place = path;
  if (path.starts_with(kOnDevice)) {
    place.erase(0, kOnDevice.size());
  } else if (const Words answer = ask({"path", kRoleNames.at(static_cast<std::size_t>(row.file)),
                                       row.flag, is_in_suite ? "suite" : "", path});
             answer.size() == 2) {
    // Each run writes into a new folder, which the answers do not name so that they stay the same.
    const bool is_written = row.file == FileRole::kWritten || row.file == FileRole::kOutputDir;
    place = is_written ? (started_in_ / answer[0]).lexically_normal().string() : answer[0];
    kinds_[place] = answer[1];
  }
  spellings_[place] = path;
  return place;
}

std::string Host::settled_place_of(const Setting& row, const std::string& path, bool is_in_suite) {
  std::string place = place_of(row, path, is_in_suite);
  if (!kinds_.contains(place) && !path.starts_with(kOnDevice)) throw NotAnswered();
  return place;
}

Words Host::answer_to(const char* what, const std::string& subject, bool is_in_suite) const {
  Words answer = ask({what, is_in_suite ? "suite" : "", subject});
  if (answer.empty()) throw NotAnswered();
  return answer;
}

std::string Host::ask_while_running(const std::string& question,
                                    const std::function<void(double)>& waiting) const {
  const char* mark = std::getenv("ORT_RUNNER_HOST_MARK");
  if (mark == nullptr) throw run_failed("this ort_device is too old to convert models. Update it.");
  const fs::path folder = started_in_.parent_path();
  StagedFile file(folder / "question.json", StagedFile::Holds::kNothingToSweep);
  file.append(question);
  file.move_to(folder / "question.json");
  write_to(Stream::kErr, fmt::format("{}ask\n", mark));
  for (const auto start = Clock::now(); !fs::exists(folder / "answer.json");) {
    waiting(seconds_since(start));
    wait_for_input({}, 0.05);
  }
  const std::string answer = read_word(folder / "answer.json");
  fs::remove(folder / "answer.json");
  return answer;
}

std::string Host::spelling_of(const std::string& place) const {
  if (is_hub_name(place)) return place;
  const auto spelling = spellings_.find(place);
  return spelling != spellings_.end() ? spelling->second : std::string(kOnDevice) + place;
}

void Host::need_first(const std::string& model) const {
  tell({"first", model, std::string(kGenaiConfig)});
}

FolderReader Host::names_on_host(const std::string& model) const {
  return [this, model](const fs::path& folder, std::error_code&) {
    return ask({"names", model, folder.lexically_relative(model).string()});
  };
}

void Host::need_companions(const Case& measured) const {
  const auto kind = kinds_.find(measured.model);
  if (kind == kinds_.end() || kind->second != "folder") return;
  const fs::path graph = graphs_in_folder(measured).front();
  for (const std::string& name :
       companions_in(measured.model, graph, names_on_host(measured.model)))
    tell({"config", measured.model, name});
}

// The choice is made among all that the host's folder holds, though only the chosen files come.
std::vector<fs::path> Host::graphs_in_folder(const Case& measured) const {
  need_first(measured.model);
  std::vector<fs::path> graphs;
  for (const StageFile& stage :
       choose_stages(measured.model, measured.loop, names_on_host(measured.model)).stages)
    graphs.push_back(stage.file);
  return graphs;
}

void Host::need_graph(const std::string& model, const fs::path& graph) const {
  const fs::path folder = graph == model ? graph.parent_path() : fs::path(model);
  const auto need_file = [&](const char* what, const fs::path& file) {
    tell({what, model, file.lexically_relative(folder).string()});
  };
  need_file("graph", graph);
  for (const fs::path& file : configs_describing(graph)) need_file("config", file);
  std::vector<ModelFile> external_data;
  try {
    external_data = external_data_of(graph.string());
  } catch (const Error&) {
    return;  // It has not come yet, or the run will say what is wrong with it.
  }
  for (const ModelFile& file : external_data) need_file("data", file.path);
}

void Host::need(const Case& measured) const {
  tell({"uses", measured.session.provider});
  if (!measured.runtime.tract_dylib) tell({"uses", measured.runtime.engine});
  if (leaves_a_compiled_model(measured)) {
    tell({"warning",
          "ep.context_enable=1 leaves the compiled model on the device. Give "
          "--compiled-model-path FILE to bring it back."});
  }
  const auto kind = kinds_.find(measured.model);
  if (kind == kinds_.end() || kind->second.empty()) return;
  for (const fs::path& graph : kind->second == "folder" ? graphs_in_folder(measured)
                                                        : std::vector<fs::path>{measured.model}) {
    if (is_planning_) {
      need_graph(measured.model, graph);
    } else if (std::error_code absent; !fs::exists(graph, absent)) {
      // The rest of its folder could pass for a whole model.
      throw bad_input("the model's file '{}' did not reach the device. Copy it into '{}'.",
                      graph.filename().string(), spelling_of(measured.model));
    }
  }
}

}  // namespace ort_runner
