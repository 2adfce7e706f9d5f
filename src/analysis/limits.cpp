#include "analysis/limits.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace ort_runner {

Json model_bytes(const Json& run) {
  const Json& weights = run.at("memory").at("weights").at("pss_bytes");
  const Json& peak = run.at("memory").at("working_set").at("peak_bytes");
  if (weights.is_null() || peak.is_null()) return nullptr;
  return weights.get<std::uint64_t>() + peak.get<std::uint64_t>();
}

Json limit_failures(const Json& run, const Limits& limits) {
  Json failures = Json::array();
  const auto check = [&](std::string_view name, auto limit, const Json& figure, auto text) {
    if (!limit || (figure.is_number() && figure <= *limit)) return;
    failures.push_back(fmt::format("--max-{} {}: {} {}", name, text(*limit), name,
                                   figure.is_number()
                                       ? "is " + text(figure.get<std::decay_t<decltype(*limit)>>())
                                       : "was not measured"));
  };
  check("p50", limits.p50_ms, run.at("latency").at("p50_ms"), time_text);
  check("p99", limits.p99_ms, run.at("latency").at("p99_ms"), time_text);
  check("memory", limits.memory_bytes, model_bytes(run), bytes_text);
  return failures;
}

}  // namespace ort_runner
