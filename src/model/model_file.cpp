#include "model/model_file.hpp"

#include <filesystem>
#include <map>

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "model/parsed_model.hpp"
#include "platform/file.hpp"
#include "platform/file_watch.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

ParsedModel parse_file(const std::string& path, const MappedFile& file) {
  const std::string_view bytes = file.bytes();
  try {
    return parse_model(bytes, release_pages_behind(file));
  } catch (const Malformed& problem) {
    if (const auto advice = foreign_file_advice(bytes)) {
      throw bad_input("'{}' is {}", path, *advice);
    }
    throw bad_input(
        "'{}' is truncated, damaged or not an ONNX model: {} ({} bytes in all). Download or export "
        "it again.",
        path, problem.what(), bytes.size());
  }
}

// External data lies beside a link to the model in a Hugging Face cache, and beside the link's
// target where someone linked the model alone.
fs::path path_to_load(const std::string& given, const ParsedModel& model) {
  fs::path path = fs::absolute(given);
  if (model.external_sizes.empty()) return path;
  const auto has_data = [&](const fs::path& candidate) {
    std::error_code unreadable;
    return fs::exists(candidate.parent_path() / model.external_sizes.begin()->first, unreadable);
  };
  return !has_data(path) && has_data(fs::canonical(path)) ? fs::canonical(path) : path;
}

// With its files filled in. Its views are of a file that is no longer mapped.
ParsedModel parse_path(const std::string& path) {
  const MappedFile file(path, "model");
  ParsedModel parsed = parse_file(path, file);
  const fs::path loaded = path_to_load(path, parsed);
  parsed.info.file = {loaded.string(), file.bytes().size()};
  for (const auto& [location, size] : parsed.external_sizes) {
    parsed.info.external_data.push_back({(loaded.parent_path() / location).string(), size});
  }
  return parsed;
}

}  // namespace

ModelInfo read_model(const std::string& path) {
  static std::map<std::pair<fs::path, FileVersion>, std::weak_ptr<const ModelInfo>> in_use;
  watch_file(path, "model");
  std::error_code unreadable;  // opening the file explains it
  std::weak_ptr<const ModelInfo>& known =
      in_use[{fs::absolute(path, unreadable), version_of(path).value_or(FileVersion())}];
  std::shared_ptr<const ModelInfo> original = known.lock();
  if (!original) known = original = std::make_shared<const ModelInfo>(model_info(parse_path(path)));
  ModelInfo copy = *original;
  copy.graph = {original, original->graph.get()};  // so that every copy keeps the original alive
  return copy;
}

std::vector<ModelFile> external_data_of(const std::string& path) {
  return parse_path(path).info.external_data;
}

void check_external_data(ModelInfo& model) {
  for (ModelFile& data : model.external_data) {
    watch_file(data.path, "external data file");
    std::error_code error;
    const std::uint64_t size = fs::file_size(data.path, error);
    if (error) {
      throw bad_input(
          "the model keeps weights in the external data file '{}', which is missing ({}). Copy "
          "that file along with the model, under the same name.",
          data.path, error.message());
    }
    if (!is_readable(data.path)) {
      throw bad_input("cannot read the external data file '{}': {}. Check its permissions.",
                      data.path, system_reason());
    }
    if (size < data.size_bytes) {
      const MappedFile file(data.path, "external data file");
      if (const auto advice = foreign_file_advice(file.bytes()); advice && size < 1024) {
        throw bad_input("the external data file '{}' is {}", data.path, *advice);
      }
      throw bad_input(
          "the external data file '{}' is truncated: it has {} bytes and the model needs {}. "
          "Download or export it again.",
          data.path, size, data.size_bytes);
    }
    data.size_bytes = size;
  }
}

}  // namespace ort_runner
