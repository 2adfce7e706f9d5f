#include "formats/npz.hpp"

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace ort_runner {
namespace {

constexpr std::string_view kExtension = ".npy";
constexpr std::string_view kHowToSave =
    "Save the inputs again with numpy.savez(path, name=array, ...), as plain arrays.";

// What zipping a folder by hand adds.
bool is_clutter(std::string_view path) {
  const std::string_view file = path.substr(path.find_last_of("/\\") + 1);
  return file.empty() || path.starts_with("__MACOSX/") || file.starts_with("._") ||
         file == ".DS_Store" || file == "Thumbs.db" || file == "desktop.ini";
}

}  // namespace

NpzArchive::NpzArchive(std::string path) : path_(std::move(path)), file_(path_, "input archive") {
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
    throw bad_input("the input archive '{}' is damaged: {}. {}", path_, problem.what(), kHowToSave);
  }
}

std::vector<std::string> NpzArchive::names() const {
  std::vector<std::string> names;
  names.reserve(arrays_.size());
  for (const auto& [name, entry] : arrays_) names.push_back(name);
  return names;
}

Tensor NpzArchive::load(const std::string& name, ElementType wanted) const {
  try {
    const auto found = arrays_.find(name);
    if (found == arrays_.end()) throw Malformed("it is no longer there");
    ZipEntryReader reader(file_.bytes(), found->second);
    const ReadBytes read = [&](std::span<char> out) { reader.read(out); };
    NpyHeader header = read_npy_header(read, found->second.size);
    header.adopt(wanted);
    Tensor tensor = read_npy_data(read, header);
    file_.release_pages();
    return tensor;
  } catch (const Malformed& problem) {
    throw bad_input("cannot read the array '{}' in '{}': {}. {}", name, path_, problem.what(),
                    kHowToSave);
  }
}

ArrayRows NpzArchive::rows(const std::string& name) const {
  return {file_, path_, arrays_.at(name), fmt::format("the array '{}' in '{}'", name, path_)};
}

}  // namespace ort_runner
