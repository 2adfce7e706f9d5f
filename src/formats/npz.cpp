#include "formats/npz.hpp"

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace ort_runner {
namespace {

constexpr std::string_view kExtension = ".npy";

// What zipping a folder by hand adds.
bool is_clutter(std::string_view path) {
  const std::string_view file = path.substr(path.find_last_of("/\\") + 1);
  return file.empty() || path.starts_with("__MACOSX/") || file.starts_with("._") ||
         file == ".DS_Store" || file == "Thumbs.db" || file == "desktop.ini";
}

}  // namespace

NpzArchive::NpzArchive(std::string path) : path_(std::move(path)), file_(path_, "input archive") {
  if (is_npy(file_.bytes())) {
    arrays_.emplace("", std::nullopt);
    return;
  }
  try {
    for (ZipEntry& entry : list_zip(file_.bytes())) {
      if (is_clutter(entry.name)) continue;
      std::string name = entry.name;
      if (name.ends_with(kExtension)) name.resize(name.size() - kExtension.size());
      if (!arrays_.emplace(name, std::move(entry)).second) {
        throw Malformed(fmt::format("it holds '{}' twice", name));
      }
    }
  } catch (const Malformed& problem) {
    throw bad_input("the input archive '{}' is damaged: {}. Save it again with numpy.savez.", path_,
                    problem.what());
  }
}

std::vector<std::string> NpzArchive::names() const {
  std::vector<std::string> names;
  names.reserve(arrays_.size());
  for (const auto& [name, entry] : arrays_) names.push_back(name);
  return names;
}

Tensor NpzArchive::load(const std::string& name, ElementType wanted) const {
  ArrayRows array = rows(name);
  array.adopt(wanted);
  return array.whole();
}

ArrayRows NpzArchive::rows(const std::string& name) const {
  const auto found = arrays_.find(name);
  if (found == arrays_.end()) throw bad_input("{} is no longer there.", array_text(path_, name));
  return {file_, path_, found->second, name};
}

}  // namespace ort_runner
