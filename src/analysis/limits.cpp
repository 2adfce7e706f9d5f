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
  const auto check = [&](std::string_view name, auto limit, const Json& figure, auto text,
                         std::string_view where = "") {
    if (!limit || (figure.is_number() && figure <= *limit)) return;
    failures.push_back(fmt::format("--max-{} {}: {}{} {}", name, text(*limit), name, where,
                                   figure.is_number()
                                       ? "is " + text(figure.get<std::decay_t<decltype(*limit)>>())
                                       : "was not measured"));
  };
  const auto check_times = [&](const Json& figures, std::string_view where) {
    check("p50", limits.p50_ms, figures.at("p50_ms"), time_text, where);
    check("p99", limits.p99_ms, figures.at("p99_ms"), time_text, where);
  };
  // Pooled, a fast shape would hide a slow one.
  const Json shapes = run.value("shapes", Json::array());
  for (const Json& shape : shapes) check_times(shape, " at " + sizes_text(shape.at("dims")));
  if (shapes.empty()) check_times(run.at("latency"), "");
  check("memory", limits.memory_bytes, model_bytes(run), bytes_text);
  return failures;
}

Json limit_failures_of_cases(const Json& cases) {
  Json failures = Json::array();
  for (const Json& one_case : cases) {
    for (const Json& failure : one_case.value("gate_failures", Json::array())) {
      failures.push_back(fmt::format("{} in '{}'", failure.get<std::string>(),
                                     one_case.at("label").get<std::string>()));
    }
  }
  return failures;
}

}  // namespace ort_runner
