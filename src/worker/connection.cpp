#include "worker/connection.hpp"

#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "core/clock.hpp"
#include "core/text.hpp"
#include "platform/interrupts.hpp"
#include "worker/protocol.hpp"
#include "worker/server.hpp"

namespace ort_runner {
namespace {

// Each wake-up borrows a core from the measurement for some microseconds, so they are rare.
constexpr double kTickSeconds = 0.25;
constexpr std::size_t kPipeCapacity = std::size_t{64} * 1024;

Error death_error(ExitStatus status, const std::string& panic) {
  if (!panic.empty())
    return run_failed("the engine panicked: {}\nTry another version of it.", panic);
  if (status.signal == SIGKILL) {
    return error_of_cause(
        Cause::kOutOfMemory,
        "the worker process was killed (SIGKILL), most likely by the system for lack "
        "of memory. Use smaller inputs, try --disable-cpu-arena, or free some memory.");
  }
  const std::string how =
      status.signal != 0
          ? fmt::format("crashed with signal {} ({})", status.signal, ::strsignal(status.signal))
          : fmt::format("exited with code {}", status.code);
  return run_failed(
      "the worker process that runs the model {}. Try another --engine. With ONNX Runtime, try "
      "--graph-optimization-level disable, another --provider or another version; "
      "--log-severity verbose shows how far it got.",
      how);
}

}  // namespace

Connection::Connection(int sample_buffer, LogLine log)
    : process_({own_executable(), std::string(kWorkerFlag)},
               {sockets_.theirs.get(), sample_buffer}),
      log_(std::move(log)) {
  sockets_.theirs = Descriptor();
}

Json Connection::call(std::string_view command, const Json& argument,
                      const std::function<void()>& tick) {
  const int socket = sockets_.ours.get();
  if (!send_message(socket, {{"command", command}, {"argument", argument}})) report_death();
  for (auto last_tick = Clock::now();;) {
    std::array<pollfd, 2> watched{
        {{socket, POLLIN, 0}, {output_is_open_ ? process_.output() : -1, POLLIN, 0}}};
    wait_for_input(watched, kTickSeconds - seconds_since(last_tick));
    forward_output();
    if (watched[0].revents != 0) break;
    if (seconds_since(last_tick) < kTickSeconds) continue;
    // A process that the runtime forked can keep the socket open after the worker is gone.
    if (process_.has_exited()) report_death();
    last_tick = Clock::now();
    tick();
  }
  auto reply = receive_message(socket);
  if (!reply) report_death();
  if (reply->contains("error"))
    throw Error(reply->at("cause"), reply->at("error"), reply->at("brief"));
  return std::move(reply->at("result"));
}

void Connection::kill() { process_.end(); }

void Connection::forward_output() {
  std::array<char, kPipeCapacity> buffer;  // NOLINT(*-member-init): read() fills it
  const ssize_t count = ::read(process_.output(), buffer.data(), buffer.size());
  if (count == 0) output_is_open_ = false;
  if (count <= 0) return;
  unfinished_line_.append(buffer.data(), static_cast<std::size_t>(count));
  if (unfinished_line_.size() > 2 * kPipeCapacity) unfinished_line_ += '\n';
  auto lines = split(unfinished_line_, '\n');
  std::string rest(lines.back());
  lines.pop_back();
  for (const std::string_view line : lines) {
    if (panic_ == "") panic_ = line;
    if (!panic_ && contains(line, " panicked at ")) panic_ = "";
    log_(line);
  }
  unfinished_line_ = std::move(rest);
}

void Connection::report_death() {
  const ExitStatus status = process_.end();
  forward_output();
  if (!unfinished_line_.empty()) log_(std::exchange(unfinished_line_, {}));
  throw death_error(status, panic_.value_or(""));
}

}  // namespace ort_runner
