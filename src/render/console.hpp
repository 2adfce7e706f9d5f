#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "spec/options.hpp"

namespace ort_runner {

// Everything that goes to stderr: progress, warnings and the runtime's log. One object owns it, so
// that a message never lands in the middle of the bar.
class Console {
 public:
  using Write = std::function<void(std::string_view)>;

  explicit Console(ProgressMode mode);
  Console(ProgressMode mode, Write write);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { clear(); }

  // While one exists, advance() shows nothing: the progress that matters is that of the whole.
  class Subtask {
   public:
    explicit Subtask(Console& console) : console_(console) { ++console_.subtasks_; }
    Subtask(const Subtask&) = delete;
    Subtask& operator=(const Subtask&) = delete;
    ~Subtask() { --console_.subtasks_; }

   private:
    Console& console_;
  };

  // For a step of unknown length. Shows nothing while it is still short.
  void waiting(std::string_view activity, double seconds);

  void advance(std::string_view activity, double fraction, double seconds);

  // A line of progress that stays.
  void step(std::string_view label, std::string_view text);

  void clear();

  // "<label>: <text>", made safe for a terminal.
  void message(std::string_view label, std::string_view text);

 private:
  void show_status(std::string_view line);

  ProgressMode mode_;
  Write write_;
  std::size_t status_width_ = 0;
  std::map<std::string, int> lines_shown_;  // by activity
  int subtasks_ = 0;
  bool wraps_ = false;
};

}  // namespace ort_runner
