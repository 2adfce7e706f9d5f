#include "inputs/search/input_search.hpp"

#include <fmt/ranges.h>

#include <cctype>

#include "core/text.hpp"
#include "inputs/sizes/real_sizes.hpp"
#include "rules/uses.hpp"

namespace ort_runner {
namespace {

constexpr auto kLoweredSizes = std::to_array<std::int64_t>(
    {80000, 48000, 16000, 4096, 1536, 512, 384, 320, 256, 224, 128, 100, 64, 48, 32, 16});
constexpr std::size_t kMostLoweredAlone = 4;
constexpr std::int64_t kLargestLearnt = 1 << 20;
constexpr std::uint64_t kMostGrowth = std::uint64_t{1} << 24;

// The runtime's own words: what comes before them holds line numbers and names.
std::string_view detail_of(std::string_view complaint) {
  for (const std::string_view marker : {"Status Message:", ".cc:", ".h:"}) {
    const std::size_t at = complaint.rfind(marker);
    if (at == std::string_view::npos) continue;
    complaint = complaint.substr(at + marker.size());
    complaint.remove_prefix(std::min(complaint.find(' '), complaint.size()));
  }
  return complaint;
}

std::vector<std::int64_t> numbers_in(std::string_view complaint) {
  const std::string_view text = detail_of(complaint);
  std::vector<std::int64_t> numbers;
  for (std::size_t at = 1; at < text.size() && numbers.size() < 12; ++at) {
    const auto before = static_cast<unsigned char>(text[at - 1]);
    if (std::isdigit(static_cast<unsigned char>(text[at])) == 0 || std::isalnum(before) != 0 ||
        before == '_')
      continue;
    const auto number = static_cast<std::int64_t>(
        std::min<std::uint64_t>(leading_number(text.substr(at)).value_or(0), kLargestLearnt));
    if (number > 0 && number < kLargestLearnt && std::ranges::count(numbers, number) == 0) {
      numbers.push_back(number);
    }
  }
  std::ranges::sort(numbers);
  return numbers;
}

// The sizes of the weights of the node that complained, since many complaints give no number.
std::vector<std::int64_t> weight_sizes(std::string_view complaint, const Graph& graph) {
  const auto node = node_in(complaint, graph);
  std::vector<std::int64_t> sizes;
  for (const auto& [value, literal] : graph.constants) {
    if (!node || std::ranges::count(graph.nodes[*node].inputs, value) == 0) continue;
    sizes.insert(sizes.end(), literal.shape.begin(), literal.shape.end());
  }
  std::erase_if(sizes, [](std::int64_t size) { return size < 2; });
  return sizes;
}

// Complaints that differ only in their numbers are about the same thing.
std::string kind_of(std::string_view complaint, const Graph& graph) {
  std::string kind(detail_of(complaint));
  std::erase_if(kind, [](unsigned char c) { return std::isalpha(c) == 0; });
  return fmt::format("{} {}", node_in(complaint, graph).value_or(graph.nodes.size()), kind);
}

bool is_about_values(std::string_view complaint) {
  return std::ranges::any_of(
      std::array{"ndices", "ndex", "out of", "zero", "signal", "egative"},
      [&](const char* word) { return contains(detail_of(complaint), word); });
}

std::string digest_of(const InputPlan& plan) {
  std::string digest;
  for (const PlannedInput& input : plan.inputs) {
    digest += fmt::format("{} {}", shape_text(input.recipe.shape), input.recipe.items);
    for (const Domain& domain : input.recipe.values.domains) {
      digest += fmt::format(" {} {} {}", domain.low, domain.high, domain.period);
    }
  }
  return digest;
}

// A guess must not take the device's memory or the whole budget.
bool is_too_large(const InputPlan& plan, const std::vector<PlannedInput>& before) {
  for (std::size_t i = 0; i < before.size(); ++i) {
    const auto count = element_count(plan.inputs[i].recipe.shape);
    if (!count ||
        *count / kMostGrowth > element_count(before[i].recipe.shape).value_or(0) / kMostGrowth)
      return true;
  }
  return false;
}

}  // namespace

std::optional<std::size_t> node_in(std::string_view complaint, const Graph& graph) {
  // A complaint about a subgraph names its owner first.
  constexpr std::string_view kBefore = "while running ";
  constexpr std::string_view kBetween = " node. Name:'";
  const std::size_t start = complaint.rfind(kBefore);
  const std::size_t middle = complaint.find(kBetween, start);
  if (start == std::string_view::npos || middle == std::string_view::npos) return std::nullopt;
  const auto op = complaint.substr(start + kBefore.size(), middle - start - kBefore.size());
  const auto rest = complaint.substr(middle + kBetween.size());
  const auto name = rest.substr(0, rest.find("' Status"));
  std::vector<std::size_t> of_that_type;
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    const Node& node = graph.nodes[i];
    if (node.name == name && !node.op.starts_with('$')) return i;
    if (node.op.substr(node.op.rfind('.') + 1) == op) of_that_type.push_back(i);
  }
  return of_that_type.size() == 1 ? std::optional(of_that_type[0]) : std::nullopt;
}

