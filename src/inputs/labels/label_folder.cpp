#include "inputs/labels/label_folder.hpp"

#include <algorithm>

#include "core/bytes.hpp"
#include "formats/text_table.hpp"
#include "inputs/labels/file_names.hpp"
#include "platform/file.hpp"

namespace ort_runner {

std::string label_text_in(const std::string& path) {
  try {
    return plain_text_of(MappedFile(path, "labels").bytes());
  } catch (const Malformed& problem) {
    throw bad_input("cannot read labels from '{}': {}. Save it as UTF-8.", path, problem.what());
  }
}

std::vector<std::string_view> label_lines_of(std::string_view text) {
  std::vector<std::string_view> lines = split(text, contains(text, "\n") ? '\n' : '\r');
  for (std::string_view& line : lines) line = trim(line);
  return lines;
}

LabelFolder::LabelFolder(const std::string& path, const LabelledData& data) {
  namespace fs = std::filesystem;
  if (data.files.empty()) {
    throw bad_input(
        "the labels in the folder '{}' go by the names of files, but the samples have no file "
        "each. Give them as a folder too.",
        path);
  }
  Words files;
  std::error_code error;
  for (fs::recursive_directory_iterator at(path, error), end; !error && at != end;
       at.increment(error)) {
    const std::string name = at->path().filename().string();
    if (name.starts_with('.') || name == "__MACOSX") {
      at.disable_recursion_pending();
    } else if (lower_case(name).ends_with(".txt")) {
      files.push_back(at->path().string());
    }
  }
  if (error) throw bad_input("cannot read the labels in '{}': {}.", path, error.message());
  std::ranges::sort(files);
  const FileNames names(files);
  std::vector<const std::string*> owners(files.size());
  for (const std::string& sample : data.files) {
    const std::vector<std::size_t> found = names.samples_named(sample);
    of_samples.push_back(found.empty() ? "" : files[found.front()]);
    if (found.empty()) continue;
    if (found.size() > 1) {
      throw bad_input("both '{}' and '{}' could label '{}'. Give --labels the right one's folder.",
                      files[found[0]], files[found[1]], sample);
    }
    if (const std::string* other = std::exchange(owners[found.front()], &sample)) {
      throw bad_input("'{}' could label both '{}' and '{}'. Give each a name of its own.",
                      files[found.front()], *other, sample);
    }
  }
  for (std::size_t i = 0; i < files.size(); ++i)
    if (owners[i] == nullptr) others.push_back(files[i]);
}

}  // namespace ort_runner
