#include "cli/commands.hpp"
#include "platform/process.hpp"
#include "worker/server.hpp"

int main(int argc,
         char** argv) {  // NOLINT(bugprone-exception-escape): the parent reports a worker's
  ort_runner::prepare_process();
  if (argc == 2 && argv[1] == ort_runner::kWorkerFlag) ort_runner::serve_as_worker();
  return ort_runner::run_command_line({argv, argv + argc});
}
