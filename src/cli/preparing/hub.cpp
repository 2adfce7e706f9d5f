#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/host/host.hpp"
#include "cli/preparing/helper.hpp"
#include "cli/preparing/preparing.hpp"
#include "core/error.hpp"
#include "model/folder/config_file.hpp"
#include "model/folder/variants.hpp"
#include "model/model_file.hpp"
#include "spec/hub_name.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

class HubFetch {
 public:
  HubFetch(Case& measured, const Options& options)
      : measured_(measured),
        options_(options),
        typed_(measured.model),
        name_(parse_hub_name(typed_)) {}

  void run() {
    const Json listing = ask({}, name_.revision);
    commit_ = listing.at("commit");
    names_ = listing.at("names").get<std::set<std::string>>();
    const bool is_file = names_.contains(name_.path);
    const Words graphs = is_file ? Words{name_.path} : chosen_graphs();
    Words files = graphs;
    for (const std::string& graph : graphs) {
      for (const fs::path& config : configs_describing(graph)) {
        if (names_.contains(config.generic_string())) files.push_back(config.generic_string());
      }
    }
    fetch(files);
    const fs::path root = is_file ? fs::path(name_.path).parent_path() : fs::path(name_.path);
    const fs::path here =
        is_file ? fs::path(measured_.model).parent_path() : fs::path(measured_.model);
    need_on_device();
    // Only a graph says which files hold its weights.
    Words weights;
    for (const std::string& graph : graphs) {
      const fs::path copy = here / fs::path(graph).lexically_relative(root);
      for (const ModelFile& data : external_data_of(copy.string())) {
        const fs::path inside = fs::path(data.path).lexically_relative(fs::absolute(here));
        weights.push_back((root / inside).lexically_normal().generic_string());
      }
    }
    std::erase_if(weights, [&](const std::string& file) { return !names_.contains(file); });
    if (!weights.empty()) fetch(weights);
    measured_.hub = {name_.without_revision(), commit_};
  }

 private:
  Json ask(const Words& files, const std::optional<std::string>& revision) const {
    return ask_helper(
        {{"action", "hub"}, {"repo", name_.repository}, {"revision", revision}, {"files", files}},
        "fetching " + name_.repository, options_);
  }

  void fetch(const Words& files) {
    const std::string snapshot = ask(files, commit_).at("folder");
    measured_.model = place_of_helpers(name_.path.empty() ? snapshot : snapshot + "/" + name_.path,
                                       FileRole::kModel, options_);
  }

  void need_on_device() const {
    if (options_.host != nullptr) options_.host->need(measured_);
  }

  // The choice is made among all that the repository holds, as if it were a folder.
  Words chosen_graphs() {
    const std::string prefix = name_.path.empty() ? "" : name_.path + "/";
    if (names_below(prefix).empty()) {
      const auto meant = close_name(name_.path, {names_.begin(), names_.end()});
      throw bad_input("the repository {} has no '{}'. {}", name_.repository, name_.path,
                      meant ? fmt::format("Did you mean '{}'?", *meant) : "Check the path.");
    }
    // That file names the stages, so it must be here to be read.
    const std::string config = prefix + std::string(kGenaiConfig);
    if (names_.contains(config)) {
      fetch({config});
      if (options_.host != nullptr) options_.host->need_first(measured_.model);
    }
    const std::string folder = measured_.model;
    const auto in_repository = [&](const fs::path& path) {
      const std::string below = with_slashes(path.string()).substr(folder.size());
      return prefix + below.substr(std::min(below.find_first_not_of('/'), below.size()));
    };
    const auto names_in = [&](const fs::path& path, std::error_code&) {
      const std::string inside = in_repository(path);
      return names_below(inside.empty() || inside.ends_with('/') ? inside : inside + "/");
    };
    Words graphs;
    for (const StageFile& stage : choose_stages(folder, measured_.loop, names_in).stages)
      graphs.push_back(in_repository(stage.file));
    return graphs;
  }

  Words names_below(const std::string& prefix) const {
    std::set<std::string> found;
    for (const std::string& name : names_) {
      if (!name.starts_with(prefix)) continue;
      const std::size_t slash = name.find('/', prefix.size());
      found.insert(
          name.substr(0, slash == std::string::npos ? slash : slash + 1).substr(prefix.size()));
    }
    return {found.begin(), found.end()};
  }

  Case& measured_;
  const Options& options_;
  std::string typed_;
  HubName name_;
  std::string commit_;
  std::set<std::string> names_;
};

}  // namespace

void fetch_model(Case& measured, const Options& options) {
  if (is_hub_name(measured.model)) HubFetch(measured, options).run();
}

}  // namespace ort_runner
