#include "inputs/samples/prepared.hpp"

#include <filesystem>

#include "core/error.hpp"
#include "core/json.hpp"
#include "platform/file.hpp"

namespace ort_runner {
namespace {

template <class T>
std::optional<T> if_stated(const Json& object, const char* key) {
  return object.value(key, Json()).get<std::optional<T>>();
}

PreparedSample prepared_sample(const Json& entry, const std::filesystem::path& folder) {
  const auto path_of = [&](const char* key) {
    const auto name = if_stated<std::string>(entry, key);
    return name ? std::optional((folder / *name).string()) : std::nullopt;
  };
  PreparedSample sample{.file = (folder / entry.at("file").get<std::string>()).string(),
                        .source = entry.at("source"),
                        .folder = if_stated<std::string>(entry, "class"),
                        .label = if_stated<std::string>(entry, "label"),
                        .mask = path_of("mask"),
                        .notes = {.picture = path_of("picture"),
                                  .text = if_stated<std::string>(entry, "text"),
                                  .media_ms = if_stated<double>(entry, "media_ms")}};
  if (const Json framing = entry.value("framing", Json()); !framing.is_null()) {
    sample.notes.framing = {framing.at("width"),   framing.at("height"),   framing.at("scale_x"),
                            framing.at("scale_y"), framing.at("offset_x"), framing.at("offset_y")};
  }
  return sample;
}

}  // namespace

std::optional<Prepared> read_prepared(const Words& paths) {
  if (paths.size() != 1) return std::nullopt;
  const std::filesystem::path folder = paths.front();
  const Json manifest =
      Json::parse(read_text(folder / "manifest.json").value_or(""), nullptr, false);
  // A folder of the user's tensors may have a file of that name too.
  if (!manifest.contains("how") || !manifest.contains("samples")) return std::nullopt;
  try {
    Prepared prepared{.data = {.kind = manifest.at("kind"),
                               .preparation = manifest.at("how").get<std::string>(),
                               .found = manifest.at("found"),
                               .used = manifest.at("samples").size(),
                               .passed_over = manifest.at("passed_over"),
                               .passed_over_names = manifest.at("passed_over_names")},
                      .notes = manifest.at("notes"),
                      .chunk_ms = if_stated<double>(manifest, "chunk_ms"),
                      .labels_from = if_stated<std::string>(manifest, "labels_from")};
    for (const Json& entry : manifest.at("samples"))
      prepared.samples.push_back(prepared_sample(entry, folder));
    return prepared;
  } catch (const Json::exception&) {
    throw bad_input("the prepared data in '{}' is damaged. Delete that folder.", paths.front());
  }
}

}  // namespace ort_runner
