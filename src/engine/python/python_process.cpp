#include "engine/python/python_process.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "core/text.hpp"

namespace ort_runner {

extern const char* const kPythonHost;

namespace {

constexpr const char* kDefaultPython = "python3";

// The script comes through the socket, which keeps it out of `ps`. `-c` puts the working directory
// first on the path, where a file of the user's could pass for numpy or onnxruntime.
std::vector<std::string> prepare_command(const RuntimeSettings& settings) {
  ::setenv("ORT_DISABLE_TELEMETRY", "1", 1);
  // numpy computes nothing here, but the threads of its BLAS would spin beside the first
  // inferences.
  ::setenv("OPENBLAS_NUM_THREADS", "1", 0);
  return {settings.python.value_or(kDefaultPython), "-B", "-u", "-c",
          fmt::format("import sys; sys.path[:] = filter(None, sys.path); "
                      "exec(open({}, 'rb', closefd=False).read({}))",
                      ChildProcess::kFirstPassed, std::string_view(kPythonHost).size())};
}

int level_named(const std::optional<std::string>& name) {
  return static_cast<int>(std::ranges::find(kLogSeverities, name.value_or("warning")) -
                          kLogSeverities.begin());
}

struct LogMessage {
  std::size_t level;
  std::string_view text;
};

// "DATE TIME [V:onnxruntime:ID, FILE:LINE FUNCTION] TEXT", in colour from warnings up.
std::optional<LogMessage> parse_log_line(std::string_view line) {
  const auto mark = line.find(":onnxruntime:");
  if (mark == std::string_view::npos || mark < 2 || line[mark - 2] != '[') return std::nullopt;
  const auto level = std::string_view("VIWEF").find(line[mark - 1]);
  const auto end = line.find("] ", mark);
  if (level == std::string_view::npos || end == std::string_view::npos) return std::nullopt;
  return LogMessage{level, line.substr(end + 2)};
}

}  // namespace

PythonProcess::PythonProcess(const RuntimeSettings& settings, int sample_buffer)
    : process_(prepare_command(settings), {sockets_.theirs.get(), sample_buffer},
               ChildProcess::Group::kParents),
      log_level_(level_named(settings.log_severity)) {
  sockets_.theirs = Descriptor();
  const auto unusable = [&](std::string_view problem) {
    return run_failed(
        "the Python interpreter '{}' ({}) {}\nName with --python one of version 3.8 or "
        "later that has the package, or install it there: pip install onnxruntime.",
        settings.python.value_or(kDefaultPython),
        settings.python ? "from --python" : "looked for on PATH", problem);
  };
  write_all(sockets_.ours.get(), kPythonHost);
  const auto reply = await_reply();
  if (!reply) {
    const ExitStatus status = process_.end();
    read_output();
    if (status.code == ChildProcess::kNotStarted && last_line_.empty()) {
      throw unusable("does not exist, or is not a program.");
    }
    throw unusable(fmt::format("ended at once with {} {}. {}",
                               status.signal != 0 ? "signal" : "code",
                               status.signal != 0 ? status.signal : status.code, last_line_));
  }
  if (reply->contains("error")) throw unusable(reply->at("error").get<std::string>());
  greeting_ = reply->at("result");
}

Json PythonProcess::call(std::string_view command, const Json& arguments,
                         const std::vector<std::span<const char>>& data) {
  std::string request;
  try {
    request = Json{{"command", command}, {"arguments", arguments}}.dump();
  } catch (const Json::type_error&) {
    throw bad_input(
        "Python takes only UTF-8, and a path, name or string here is not. Use --engine ort.");
  }
  const int socket = sockets_.ours.get();
  const std::uint64_t size = request.size();
  request.insert(0, reinterpret_cast<const char*>(&size), sizeof size);
  if (!write_all(socket, request)) die_alike();
  for (const auto bytes : data) {
    if (!write_all(socket, {bytes.data(), bytes.size()})) die_alike();
  }
  auto reply = await_reply();
  if (!reply) die_alike();
  if (reply->contains("error")) throw run_failed("{}", trim(reply->at("error").get<std::string>()));
  return std::move(reply->at("result"));
}

void PythonProcess::receive(std::span<char> bytes) {
  if (!read_all(sockets_.ours.get(), bytes)) die_alike();
}

std::vector<Placement> PythonProcess::take_placement() {
  return std::exchange(placement_log_, {}).placement();
}

// It sleeps without a deadline, which takes nothing from the timing; the parent has one.
std::optional<Json> PythonProcess::await_reply() {
  const int socket = sockets_.ours.get();
  for (bool has_reply = false; !has_reply;) {
    std::array<pollfd, 2> watched{
        {{socket, POLLIN, 0}, {output_is_open_ ? process_.output() : -1, POLLIN, 0}}};
    ::poll(watched.data(), watched.size(), -1);
    has_reply = watched[0].revents != 0;
    read_output();
  }
  std::uint64_t size = 0;
  if (!read_all(socket, {reinterpret_cast<char*>(&size), sizeof size})) return std::nullopt;
  std::string body(static_cast<std::size_t>(size), '\0');
  if (!read_all(socket, body)) return std::nullopt;
  return Json::parse(body);
}

void PythonProcess::read_output() {
  std::array<char, 4096> buffer{};
  ssize_t count = 0;
  while ((count = ::read(process_.output(), buffer.data(), buffer.size())) > 0) {
    for (const char byte : std::string_view(buffer.data(), static_cast<std::size_t>(count))) {
      if (byte == '\n') {
        log(std::exchange(unfinished_line_, {}));
      } else {
        unfinished_line_ += byte;
      }
    }
  }
  if (count == 0) output_is_open_ = false;
}

// The package has no hook for its log, so the placement is read from what it prints.
void PythonProcess::log(std::string_view line) {
  constexpr std::string_view kEndOfColour = "\x1b[m";
  if (line.ends_with(kEndOfColour)) line.remove_suffix(kEndOfColour.size());
  if (const auto message = parse_log_line(line)) {
    placement_log_.read(message->text);
    hides_message_ = std::cmp_less(message->level, log_level_);
    if (hides_message_) return;
    write_all(STDERR_FILENO,
              fmt::format("[{}] {}\n", kLogSeverities.at(message->level), trim(message->text)));
    return;
  }
  // The later lines of a message are indented, or close a brace.
  hides_message_ = hides_message_ && line.find_first_of(" \t}") == 0;
  if (hides_message_ || line.empty()) return;
  last_line_ = line;
  write_all(STDERR_FILENO, last_line_ + '\n');
}

void PythonProcess::die_alike() {
  const ExitStatus status = process_.end();
  read_output();
  log(unfinished_line_);
  if (status.signal != 0) {
    std::signal(status.signal, SIG_DFL);
    std::raise(status.signal);
  }
  ::_exit(status.code);
}

}  // namespace ort_runner