std::optional<std::string> InputSearcher::run(const Candidate& candidate) {
  const InputPlan plan = planner_.plan(candidate);
  const std::string digest = digest_of(plan);
  if (const auto known = results_.find(digest); known != results_.end()) return known->second;
  if (is_too_large(plan, planner_.inputs())) return "";
  return results_[digest] = trial_(plan);
}

bool InputSearcher::works(Candidate& candidate) {
  return !planner_.fitter().fit_leniently(candidate.sizes) && !run(candidate);
}

bool InputSearcher::vary_sizes(const Lead& lead, const Attempt& attempt) {
  const AxisTable& base = lead.candidate.sizes;
  std::vector<std::int64_t> sizes = numbers_in(lead.complaint);
  std::ranges::copy(weight_sizes(lead.complaint, planner_.graph()), std::back_inserter(sizes));
  sizes.insert(sizes.end(), kCommonSizes.begin(), kCommonSizes.end());
  const auto groups = groups_to_move(base, ~std::uint64_t{0});
  for (const std::int64_t size : sizes) {
    for (const auto& group : groups) {
      Candidate moved = lead.candidate;
      moved.sizes = base.with(group, size);
      for (const std::size_t i : group) {
        moved.sizes.variable(i).why.clear();
        varied_axes_.insert(base.variables()[i].label);
      }
      largest_size_ = std::max(largest_size_, size);
      if (trusts_graph_ && planner_.fitter().fit_leniently(moved.sizes)) continue;
      if (attempt(std::move(moved))) return true;
    }
  }
  return false;
}

bool InputSearcher::vary_values(const Lead& lead, const Attempt& attempt) {
  const auto node = node_in(lead.complaint, planner_.graph());
  const auto suspects = node ? inputs_feeding(planner_.graph(), *node) : std::vector<std::string>();
  std::vector<std::vector<std::size_t>> groups;
  std::vector<std::size_t> integers;
  std::vector<std::size_t> floats;
  for (std::size_t i = 0; i < planner_.inputs().size(); ++i) {
    const InputRecipe& recipe = planner_.inputs()[i].recipe;
    const bool is_suspect = !node || std::ranges::count(suspects, recipe.name) > 0;
    if (planner_.is_given(i) || !is_suspect || recipe.key_type != ElementType::kUndefined) continue;
    varied_inputs_.insert(recipe.name);
    (element_kind(recipe.type) == ElementKind::kFloat ? floats : integers).push_back(i);
  }
  groups.reserve(integers.size() + 2);
  for (const std::size_t i : integers) groups.push_back({i});
  groups.push_back(integers);
  groups.push_back(floats);

  // The largest range first, since it is the nearest to real data.
  std::vector<Domain> domains{indices_below(2), exactly(1), exactly(0), exactly(2), exactly(-1)};
  for (const std::int64_t limit : numbers_in(lead.complaint)) {
    if (limit > 2 && is_about_values(lead.complaint)) {
      domains.insert(domains.begin(), indices_below(static_cast<double>(limit)));
    }
  }
  for (const Domain& domain : domains) {
    for (const auto& group : groups) {
      Candidate changed = lead.candidate;
      for (const std::size_t i : group) changed.values[i] = domain;
      if (attempt(std::move(changed))) return true;
    }
  }
  return std::ranges::any_of(std::array{2, 3, 4, 8, 16}, [&](int items) {
    return attempt({lead.candidate.sizes, lead.candidate.values, items});
  });
}

