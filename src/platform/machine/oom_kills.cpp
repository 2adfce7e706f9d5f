#include "platform/machine/oom_kills.hpp"

#include "core/text.hpp"
#include "platform/file.hpp"

namespace ort_runner {

std::optional<std::uint64_t> kills_for_lack_of_memory() {
  constexpr std::string_view kKey = "\noom_kill ";
  const std::string counts = read_text("/proc/vmstat").value_or("");
  const std::size_t at = counts.find(kKey);
  if (at == std::string::npos) return std::nullopt;
  return leading_number(std::string_view(counts).substr(at + kKey.size()));
}

}  // namespace ort_runner
