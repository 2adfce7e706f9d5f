#include "analysis/differences.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/json_fields.hpp"
#include "core/tensor.hpp"
#include "core/text.hpp"

namespace ort_runner {
namespace {

using Settings = std::map<std::string, Json>;

Settings settings_of(const Json& one_case) {
  // A count or an output path says nothing about speed.
  static const std::set<std::string> kLeftOut{
      "effective",       "iterations",       "duration_ms",
      "repeat",          "profile",          "optimized_model_path",
      "save_inputs",     "save_outputs",     "iteration_timeout_ms",
      "load_timeout_ms", "precision",        "max_p50_ms",
      "max_p99_ms",      "max_memory_bytes", "compiled_model_path"};
  Settings settings{{"model", value_at(one_case, "/model/path")}};
  for (const auto& [key, value] : one_case.at("config").items()) {
    if (kLeftOut.contains(key)) continue;
    if (!value.is_object()) settings[key] = value;
    for (auto entry = value.begin(); value.is_object() && entry != value.end(); ++entry) {
      settings[key + ":" + entry.key()] = entry.value();
    }
  }
  return settings;
}

bool differs(const Json& cases, const char* pointer) {
  std::set<Json> values;
  for (const Json& one_case : cases) {
    if (one_case.at("status") != "failed") values.insert(value_at(one_case, pointer));
  }
  return values.size() > 1;
}

std::int64_t count_at(const Json& one_case, const char* pointer) {
  const Json value = value_at(one_case, pointer);
  return value.is_number() ? value.get<std::int64_t>() : 0;
}

std::int64_t threads_of(const Json& one_case) {
  return std::max(count_at(one_case, "/config/threads"),
                  count_at(one_case, "/config/effective/session_threads"));
}

// The labels of the cases that ran and pass the test; empty if there are none.
template <class Test>
std::string labels_where(const Json& cases, const Test& test) {
  std::vector<std::string> labels;
  for (const Json& one_case : cases) {
    if (one_case.at("status") != "failed" && test(one_case)) {
      labels.push_back(fmt::format("'{}'", one_case.at("label").get<std::string>()));
    }
  }
  return labels.empty() ? "" : list_text(labels);
}

void add_thread_causes(const Json& cases, std::vector<Warning>& causes) {
  const auto has_intra = [](const Json& c) { return count_at(c, "/config/threads") > 1; };
  const auto has_inter = [](const Json& c) { return count_at(c, "/config/inter_op_threads") > 1; };
  const std::string intra =
      labels_where(cases, [&](const Json& c) { return has_intra(c) && !has_inter(c); });
  const std::string inter =
      labels_where(cases, [&](const Json& c) { return has_inter(c) && !has_intra(c); });
  if (!intra.empty() && !inter.empty()) {
    causes.push_back(
        {"intra_against_inter",
         fmt::format(
             "{} sets intra-op threads and {} sets inter-op threads, which are not the same thing. "
             "Intra-op threads split one operator; inter-op threads run several, and exist only "
             "with --execution-mode parallel.",
             intra, inter)});
  }
  const auto is_tract = [](const Json& c) { return value_at(c, "/config/engine") == "tract"; };
  const std::string threaded =
      labels_where(cases, [&](const Json& c) { return !is_tract(c) && threads_of(c) > 1; });
  if (!threaded.empty() && !labels_where(cases, is_tract).empty()) {
    causes.push_back(
        {"tract_one_thread",
         fmt::format(
             "tract runs on one thread, and {} on more. Add --threads 1 to compare like with like.",
             threaded)});
  }
}

void add_runtime_causes(const Json& cases, std::vector<Warning>& causes) {
  std::set<std::string> levels;
  std::set<std::string> versions;
  for (const Json& one_case : cases) {
    if (one_case.at("status") == "failed" || value_at(one_case, "/config/engine") == "tract")
      continue;
    const Json level = value_at(one_case, "/config/graph_optimization_level");
    levels.insert(level.is_string() ? level.get<std::string>() : "all");
    const Json version = value_at(one_case, "/system/runtime/version");
    if (version.is_string()) versions.insert(version.get<std::string>());
  }
  if (levels.size() > 1) {
    causes.push_back({"optimization_level_differs",
                      fmt::format("The graph optimisation levels differ ({}), so the "
                                  "cases do not run the same kernels.",
                                  list_text({levels.begin(), levels.end()}))});
  }
  if (versions.size() > 1) {
    causes.push_back(
        {"runtime_version_differs", fmt::format("The ONNX Runtime versions differ ({}).",
                                                list_text({versions.begin(), versions.end()}))});
  }
  const std::string cold =
      labels_where(cases, [](const Json& c) { return value_at(c, "/config/warmup") == 0; });
  if (!cold.empty()) {
    causes.push_back({"cold_first_run",
                      fmt::format("There is no warm-up in {}, so a cold first run is among the "
                                  "samples. Set --warmup 3.",
                                  cold)});
  }
}

// The exponent of the power law that fits best; null if a figure is missing or 0.
Json growth_exponent(const Json& sizes, const Json& figures) {
  double x_sum = 0;
  double y_sum = 0;
  double xx_sum = 0;
  double xy_sum = 0;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (!figures[i].is_number() || figures[i] <= 0 || sizes[i] <= 0) return nullptr;
    const double x = std::log(sizes[i].get<double>());
    const double y = std::log(figures[i].get<double>());
    x_sum += x;
    y_sum += y;
    xx_sum += x * x;
    xy_sum += x * y;
  }
  const auto count = static_cast<double>(sizes.size());
  return ((count * xy_sum) - (x_sum * y_sum)) / ((count * xx_sum) - (x_sum * x_sum));
}

// The size that a setting gives to the inputs, if it gives one. A shape's is its elements.
std::optional<std::int64_t> size_set_by(const std::string& setting, const Json& value) {
  if (setting.starts_with("dims:") || setting == "default_dim") return value.get<std::int64_t>();
  if (!setting.starts_with("shapes:")) return std::nullopt;
  return element_count(value.get<Shape>());
}

Json sweep_of(const std::string& setting, const std::map<std::int64_t, const Json*>& by_size) {
  const std::string name = setting.substr(setting.find(':') + 1);
  Json sweep{{"axis", setting.starts_with("shapes:") ? "the elements of " + name : name}};
  for (const auto& [size, one_case] : by_size) {
    sweep["labels"].push_back(one_case->at("label"));
    sweep["sizes"].push_back(size);
    sweep["p50_ms"].push_back(one_case->at("p50_ms"));
    sweep["peak_bytes"].push_back(value_at(*one_case, "/memory/working_set/peak_bytes"));
  }
  sweep["time_exponent"] = growth_exponent(sweep.at("sizes"), sweep.at("p50_ms"));
  // Below this, the readings are mostly the allocator's noise.
  constexpr int kLeastTellingBytes = 1 << 20;
  const Json peaks = sweep.at("peak_bytes");
  sweep["memory_exponent"] =
      peaks.back() >= kLeastTellingBytes ? growth_exponent(sweep.at("sizes"), peaks) : Json();
  return sweep;
}

}  // namespace

