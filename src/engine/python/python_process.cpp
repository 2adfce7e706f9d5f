#include "engine/python/python_process.hpp"

#include "core/text.hpp"
#include "platform/system.hpp"

namespace ort_runner {

extern const char* const kPythonHost;

namespace {

// The script comes through the socket, which keeps it out of `ps`. `-c` puts the working directory
// first on the path, where a file of the user's could pass for numpy or onnxruntime. On
// Windows the socket is a handle, which first gets the descriptor that it has elsewhere.
std::vector<std::string> prepare_command(const RuntimeSettings& settings) {
  // numpy computes nothing here, but the threads of its BLAS would spin beside the first
  // inferences.
  set_environment("OPENBLAS_NUM_THREADS", "1", IfSet::kKeep);
  return {settings.python.value_or(kThisSystem.python), "-B", "-u", "-c",
          fmt::format("import os, sys; sys.path[:] = filter(None, sys.path); "
                      "os.name == 'nt' and os.dup2(__import__('msvcrt').open_osfhandle("
                      "int(os.environ['{2}'].split()[0]), 0), {0}); "
                      "exec(open({0}, 'rb', closefd=False).read({1}))",
                      ChildProcess::kChannel, std::string_view(kPythonHost).size(),
                      ChildProcess::kHandlesVariable)};
}

struct LogMessage {
  int level;
  std::string_view text;
};

// "DATE TIME [V:onnxruntime:ID, FILE:LINE FUNCTION] TEXT", in colour from warnings up.
std::optional<LogMessage> parse_log_line(std::string_view line) {
  const auto mark = line.find(":onnxruntime:");
  if (mark == std::string_view::npos || mark < 2 || line[mark - 2] != '[') return std::nullopt;
  const auto level = std::string_view("VIWEF").find(line[mark - 1]);
  const auto end = line.find("] ", mark);
  if (level == std::string_view::npos || end == std::string_view::npos) return std::nullopt;
  return LogMessage{static_cast<int>(level), line.substr(end + 2)};
}

}  // namespace

PythonProcess::PythonProcess(const RuntimeSettings& settings, const Descriptor& sample_buffer)
    : child_(prepare_command(settings), std::bind_front(&PythonProcess::read_line, this),
             sample_buffer, ChildProcess::Group::kParents),
      log_(settings.log_severity) {
  const auto unusable = [&](std::string_view problem) {
    return run_failed(
        "the Python interpreter '{}' ({}) {}\nName with --python one of version 3.8 or "
        "later that has the package, or install it there: pip install onnxruntime.",
        settings.python.value_or(kThisSystem.python),
        settings.python ? "from --python" : "looked for on PATH", problem);
  };
  child_.channel().write(kPythonHost);
  const auto reply = await_reply();
  if (!reply) {
    const ExitStatus status = child_.finish();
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
  if (!child_.channel().send(std::move(request))) die_alike();
  for (const auto bytes : data) {
    if (!child_.channel().write({bytes.data(), bytes.size()})) die_alike();
  }
  auto reply = await_reply();
  if (!reply) die_alike();
  if (reply->contains("error")) throw run_failed("{}", trim(reply->at("error").get<std::string>()));
  return std::move(reply->at("result"));
}

void PythonProcess::receive(std::span<char> bytes) {
  if (!child_.channel().read(bytes)) die_alike();
}

// It sleeps without a deadline, which takes nothing from the timing; the parent has one.
std::optional<Json> PythonProcess::await_reply() {
  constexpr double kDaySeconds = 86'400;
  while (!child_.wait(kDaySeconds)) {
  }
  const auto reply = child_.channel().receive();
  return reply ? std::optional<Json>(std::in_place, Json::parse(*reply)) : std::nullopt;
}

// The package has no hook for its log, so the placement is read from what it prints.
void PythonProcess::read_line(std::string_view line) {
  constexpr std::string_view kEndOfColour = "\x1b[m";
  if (line.ends_with(kEndOfColour)) line.remove_suffix(kEndOfColour.size());
  if (const auto message = parse_log_line(line)) {
    hides_message_ = !log_.add(message->level, message->text);
    return;
  }
  // The later lines of a message are indented, or close a brace.
  hides_message_ = hides_message_ && line.find_first_of(" \t}") == 0;
  if (hides_message_ || line.empty()) return;
  last_line_ = line;
  write_to(Stream::kErr, last_line_ + '\n');
}

}  // namespace ort_runner
