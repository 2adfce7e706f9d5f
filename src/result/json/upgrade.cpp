#include "result/json/upgrade.hpp"

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

namespace ort_runner {
namespace {

bool lacks_field(const Json& owner, const char* key) {
  return !owner.contains(key) || owner.at(key).is_null();
}

// The first release gave each data set one sample in turn.
bool lacks_timed_sets(const Json& run) {
  return lacks_field(run.at("input_plan"), "data_sets_timed");
}

void add_timed_sets(Json& run) {
  const std::size_t sets = run.at("input_plan").at("data_sets");
  Json& latency = run.at("latency");
  run.at("input_plan")["data_sets_timed"] =
      std::min(sets, latency.at("sample_count").get<std::size_t>());
  if (sets < 2 || !latency.value("sample_sets", Json()).empty()) return;
  const std::size_t samples = latency.at("samples_ms").size();
  Json::array_t order;
  for (const Json& process : run.at("processes")) {
    const std::size_t first = process.at("warmup_count");
    const std::size_t count = process.at("sample_count");
    for (std::size_t i = 0; i < count && order.size() < samples; ++i)
      order.emplace_back((first + i) % sets);
  }
  latency["sample_sets"] = std::move(order);
}

// Before there was a total for any system, there was only Linux, where it is the PSS.
bool lacks_memory_totals(const Json& run) {
  const Json& weights = run.at("memory").at("weights");
  return !weights.contains("total_bytes") ||
         (lacks_field(weights, "total_bytes") && !lacks_field(weights, "pss_bytes"));
}

void add_memory_totals(Json& run) {
  Json& reasons = run.at("unavailable");
  for (const std::string share : {"weights", "working_set"}) {
    Json& figures = run.at("memory").at(share);
    figures["total_bytes"] = figures.value("pss_bytes", Json());
    if (const std::string path = "memory." + share; reasons.contains(path + ".pss_bytes"))
      reasons[path + ".total_bytes"] = Json(reasons.at(path + ".pss_bytes"));
  }
}

// The first release saved only the gates that failed, each as "FLAG: MESSAGE".
bool lacks_gates(const Json& part) {
  return lacks_field(part, "gates") && !part.value("gate_failures", Json()).empty();
}

void add_failed_gates(Json& part) {
  for (const std::string& text : part.at("gate_failures").get<std::vector<std::string>>()) {
    const std::size_t colon = text.find(": ");
    part["gates"].push_back(
        {{"flag", text.substr(0, colon)},
         {"outcome", "failed"},
         {"message", colon == std::string::npos ? "" : text.substr(colon + 2)}});
  }
}

// Sizes were the smallest unless a flag said otherwise.
void add_asked_sizes(Json& run) {
  Json& config = run.at("config");
  // The first release knew no roles, and warned of a batch as of any other axis.
  if (!config.contains("sizes")) {
    config["sizes"] = "smallest";
    for (Json& input : run.at("inputs")) {
      if (input.at("shape").size() > 1) input["batch_axes"] = Json::array({0});
    }
  }
  config["sizes_are_asked"] = config.at("sizes") == "typical" || config.at("default_dim") != 1;
}

// Before there were tasks, only classes were answers, and each output had its own agreement.
void add_agreements(Json& report) {
  Json& data = report.at("data");
  const bool is_named = data.value("scored_because", Json()) == "--scored-output names it";
  data["task_reason"] = data.value("scored_because", Json());
  for (Json& one : report.at("cases")) {
    const bool is_language = !lacks_field(one, "language");
    one["task"] =
        lacks_field(data, "scored_output") ? Json() : Json(is_language ? "text" : "classes");
    for (const Json& output : one.at("outputs")) {
      const Json& name = output.at(lacks_field(output, "paired_with") ? "name" : "paired_with");
      const bool has_answers = name == data.value("scored_output", Json()) ||
                               (!is_named && (output.at("is_class_scores") == true ||
                                              output.at("is_identical") == false));
      if (!has_answers || lacks_field(output, "top_1_agreement") ||
          (!lacks_field(output, "skipped") && output.at("is_identical") != false) ||
          (!lacks_field(one, "agreement") && one.at("agreement") <= output.at("top_1_agreement")))
        continue;
      for (const std::string end : {"", "_low", "_high"})
        one["agreement" + end] = output.at("top_1_agreement" + end);
      one["effective_answers"] = output.at("effective_rows");
      one["answers_are"] = is_language ? "tokens" : "answers";
    }
  }
}

}  // namespace

// Each step goes by a run's own fields, since a new comparison of saved reports may hold an old
// run.
void upgrade(Json& report, const std::function<void()>& before_change) {
  if (report.contains("comparison") && lacks_field(report.at("comparison"), "strict")) {
    before_change();
    report.at("comparison")["strict"] = false;
  }
  if (report.contains("config") && lacks_field(report.at("config"), "strict")) {
    before_change();
    report.at("config")["strict"] = false;
  }
  if (report.contains("data") && report.contains("limits") && report.contains("cases") &&
      !report.at("data").contains("task_reason")) {
    before_change();
    add_agreements(report);
  }
  if (lacks_gates(report)) {
    before_change();
    add_failed_gates(report);
  }
  if (report.contains("input_plan")) {
    const bool lacks_asked_sizes = lacks_field(report.at("config"), "sizes_are_asked");
    if (lacks_timed_sets(report) || lacks_memory_totals(report) || lacks_asked_sizes)
      before_change();
    if (lacks_asked_sizes) add_asked_sizes(report);
    if (lacks_timed_sets(report)) add_timed_sets(report);
    if (lacks_memory_totals(report)) add_memory_totals(report);
  }
  for (const char* list : {"cases", "benchmarks"}) {
    if (!report.contains(list)) continue;
    for (Json& part : report.at(list)) upgrade(part, before_change);
  }
}

}  // namespace ort_runner
