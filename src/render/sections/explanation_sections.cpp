#include "render/sections/run_sections.hpp"

#include "platform/machine/cpus.hpp"
#include "render/charts.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostMetadataEntries = 30;
constexpr std::size_t kLongestMetadata = 300;

const char* at_which_shape(const Run& run) {
  return run.shapes.empty() ? "" : " at the first shape";
}

std::string authors_text(std::string_view text) {
  return shortened(printable(text), kLongestMetadata);
}

void add_compute(const Run& run, Section& section) {
  const auto& [macs, counted, per_second] = run.compute;
  if (!counted || (macs && macs->value == 0)) return;
  const std::string amount = amount_text(counted->value);
  section.field(
      "MACs", macs ? fmt::format("{} multiply-accumulates{}, {} a second", amount,
                                 at_which_shape(run), text_or(per_second, amount_text))
                   : fmt::format("{}{}; {}", counted->value == 0 ? "unknown" : "at least " + amount,
                                 at_which_shape(run), macs.reason));
}

void add_weights_and_work(const Run& run, Medium medium, Section& section) {
  const WeightsResult& weights = run.model.weights;
  // In the unit of the memory that they take, unless all of them would be lost in it.
  const auto size_text = weights.size_bytes.value_or(0) >= 1 << 20 ? memory_text : bytes_text;
  if (weights.parameters && weights.parameters->value > 0) {
    Row types;
    for (const WeightsOfType& type : weights.by_type) {
      types.push_back(size_text(type.size_bytes) + " " + type.dtype);
    }
    section.field("parameters", amount_text(weights.parameters->value) + ": " + list_text(types));
  }
  add_compute(run, section);
  const bool is_brief = medium == Medium::kTerminal && !run.profile;
  std::string label = "largest";
  for (const LargeWeight& tensor : first_of(weights.largest, is_brief ? 1 : 5)) {
    section.field(medium == Medium::kTerminal ? std::exchange(label, "") : label,
                  fmt::format("{} {} {}", size_text(tensor.size_bytes), authors_text(tensor.name),
                              shape_text(tensor.shape)));
  }
}

void add_metadata(const ModelResult& model, Section& section) {
  const auto add = [&](const std::string& label, const std::string& text) {
    if (!trim(text).empty()) section.field(authors_text(label), authors_text(text));
  };
  add("graph", model.graph_name);
  add("producer", model.producer_name + " " + model.producer_version);
  add("description", model.description);
  std::size_t count = 0;
  for (const auto& [key, value] : model.metadata) {
    if (++count <= kMostMetadataEntries) add("metadata: " + key, value);
  }
}

// Returns whether any cluster's clock is known.
bool add_cpus(const ConditionsResult& conditions, Section& section) {
  section.field("CPUs", fmt::format("{} ({}{})", count_text(conditions.usable_cpus, "usable CPU"),
                                    cpu_set_text(conditions.affinity),
                                    if_any(conditions.cpu_quota, "; a quota of {:g}")));
  bool has_clock = false;
  for (const auto& [cpus, governor, top_mhz, mhz] : conditions.clusters) {
    Row parts;
    if (governor) parts.push_back(*governor);
    if (mhz) {
      parts.push_back(mhz->least == mhz->most
                          ? fmt::format("{:.0f} MHz", mhz->most)
                          : fmt::format("{:.0f} to {:.0f} MHz", mhz->least, mhz->most));
    }
    if (top_mhz) parts.push_back(fmt::format("at most {:.0f} MHz", *top_mhz));
    has_clock = has_clock || !parts.empty();
    if (parts.empty() && conditions.clusters.size() == 1) continue;
    section.field("cluster " + cpu_set_text(cpus),
                  parts.empty() ? "clock unknown" : list_text(parts));
  }
  return has_clock;
}

}  // namespace

std::string overhead_text(const ProfileResult& profile, const TimeScale& scale) {
  const double with = profile.profiled_p50_ms;
  const double without = profile.unprofiled_p50_ms;
  const std::string both =
      fmt::format("p50 {} with the profiler and {} without", scale.text(with), scale.text(without));
  if (profile.overhead_is_clear == false) return both + ", which is within their noise";
  std::string_view remark =
      with > 1.2 * without ? ", so small nodes look larger than they are" : "";
  if (!profile.overhead_is_clear) remark = ", from too few inferences to tell it from noise";
  return fmt::format("{} ({:+.0f}%){}", both, ((with / without) - 1) * 100, remark);
}

std::string inserted_text(const ProfileResult& profile) {
  const auto& [casts, transposes, copies, time_ms, share] = profile.inserted;
  if (casts == 0 && transposes == 0 && copies == 0) return "no casts, transposes or copies";
  return fmt::format("{}, {}, {} {} ({} of the time)", count_text(casts, "cast"),
                     count_text(transposes, "transpose"), copies, copies == 1 ? "copy" : "copies",
                     percent_text(share));
}

