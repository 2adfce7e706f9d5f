#include "platform/child_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "platform/interrupts.hpp"

namespace ort_runner {
namespace {

// `sources[i]` becomes descriptor i. Runs between fork and exec, so it allocates nothing.
[[noreturn]] void become_child(pid_t parent, std::vector<int>& sources, char* const* arguments) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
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

ChildProcess::ChildProcess(const std::vector<std::string>& command, const std::vector<int>& passed,
                           Group group)
    : group_(group) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw run_failed("cannot make a pipe: {}", system_reason());
  }
  output_ = Descriptor(ends[0]);
  const Descriptor child_output(ends[1]);
  ::fcntl(output_.get(), F_SETFL, O_NONBLOCK);
  const Descriptor no_input(::open("/dev/null", O_RDONLY | O_CLOEXEC));

  std::vector<int> sources{no_input.get(), child_output.get(), child_output.get()};
  sources.insert(sources.end(), passed.begin(), passed.end());
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  // So that end() can wait for the whole group: a process that is still dying takes CPU time.
  if (group_ == Group::kOwn) ::prctl(PR_SET_CHILD_SUBREAPER, 1);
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

SocketPair::SocketPair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw run_failed("cannot make a connection to another process: {}", system_reason());
  }
  ours = Descriptor(ends[0]);
  theirs = Descriptor(ends[1]);
}

std::string output_of(const std::vector<std::string>& command, double timeout_s) {
  const ChildProcess child(command, {});
  std::string text;
  std::array<char, 4096> buffer{};
  for (const auto start = Clock::now(); seconds_since(start) < timeout_s;) {
    pollfd watched{child.output(), POLLIN, 0};
    wait_for_input({&watched, 1}, timeout_s - seconds_since(start));
    const ssize_t count = ::read(child.output(), buffer.data(), buffer.size());
    if (count == 0) break;
    if (count > 0) text.append(buffer.data(), static_cast<std::size_t>(count));
  }
  return text;
}

}  // namespace ort_runner