std::multiset<Json> input_shapes(const Json& one_case) {
  std::multiset<Json> shapes;
  for (const Json& input : one_case.at("inputs")) shapes.insert(input.at("shape"));
  return shapes;
}

Json differing_settings(const Json& cases) {
  std::map<std::string, Json> values;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    for (auto& [setting, value] : settings_of(cases[i])) {
      values.try_emplace(setting, cases.size(), nullptr).first->second[i] = std::move(value);
    }
  }
  const std::map<std::string, const char*> observed{{"runtime", "/system/runtime/version"},
                                                    {"runtime_build", "/system/runtime/build"},
                                                    {"device", "/system/device"},
                                                    {"cpu", "/system/cpu"},
                                                    {"os", "/system/os"},
                                                    {"usable_cpus", "/system/usable_cpus"},
                                                    {"model_hash", "/model/content_hash"}};
  for (const auto& [setting, pointer] : observed) {
    const bool is_implied = setting == "model_hash" && differs(cases, "/model/path");
    if (is_implied || !differs(cases, pointer)) continue;
    for (const Json& one_case : cases) values[setting].push_back(value_at(one_case, pointer));
  }
  Json list = Json::array();
  for (const auto& [setting, all] : values) {
    if (std::ranges::count(all, all.front()) < std::ssize(all)) {
      list.push_back({{"setting", setting}, {"values", all}});
    }
  }
  return list;
}

std::vector<Warning> likely_causes(const Json& cases) {
  std::vector<Warning> causes;
  add_thread_causes(cases, causes);
  add_runtime_causes(cases, causes);
  return causes;
}

Json operator_differences(const Json& cases) {
  Json list = Json::array();
  const Json baseline = value_at(cases.front(), "/profile/operators");
  for (std::size_t i = 1; i < cases.size() && !baseline.is_null(); ++i) {
    const Json own = value_at(cases[i], "/profile/operators");
    if (own.is_null()) continue;
    std::map<std::string, std::array<double, 2>> times;
    for (const Json& entry : baseline) times[entry.at("operator")][0] = entry.at("time_ms");
    for (const Json& entry : own) times[entry.at("operator")][1] = entry.at("time_ms");
    std::multimap<double, Json, std::greater<>> by_size;
    for (const auto& [op, ms] : times) {
      by_size.emplace(std::abs(ms[1] - ms[0]), Json{{"operator", op},
                                                    {"baseline_ms", ms[0]},
                                                    {"case_ms", ms[1]},
                                                    {"difference_ms", ms[1] - ms[0]}});
    }
    Json operators = Json::array();
    for (auto& [size, entry] : by_size) operators.push_back(std::move(entry));
    list.push_back({{"label", cases[i].at("label")}, {"operators", std::move(operators)}});
  }
  return list;
}

Json size_sweeps(const Json& cases) {
  // The swept setting, then all the others, lead to the cases by size.
  std::map<std::pair<std::string, Settings>, std::map<std::int64_t, const Json*>> groups;
  for (const Json& one_case : cases) {
    if (one_case.at("status") == "failed") continue;
    const Settings settings = settings_of(one_case);
    for (const auto& [setting, value] : settings) {
      const auto size = size_set_by(setting, value);
      if (!size) continue;
      Settings others = settings;
      others.erase(setting);
      groups[{setting, std::move(others)}][*size] = &one_case;
    }
  }
  Json sweeps = Json::array();
  for (const auto& [key, by_size] : groups) {
    // A misspelt axis changes no input.
    if (input_shapes(*by_size.begin()->second) == input_shapes(*by_size.rbegin()->second)) continue;
    sweeps.push_back(sweep_of(key.first, by_size));
  }
  return sweeps;
}

}  // namespace ort_runner
