#include "analysis/profile.hpp"

#include <algorithm>
#include <map>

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
bool is_unnamed(const NodeTime& node) {
  const std::string_view name = node.name;
  return name.starts_with(node.op + "_") &&
         name.find_first_not_of("0123456789", node.op.size() + 1) == std::string_view::npos;
}

}  // namespace

Profile summarize_trace(Trace trace, std::size_t warmup) {
  std::ranges::sort(trace.run_starts);
  const auto starts =
      std::span(trace.run_starts).subspan(std::min(warmup, trace.run_starts.size()));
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
    NodeTime& node = profile.nodes.emplace_back(std::move(trace.nodes[i]));
    node.ms = trimmed_mean(by_run[i]);
    node.calls /= static_cast<double>(starts.size());
  }
  std::ranges::stable_sort(profile.nodes, std::greater(), &NodeTime::ms);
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
  for (NodeTime& node : profile.nodes) {
    // The nodes of an inlined function get new names.
    const bool is_own =
        names.contains(node.name) || is_unnamed(node) || contains(node.name, "_inlfunc_");
    node.is_inserted = !plumbing_kind(node.op).empty() && !is_own;
  }
}

std::vector<OperatorTime> operator_times(const Profile& profile) {
  std::map<std::string_view, OperatorTime> by_name;
  for (const NodeTime& node : profile.nodes) {
    OperatorTime& total = by_name.try_emplace(node.op, OperatorTime{node.op}).first->second;
    total.providers.insert(node.provider);
    ++total.nodes;
    total.ms += node.ms;
  }
  std::vector<OperatorTime> all;
  all.reserve(by_name.size());
  for (auto& [name, total] : by_name) all.push_back(std::move(total));
  std::ranges::stable_sort(all, std::greater(), &OperatorTime::ms);
  return all;
}

double time_in_nodes_ms(const Profile& profile) {
  return time_where(profile, [](const NodeTime&) { return true; }).ms;
}

double share_of(const Profile& profile, double ms) {
  const double total = time_in_nodes_ms(profile);
  return total > 0 ? ms / total : 0;
}

}  // namespace ort_runner
