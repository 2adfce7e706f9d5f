#include "model/model_file.hpp"

#include <filesystem>

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "model/file_kind.hpp"
#include "model/parsed_model.hpp"
#include "platform/file.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

// The kernel maps the neighbours of each page that is read, which adds up in a large file.
constexpr std::size_t kReleaseEvery = std::size_t{4} << 20;

template <class Parse>
auto parse(const std::string& path, const MappedFile& file, const Parse& parse_bytes) {
  const std::string_view bytes = file.bytes();
  std::size_t released = 0;
  const auto release_behind = [&](std::size_t position) {
    if (position < released + kReleaseEvery) return;
    file.release_pages();
    released = position;
  };
  try {
    return parse_bytes(bytes, release_behind);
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

}  // namespace

ModelInfo read_model(const std::string& path) {
  const MappedFile file(path, "model");
  ParsedModel parsed = parse(path, file, [](std::string_view bytes, const auto& passed) {
    return is_ort_format(bytes) ? parse_ort(bytes) : parse_onnx(bytes, passed);
  });
  const fs::path loaded = path_to_load(path, parsed);
  parsed.info.file = {loaded.string(), file.bytes().size()};
  for (const auto& [location, size] : parsed.external_sizes) {
    parsed.info.external_data.push_back({(loaded.parent_path() / location).string(), size});
  }
  parsed.info.graph = std::make_shared<const Graph>(read_graph(path));
  return std::move(parsed.info);
}

Graph read_graph(const std::string& path) {
  const MappedFile file(path, "model");
  return parse(path, file, [](std::string_view bytes, const auto& passed) {
    return is_ort_format(bytes) ? parse_ort_graph(bytes, passed) : parse_onnx_graph(bytes, passed);
  });
}

void check_external_data(ModelInfo& model) {
  for (ModelFile& data : model.external_data) {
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
