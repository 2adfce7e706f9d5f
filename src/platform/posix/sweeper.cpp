#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "platform/posix/variants.hpp"
#include "platform/system_calls.hpp"

namespace ort_runner {
namespace {

// Its input ends when the folder's owner does. A worker may still be writing at the first try.
constexpr const char* kSweepScript =
    R"(read -r line; rm -rf -- "$FOLDER" || { sleep 1; rm -rf -- "$FOLDER"; })";

// A shell, so that killing this program by its name spares it. Returns its id, or -1.
pid_t start_shell(int input, int nowhere, char* const* variables) {
  const std::array<const char*, 4> words{"sh", "-c", kSweepScript, nullptr};
  const auto* const arguments = const_cast<char* const*>(words.data());
  // After a fork(), a worker would take a page fault for each page that it writes to.
  // NOLINTBEGIN(*vfork*,*.Vfork,*unsafe-functions): the child only makes system calls
#ifdef __APPLE__
  const pid_t child = ::fork();  // macOS has given up the other
#else
  const pid_t child = ::vfork();
#endif
  if (child == 0) {
    ::setsid();  // out of the group that is killed with a worker, or by the terminal
    ::dup2(input, STDIN_FILENO);
    ::dup2(nowhere, STDOUT_FILENO);
    ::dup2(nowhere, STDERR_FILENO);
    ::execve("/bin/sh", arguments, variables);
    ::execve("/system/bin/sh", arguments, variables);
    ::_exit(1);
  }
  // NOLINTEND(*vfork*,*.Vfork,*unsafe-functions)
  return child;
}

struct Sweeper {
  Sweeper() = default;
  Sweeper(const Sweeper&) = delete;
  Sweeper& operator=(const Sweeper&) = delete;
  ~Sweeper() {
    if (shell <= 0) return;
    ::kill(shell, SIGKILL);
    while (::waitpid(shell, nullptr, 0) < 0 && errno == EINTR) {
    }
  }

  Descriptor lifeline;
  pid_t shell = -1;
};

}  // namespace

std::shared_ptr<void> os::remove_after_a_crash(const Path& folder) {
  std::array<int, 2> ends{};
  if (!make_pipe(ends)) return nullptr;
  const Descriptor input(ends[0]);
  const auto sweeper = std::make_shared<Sweeper>();
  sweeper->lifeline = Descriptor(ends[1]);
  const Descriptor nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
  const char* own_path = std::getenv("PATH");
  std::string path =
      fmt::format("PATH=/usr/bin:/bin:/system/bin:{}", own_path != nullptr ? own_path : "/sbin");
  std::string named = "FOLDER=" + std::filesystem::absolute(folder).string();
  const std::array<char*, 3> variables{path.data(), named.data(), nullptr};
  sweeper->shell = start_shell(input.get(), nowhere.get(), variables.data());
  return sweeper;
}

}  // namespace ort_runner
