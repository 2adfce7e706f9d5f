#include "render/sections/explanation_sections.hpp"

#include <fmt/ranges.h>

#include "core/tensor.hpp"
#include "platform/machine/cpus.hpp"
#include "render/charts.hpp"
#include "render/units.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostMetadataEntries = 30;
constexpr std::size_t kLongestMetadata = 300;

std::span<const Json> first_of(const Json& object, const char* key, std::size_t count) {
  const auto& list = list_at(object, key);
  return std::span(list).first(std::min(count, list.size()));
}

std::string joined_strings(const Json& list) {
  return fmt::format("{}", fmt::join(list.get<Row>(), ", "));
}

void add_compute(const Json& run, Section& section) {
  const Json& compute = optional_at(run, "compute");
  const Json& counted = optional_at(compute, "macs_at_least");
  if (counted.is_null() || compute.at("macs") == 0) return;
  const std::string which = list_at(run, "shapes").empty() ? "" : " at the first shape";
  if (compute.at("macs").is_null()) {
    section.field("MACs", fmt::format("{}{}; {}",
                                      counted == 0 ? "unknown" : "at least " + amount_text(counted),
                                      which, string_at(run.at("unavailable"), "compute.macs")));
    return;
  }
  section.field("MACs", fmt::format("{} multiply-accumulates{}, {} a second", amount_text(counted),
                                    which, amount_text(compute.at("macs_per_second"))));
}

void add_metadata(const Json& model, Section& section) {
  const auto add = [&](const std::string& label, const std::string& text) {
    if (trim(text).empty()) return;
    section.field(shortened(printable(label), kLongestMetadata),
                  shortened(printable(text), kLongestMetadata));
  };
  add("graph", model.at("graph_name"));
  add("producer", string_at(model, "producer_name") + " " + string_at(model, "producer_version"));
  add("description", model.at("description"));
  std::size_t count = 0;
  for (const auto& [key, value] : model.at("metadata").items()) {
    if (++count <= kMostMetadataEntries) add("metadata: " + key, value);
  }
}

std::string range_text(const Json& readings, std::string_view unit) {
  const double least = readings.at("min");
  const double most = readings.at("max");
  if (least == most) return fmt::format("{:.0f} {}", most, unit);
  return fmt::format("{:.0f} to {:.0f} {}", least, most, unit);
}

// Returns whether any cluster's clock is known.
bool add_cpus(const Json& conditions, Section& section) {
  const Json& quota = conditions.at("cpu_quota");
  section.field(
      "CPUs",
      fmt::format("{} ({}{})", count_text(conditions.at("usable_cpus"), "usable CPU"),
                  cpu_set_text(conditions.at("affinity")),
                  quota.is_null() ? "" : fmt::format("; a quota of {:g}", quota.get<double>())));
  bool has_clock = false;
  const auto& clusters = list_at(conditions, "clusters");
  for (const Json& cluster : clusters) {
    Row parts;
    if (cluster.at("governor").is_string()) parts.push_back(cluster.at("governor"));
    if (cluster.at("frequency_mhz").is_object()) {
      parts.push_back(range_text(cluster.at("frequency_mhz"), "MHz"));
    }
    if (cluster.at("top_frequency_mhz").is_number()) {
      parts.push_back(
          fmt::format("at most {:.0f} MHz", cluster.at("top_frequency_mhz").get<double>()));
    }
    has_clock = has_clock || !parts.empty();
    if (parts.empty() && clusters.size() == 1) continue;
    section.field("cluster " + cpu_set_text(cluster.at("cpus")),
                  parts.empty() ? "clock unknown" : list_text(parts));
  }
  return has_clock;
}

}  // namespace

std::string overhead_text(const Json& profile) {
  const double with = profile.at("profiled_p50_ms");
  const double without = profile.at("unprofiled_p50_ms");
  const std::string both =
      fmt::format("p50 {} with the profiler and {} without", time_text(with), time_text(without));
  const Json& is_clear = profile.at("overhead_is_clear");
  if (is_clear == false) return both + ", which is within their noise";
  std::string_view remark =
      with > 1.2 * without ? ", so small nodes look larger than they are" : "";
  if (is_clear.is_null()) remark = ", from too few inferences to tell it from noise";
  return fmt::format("{} ({:+.0f}%){}", both, ((with / without) - 1) * 100, remark);
}

std::string inserted_text(const Json& profile) {
  const Json& inserted = profile.at("inserted");
  const std::uint64_t copies = inserted.at("copies");
  if (inserted.at("casts") == 0 && inserted.at("transposes") == 0 && copies == 0) {
    return "no casts, transposes or copies";
  }
  return fmt::format("{}, {}, {} {} ({} of the time)", count_text(inserted.at("casts"), "cast"),
                     count_text(inserted.at("transposes"), "transpose"), copies,
                     copies == 1 ? "copy" : "copies", percent_text(inserted.at("share")));
}

