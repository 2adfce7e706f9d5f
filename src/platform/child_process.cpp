#include "platform/child_process.hpp"

#include <array>

#include "core/clock.hpp"
#include "core/text.hpp"
#include "platform/interrupts.hpp"
#include "platform/system_calls.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kPipeCapacity = std::size_t{64} * 1024;

// Enough to empty a pipe of large pages, and no more: a child may print without end.
constexpr int kMostReads = 16;

}  // namespace

bool ChildProcess::wait(double timeout_s) {
  const bool is_ready = wait_for_input({&channel_.descriptor(), &output_}, timeout_s);
  forward_output();
  return is_ready;
}

ExitStatus ChildProcess::finish() {
  const ExitStatus status = end();
  forward_output();
  if (!unfinished_line_.empty()) log_(std::exchange(unfinished_line_, {}));
  return status;
}

void ChildProcess::forward_output() {
  std::array<char, kPipeCapacity> buffer;  // NOLINT(*-member-init): read() fills it
  for (int reads = 0; reads < kMostReads; ++reads) {
    const std::ptrdiff_t count = os::read_printed(output_, buffer);
    if (count == 0) output_ = Descriptor();
    if (count <= 0) return;
    std::string text = unfinished_line_.append(buffer.data(), static_cast<std::size_t>(count));
    if (text.size() > 2 * kPipeCapacity) text += '\n';
    auto lines = split(text, '\n');
    unfinished_line_ = lines.back();
    lines.pop_back();
    for (const std::string_view line : lines) log_(line);
  }
}

std::string output_of(const std::vector<std::string>& command, double timeout_s) {
  std::string text;
  ChildProcess child(command, [&](std::string_view line) { text.append(line) += '\n'; });
  for (const auto start = Clock::now(); seconds_since(start) < timeout_s;) {
    if (child.wait(timeout_s - seconds_since(start)) && child.has_exited()) break;
  }
  child.finish();
  return text;
}

}  // namespace ort_runner
