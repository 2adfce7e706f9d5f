#include "platform/child_process.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "core/error.hpp"
#include "platform/posix/variants.hpp"
#include "platform/system_calls.hpp"

namespace ort_runner {
namespace {

// `sources[i]` becomes descriptor i. Runs between fork and exec, so it allocates nothing.
[[noreturn]] void become_child(pid_t parent, std::vector<int>& sources, char* const* arguments) {
  os::tie_to_parent_before_exec();
  if (::getppid() != parent) ::_exit(1);

  // Moved out of the way first, since a source may sit where another one has to go.
  const int count = static_cast<int>(sources.size());
  for (int& source : sources) source = ::fcntl(source, F_DUPFD_CLOEXEC, count);
  for (int target = 0; target < count; ++target) ::dup2(sources[target], target);

  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::execvp(arguments[0], arguments);
  ::_exit(ChildProcess::kNotStarted);
}

}  // namespace

Channel ChildProcess::channel_to_parent() {
  os::tie_to_parent_after_exec();
  ::fcntl(kChannel, F_SETFD, FD_CLOEXEC);
  return Channel(Descriptor(kChannel));
}

Descriptor ChildProcess::memory_of_parent() { return Descriptor(kChannel + 1); }

ChildProcess::ChildProcess(const std::vector<std::string>& command, LogLine log,
                           const Descriptor& memory, Group group)
    : log_(std::move(log)), group_(group) {
  std::array<int, 2> ends{};
  std::array<int, 2> sockets{};
  if (!os::make_pipe(ends) || !os::make_socket_pair(sockets)) {
    throw run_failed("cannot make a connection to another process: {}", system_reason());
  }
  channel_ = Channel(Descriptor(sockets[0]));
  const Descriptor child_socket(sockets[1]);
  output_ = Descriptor(ends[0]);
  const Descriptor child_output(ends[1]);
  ::fcntl(output_.get(), F_SETFL, O_NONBLOCK);
  const Descriptor no_input(::open("/dev/null", O_RDONLY | O_CLOEXEC));

  std::vector<int> sources{no_input.get(), child_output.get(), child_output.get(),
                           child_socket.get()};
  if (memory) sources.push_back(memory.get());
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  // So that end() can wait for the whole group: a process that is still dying takes CPU time.
  if (group_ == Group::kOwn) os::adopt_orphans();
  const pid_t parent = ::getpid();
  pid_ = ::fork();
  if (pid_ < 0) throw run_failed("cannot start a process: {}", system_reason());
  // On both sides, so that the group exists whichever of them runs first.
  if (group_ == Group::kOwn) ::setpgid(pid_, pid_);
  if (pid_ == 0) become_child(parent, sources, arguments.data());
}

bool ChildProcess::has_exited() const {
  siginfo_t info{};
  return status_ || ::waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

ExitStatus ChildProcess::end() {
  if (!status_) {
    ::kill(group_ == Group::kOwn ? -pid_ : pid_, SIGKILL);
    int status = 0;
    while (::waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
    }
    while (group_ == Group::kOwn && (::waitpid(-pid_, nullptr, 0) > 0 || errno == EINTR)) {
    }
    status_ = WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)}
                                  : ExitStatus{.code = WEXITSTATUS(status)};
  }
  return *status_;
}

std::ptrdiff_t os::read_printed(const Descriptor& output, std::span<char> buffer) {
  return ::read(output.get(), buffer.data(), buffer.size());
}

bool Channel::write(std::string_view bytes) const { return os::write_all(socket_, bytes); }

bool Channel::read(std::span<char> bytes) const {
  constexpr std::size_t kMostAtOnce = std::size_t{1} << 30;  // macOS refuses 2 GiB
  while (!bytes.empty()) {
    const ssize_t count = ::read(socket_.get(), bytes.data(), std::min(bytes.size(), kMostAtOnce));
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) bytes = bytes.subspan(static_cast<std::size_t>(count));
  }
  return true;
}

}  // namespace ort_runner
