#include "render/console.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "platform/process.hpp"

namespace ort_runner {
namespace {

constexpr double kQuietSeconds = 1;
constexpr double kSecondsPerLine = 10;
constexpr std::size_t kBarWidth = 24;

ProgressMode resolve(ProgressMode mode) {
  if (mode != ProgressMode::kAuto) return mode;
  return is_terminal(Stream::kErr) ? ProgressMode::kBar : ProgressMode::kLines;
}

std::string time_left(double fraction, double seconds) {
  if (fraction <= 0) return "";
  const double left = seconds * (1 - fraction) / fraction;
  return left < 100 ? fmt::format(", {:.0f} s left", left)
                    : fmt::format(", {:.0f} min left", left / 60);
}

}  // namespace

Console::Console(ProgressMode mode)
    : Console(resolve(mode), [](std::string_view text) { write_to(Stream::kErr, text); }) {
  wraps_ = is_terminal(Stream::kErr);
}

Console::Console(ProgressMode mode, Write write) : mode_(mode), write_(std::move(write)) {}

void Console::waiting(std::string_view activity, double seconds) {
  if (seconds < kQuietSeconds) return;
  int& shown = lines_shown_[std::string(activity)];
  const std::string line = fmt::format("{}... {:.0f} s", activity, seconds);
  if (mode_ == ProgressMode::kBar) show_status(line);
  if (mode_ == ProgressMode::kLines && seconds >= shown * kSecondsPerLine) {
    ++shown;
    write_(line + '\n');
  }
}

void Console::advance(std::string_view activity, double fraction, double seconds) {
  if (subtasks_ > 0) return;
  int& shown = lines_shown_[std::string(activity)];
  fraction = std::clamp(fraction, 0.0, 1.0);
  if (mode_ == ProgressMode::kBar) {
    const std::string filled(static_cast<std::size_t>(fraction * kBarWidth), '#');
    show_status(fmt::format("{} [{:.<{}}] {:3}%{}", activity, filled, kBarWidth,
                            static_cast<int>(fraction * 100), time_left(fraction, seconds)));
  }
  const int tenths = static_cast<int>(fraction * 10);
  while (mode_ == ProgressMode::kLines && shown < tenths) {
    const bool is_current = ++shown == tenths && fraction < 1;
    write_(fmt::format("{} {}%{}\n", activity, shown * 10,
                       is_current ? time_left(fraction, seconds) : ""));
  }
}

void Console::step(std::string_view label, std::string_view text) {
  if (mode_ != ProgressMode::kOff && subtasks_ == 0) message(label, text);
}

void Console::clear() {
  if (status_width_ > 0) write_(fmt::format("\r{:{}}\r", "", std::exchange(status_width_, 0)));
}

void Console::message(std::string_view label, std::string_view text) {
  clear();
  const std::string lines = fmt::format("{}: {}", label, printable_lines(text));
  // In a log, a message stays on one line for grep. A path stays whole for copying.
  const bool is_path = text.starts_with('/') || text.starts_with("\\\\") || text.find(":\\") == 1;
  if (!wraps_ || is_path) return write_(lines + '\n');
  for (const std::string_view line : split(lines, '\n')) write_(wrap("", line));
}

void Console::show_status(std::string_view line) {
  status_width_ = std::max(status_width_, line.size());
  write_(fmt::format("\r{:{}}", line, status_width_));
}

}  // namespace ort_runner
