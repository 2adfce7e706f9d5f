#include "cli/preparing/helper.hpp"

#include <fmt/ranges.h>

#include <cstdlib>
#include <sstream>

#include "cli/host/host.hpp"
#include "core/clock.hpp"
#include "core/error.hpp"
#include "experiment/optimize/workshop.hpp"
#include "platform/child_process.hpp"
#include "platform/system.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostKeptLines = 12;

// `-c` puts the working directory on the path, where a file of the user's could pass for a library.
// The channel stays open for as long as this program lives, and on Windows a job does the same.
std::string helper_script(std::size_t request_size) {
  return fmt::format(R"(import json, os, sys, threading
sys.path[:] = [sys.argv.pop(), *filter(None, sys.path)]
if os.name == 'nt':
    import msvcrt
    os.dup2(msvcrt.open_osfhandle(int(os.environ['{2}'].split()[0]), 0), {0})
request = json.loads(open({0}, 'rb', closefd=False).read({1}))
if os.name != 'nt':
    threading.Thread(target=lambda: (os.read({0}, 1), os._exit(1)), daemon=True).start()
import ort_data
reply = ort_data.serve(request, lambda done, total: print('\nprogress', done, total))
print('\nreply', json.dumps(reply)))",
                     ChildProcess::kChannel, request_size, ChildProcess::kHandlesVariable);
}

Error no_reply_error(const std::string& python, const ExitStatus& status, const Words& printed) {
  if (status.code == ChildProcess::kNotStarted && printed.empty()) {
    return run_failed(
        "pictures, sound, text, hf:// and optimize need Python, and there is no '{}'. Install it, "
        "and then in ort_runner's folder: pip install '.[data]', or for optimize '.[optimize]'",
        python);
  }
  return run_failed("the helper for data and models ended with {} under '{}'.\n{}",
                    status.crash().value_or(fmt::format("code {}", status.code)), python,
                    fmt::join(printed, "\n"));
}

std::string run_helper(const std::string& request, std::string_view activity, Console& console,
                       double most_s = std::numeric_limits<double>::infinity()) {
  const char* named = std::getenv("ORT_RUNNER_HELPER_PYTHON");
  const std::string python = named != nullptr && *named != 0 ? named : kThisSystem.python;
  std::string reply;
  Words printed;
  std::optional<double> share;
  const auto read_line = [&](std::string_view line) {
    const auto words = split(trim(line), ' ');
    if (line.starts_with("reply ")) {
      reply = line.substr(line.find(' '));
    } else if (words.size() == 3 && words[0] == "progress") {
      share = static_cast<double>(leading_number(words[1]).value_or(0)) /
              static_cast<double>(std::max<std::uint64_t>(leading_number(words[2]).value_or(1), 1));
    } else if (line.starts_with("note: ")) {
      console.message("note", line.substr(line.find(' ') + 1));
    } else if (!reply.empty()) {
      reply += line;  // A long line comes in pieces.
    } else if (!line.empty()) {
      printed.emplace_back(line);
      if (printed.size() > kMostKeptLines) printed.erase(printed.begin());
    }
  };
  ChildProcess child({python, "-B", "-u", "-c", helper_script(request.size()),
                      (own_executable().parent_path() / "helper").string()},
                     read_line);
  child.channel().write(request);
  for (const auto start = Clock::now(); !child.wait(0.2) || !child.has_exited();) {
    if (seconds_since(start) > most_s) throw OutOfTime();
    if (share) {
      console.advance(activity, *share, seconds_since(start));
    } else {
      console.waiting(activity, seconds_since(start));
    }
  }
  const ExitStatus status = child.finish();
  if (reply.empty()) throw no_reply_error(python, status, printed);
  return reply;
}

Json reply_in(const std::string& answer) {
  // Whatever a library prints as Python ends comes after it.
  Json reply;
  std::istringstream(answer) >> reply;
  if (!reply.contains("error")) return reply;
  if (reply.at("cause") == "time") throw OutOfTime();
  if (reply.at("cause") == "converter") throw NoConverter(Cause::kOther, reply.at("error"));
  throw Error(reply.at("cause") == "input" ? Cause::kBadInput : Cause::kOther, reply.at("error"));
}

}  // namespace

Json ask_helper(const Json& request, std::string_view activity, const Options& options) {
  const std::string question = one_line_json(request, true);
  std::string answer;
  if (options.host != nullptr) {
    answer = options.host->answer_to("helper", question, options.is_in_suite).front();
  } else {
    Console console(options.progress);
    answer = run_helper(question, activity, console);
  }
  return reply_in(answer);
}

void ask_converter(const Json& request, std::string_view activity, double seconds,
                   const Options& options, Console& console) {
  Json limited = request;
  limited["seconds"] = seconds;
  const std::string question = one_line_json(limited, true);
  reply_in(options.host == nullptr ? run_helper(question, activity, console, seconds)
                                   : options.host->ask_while_running(question, [&](double spent) {
                                       console.waiting(activity, spent);
                                     }));
}

std::string place_of_helpers(const std::string& path, FileRole role, const Options& options) {
  if (options.host == nullptr) return path;
  const Setting row{.flag = role == FileRole::kModel ? "--model" : "--data", .file = role};
  return options.host->settled_place_of(row, path, false);
}

}  // namespace ort_runner