Candidate InputSearcher::regrown(const Candidate& found) {
  const auto& planned = planner_.fitted_sizes().variables();
  Candidate grown = found;
  std::vector<std::size_t> preferred;
  for (std::size_t i = 0; i < planner_.flag_sizes().variables().size(); ++i) {
    if (!planned[i].is_preferred()) continue;
    preferred.push_back(i);
    grown.sizes.set(i, planned[i].size, planned[i].origin, planned[i].why);
  }
  const auto runs = [&](Candidate& candidate) {
    candidate.sizes.derive();
    return planner_.fitter().follow(candidate.sizes, std::nullopt) && !run(candidate);
  };
  if (preferred.empty()) return found;
  planner_.fitter().renew_budget();
  if (runs(grown)) return grown;

  // One axis that is too long should not shorten the others.
  std::vector<std::vector<std::size_t>> groups;
  for (const std::size_t i : preferred) {
    if (groups.size() < kMostLoweredAlone) groups.push_back({i});
  }
  groups.push_back(preferred);
  for (const std::int64_t size : kLoweredSizes) {
    for (const auto& group : groups) {
      Candidate lowered = grown;
      for (const std::size_t i : group) {
        const std::int64_t least = found.sizes.variables()[i].size;
        if (planned[i].size > size)
          lowered.sizes.set(i, std::max(size, least), SizeOrigin::kGuessed, "");
      }
      if (runs(lowered)) return lowered;
    }
  }
  return found;
}

// Takes back each change that turns out not to matter.
Candidate InputSearcher::simplified(Candidate found, const Candidate& start) {
  for (const auto& [input, domain] : std::map(found.values)) {
    Candidate plainer = found;
    plainer.values.erase(input);
    if (!run(plainer)) found = std::move(plainer);
  }
  for (std::size_t i = 0; i < start.sizes.variables().size(); ++i) {
    const AxisVariable& first = start.sizes.variables()[i];
    const SizeOrigin origin = found.sizes.variables()[i].origin;
    if (origin != SizeOrigin::kGuessed && origin != SizeOrigin::kRequired) continue;
    Candidate plainer = found;
    plainer.sizes = found.sizes.with({i}, first.size, first.origin);
    plainer.sizes.variable(i).why = first.why;
    if (!run(plainer)) found = std::move(plainer);
  }
  return found;
}

std::optional<Candidate> InputSearcher::search(const Candidate& start, const std::string& complaint,
                                               std::size_t most_trials) {
  AxisTable checked = start.sizes;
  trusts_graph_ = !planner_.fitter().fit_leniently(checked);
  const Graph& graph = planner_.graph();
  const std::size_t last_trial = results_.size() + most_trials;
  std::deque<Lead> leads{{start, complaint}};
  std::set<std::string> kinds{kind_of(complaint, graph)};
  std::optional<Candidate> found;
  while (!leads.empty() && !found && results_.size() < last_trial) {
    const Lead lead = leads.front();
    leads.pop_front();
    const auto reached = node_in(lead.complaint, graph);
    const Attempt attempt = [&](Candidate candidate) {
      const auto result = run(candidate);
      if (!result) found = candidate;
      if (!result || results_.size() >= last_trial) return true;
      if (result->empty() || !kinds.insert(kind_of(*result, graph)).second) return false;
      // A candidate that got further is followed at once, and this lead is taken up again later.
      const bool got_further = reached && node_in(*result, graph) > reached;
      leads.insert(got_further ? leads.begin() : leads.end(), {std::move(candidate), *result});
      if (got_further) leads.push_back(lead);
      return got_further;
    };
    if (attempt({planner_.flag_sizes(), lead.candidate.values})) continue;
    const bool values_first = is_about_values(lead.complaint);
    if (values_first && vary_values(lead, attempt)) continue;
    if (!vary_sizes(lead, attempt) && !values_first) vary_values(lead, attempt);
  }
  return found ? std::optional(simplified(*found, start)) : std::nullopt;
}

std::string InputSearcher::tried_text() const {
  std::vector<std::string> parts;
  if (!varied_axes_.empty()) {
    parts.push_back(fmt::format("sizes up to {} for {}", largest_size_,
                                list_text({varied_axes_.begin(), varied_axes_.end()})));
  }
  if (!varied_inputs_.empty()) {
    parts.push_back(fmt::format("zeros, ones and other small values for {}",
                                list_text({varied_inputs_.begin(), varied_inputs_.end()})));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace ort_runner
