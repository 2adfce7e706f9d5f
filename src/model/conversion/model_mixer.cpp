#include "model/conversion/model_mixer.hpp"

#include <algorithm>
#include <cmath>

#include "core/bytes.hpp"
#include "formats/elements.hpp"

namespace ort_runner {
namespace {

template <class T>
void add_missing(std::vector<T>& list, const std::vector<T>& more) {
  for (const T& item : more) {
    if (std::ranges::find(list, item) == list.end()) list.push_back(item);
  }
}

void join_unit(ConvertedUnit& unit, const ConvertedUnit& other) {
  add_missing(unit.nodes, other.nodes);
  add_missing(unit.nodes_as_told, other.nodes_as_told);
  add_missing(unit.before, other.before);
  add_missing(unit.after, other.after);
  unit.has_unnamed_node |= other.has_unnamed_node;
  unit.makes_output |= other.makes_output;
}

ConvertedUnit renumbered(ConvertedUnit unit, const auto& number_of) {
  for (auto* neighbours : {&unit.before, &unit.after})
    std::ranges::transform(*neighbours, neighbours->begin(), number_of);
  return unit;
}

// All but the units. The format is that of the first part that has any.
void add_totals(Conversion& whole, const Conversion& part) {
  if (whole.units.empty()) whole.format = part.format;
  whole.nodes += part.nodes;
  whole.matched_nodes += part.matched_nodes;
  whole.has_float16_ports |= part.has_float16_ports;
  join_unit(whole.spared, part.spared);
}

}  // namespace

ModelMixer::ModelMixer(const Words& reference_paths, const Words& candidate_paths) {
  for (std::size_t index = 0; index < reference_paths.size(); ++index) {
    File& file = files_.emplace_back(reference_paths[index], candidate_paths.at(index));
    if (file.reference.size() != file.candidate.size()) {
      file.reference.keep_whole();
      file.candidate.keep_whole();
    }
    file.first_unit = conversion.units.size();
    file.first_graph = graphs_.size();
    file.conversion.has_branches = file.reference.size() > 1;
    for (std::size_t graph = 0; graph < file.reference.size(); ++graph) add_graph(file, graph);
    add_totals(conversion, file.conversion);
    const auto among_all = [&](std::size_t unit) { return file.first_unit + unit; };
    for (const ConvertedUnit& unit : file.conversion.units)
      conversion.units.emplace_back(renumbered(unit, among_all)).file = index;
  }
}

void ModelMixer::add_graph(File& file, std::size_t index) {
  GraphPair& graph = graphs_.emplace_back(file.reference[index], file.candidate[index]);
  const Conversion& own = graph.pair.conversion;
  add_totals(file.conversion, own);
  std::vector<ConvertedUnit>& units = file.conversion.units;
  std::unordered_map<std::string, std::size_t> earlier;
  for (std::size_t i = 0; i < units.size(); ++i) earlier.emplace(units[i].node, i);
  std::size_t next = units.size();
  for (const ConvertedUnit& unit : own.units) {
    const auto twin = earlier.find(unit.node);
    graph.units.push_back(file.first_unit + (twin == earlier.end() ? next++ : twin->second));
  }
  const auto in_file = [&](std::size_t unit) { return graph.units[unit] - file.first_unit; };
  for (std::size_t i = 0; i < own.units.size(); ++i) {
    ConvertedUnit unit = renumbered(own.units[i], in_file);
    if (in_file(i) < units.size()) {
      join_unit(units[in_file(i)], unit);
    } else {
      units.push_back(std::move(unit));
    }
  }
}

SplicedCopy ModelMixer::part_of(std::size_t file, std::size_t graph,
                                const Converted& converted) const {
  const GraphPair& own = graphs_[files_[file].first_graph + graph];
  SplicedCopy part{&own.pair};
  for (const std::size_t unit : own.units) part.converted.push_back(converted[unit]);
  return part;
}

std::string ModelMixer::spliced(std::size_t file, const Converted& converted, SpliceRules rules,
                                WeightFile& weights, std::span<const Further> further) const {
  const File& own = files_[file];
  rules.keeps_output_types |= own.conversion.has_branches;
  std::vector<const StoredModel*> others{&own.reference[0]};
  for (const Further& other : further) {
    const FlatGraphs& graphs = other.mixer->files_[file].candidate;
    if (graphs.size() != own.candidate.size())
      throw Malformed("only one of the two copies has a branch for the prompt");
    others.push_back(&graphs[0]);
  }
  const auto write = [&](std::size_t graph, ModelWriter& writer) {
    std::vector<SplicedCopy> copies{part_of(file, graph, converted)};
    for (const Further& other : further)
      copies.push_back(other.mixer->part_of(file, graph, other.converted));
    write_spliced(std::move(copies), rules, writer);
  };
  return own.candidate.rewritten(weights, write, std::move(others));
}

std::string ModelMixer::tapped(std::size_t file, TapKind tap, WeightFile& weights) const {
  const File& own = files_[file];
  const auto write = [&](std::size_t index, ModelWriter& writer) {
    const std::size_t graph = own.first_graph + index;
    write_tapped(graphs_[graph].pair, tap, graph, writer);
  };
  return own.candidate.rewritten(weights, write, {&own.reference[0]});
}

void ModelMixer::add_taps(const Tensor& taps, std::vector<std::optional<TapSums>>& units) const {
  std::size_t place = 0;
  const auto next = [&] { return element_at(taps, place++); };
  const GraphPair& graph = graphs_.at(static_cast<std::size_t>(next()));
  for (const std::size_t unit : graph.tapped) {
    std::optional<TapSums>& so_far = units[graph.units[unit]];
    TapSums& sums = so_far ? *so_far : so_far.emplace();
    sums.signal += next();
    sums.noise += next();
    const double largest = graph.pair.conversion.units[unit].is_held_in_float16 ? next() : 0;
    if (std::isfinite(largest)) sums.largest = std::max(sums.largest, largest);
  }
}

double ModelMixer::largest_of_weight(std::size_t unit, const std::string& name) const {
  const auto graph = std::ranges::find_if(
      graphs_, [&](const GraphPair& one) { return std::ranges::count(one.units, unit) > 0; });
  return graph->pair.largest_of_weight(name);
}

WeightLikeness ModelMixer::weight_likeness() const {
  WeightLikeness all;
  for (const GraphPair& graph : graphs_) {
    const auto [compared, unrelated] = compare_weights(graph.pair);
    all.compared += compared;
    all.unrelated += unrelated;
  }
  return all;
}

}  // namespace ort_runner
