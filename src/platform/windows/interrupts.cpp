#include "platform/interrupts.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <list>
#include <thread>
#include <vector>

#include "platform/windows/win32.hpp"

namespace ort_runner {
namespace {

// The numbers of SIGHUP and SIGINT, so that the exit codes are those of the other systems.
constexpr int kConsoleClosed = 1;
constexpr int kKeyPressed = 2;

std::atomic<int> received_signal = 0;

HANDLE interrupt_event() {
  static const HANDLE kEvent = ::CreateEventW(nullptr, TRUE, FALSE, nullptr);
  return kEvent;
}

// Runs in a thread of its own.
BOOL WINAPI note_console_event(DWORD event) {
  const bool is_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
  received_signal = is_key ? kKeyPressed : kConsoleClosed;
  ::SetEvent(interrupt_event());
  // After any other, the process ends when this returns, or else in five seconds.
  if (!is_key) ::Sleep(INFINITE);
  return TRUE;
}

}  // namespace

const char* Interrupted::what() const noexcept {
  return signal_ == kKeyPressed ? "interrupted by Ctrl-C or Ctrl-Break"
                                : "interrupted: the console was closed";
}

void defer_interrupts() {
  [[maybe_unused]] static const BOOL kOnce = ::SetConsoleCtrlHandler(note_console_event, TRUE);
  ::SetConsoleCtrlHandler(nullptr, FALSE);  // a parent can have turned Ctrl-C off
}

bool is_interrupted() { return received_signal != 0; }

bool wait_for_input(std::initializer_list<const Descriptor*> sources, double timeout_s) {
  std::list<os::Transfer> reads;
  std::vector<HANDLE> events;
  for (const Descriptor* source : sources) {
    if (*source) events.push_back(reads.emplace_back(*source).watch());
  }
  events.push_back(interrupt_event());
  const double milliseconds = std::clamp(std::ceil(timeout_s * 1000), 0.0, INFINITE - 1.0);
  // Of several that are set, it names the first.
  const DWORD woken = ::WaitForMultipleObjects(static_cast<DWORD>(events.size()), events.data(),
                                               FALSE, static_cast<DWORD>(milliseconds));
  if (is_interrupted()) throw Interrupted(received_signal);
  return woken == WAIT_OBJECT_0 && !std::empty(sources) && **sources.begin();
}

// An ordinary sleep ends only at a tick, of which there are 64 a second.
void pause_until(Clock::time_point time) {
  using Units = std::chrono::duration<LONGLONG, std::ratio<1, 10'000'000>>;
  thread_local const Descriptor kTimer = os::owned(::CreateWaitableTimerExW(
      nullptr, nullptr, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, TIMER_ALL_ACCESS));
  for (auto now = Clock::now(); now < time; now = Clock::now()) {
    LARGE_INTEGER due{};
    due.QuadPart = -std::chrono::ceil<Units>(time - now).count();  // negative: from now
    if (kTimer && ::SetWaitableTimer(os::handle_of(kTimer), &due, 0, nullptr, nullptr, FALSE)) {
      ::WaitForSingleObject(os::handle_of(kTimer), INFINITE);
    } else {
      std::this_thread::sleep_until(time);
    }
  }
}

}  // namespace ort_runner
