#include "model/conversion/model_pair.hpp"

#include <algorithm>
#include <cmath>

#include "core/bytes.hpp"
#include "core/hash.hpp"
#include "formats/tensor_proto.hpp"
#include "model/editing/output_types.hpp"

namespace ort_runner {
namespace {

bool is_halved(ElementType type) { return is_real(type) && element_bits(type) == 16; }

ConversionFormat format_of(const TensorMatch& match) {
  const StoredModel& model = match.candidate;
  const auto has = [&](const auto& is_sign) {
    return std::ranges::count_if(model.nodes, is_sign) >
           std::ranges::count_if(match.reference.nodes, is_sign);
  };
  using enum ConversionFormat;
  if (has([](const StoredNode& node) {
        return is_one_of(node.op, "ms.MatMulNBits ms.MatMulBnb4 ms.GatherBlockQuantized") ||
               (dequantises(node) && node.integer("block_size").value_or(0) > 0);
      })) {
    return kNBits;
  }
  if (has(is_integer_operator)) return kOperator;
  if (has([](const StoredNode& node) { return contains(node.op, "DynamicQuantize"); }))
    return kDynamic;
  if (has(quantises)) return kQdq;
  // If all weights are lookup tables, this is the only trace that dynamic quantisation leaves.
  if (has([&](const StoredNode& node) { return dequantises(node) && model.varies(node); }))
    return kDynamic;
  const bool has_halves = std::ranges::any_of(model.nodes, [&](const StoredNode& node) {
    return model.type_of(node.outputs.front()) == ElementType::kFloat16;
  });
  return has_halves && !has(dequantises) ? kFloat16 : kOther;
}

std::uint64_t constant_digest(const StoredModel& model, const std::string& constant) {
  std::uint64_t digest = 0;
  model.read_data(model.constants.at(constant),
                  [&](std::string_view piece) { digest = seed_for_name(digest, piece); });
  return digest;
}

std::uint64_t bytes_of_constants(const StoredModel& model, const Region& region) {
  std::uint64_t bytes = 0;
  for (const std::string& name : region.constants) {
    const TensorHeader header = parse_tensor_header(model.constants.at(name));
    bytes += byte_size(header.type, header.shape).value_or(0);
  }
  return bytes;
}

bool has_quantised_part(const StoredModel& model, const Region& region) {
  return std::ranges::any_of(region.constants, [&](const std::string& name) {
    const ElementType type = model.type_of(name);
    return type != ElementType::kBool && element_bits(type) > 0 && element_bits(type) <= 8;
  });
}

bool has_weights(const StoredNode* node) {
  return is_one_of(node->op, "Conv ConvTranspose MatMul Gemm");
}

void add_once(std::vector<std::size_t>& list, std::size_t item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

}  // namespace

ModelPair::ModelPair(const StoredModel& original, const StoredModel& converted)
    : reference(original), candidate(converted), match(reference, candidate) {
  find_units();
  for (const auto& [tensor, cut] : cuts) {
    if (!cut.rounded.empty() && !cut.unit && cut.readers.empty()) rounded_alone_.insert(tensor);
  }
  if (!rounded_alone_.empty()) find_units();
}

void ModelPair::find_units() {
  cuts.clear();
  conversion = {.format = format_of(match)};
  for (const StoredModel::Port& input : reference.inputs) {
    if (match.root_for(input.name) != nullptr) cuts[input.name] = cut_at(input.name);
  }
  std::vector<const StoredNode*> unchanged;
  for (const StoredNode& node : reference.nodes) {
    if (!reference.varies(node)) continue;
    ++conversion.nodes;
    Words tensors = node.outputs;
    std::erase_if(tensors, [&](const auto& name) { return match.root_for(name) == nullptr; });
    if (!tensors.empty()) add_node(node, tensors, unchanged);
  }
  list_spared(unchanged);
  conversion.matched_nodes = std::min(conversion.matched_nodes, conversion.nodes);
  const auto is_half = [&](const auto& port) { return is_halved(candidate.type_of(port.name)); };
  conversion.has_float16_ports = std::ranges::any_of(candidate.inputs, is_half) ||
                                 std::ranges::any_of(candidate.outputs, is_half);
}

double ModelPair::largest_of_weight(const std::string& name) const {
  float largest = 0;
  if (reference.type_of(name) != ElementType::kFloat32) return largest;
  reference.read_data(reference.constants.at(name), [&](std::string_view piece) {
    for (std::size_t at = 0; at < piece.size(); at += sizeof(float)) {
      const float size = std::abs(read_at<float>(piece, at));
      if (std::isfinite(size)) largest = std::max(largest, size);
    }
  });
  return largest;
}

Cut ModelPair::cut_at(const std::string& tensor) const {
  Cut cut{*match.root_for(tensor)};
  const bool is_read_as_made =
      candidate.is_output(cut.root) ||
      std::ranges::any_of(candidate.readers_of(cut.root), [&](const StoredNode* reader) {
        return !match.forms.only_changes_form(*reader);
      });
  if (is_read_as_made && is_real(candidate.type_of(cut.root))) return cut;
  for (const std::string& form : match.forms.of(cut.root)) {
    if (form != cut.root && dequantises(*candidate.maker_of(form))) {
      cut.rounded = form;
      break;
    }
  }
  return cut;
}

void ModelPair::add_node(const StoredNode& node, const Words& tensors,
                         std::vector<const StoredNode*>& unchanged) {
  for (const std::string& tensor : tensors) cuts[tensor] = cut_at(tensor);
  const std::string& tensor = tensors.front();
  const Region ours = match.reference_region(tensor);
  const Region theirs = match.candidate_region(tensor);
  std::vector<const StoredNode*> main = ours.nodes;
  std::erase_if(main, [](const StoredNode* one) { return is_foldable(*one); });
  if (main.empty()) main = {&node};
  if (main.size() == 1) conversion.matched_nodes += ours.nodes.size();
  const bool is_spared = main.size() == 1 && keeps_float_weight(*main.front(), theirs);
  if (is_spared) list_node(*main.front(), conversion.spared);
  if (!is_changed(tensor, ours, theirs)) {
    if (!is_spared && is_real(reference.type_of(tensor))) unchanged.push_back(main.back());
    return;
  }

  const bool is_only_float16 =
      is_halved(candidate.type_of(cuts[tensor].root)) && !has_quantised_part(candidate, theirs);
  const auto leader = main.size() == 1 ? leader_of(*main.front(), is_only_float16) : std::nullopt;
  auto& units = conversion.units;
  const std::size_t index = leader.value_or(units.size());
  if (!leader) {
    const auto weighted = std::ranges::find_if(main, has_weights);
    const StoredNode& named = weighted == main.end() ? *main.back() : **weighted;
    units.push_back(
        {.node = named.label(),
         .op_type = named.op.substr(named.op.rfind('.') + 1),
         .tensor = tensor,
         .halved_weights = is_only_float16 ? ours.constants : Words(),
         .weight_bytes = bytes_of_constants(reference, ours),
         .converted_bytes = bytes_of_constants(candidate, theirs),
         .is_grouped = named.integer("group").value_or(1) > 1,
         .is_static = conversion.format == ConversionFormat::kQdq ||
                      conversion.format == ConversionFormat::kOperator,
         .is_only_float16 = is_only_float16,
         .is_held_in_float16 = candidate.type_of(cuts[tensor].root) == ElementType::kFloat16});
  }
  // A quantiser leaves a follower alone if it leaves its leader. The float16 converter does not.
  if (!leader || is_only_float16) {
    for (const StoredNode* one : main) list_node(*one, units[index]);
  }
  for (const std::string& made : tensors) {
    cuts[made].unit = index;
    units[index].makes_output |= reference.is_output(made);
  }
  for (const std::string& input : theirs.inputs) {
    const auto cut = cuts.find(input);
    if (cut == cuts.end() || !is_real(reference.type_of(input))) continue;
    add_once(cut->second.readers, index);
    const auto maker = cut->second.unit;
    if (!maker || maker == index) continue;
    add_once(units[index].before, *maker);
    add_once(units[*maker].after, index);
  }
}

bool ModelPair::is_changed(const std::string& tensor, const Region& ours,
                           const Region& theirs) const {
  const auto same_constant = [&](const std::string& a, const std::string& b) {
    return reference.type_of(a) == candidate.type_of(b) &&
           constant_digest(reference, a) == constant_digest(candidate, b);
  };
  // Subgraphs are not looked into.
  const auto same_node = [](const StoredNode* a, const StoredNode* b) {
    return a->op == b->op && (a->captured.empty() || a->message == b->message);
  };
  return reference.type_of(tensor) != candidate.type_of(cuts.at(tensor).root) ||
         !std::ranges::equal(ours.nodes, theirs.nodes, same_node) ||
         !std::ranges::equal(ours.constants, theirs.constants, same_constant) ||
         lies_between_roundings(tensor, theirs) || rounded_alone_.contains(tensor);
}

// In QDQ, such a node can still lie between its neighbours' roundings.
bool ModelPair::keeps_float_weight(const StoredNode& node, const Region& theirs) const {
  const bool is_in_reach = conversion.format != ConversionFormat::kNBits || node.op == "MatMul";
  if (!is_in_reach || !has_weights(&node) || node.inputs.size() < 2) return false;
  const std::string& weight = node.inputs[1];
  return std::ranges::count(theirs.constants, weight) > 0 &&
         candidate.type_of(weight) == ElementType::kFloat32 &&
         std::ranges::none_of(candidate.readers_of(weight), [](const StoredNode* reader) {
           return quantises(*reader) || reader->op == "Cast";
         });
}

// A node without weights was spared if others of its operator were converted.
void ModelPair::list_spared(const std::vector<const StoredNode*>& unchanged) {
  using enum ConversionFormat;
  if (conversion.format == kDynamic || conversion.format == kNBits) return;
  for (const StoredNode* node : unchanged) {
    if (std::ranges::find(conversion.units, node->op, &ConvertedUnit::op_type) !=
        conversion.units.end())
      list_node(*node, conversion.spared);
  }
}

// In QDQ, a node without weights is quantised if its inputs and its output are rounded.
bool ModelPair::lies_between_roundings(const std::string& tensor, const Region& theirs) const {
  if (cuts.at(tensor).rounded.empty() || theirs.nodes.empty()) return false;
  const Words& inputs = theirs.nodes.front()->inputs;
  return std::ranges::all_of(inputs, [&](const std::string& input) {
    const StoredNode* maker = candidate.maker_of(input);
    return !candidate.varies(input) || !is_real(candidate.type_of(input)) ||
           (maker != nullptr && dequantises(*maker));
  });
}

std::optional<std::size_t> ModelPair::leader_of(const StoredNode& node,
                                                bool is_only_float16) const {
  const bool follows =
      is_one_of(node.op, "Reshape Transpose Squeeze Unsqueeze") ||
      (is_only_float16 ? is_one_of(node.op, "Flatten Identity Expand Tile Slice Split Gather")
                       : is_one_of(node.op, "Relu Clip MaxPool Resize"));
  const auto cut = follows ? cuts.find(node.inputs.front()) : cuts.end();
  if (cut == cuts.end() || !cut->second.unit) return std::nullopt;
  const bool is_alike = conversion.units[*cut->second.unit].is_only_float16 == is_only_float16;
  return is_alike ? cut->second.unit : std::nullopt;
}

void ModelPair::list_node(const StoredNode& node, ConvertedUnit& unit) const {
  const std::string& name = node.label();
  unit.has_unnamed_node |= node.name.empty();
  unit.nodes.push_back(name);
  // The dynamic quantiser turns a Gemm into a MatMul before it looks at its list.
  const bool is_renamed =
      node.op == "Gemm" && conversion.format == ConversionFormat::kDynamic && !unit.is_only_float16;
  unit.nodes_as_told.push_back(is_renamed ? name + "_MatMul" : name);
}

}  // namespace ort_runner