namespace {

// `call` is what one profiled inference is.
Section operators_section(const ProfileResult& profile, const TimeScale& time,
                          const std::string& call, Medium medium) {
  const TimeScale scale = time.fitted_to(profile.node_time_ms);
  Section section{
      fmt::format("operators (per {}; {} profiled, warm-up excluded)", call, profile.inferences)};
  const auto shown = first_of(profile.operators, medium == Medium::kTerminal ? 8 : 20);
  Table table{{{"", "provider", "nodes", "share", scale.unit()}}, 2};
  std::vector<Bar> bars;
  double rest = profile.node_time_ms;
  for (const OperatorResult& one : shown) {
    const std::string providers = joined(one.providers, ", ");
    table.rows.push_back({one.op, providers, std::to_string(one.nodes), percent_text(one.share),
                          scale.number(one.time_ms)});
    bars.push_back({fmt::format("{} x{} ({})", one.op, one.nodes, providers),
                    percent_text(one.share) + ", " + scale.text(one.time_ms), 0, one.share});
    rest -= one.time_ms;
  }
  if (medium == Medium::kPage) {
    section.add(bar_figure("Where the time goes.", bars,
                           {.title = "share of the time in nodes, in %",
                            .tones = {{Bar::Tone::kPlain, "all nodes of one operator type"}},
                            .per_unit = 100}));
  } else {
    section.add(std::move(table));
  }
  if (const std::size_t more = profile.operators.size() - shown.size(); more > 0) {
    section.field("the rest",
                  count_text(more, "operator type") + ", " + scale.text(std::max(rest, 0.0)));
  }
  section.field("inserted", inserted_text(profile));
  section.field("overhead", overhead_text(profile, scale));
  return section;
}

Section nodes_section(const ProfileResult& profile, const TimeScale& time,
                      const std::string& of_what, Medium medium) {
  if (profile.nodes.empty()) return {};
  const TimeScale scale = time.fitted_to(profile.nodes.front().time_ms / 10);
  Table table{.rows = {{"", "share", scale.unit()}}, .remarks = {""}};
  for (const NodeResult& node : first_of(profile.nodes, medium == Medium::kTerminal ? 5 : 15)) {
    table.rows.push_back({node.name, percent_text(node.share), scale.number(node.time_ms)});
    table.remarks.push_back(
        fmt::format("{} on {}{}: {} -> {}", node.op, node.provider,
                    node.calls == 1 ? "" : ", " + amount_text(node.calls) + " calls",
                    list_text(node.input_shapes), list_text(node.output_shapes)));
  }
  return {"costliest nodes" + of_what, {std::move(table)}};
}

}  // namespace

Document profile_sections(const Run& run, Medium medium) {
  Document document;
  const auto add = [&](const ProfileResult& profile, const std::string& call) {
    const TimeScale time = run.generation ? TimeScale(profile.node_time_ms) : latency_scale(run);
    document.push_back(operators_section(profile, time, call + at_which_shape(run), medium));
    document.push_back(nodes_section(profile, time, run.generation ? " of a " + call : "", medium));
  };
  for (const PartProfile& part : run.part_profiles) add(part.profile, "call of " + part.part);
  if (run.profile) add(*run.profile, run.generation ? "decode step" : "inference");
  return document;
}

Section model_section(const Run& run, Medium medium) {
  Section section{"model"};
  if (const auto& maker = run.model.compiled_for) {
    section.field("compiled", fmt::format("for {}, which hides its weights and its work", *maker));
  } else {
    add_weights_and_work(run, medium, section);
  }
  if (medium != Medium::kTerminal) add_metadata(run.model, section);
  return section;
}

Section conditions_section(const ConditionsResult& conditions, const TimeScale& scale) {
  Section section{"conditions"};
  Row unknown;
  if (!add_cpus(conditions, section)) unknown = {"governor", "frequency"};
  const auto add = [&](const std::string& label, const auto& reading, const auto& text_of) {
    if (!reading) return unknown.push_back(label);
    section.field(label, text_of(*reading));
  };
  add("temperature", conditions.temperature_celsius, [&](const Readings& celsius) {
    return fmt::format("{:.0f} C at the start, {:.0f} C at the end, at most {:.0f} C ({})",
                       celsius.first, celsius.last, celsius.most,
                       conditions.temperature_sensor.value());
  });
  add("battery", conditions.battery_percent, [&](std::uint64_t percent) {
    return fmt::format("{}%, {}", percent, conditions.battery_status.value());
  });
  add("other load", conditions.other_load_cpus,
      [](double load) { return fmt::format("{:.1f} CPUs", load); });
  if (const auto& [cpu_ms, voluntary, involuntary, minor_faults, major_faults] =
          conditions.per_inference;
      cpu_ms) {
    std::string text = scale.text(cpu_ms) + " per inference";
    if (voluntary) {
      text += fmt::format(", {} context switches, {} page faults",
                          amount_text(voluntary.value() + involuntary.value()),
                          amount_text(minor_faults.value() + major_faults.value()));
    }
    section.field("CPU time", text);
  }
  if (!unknown.empty()) section.field("unknown", list_text(unknown));
  return section;
}

void add_advice(const Advice& advice, const std::string& label, Section& section) {
  section.field(label, advice.message + " To test that:");
  section.add(ShellCommand{advice.command});
}

}  // namespace ort_runner
