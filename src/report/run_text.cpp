#include "report/run_text.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <filesystem>
#include <map>

#include "core/text.hpp"
#include "report/inputs_report.hpp"
#include "report/text_block.hpp"
#include "report/units.hpp"

namespace ort_runner {
namespace {

enum class Block : std::uint8_t { kRun, kLatency, kMemory };

const std::map<std::string_view, Block>& block_of_warning() {
  static const std::map<std::string_view, Block> kBlocks{
      {"debug_runtime", Block::kRun},        {"verbose_log", Block::kRun},
      {"default_dims", Block::kRun},         {"too_many_threads", Block::kRun},
      {"memory_shared", Block::kMemory},     {"partial_placement", Block::kRun},
      {"incomplete_run", Block::kLatency},   {"no_warmup", Block::kLatency},
      {"few_samples", Block::kLatency},      {"sample_limit", Block::kLatency},
      {"memory_incomplete", Block::kMemory}, {"memory_swapped", Block::kMemory},
      {"heap_not_returned", Block::kMemory}, {"guessed_dims", Block::kRun},
      {"value_dependent", Block::kRun},      {"empty_output", Block::kRun},
      {"nonfinite_output", Block::kRun},     {"weights_as_inputs", Block::kRun},
      {"emulated", Block::kLatency},         {"nnapi_reference", Block::kLatency},
      {"tract_settings", Block::kRun},       {"other_engine", Block::kRun}};
  return kBlocks;
}

void add_notes(const Json& report, Block which, TextBlock& block) {
  for (const Json& warning : report.at("warnings")) {
    const auto found = block_of_warning().find(warning.at("code").get<std::string>());
    if (found != block_of_warning().end() && found->second == which) {
      block.field("note", warning.at("message").get<std::string>());
    }
  }
}

std::string provider_text(const Json& report) {
  std::string provider = report.at("config").at("provider");
  if (provider == "cpu") return provider;
  std::vector<std::string> parts;
  for (const Json& part : report.at("placement")) {
    parts.push_back(fmt::format("{} on {}", count_text(part.at("nodes"), "node"),
                                part.at("provider").get<std::string>()));
  }
  return fmt::format("{} ({})", provider, fmt::join(parts, ", "));
}

std::string threads_text(const Json& config) {
  if (config.at("engine") == "tract") return "1 (tract has no more)";
  const Json& counted = config.at("effective").at("session_threads");
  const bool is_parallel = config.at("execution_mode") == "parallel";
  const auto setting = [&](const char* name) {
    const Json& value = config.at(name);
    return value.is_null() || value == 0 ? "runtime default" : value.dump();
  };
  if (is_parallel) {
    return fmt::format("intra-op: {}, inter-op: {}", setting("threads"),
                       setting("inter_op_threads"));
  }
  const bool is_default = config.at("threads").is_null() || config.at("threads") == 0;
  if (!is_default || counted.is_null() || config.at("provider") != "cpu") return setting("threads");
  return counted.dump() + " (runtime default)";
}

std::string run_block(const Json& report) {
  const Json& runtime = report.at("system").at("runtime");
  TextBlock block("run");
  block.path("model", std::filesystem::path(report.at("model").at("path")).filename().string());
  block.field("runtime", fmt::format("{} {}", runtime.at("name").get<std::string>(),
                                     runtime.at("version").get<std::string>()));
  block.field("provider", provider_text(report));
  block.field("threads", threads_text(report.at("config")));
  block.field("load time", TimeScale(report.at("load_ms")).text(report.at("load_ms")));
  add_inputs(report, block);
  add_notes(report, Block::kRun, block);
  return block.text();
}

std::string latency_block(const Json& report) {
  const Json& latency = report.at("latency");
  const TimeScale scale(latency.at("p50_ms"));
  TextBlock block(fmt::format("latency ({}, {})", scale.unit(),
                              count_text(latency.at("sample_count"), "iteration")));
  add_notes(report, Block::kLatency, block);
  std::vector<std::vector<std::string>> rows(2);
  for (const std::string name : {"p50", "p90", "p95", "p99", "mean", "stddev", "min", "max"}) {
    rows[0].push_back(fmt::format("{:>6}", name));
    rows[1].push_back(scale.number(latency.at(name + "_ms")));
  }
  block.table(rows, 0);
  if (const Json& processes = report.at("processes"); processes.size() > 1) {
    const auto [fastest, slowest] =
        std::ranges::minmax_element(processes, {}, [](const Json& p) { return p.at("p50_ms"); });
    block.field("processes", fmt::format("{}, pooled above; their own p50s span {} to {}",
                                         processes.size(), scale.number(fastest->at("p50_ms")),
                                         scale.text(slowest->at("p50_ms"))));
  }
  if (const Json& warmup = latency.at("warmup_ms"); !warmup.empty()) {
    block.field("warm-up", fmt::format("first {}, mean {} ({}, excluded)",
                                       scale.text(latency.at("warmup_first_ms")),
                                       scale.text(latency.at("warmup_mean_ms")),
                                       count_text(warmup.size(), "iteration")));
  }
  return block.text();
}

std::string memory_block(const Json& report) {
  const Json& memory = report.at("memory");
  const Json& weights = memory.at("weights");
  const Json& working_set = memory.at("working_set");
  TextBlock block("memory (MiB)");
  add_notes(report, Block::kMemory, block);
  block.table(
      {{"           ", "PSS", "private dirty", "peak"},
       {"weights", mebibytes(weights.at("pss_bytes")),
        mebibytes(weights.at("private_dirty_bytes"))},
       {"working set", mebibytes(working_set.at("pss_bytes")),
        mebibytes(working_set.at("private_dirty_bytes")), mebibytes(working_set.at("peak_bytes"))}},
      1);
  if (weights.at("mapped_bytes") > 0) {
    block.field("mapped", fmt::format("{} of weights stay in their file; {} were touched",
                                      mebibytes(weights.at("mapped_bytes")),
                                      mebibytes(weights.at("mapped_resident_bytes"))));
  }
  block.field("peak RSS", fmt::format("{} (the whole process, runtime and inputs included)",
                                      mebibytes(memory.at("peak_rss_bytes"))));
  return block.text();
}

}  // namespace

std::string run_text(const Json& report) {
  if (report.at("load_ms").is_null()) return "";
  std::string text = run_block(report) + '\n';
  if (report.at("latency").at("sample_count") == 0) return text;
  text += latency_block(report) + '\n';
  if (!report.at("memory").at("peak_rss_bytes").is_null()) {
    return text + memory_block(report) + '\n';
  }
  const std::string reason = report.at("unavailable").at("memory.peak_rss_bytes");
  return text + wrap("memory  ", "not measured: " + reason) + '\n';
}

bool is_shown_in_run_text(std::string_view warning_code) {
  return block_of_warning().contains(warning_code);
}

}  // namespace ort_runner