Section operators_section(const Json& run, Medium medium) {
  const Json& profile = optional_at(run, "profile");
  if (profile.is_null()) return {};
  const TimeScale scale(profile.at("node_time_ms"));
  Section section{fmt::format("operators (per inference{}; {} profiled, warm-up excluded)",
                              list_at(run, "shapes").empty() ? "" : " at the first shape",
                              profile.at("inferences").dump())};
  const auto shown = first_of(profile, "operators", medium == Medium::kTerminal ? 8 : 20);
  Table table{{{"", "provider", "nodes", "share", scale.unit()}}, 2};
  std::vector<Bar> bars;
  double rest = profile.at("node_time_ms");
  for (const Json& one : shown) {
    table.rows.push_back({one.at("operator"), joined_strings(one.at("providers")),
                          one.at("nodes").dump(), percent_text(one.at("share")),
                          scale.number(one.at("time_ms"))});
    bars.push_back({fmt::format("{} x{} ({})", table.rows.back()[0], table.rows.back()[2],
                                table.rows.back()[1]),
                    percent_text(one.at("share")) + ", " + duration_text(one.at("time_ms")), 0,
                    one.at("share")});
    rest -= one.at("time_ms").get<double>();
  }
  if (medium == Medium::kPage) {
    section.add(bar_figure("Each operator type's share of the time in nodes.", bars));
  } else {
    section.add(std::move(table));
  }
  if (const std::size_t more = profile.at("operators").size() - shown.size(); more > 0) {
    section.field("the rest", fmt::format("{}, {}", count_text(more, "operator type"),
                                          time_text(std::max(rest, 0.0))));
  }
  section.field("inserted", inserted_text(profile));
  section.field("overhead", overhead_text(profile));
  return section;
}

Section nodes_section(const Json& run, Medium medium) {
  const Json& profile = optional_at(run, "profile");
  if (profile.is_null()) return {};
  const auto shown = first_of(profile, "nodes", medium == Medium::kTerminal ? 5 : 15);
  if (shown.empty()) return {};
  const TimeScale scale(shown.front().at("time_ms"));
  Table table{.rows = {{"", "share", scale.unit()}}, .remarks = {""}};
  for (const Json& node : shown) {
    table.rows.push_back(
        {node.at("name"), percent_text(node.at("share")), scale.number(node.at("time_ms"))});
    const Json& calls = node.at("calls");
    table.remarks.push_back(fmt::format(
        "{} on {}{}: {} -> {}", string_at(node, "operator"), string_at(node, "provider"),
        calls == 1 ? "" : ", " + amount_text(calls) + " calls", list_text(node.at("input_shapes")),
        list_text(node.at("output_shapes"))));
  }
  return {"costliest nodes", {std::move(table)}};
}

Section model_section(const Json& run, Medium medium) {
  Section section{"model"};
  if (const Json& maker = optional_at(run.at("model"), "compiled_for"); maker.is_string()) {
    section.field("compiled", fmt::format("for {}, which hides its weights and its work",
                                          maker.get<std::string>()));
    if (medium != Medium::kTerminal) add_metadata(run.at("model"), section);
    return section;
  }
  const Json& weights = optional_at(run.at("model"), "weights");
  if (!weights.is_null() && weights.at("parameters") > 0) {
    Row types;
    for (const Json& type : list_at(weights, "by_type")) {
      types.push_back(bytes_text(type.at("size_bytes")) + " " + string_at(type, "dtype"));
    }
    section.field("parameters", amount_text(weights.at("parameters")) + ": " + list_text(types));
  }
  add_compute(run, section);
  const bool is_brief = medium == Medium::kTerminal && optional_at(run, "profile").is_null();
  std::string label = "largest";
  for (const Json& tensor : first_of(weights, "largest", is_brief ? 1 : 5)) {
    section.field(medium == Medium::kTerminal ? std::exchange(label, "") : label,
                  fmt::format("{} {} {}", bytes_text(tensor.at("size_bytes")),
                              shortened(printable(string_at(tensor, "name")), kLongestMetadata),
                              shape_text(tensor.at("shape"))));
  }
  if (medium != Medium::kTerminal) add_metadata(run.at("model"), section);
  return section;
}

Section conditions_section(const Json& run) {
  const Json& conditions = optional_at(run, "conditions");
  if (conditions.is_null()) return {};
  Section section{"conditions"};
  Row unknown;
  if (!add_cpus(conditions, section)) unknown = {"governor", "frequency"};
  const auto add = [&](const std::string& label, const char* key, const auto& text_of_value) {
    if (conditions.at(key).is_null()) return unknown.push_back(label);
    section.field(label, text_of_value(conditions.at(key)));
  };
  add("temperature", "temperature_celsius", [&](const Json& celsius) {
    return fmt::format("{:.0f} C at the start, {:.0f} C at the end, at most {:.0f} C ({})",
                       celsius.at("start").get<double>(), celsius.at("end").get<double>(),
                       celsius.at("max").get<double>(),
                       string_at(conditions, "temperature_sensor"));
  });
  add("battery", "battery_percent", [&](const Json& percent) {
    return fmt::format("{}%, {}", percent.dump(), string_at(conditions, "battery_status"));
  });
  add("other load", "other_load_cpus",
      [](const Json& load) { return fmt::format("{:.1f} CPUs", load.get<double>()); });
  if (const Json& each = conditions.at("per_inference"); each.at("cpu_ms").is_number()) {
    const auto sum = [&](const char* a, const char* b) {
      return amount_text(each.at(a).get<double>() + each.at(b).get<double>());
    };
    section.field("CPU time",
                  fmt::format("{} per inference, {} context switches, {} page faults",
                              duration_text(each.at("cpu_ms")),
                              sum("voluntary_context_switches", "involuntary_context_switches"),
                              sum("minor_page_faults", "major_page_faults")));
  }
  if (!unknown.empty()) section.field("unknown", list_text(unknown));
  return section;
}

void add_advice(const Json& run, const std::string& about, Section& section) {
  for (const Json& advice : list_at(run, "advice")) {
    section.field(about.empty() ? string_at(advice, "code") : about,
                  string_at(advice, "message") + " To test that:");
    section.add(ShellCommand{advice.at("command")});
  }
}

}  // namespace ort_runner
