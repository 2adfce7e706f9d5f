#include "result/output_folder.hpp"

#include <algorithm>
#include <array>
#include <ctime>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "platform/file.hpp"

namespace ort_runner {
namespace {

namespace fs = std::filesystem;

constexpr const char* kReports = "reports";
constexpr const char* kTraces = "ort_profiler";

std::optional<std::string> prepare(const fs::path& root, bool with_traces) {
  for (const char* name : {kReports, kTraces}) {
    if (name == kTraces && !with_traces) continue;
    std::error_code error;
    fs::create_directories(root / name, error);
    if (WriteError(root, error).is_disk_full()) continue;
    if (auto problem = error ? error.message() : why_unwritable(root / name)) return problem;
  }
  return std::nullopt;
}

}  // namespace

std::string name_of_model(const fs::path& path) {
  static const std::set<std::string> kGeneric{"model", "models", "onnx", "ort", "data"};
  if (std::error_code absent; fs::is_directory(path, absent)) return name_of_model(path / "model");
  if (lower_case(path.stem().string()) != "model") return path.stem().string();
  fs::path folder = fs::absolute(path).lexically_normal().parent_path();
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    // A hub's cache has models--OWNER--NAME/snapshots/REVISION/, and a model server NAME/VERSION/.
    const std::string repository = folder.parent_path().parent_path().filename().string();
    if (folder.parent_path().filename() == "snapshots" && repository.starts_with("models--")) {
      return repository.substr(repository.rfind("--") + 2);
    }
    std::string name = folder.filename().string();
    const bool is_version = name.find_first_not_of("0123456789") == std::string::npos;
    if (!is_version && !kGeneric.contains(lower_case(name))) return name;
  }
  return path.stem().string();
}

std::string utc_text(std::chrono::system_clock::time_point time, const char* strftime_format) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::array<char, 64> text{};
  return {text.data(),
          std::strftime(text.data(), text.size(), strftime_format, std::gmtime(&seconds))};
}

std::string report_stem(const std::string& model_path, std::chrono::system_clock::time_point time) {
  std::string name = name_of_model(with_slashes(model_path));
  // Leaves room for the rest within a file name's 255 bytes, and cuts between characters.
  std::size_t length = std::min<std::size_t>(name.size(), 160);
  while (length > 0 && (static_cast<unsigned char>(name[length]) & 0xC0) == 0x80) --length;
  name.resize(length);
  std::ranges::replace_if(name, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '_');
  if (name.starts_with('.')) name.front() = '_';
  return name + "-" + utc_text(time, "%Y%m%dT%H%M%SZ");
}

std::optional<std::string> why_unwritable(const fs::path& folder) {
  try {
    StagedFile(folder / "probe", StagedFile::Holds::kNothingToSweep).append("");
  } catch (const WriteError& error) {
    if (!error.is_disk_full()) return error.reason.message();
  }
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

fs::path OutputFolder::reports() const { return root_ / kReports; }

fs::path OutputFolder::save_report(const std::string& stem, std::string_view text) const {
  const fs::path folder = reports();
  try {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) throw WriteError(folder, error);
    fs::path path = folder / (stem + ".json");
    StagedFile file(path, StagedFile::Holds::kNothingToSweep);
    file.append(text);
    for (int number = 2; !file.move_to_new(path); ++number) {
      path = folder / fmt::format("{}-{}.json", stem, number);
    }
    return path;
  } catch (const WriteError& error) {
    throw run_failed(
        "the report could not be saved in '{}': {}. Free some space, or name another "
        "folder with --output-dir.",
        folder.string(), error.reason.message());
  }
}

}  // namespace ort_runner
