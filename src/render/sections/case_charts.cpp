#include "render/sections/case_charts.hpp"

#include "analysis/limits.hpp"
#include "render/charts.hpp"
#include "render/sections/case_sections.hpp"
#include "render/sections/sample_views.hpp"
#include "render/units.hpp"

namespace ort_runner {

Figure ratio_figure(const Json& report) {
  const std::map<std::string, Bar::Tone> tones{
      {"faster", Bar::Tone::kGood}, {"slower", Bar::Tone::kBad}, {"undecided", Bar::Tone::kUnsure}};
  std::vector<Bar> bars;
  for (const Json& one : report.at("cases")) {
    if (one.at("ratio").is_null()) continue;
    const double ratio = one.at("ratio");
    const bool has_interval = one.at("ratio_low").is_number();
    const bool is_wrong = one.at("outputs_match") == false;
    const auto tone = tones.find(is_wrong ? "slower" : string_at(one, "verdict"));
    bars.push_back({one.at("label"), ratio_text(ratio) + " " + verdict_text(one, report),
                    has_interval ? one.at("ratio_low").get<double>() : ratio,
                    has_interval ? one.at("ratio_high").get<double>() : ratio, ratio,
                    tone == tones.end() ? Bar::Tone::kPlain : tone->second});
  }
  return bar_figure(
      fmt::format("Each case's {} over the baseline's, with its 95% interval. Left of "
                  "the dashed line is better.",
                  string_at(report.at("comparison"), "objective")),
      bars, 1, true);
}

void add_case_charts(const Json& cases, Document& document) {
  // All cases together get as much detail as a few single runs.
  const std::size_t detail = std::clamp<std::size_t>(4000 / cases.size(), 1, 300);
  Section over_time{"latency over time"};
  std::vector<Bar> spreads;
  std::vector<Bar> sizes;
  for (const Json& one : cases) {
    const Json& latency = one.at("latency");
    if (latency.at("sample_count") == 0) continue;
    add_timeline(one, one.at("label"), detail, over_time);
    spreads.push_back({one.at("label"),
                       fmt::format("{}, p99 {}", duration_text(latency.at("p50_ms")),
                                   duration_text(latency.at("p99_ms"))),
                       latency.at("min_ms"), latency.at("p99_ms"),
                       latency.at("p50_ms").get<double>()});
    if (const Json bytes = model_bytes(one); bytes.is_number()) {
      sizes.push_back({one.at("label"), bytes_text(bytes), 0, bytes,
                       one.at("memory").at("weights").at("pss_bytes").get<double>()});
    }
  }
  document.push_back(std::move(over_time));
  if (spreads.empty()) return;
  document.push_back({"distribution",
                      {bar_figure("From the fastest sample to p99 on a logarithmic scale, with p50 "
                                  "marked.",
                                  spreads, std::nullopt, true)}});
  if (sizes.empty()) return;
  document.push_back(
      {"memory", {bar_figure("Weights up to the mark, and then the working set's peak.", sizes)}});
}

}  // namespace ort_runner
