#include "worker/connection.hpp"

#include "core/clock.hpp"
#include "core/text.hpp"
#include "engine/failures.hpp"
#include "platform/file_watch.hpp"
#include "worker/protocol.hpp"
#include "worker/server.hpp"

namespace ort_runner {
namespace {

// Each wake-up borrows a core from the measurement for some microseconds, so they are rare.
constexpr double kTickSeconds = 0.25;

Error kill_error(std::optional<std::uint64_t> kills_before) {
  constexpr std::string_view kCure =
      "smaller inputs, try --disable-cpu-arena, or free some memory.";
  const auto kills = kills_for_lack_of_memory();
  if (kills_before && kills > kills_before) {
    return error_of_cause(Cause::kOutOfMemory,
                          "the worker process was killed (SIGKILL) as the system ran out of "
                          "memory. Use {}",
                          kCure);
  }
  return error_of_cause(
      Cause::kOutOfMemory,
      "the worker process was killed (SIGKILL){}. If that was a service that guards memory, use {}",
      kills ? " by a program, since the kernel counted no kill for lack of memory"
            : ", and the system does not say by what",
      kCure);
}

Error death_error(ExitStatus status, const std::string& panic,
                  std::optional<std::uint64_t> kills_before) {
  if (is_allocation_failure(panic)) return allocation_error(panic);
  if (!panic.empty())
    return run_failed("the engine panicked: {}\nTry another version of it.", panic);
  if (status.was_killed()) return kill_error(kills_before);
  const auto crash = status.crash();
  const std::string how =
      crash ? "crashed with " + *crash : fmt::format("exited with code {}", status.code);
  return run_failed(
      "the worker process that runs the model {}. Try another --engine. With ONNX Runtime, try "
      "--graph-optimization-level disable, another --provider or another version; "
      "--log-severity verbose shows how far it got.",
      how);
}

}  // namespace

Connection::Connection(const Descriptor& sample_buffer, LogLine log_line)
    : log_(std::move(log_line)),
      worker_({own_executable().string(), std::string(kWorkerFlag)},
              std::bind_front(&Connection::log, this), sample_buffer) {}

Json Connection::call(std::string_view command, const Json& argument,
                      const std::function<void()>& tick) {
  check_files(Watched::kInUse);
  const Channel& channel = worker_.channel();
  if (!send_message(channel, {{"command", command}, {"argument", argument}})) report_death();
  for (auto last_tick = Clock::now(); !worker_.wait(kTickSeconds - seconds_since(last_tick));) {
    if (seconds_since(last_tick) < kTickSeconds) continue;
    // A process that the runtime forked can keep the socket open after the worker is gone.
    if (worker_.has_exited()) report_death();
    last_tick = Clock::now();
    check_files(Watched::kInUse);
    tick();
  }
  auto reply = receive_message(channel);
  if (!reply) report_death();
  // A worker reads the data files when it makes its inputs, and has finished when it unloads.
  const bool checks_all = command == "inputs" || command == "unload";
  check_files(checks_all ? Watched::kAll : Watched::kInUse);
  if (reply->contains("error"))
    throw Error(reply->at("cause"), reply->at("error"), reply->at("brief"));
  return std::move(reply->at("result"));
}

void Connection::log(std::string_view line) {
  if (panic_ == "") panic_ = line;
  if (!panic_ && contains(line, " panicked at ")) panic_ = "";
  log_(line);
}

void Connection::report_death() {
  const ExitStatus status = worker_.finish();
  check_files(Watched::kAll);
  throw death_error(status, panic_.value_or(""), kills_before_);
}

}  // namespace ort_runner
