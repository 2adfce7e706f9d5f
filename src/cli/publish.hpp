#pragma once

#include <string>
#include <string_view>

#include "cli/report_file.hpp"
#include "render/console.hpp"
#include "result/output_folder.hpp"
#include "result/record.hpp"
#include "result/result.hpp"

// Getting results to the user.
namespace ort_runner {

// To stdout.
void print(std::string_view text);

// On a terminal, unless NO_COLOR is set.
bool wants_colour();

// Where a command's report will go. Throws, before anything is measured, if it cannot be saved.
class Publisher {
 public:
  Publisher(const Options& options, Console& console, bool with_traces = false);

  std::filesystem::path traces() const { return folder_ ? folder_->traces() : scratch(); }
  std::filesystem::path scratch() const {
    return folder_ ? folder_->reports() : file_.value().folder();
  }

  // Before a run, prints and returns the warnings that will not stand beside its figures.
  std::vector<Warning> warn_early(std::vector<Warning> warnings) const;

  // Saves the report and then prints it, in that order since the terminal may be gone. Returns the
  // exit code. `warned` are the warnings that came early.
  int publish(Kind kind, Result::Body body, const std::optional<Failure>& failure,
              const std::vector<Warning>& warned = {}) const;

 private:
  struct Saved {
    std::optional<std::string> path;
    bool is_as_asked = true;
  };

  Saved save(const std::string& stem, std::string_view text) const;
  void print_with_warnings(const Result& result, std::string_view text,
                           const std::vector<Warning>& warned) const;

  const Options& options_;
  Console& console_;
  std::optional<ReportFile> file_;
  std::optional<OutputFolder> folder_;  // --report alone needs none
  std::chrono::system_clock::time_point started_ = std::chrono::system_clock::now();
};

// Prints the gates that failed to stderr, unless the text on the same terminal has them already.
// Returns the exit code that they call for.
int report_gates(const Outcome& outcome, Format format, Console& console);

inline constexpr int kSignalExitBase = 128;

inline int exit_code_of(Cause cause) { return cause == Cause::kBadInput ? 2 : 1; }

}  // namespace ort_runner
