#include "result/output_folder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <ctime>

#include "core/error.hpp"
#include "platform/file.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

constexpr const char* kReports = "reports";
constexpr const char* kTraces = "ort_profiler";

bool is_disk_full(int error) { return error == ENOSPC || error == EDQUOT; }

Descriptor create_new(const fs::path& path) {
  return Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
}

// Unique across containers that share the folder, where process ids repeat.
fs::path temporary_name(const fs::path& folder) {
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  return folder / fmt::format(".ort_runner-{}-{}.tmp", ::getpid(), now);
}

std::optional<std::string> prepare(const fs::path& root, bool with_traces) {
  for (const char* name : {kReports, kTraces}) {
    if (name == kTraces && !with_traces) continue;
    std::error_code error;
    fs::create_directories(root / name, error);
    if (is_disk_full(error.value())) continue;
    if (auto problem = error ? error.message() : why_unwritable(root / name)) return problem;
  }
  return std::nullopt;
}

}  // namespace

std::string utc_text(std::chrono::system_clock::time_point time, const char* strftime_format) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::tm parts{};
  ::gmtime_r(&seconds, &parts);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), strftime_format, &parts)};
}

std::string report_stem(const std::string& model_path, std::chrono::system_clock::time_point time) {
  std::string name = fs::path(model_path).stem();
  // Leaves room for the rest within a file name's 255 bytes, and cuts between characters.
  std::size_t length = std::min<std::size_t>(name.size(), 160);
  while (length > 0 && (static_cast<unsigned char>(name[length]) & 0xC0) == 0x80) --length;
  name.resize(length);
  std::ranges::replace_if(name, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '_');
  if (name.starts_with('.')) name.front() = '_';
  return name + "-" + utc_text(time, "%Y%m%dT%H%M%SZ");
}

std::optional<std::string> why_unwritable(const fs::path& folder) {
  const fs::path probe = temporary_name(folder);
  if (!create_new(probe)) {
    return is_disk_full(errno) ? std::nullopt : std::optional(system_reason());
  }
  ::unlink(probe.c_str());
  return std::nullopt;
}

OutputFolder::OutputFolder(const std::optional<std::string>& requested, bool with_traces)
    : root_(requested ? fs::absolute(*requested) : fs::current_path()) {
  const auto problem = prepare(root_, with_traces);
  if (!problem) return;
  if (const fs::path beside = own_executable().parent_path();
      !requested && !prepare(beside, with_traces)) {
    root_ = beside;
    return;
  }
  throw bad_input(
      "cannot write to the output folder '{}': {}. Name a writable one with --output-dir.",
      root_.string(), *problem);
}

fs::path OutputFolder::traces() const { return root_ / kTraces; }

fs::path OutputFolder::save_report(const std::string& stem, std::string_view text) const {
  const fs::path folder = root_ / kReports;
  const fs::path temporary = temporary_name(folder);
  const auto failed = [&](const std::string& reason) {
    ::unlink(temporary.c_str());
    return run_failed(
        "the report could not be saved in '{}': {}. Free some space, or name another "
        "folder with --output-dir.",
        folder.string(), reason);
  };
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw failed(error.message());
  const Descriptor file = create_new(temporary);
  if (!file || !write_all(file.get(), text)) throw failed(system_reason());

  // Creating the name claims it, which a rename alone would not.
  for (int attempt = 1;; ++attempt) {
    fs::path path =
        folder / (attempt == 1 ? stem + ".json" : fmt::format("{}-{}.json", stem, attempt));
    if (create_new(path) && ::rename(temporary.c_str(), path.c_str()) == 0) return path;
    if (errno != EEXIST) throw failed(system_reason());
  }
}

}  // namespace ort_runner
