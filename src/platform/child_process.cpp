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
#include "core/text.hpp"
#include "platform/interrupts.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kPipeCapacity = std::size_t{64} * 1024;

// Enough to empty a pipe of large pages, and no more: a child may print without end.
constexpr int kMostReads = 16;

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

Channel ChildProcess::channel_to_parent() {
  ::fcntl(kChannel, F_SETFD, FD_CLOEXEC);
  return Channel(Descriptor(kChannel));
}

ChildProcess::ChildProcess(const std::vector<std::string>& command, LogLine log,
                           const Descriptor& memory, Group group)
    : log_(std::move(log)), group_(group) {
  std::array<int, 2> ends{};
  std::array<int, 2> sockets{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0 ||
      ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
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

bool ChildProcess::wait(double timeout_s) {
  const bool is_ready = wait_for_input({&channel_.descriptor(), &output_}, timeout_s);
  forward_output();
  return is_ready;
}

ExitStatus ChildProcess::finish() {
  const ExitStatus status = end();
  forward_output();
  if (!unfinished_line_.empty()) log_(std::exchange(unfinished_line_, {}));
  return status;
}

void ChildProcess::forward_output() {
  std::array<char, kPipeCapacity> buffer;  // NOLINT(*-member-init): read() fills it
  for (int reads = 0; reads < kMostReads; ++reads) {
    const ssize_t count = ::read(output_.get(), buffer.data(), buffer.size());
    if (count == 0) output_ = Descriptor();
    if (count <= 0) return;
    std::string text = unfinished_line_.append(buffer.data(), static_cast<std::size_t>(count));
    if (text.size() > 2 * kPipeCapacity) text += '\n';
    auto lines = split(text, '\n');
    unfinished_line_ = lines.back();
    lines.pop_back();
    for (const std::string_view line : lines) log_(line);
  }
}

std::string output_of(const std::vector<std::string>& command, double timeout_s) {
  std::string text;
  ChildProcess child(command, [&](std::string_view line) { text.append(line) += '\n'; });
  for (const auto start = Clock::now(); seconds_since(start) < timeout_s;) {
    if (child.wait(timeout_s - seconds_since(start)) && child.has_exited()) break;
  }
  child.finish();
  return text;
}

}  // namespace ort_runner
