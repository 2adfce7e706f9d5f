#include "platform/interrupts.hpp"

#include <poll.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <vector>

#include "platform/posix/variants.hpp"

namespace ort_runner {
namespace {

constexpr std::array kInterrupts{SIGINT, SIGTERM, SIGHUP};

volatile std::sig_atomic_t received_signal = 0;

void note_signal(int signal) { received_signal = signal; }

}  // namespace

const char* Interrupted::what() const noexcept {
  if (signal_ == SIGINT) return "interrupted by SIGINT (Ctrl-C)";
  if (signal_ == SIGHUP) return "interrupted by SIGHUP (the terminal or connection closed)";
  return "interrupted by SIGTERM";
}

void defer_interrupts() {
  for (const int signal : kInterrupts) {
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    const bool under_nohup = signal == SIGHUP && action.sa_handler == SIG_IGN;
    if (under_nohup) continue;
    sigset_t only_this;
    sigemptyset(&only_this);
    sigaddset(&only_this, signal);
    ::sigprocmask(SIG_BLOCK, &only_this, nullptr);
    action.sa_handler = note_signal;
    ::sigaction(signal, &action, nullptr);
  }
}

bool is_interrupted() {
  sigset_t pending;
  ::sigpending(&pending);
  return received_signal != 0 || std::ranges::any_of(kInterrupts, [&](int signal) {
           return sigismember(&pending, signal) == 1;
         });
}

bool wait_for_input(std::initializer_list<const Descriptor*> sources, double timeout_s) {
  std::vector<pollfd> descriptors;
  descriptors.reserve(sources.size());
  for (const Descriptor* source : sources) {
    descriptors.push_back({source->get(), POLLIN, 0});
  }
  double whole = 0;
  const double fraction = std::modf(std::max(timeout_s, 0.0), &whole);
  os::poll_for_input(descriptors, {static_cast<time_t>(whole), static_cast<long>(fraction * 1e9)});
  if (received_signal != 0) throw Interrupted(received_signal);
  return !descriptors.empty() && descriptors.front().revents != 0;
}

}  // namespace ort_runner
