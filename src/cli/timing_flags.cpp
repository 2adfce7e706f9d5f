#include "cli/flags.hpp"
#include "cli/values.hpp"
#include "core/error.hpp"

namespace ort_runner {
namespace {

constexpr std::int64_t kMostProcesses = 1000;
constexpr std::int64_t kMostCallers = 256;

}  // namespace

FlagGroup timing_flags() {
  return {
      "How long to measure",
      {{"--warmup", "N", "Inferences that are timed but not counted (3)",
        [](Options& o, Text n) {
          o.measured.schedule.warmup = parse_integer(n, 0, kMaxIterations);
        }},
       {"--iterations", "N", "Inferences to measure (100)",
        [](Options& o, Text n) {
          o.measured.schedule.iterations = parse_integer(n, 1, kMaxIterations);
        }},
       {"--duration", "SECONDS",
        "Measure for this long, with burst and sustained figures; with --iterations, until either "
        "is reached",
        [](Options& o, Text text) {
          o.measured.schedule.duration_s = parse_seconds(text);
          if (o.measured.schedule.duration_s == 0.0) {
            throw bad_input("expected more than 0 seconds");
          }
        }},
       {"--precision", "PERCENT",
        "Measure until p50's interval is this tight, or for --duration (30) at most",
        [](Options& o, Text text) {
          o.measured.schedule.precision = parse_percentage(text);
          if (o.measured.schedule.precision == 0.0) throw bad_input("expected more than 0%");
        }},
       {"--repeat", "N", "Measure in this many fresh processes (1; in compare, until it is clear)",
        [](Options& o, Text n) {
          o.measured.schedule.processes = parse_integer(n, 1, kMostProcesses);
        }},
       {"--cooldown", "SECONDS", "Wait between cases, and between the processes of --repeat",
        [](Options& o, Text s) { o.measured.schedule.cooldown_s = parse_seconds(s); }},
       {"--iteration-timeout", "SECONDS", "Limit for one inference; 0 for none (60)",
        [](Options& o, Text s) { o.measured.schedule.iteration_timeout_s = parse_seconds(s); }},
       {"--load-timeout", "SECONDS", "Limit for loading; 0 for none (600)",
        [](Options& o, Text s) { o.measured.schedule.load_timeout_s = parse_seconds(s); }},
       {"--allow-emulation", "", "Run on an emulator, for a functional test; marks the result",
        [](Options& o, Text) { o.measured.allow_emulation = true; }}},
      "model.onnx --precision 1% --repeat 5"};
}

FlagGroup calling_flags() {
  return {
      "The way an app calls it",
      {{"--rate", "HZ", "Start inferences at this pace, and count the deadlines that are missed",
        [](Options& o, Text text) { o.measured.schedule.rate_hz = parse_rate(text); }},
       {"--concurrency", "N",
        "Call the one session from this many threads, and give throughput (1)",
        [](Options& o, Text n) {
          o.measured.schedule.callers = parse_integer(n, 1, kMostCallers);
        }},
       {"--cpus", "4-7|big|little", "Run on these CPUs only; --threads defaults to their number",
        [](Options& o, Text text) {
          o.measured.runtime.cpus = parse_cpus(text, cpu_clusters("/", allowed_cpus()));
        }},
       {"--io-binding", "", "Bind inputs and outputs beforehand, outside the timer",
        [](Options& o, Text) { o.measured.io_binding = true; }}},
      "model.onnx --rate 30 --duration 2min --cpus big"};
}

FlagGroup gate_flags() {
  return {
      "Gates for CI (exit 3)",
      {{"--max-p50", "TIME", "The most that p50 may be, with its unit",
        [](Options& o, Text text) { o.measured.limits.p50_ms = parse_milliseconds(text); }},
       {"--max-p99", "TIME", "The most that p99 may be",
        [](Options& o, Text text) { o.measured.limits.p99_ms = parse_milliseconds(text); }},
       {"--max-memory", "SIZE", "The most that weights and the working set's peak may be together",
        [](Options& o, Text text) { o.measured.limits.memory_bytes = parse_bytes(text); }}},
      "model.onnx --max-p99 20ms --max-memory 64MiB"};
}

}  // namespace ort_runner
