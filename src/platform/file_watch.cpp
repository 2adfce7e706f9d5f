#include "platform/file_watch.hpp"

#include <map>
#include <vector>

#include "core/text.hpp"
#include "platform/system_calls.hpp"

namespace ort_runner {
namespace {

struct WatchedFile {
  std::string path;
  std::string role;
  FileVersion version;
  bool is_always_in_use = false;
  std::weak_ptr<const void> readers;

  [[noreturn]] void fail(std::string_view how) const {
    throw FileChanged(fmt::format(
        "the {} '{}' {} during the run, so the run was stopped.\nRun it again once nothing writes "
        "to that file, or measure a copy.",
        role, path, how));
  }

  void require(const std::optional<FileVersion>& now) const {
    if (!now) fail(fmt::format("was removed or locked ({})", system_reason()));
    if (now->volume != version.volume || now->number != version.number) fail("was replaced");
    if (*now != version) fail("was written to");
  }
};

struct WatchList {
  int watches = 0;
  std::map<std::string, WatchedFile> all;
  std::map<std::string_view, const WatchedFile*> in_use;
};

WatchList& watch_list() {
  static WatchList list;
  return list;
}

// Null for a file that is not watched. This program rewrites those in its own hidden folders.
WatchedFile* note_use(const std::string& path, std::string_view role, const FileVersion& version) {
  WatchList& list = watch_list();
  if (list.watches == 0 || contains(path, os::kHiddenPrefix)) return nullptr;
  WatchedFile& file =
      list.all.try_emplace(path, WatchedFile{path, std::string(role), version}).first->second;
  list.in_use.emplace(file.path, &file);
  file.require(version);
  return &file;
}

}  // namespace

std::optional<FileVersion> version_of(const std::string& path) {
  const Descriptor file = os::open_to_read(path);
  const auto facts = file ? os::facts_of(file) : std::nullopt;
  return facts ? std::optional(facts->version) : std::nullopt;
}

FileWatch::FileWatch() {
  if (watch_list().watches++ == 0) os::replace_lost_pages(true);
}

FileWatch::~FileWatch() {
  if (--watch_list().watches > 0) return;
  watch_list() = {};
  os::replace_lost_pages(false);
}

void watch_file(const std::string& path, std::string_view role) {
  const auto version = version_of(path);
  WatchedFile* file = version ? note_use(path, role, *version) : nullptr;
  if (file != nullptr) file->is_always_in_use = true;
}

std::shared_ptr<const void> watch_while_open(const std::string& path, std::string_view role,
                                             const FileVersion& version) {
  WatchedFile* file = note_use(path, role, version);
  if (file == nullptr) return nullptr;
  std::shared_ptr<const void> readers = file->readers.lock();
  if (!readers) file->readers = readers = std::make_shared<char>();
  return readers;
}

void check_files(Watched which) {
  WatchList& list = watch_list();
  if (which == Watched::kAll || os::has_lost_pages()) {
    for (const auto& [path, file] : list.all) file.require(version_of(path));
  } else {
    for (const auto& [path, file] : list.in_use) file->require(version_of(file->path));
  }
  if (os::has_lost_pages()) {
    throw FileChanged(
        "a part of a model or data file could not be read during the run, so the run was stopped.\n"
        "Check the disk or the network that holds the files, and run it again.");
  }
  std::erase_if(list.in_use, [](const auto& entry) {
    return !entry.second->is_always_in_use && entry.second->readers.expired();
  });
}

}  // namespace ort_runner
