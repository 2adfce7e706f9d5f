#include "analysis/run/profile.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/statistics/ratio.hpp"
#include "core/text.hpp"

namespace ort_runner {
namespace {

// An If or a Loop is charged for the nodes inside it too, which would count them twice.
void remove_nested_time(std::vector<Trace::Call>& calls) {
  std::ranges::sort(calls, {}, [](const Trace::Call& call) {
    return std::tuple(call.thread, call.start, -call.duration);
  });
  std::vector<std::pair<Trace::Call*, double>> open;  // with their ends
  for (Trace::Call& call : calls) {
    const double end = call.start + call.duration;
    // Times are cut to whole microseconds, so a call can seem to outlast its owner by one.
    while (!open.empty() && (open.back().first->thread != call.thread ||
                             call.start >= open.back().second || end > open.back().second + 1)) {
      open.pop_back();
    }
    if (!open.empty()) open.back().first->duration -= call.duration;
    open.emplace_back(&call, end);
  }
}

// The profiler calls a node without a name "<operator>_<index>".
bool is_unnamed(const NodeResult& node) {
  const std::string_view name = node.name;
  return name.starts_with(node.op + "_") &&
         name.find_first_not_of("0123456789", node.op.size() + 1) == std::string_view::npos;
}

}  // namespace

Profile summarize_trace(Trace trace) {
  std::ranges::sort(trace.run_starts);
  const std::vector<double>& starts = trace.run_starts;
  remove_nested_time(trace.calls);
  std::vector<std::vector<double>> by_run(trace.nodes.size());
  for (const Trace::Call& call : trace.calls) {
    const auto begun = std::ranges::upper_bound(starts, call.start) - starts.begin();
    if (begun == 0) continue;
    by_run[call.node].resize(starts.size());
    by_run[call.node][begun - 1] += std::max(call.duration, 0.0) / 1000;
    ++trace.nodes[call.node].calls;
  }
  Profile profile{.inferences = starts.size()};
  for (std::size_t i = 0; i < trace.nodes.size(); ++i) {
    if (by_run[i].empty()) continue;
    NodeResult& node = profile.nodes.emplace_back(std::move(trace.nodes[i]));
    node.time_ms = trimmed_mean(by_run[i]);
    node.calls /= static_cast<double>(starts.size());
  }
  std::ranges::stable_sort(profile.nodes, std::greater(), &NodeResult::time_ms);
  return profile;
}

std::string_view plumbing_kind(std::string_view op) {
  if (op == "Cast") return "casts";
  if (op == "Transpose" || op == "ReorderInput" || op == "ReorderOutput") return "transposes";
  return op.starts_with("Memcpy") ? "copies" : "";
}

void mark_inserted(Profile& profile, const Graph& graph) {
  std::set<std::string_view> names;
  for (const Node& node : graph.nodes) {
    if (!plumbing_kind(node.op).empty()) names.insert(node.name);
  }
  for (NodeResult& node : profile.nodes) {
    // The nodes of an inlined function get new names.
    const bool is_own =
        names.contains(node.name) || is_unnamed(node) || contains(node.name, "_inlfunc_");
    node.inserted = !plumbing_kind(node.op).empty() && !is_own;
  }
}

ProfileResult profile_result(const Profile& profile) {
  constexpr std::size_t kMostListedNodes = 100;
  const auto inserted = [&](std::string_view kind) {
    return time_where(profile, [&](const NodeResult& node) {
      return node.inserted && (kind.empty() || plumbing_kind(node.op) == kind);
    });
  };
  ProfileResult result{
      .inferences = profile.inferences,
      .node_time_ms = time_where(profile, [](const NodeResult&) { return true; }).time_ms,
      .profiled_p50_ms = median(profile.profiled_ms),
      .unprofiled_p50_ms = median(profile.unprofiled_ms),
      .inserted = {inserted("casts").nodes, inserted("transposes").nodes, inserted("copies").nodes,
                   inserted("").time_ms, inserted("").share}};
  result.overhead_ms = result.profiled_p50_ms - result.unprofiled_p50_ms;
  const auto with = median_interval(profile.profiled_ms);
  const auto without = median_interval(profile.unprofiled_ms);
  if (with && without) result.overhead_is_clear = with->low > without->high;

  std::map<std::string, OperatorResult> by_name;
  for (NodeResult node : profile.nodes) {
    node.share = result.node_time_ms > 0 ? node.time_ms / result.node_time_ms : 0;
    OperatorResult& total = by_name.try_emplace(node.op, OperatorResult{node.op}).first->second;
    total.share += node.share;
    total.time_ms += node.time_ms;
    ++total.nodes;
    const auto place = std::ranges::lower_bound(total.providers, node.provider);
    if (place == total.providers.end() || *place != node.provider)
      total.providers.insert(place, node.provider);
    if (result.nodes.size() < kMostListedNodes) result.nodes.push_back(std::move(node));
  }
  for (auto& [name, total] : by_name) result.operators.push_back(std::move(total));
  std::ranges::stable_sort(result.operators, std::greater(), &OperatorResult::time_ms);
  return result;
}

}  // namespace ort_runner
