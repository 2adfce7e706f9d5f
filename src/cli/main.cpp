#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "cli/commands.hpp"
#include "worker/server.hpp"

int main(int argc,
         char** argv) {  // NOLINT(bugprone-exception-escape): the parent reports a worker's
  // Left closed, one of these numbers would go to the sample buffer, and messages would land in it.
  for (int standard = 0; standard <= STDERR_FILENO; ++standard) {
    if (::fcntl(standard, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
  // A closed pipe or a file size limit must come back as a failed write, not end the program.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // If ignored, as a parent can leave it, a worker's exit status would be lost.
  std::signal(SIGCHLD, SIG_DFL);
  if (argc == 2 && argv[1] == ort_runner::kWorkerFlag) ort_runner::serve_as_worker();
  return ort_runner::run_command_line({argv, argv + argc});
}
