#include "platform/posix/variants.hpp"

#include <fcntl.h>
#include <libproc.h>
#include <sys/event.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "platform/interrupts.hpp"
#include "platform/process.hpp"
#include "platform/system.hpp"

namespace ort_runner {
namespace {

// No other thread starts a program, so nothing can inherit them before this.
bool close_on_exec(const std::array<int, 2>& ends) {
  return std::ranges::all_of(ends, [](int end) { return ::fcntl(end, F_SETFD, FD_CLOEXEC) == 0; });
}

void wait_for_exit_of(pid_t parent) {
  const Descriptor queue(::kqueue());
  struct kevent event{};
  EV_SET(&event, parent, EVFILT_PROC, EV_ADD, NOTE_EXIT, 0, nullptr);
  if (::kevent(queue.get(), &event, 1, nullptr, 0, nullptr) == 0) {
    while (::kevent(queue.get(), nullptr, 0, &event, 1, nullptr) < 0 && errno == EINTR) {
    }
  }
  // Whatever became of those calls, an orphan has another parent.
  while (::getppid() == parent) std::this_thread::sleep_for(std::chrono::milliseconds(100));
}

}  // namespace

constinit const SystemTraits kThisSystem{
    .library_prefix = "lib",
    .library_suffix = ".dylib",
    .library_kind = "a macOS shared library (not a Mach-O file)",
    .memory_terms = MemoryTerms::kFootprint};

bool os::make_pipe(std::array<int, 2>& ends) {
  return ::pipe(ends.data()) == 0 && close_on_exec(ends);
}

bool os::make_socket_pair(std::array<int, 2>& ends) {
  if (::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0) return false;
  constexpr int kBuffer = 256 * 1024;  // the default is 8 KiB, and tensors travel this way
  for (const int end : ends) {
    for (const int option : {SO_SNDBUF, SO_RCVBUF})
      ::setsockopt(end, SOL_SOCKET, option, &kBuffer, sizeof kBuffer);
  }
  return close_on_exec(ends);
}

Descriptor os::anonymous_file() {
  // The name may have 31 characters. The descriptor closes on exec.
  const std::string name = fmt::format("/ort_runner-{:08x}", ::arc4random());
  Descriptor file(::shm_open(name.c_str(), O_RDWR | O_CREAT | O_EXCL, 0600));
  if (file) ::shm_unlink(name.c_str());
  return file;
}

void os::tie_to_parent_before_exec() {}

// The thread sleeps in the kernel, and takes nothing from a measurement. If the parent has gone
// already, the closed channel ends this process.
void os::tie_to_parent_after_exec() {
  std::thread([parent = ::getppid()] {
    wait_for_exit_of(parent);
    ::kill(::getpgrp() == ::getpid() ? 0 : ::getpid(), SIGKILL);
  }).detach();
}

// They go to launchd. The signal to their group has ended them all the same.
void os::adopt_orphans() {}

// There is no ppoll.
void os::poll_for_input(std::span<pollfd> sources, timespec timeout) {
  fd_set ready;
  FD_ZERO(&ready);
  int end = 0;
  for (const pollfd& source : sources) {
    if (source.fd >= FD_SETSIZE) throw run_failed("too many files are open");
    if (source.fd >= 0) FD_SET(source.fd, &ready);
    end = std::max(end, source.fd + 1);
  }
  sigset_t none;
  sigemptyset(&none);
  const bool has_input = ::pselect(end, &ready, nullptr, nullptr, &timeout, &none) > 0;
  for (pollfd& source : sources) {
    if (has_input && source.fd >= 0 && FD_ISSET(source.fd, &ready)) source.revents = POLLIN;
  }
  sigset_t blocked;
  ::sigprocmask(SIG_SETMASK, &none, &blocked);
  ::sigprocmask(SIG_SETMASK, &blocked, nullptr);
}

// Clean pages cost nothing to drop later, and no call drops them now.
bool os::write_out_and_uncache(int descriptor) {
  return ::fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP;
}

// The system picks the largest process, which is the worker.
void volunteer_for_oom_killer() {}

std::filesystem::path own_executable() {
  std::array<char, PROC_PIDPATHINFO_MAXSIZE> path{};
  if (::proc_pidpath(::getpid(), path.data(), path.size()) <= 0)
    throw run_failed("cannot find this program's own file: {}", system_reason());
  return path.data();
}

// An ordinary sleep is made up to 1 ms longer, so that it can end together with others.
void pause_until(Clock::time_point time) {
  thread_local const Descriptor kQueue(::kqueue());
  const auto left = std::chrono::ceil<std::chrono::nanoseconds>(time - Clock::now()).count();
  if (left <= 0) return;
  struct kevent timer{};
  EV_SET(&timer, 0, EVFILT_TIMER, EV_ADD | EV_ONESHOT, NOTE_NSECONDS | NOTE_CRITICAL, left,
         nullptr);
  ::kevent(kQueue.get(), &timer, 1, &timer, 1, nullptr);
  std::this_thread::sleep_until(time);  // if that failed
}

}  // namespace ort_runner
