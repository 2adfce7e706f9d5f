#include "platform/process.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "platform/posix/variants.hpp"

namespace ort_runner {

std::optional<std::string> ExitStatus::crash() const {
  if (signal == 0) return std::nullopt;
  return fmt::format("signal {} ({})", signal, ::strsignal(signal));
}

void prepare_process() {
  // Left closed, one of these numbers would go to the sample buffer, and messages would land in it.
  for (int standard = 0; standard <= STDERR_FILENO; ++standard) {
    if (::fcntl(standard, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
  // A closed pipe or a file size limit must come back as a failed write, not end the program.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // If ignored, a worker's exit status would be lost.
  std::signal(SIGCHLD, SIG_DFL);
}

std::int64_t process_id() { return ::getpid(); }

void set_environment(const char* name, const char* value, IfSet if_set) {
  ::setenv(name, value, if_set == IfSet::kReplace ? 1 : 0);
}

void exit_at_once(ExitStatus status) {
  if (status.signal != 0) {
    std::signal(status.signal, SIG_DFL);
    std::raise(status.signal);
  }
  ::_exit(status.code);
}

bool write_to(Stream stream, std::string_view text) {
  return os::write_all(static_cast<int>(stream), text) || errno == EPIPE || errno == EIO;
}

bool is_terminal(Stream stream) { return ::isatty(static_cast<int>(stream)) != 0; }

bool streams_are_joined() {
  struct stat out{};
  struct stat err{};
  return ::fstat(STDOUT_FILENO, &out) == 0 && ::fstat(STDERR_FILENO, &err) == 0 &&
         out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

}  // namespace ort_runner
