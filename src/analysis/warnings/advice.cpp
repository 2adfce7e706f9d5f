#include "analysis/warnings/warnings.hpp"

#include "analysis/run/profile.hpp"
#include "analysis/run/run_result.hpp"
#include "core/text.hpp"
#include "spec/settings.hpp"

namespace ort_runner {
namespace {

// The user knows where the model came from, and this program does not.
constexpr const char* kFloatModel = "FLOAT32_MODEL.onnx";

constexpr double kTellingShare = 0.25;
// One such value slows a whole vector of them, many times over.
constexpr double kTellingDenormalShare = 0.001;
constexpr const char* kZeroDenormals = "session.set_denormal_as_zero";
constexpr double kArenaRatio = 1.5;
constexpr std::uint64_t kArenaExcessBytes = 8 << 20;

std::vector<std::string> comparison(const Record& record, std::vector<std::string> cases) {
  cases.insert(cases.begin(), {"ort_runner", "compare"});
  std::ranges::move(flags_of(record.plan->measured), std::back_inserter(cases));
  return cases;
}

std::vector<std::string> against_float32(const Record& record) {
  return comparison(record, {kFloatModel, record.plan->measured.model, "--profile"});
}

std::optional<Advice> slow_int8(const Record& record) {
  if (!record.profile) return std::nullopt;
  const auto percent_in = [&](const auto& test) {
    return time_where(*record.profile, test).share * 100;
  };
  const double convolving = percent_in([](const NodeResult& n) { return n.op == "ConvInteger"; });
  const double converting =
      percent_in([](const NodeResult& n) { return n.op.ends_with("uantizeLinear"); });
  if (convolving >= kTellingShare * 100) {
    return Advice{
        "slow_int8",
        fmt::format("ConvInteger takes {:.0f}% of the time. Dynamic quantisation makes it, and it "
                    "is often slower than a float Conv. If the float32 model is faster here, "
                    "quantise convolutions statically, or leave them in float32.",
                    convolving),
        against_float32(record)};
  }
  if (converting < kTellingShare * 100) return std::nullopt;
  return Advice{"slow_int8",
                fmt::format("Converting to and from int8 takes {:.0f}% of the time, so the float32 "
                            "model may be faster here.",
                            converting),
                against_float32(record)};
}

bool uses_cpu_provider(const Record& record) {
  return record.plan->provider() == "cpu" && record.plan->engine().has_providers;
}

std::optional<Advice> slow_int4(const Record& record) {
  if (!uses_cpu_provider(record) || !record.work || record.work->unpacking_macs == 0)
    return std::nullopt;
  const double share = record.work->unpacking_macs / record.work->macs;
  if (share < kTellingShare) return std::nullopt;
  return Advice{"slow_int4",
                fmt::format("MatMulNBits does {:.0f}% of the work without accuracy_level=4, so it "
                            "computes in floats. Quantised with that level, it computes in int8, "
                            "which is often faster and slightly less exact.",
                            share * 100),
                comparison(record, {record.plan->measured.model, "LEVEL_4_MODEL.onnx"})};
}

std::optional<Advice> denormal_weights(const Record& record) {
  const auto& [share, most_in] = record.denormals;
  const KeyValues& config = record.plan->measured.session.session_config;
  const bool are_zeroed = config.contains(kZeroDenormals) && config.at(kZeroDenormals) == "1";
  if (!uses_cpu_provider(record) || share < kTellingDenormalShare || are_zeroed) {
    return std::nullopt;
  }
  return Advice{"denormal_weights",
                fmt::format("About {:.{}f}% of the float32 weights are denormal, with the most in "
                            "'{}', and some CPUs are far slower on such values. If this one is, "
                            "set them to zero in the model, or use --session-config {}=1.",
                            share * 100, share < 0.1 ? 1 : 0, most_in, kZeroDenormals),
                comparison(record, {record.plan->measured.model, "--vary",
                                    fmt::format("session-config:{}=0,1", kZeroDenormals)})};
}

std::optional<Advice> slow_fp16(const Record& record) {
  if (!record.profile || record.plan->files.precision() != Precision::kHalf) return std::nullopt;
  const OperatorResult casts = time_where(*record.profile, [](const NodeResult& node) {
    return node.inserted && node.op == "Cast" && node.provider == "cpu";
  });
  if (casts.nodes == 0) return std::nullopt;
  return Advice{
      "slow_fp16",
      fmt::format("The runtime inserted {} ({:.0f}% of the time), so the CPU computes at least a "
                  "part of this float16 model in float32. The float32 model may be faster here.",
                  count_text(casts.nodes, "cast"), casts.share * 100),
      against_float32(record)};
}

std::optional<Advice> cpu_fallback(const Record& record) {
  const std::string& provider = record.plan->provider();
  if (provider == "cpu") return std::nullopt;
  const auto left = std::ranges::find(record.placement, "cpu", &Placement::provider);
  if (left == record.placement.end() || left->nodes == 0) return std::nullopt;
  if (converts_only_ends_on_cpu(record)) {
    if (record.plan->model().compiled_for) return std::nullopt;
    return Advice{"io_quantization",
                  "qnn has the whole model, but leaves it to the CPU to quantise the inputs and "
                  "dequantise the outputs. The NPU may be able to do that too.",
                  comparison(record, {record.plan->measured.model, "--vary",
                                      "provider-option:offload_graph_io_quantization=1,0"})};
  }
  std::string cost;
  if (record.profile) {
    const OperatorResult on_cpu = time_where(*record.profile, [](const NodeResult& node) {
      return node.provider == "cpu" || plumbing_kind(node.op) == "copies";
    });
    cost = fmt::format(", for {:.0f}% of the time with the copies", on_cpu.share * 100);
  }
  return Advice{
      "cpu_fallback",
      fmt::format("{} stayed on the CPU{}. Each hand-over between {} and the CPU costs "
                  "time, so the CPU alone may be faster.",
                  count_text(static_cast<std::uint64_t>(left->nodes), "node"), cost, provider),
      comparison(record, {record.plan->measured.model, "--vary", "provider=cpu," + provider})};
}

std::optional<Advice> large_arena(const Record& record) {
  // Another provider's memory is in the working set too, and not in the arena.
  if (record.plan->provider() != "cpu") return std::nullopt;
  const ProcessRecord& first = record.first();
  const Memory memory = memory_of(first);
  const auto& needed = memory.arena_peak_bytes;
  if (!needed || !memory.working_set.total_bytes || memory.growth_bytes_per_call)
    return std::nullopt;
  // What the process keeps beyond the arena's regions is not the arena's.
  const std::uint64_t reserved = first.arena_ran.value().reserved;
  const std::uint64_t kept =
      std::min(*memory.working_set.total_bytes,
               reserved - std::min(reserved, first.arena_loaded.value_or(ArenaUse()).in_use));
  if (kept < *needed + kArenaExcessBytes ||
      static_cast<double>(kept) < kArenaRatio * static_cast<double>(*needed)) {
    return std::nullopt;
  }
  return Advice{
      "large_arena",
      fmt::format("The process keeps {} between inferences, though the arena's tensors never "
                  "needed more than {} at once. Without the arena it may keep less, but its peak "
                  "may be as high, and it may be slower.",
                  memory_text(*memory.working_set.total_bytes), memory_text(*needed)),
      comparison(record, {record.plan->measured.model, "--vary", "disable-cpu-arena=off,on"})};
}

}  // namespace

std::vector<Advice> advice_about(const Record& record) {
  std::vector<Advice> all;
  for (const auto check :
       {slow_int8, slow_int4, slow_fp16, denormal_weights, cpu_fallback, large_arena}) {
    if (auto advice = check(record)) all.push_back(std::move(*advice));
  }
  return all;
}

}  // namespace ort_runner
