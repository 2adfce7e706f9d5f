#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "model/folder/listing.hpp"
#include "spec/options.hpp"

namespace ort_runner {

// Planning can go on only once ort_device has answered.
struct NotAnswered {};

// The user's computer, as seen from a device on which ort_device started this program. The
// command's words are the user's own, so their paths are the host's.
//
// While planning, this prints what the command needs, one line for each need. ort_device writes
// its answers to a file, sends what was asked for, and plans again until nothing changes. The run
// itself reads the same answers. python/ort_device/needs.py is the other end.
class Host {
 public:
  // None unless ort_device started this program on a device.
  static std::optional<Host> of_this_process(bool is_planning);

  bool has_posix_shell() const { return has_posix_shell_; }

  // Prints a line of the plan. In a run it does nothing.
  void tell(const Words& fields) const;

  // Where this device has the path. Those of a suite's benchmark start at the suite's file.
  std::string place_of(const Setting& row, const std::string& path, bool is_in_suite);

  // The next two throw NotAnswered while the plan lacks the answer.
  std::string settled_place_of(const Setting& row, const std::string& path, bool is_in_suite);
  Words answer_to(const char* what, const std::string& subject, bool is_in_suite) const;

  // In a run: leaves the question in the run's folder, marks that on stderr, and waits for the
  // answer there. python/ort_device/converting.py is the other end.
  std::string ask_while_running(const std::string& question,
                                const std::function<void(double seconds)>& waiting) const;

  // How to name a place again, in further flags.
  std::string spelling_of(const std::string& place) const;

  // Asks for the files of the case's model, and for the libraries that it uses. In a run, throws
  // if the model is not whole.
  void need(const Case& measured) const;

  // Asks for the small files that a copy of the model's folder must have too.
  void need_companions(const Case& measured) const;

  // Asks for the file of a model's folder on which the choice of its graphs depends.
  void need_first(const std::string& model) const;

 private:
  Words ask(const Words& question) const;
  FolderReader names_on_host(const std::string& model) const;
  std::vector<std::filesystem::path> graphs_in_folder(const Case& measured) const;
  void need_graph(const std::string& model, const std::filesystem::path& graph) const;

  bool is_planning_ = false;
  bool has_posix_shell_ = true;
  std::filesystem::path started_in_ = std::filesystem::current_path();
  std::map<std::string, Words> answers_;  // by their questions
  KeyValues spellings_;                   // by place
  KeyValues kinds_;                       // by place: "file" or "folder", where it is a copy
};

// Before a path, this says that it is the device's own.
inline constexpr std::string_view kOnDevice = "device:";

// ort_device puts one of the next two flags first, and --help lists neither.

// Before a whole command: prints what it needs, and measures nothing.
inline constexpr std::string_view kPlanFlag = "--plan-for-host";
void plan_for_host(const Words& command_line, Host& host);

// Before a serial, a description, a status and a report for each device. A report may be "".
inline constexpr std::string_view kTableFlag = "--table-of-devices";
void print_table_of_devices(const Words& words);

}  // namespace ort_runner
