#include "model/conversion/splice.hpp"

#include <algorithm>
#include <set>

#include "model/conversion/overflow.hpp"
#include "model/editing/output_types.hpp"
#include "model/editing/taps.hpp"

namespace ort_runner {
namespace {

// Writes what the outputs need, and nothing else. A tensor can be asked for in several senses.
class Splicer {
 public:
  enum class Sense : std::uint8_t {
    kMixed,      // a reference's tensor, as float nodes of this model read it
    kUnrounded,  // the same, as its float node makes it
    kCandidate,  // a candidate's tensor
    kPure,       // a reference's tensor, with nothing converted before it
    kTwin,       // a reference's tensor, from the inputs that its unit has in the candidate
  };

  Splicer(const ModelPair& pair, Converted converted, SpliceRules rules, ModelWriter& writer)
      : writer_(writer), pair_(pair), converted_(std::move(converted)), rules_(std::move(rules)) {
    for (const StoredModel::Port& input : pair.candidate.inputs)
      own_names_[{Sense::kCandidate, input.name}] = input.name;
    for (const StoredModel::Port& output : pair.candidate.outputs) add_output(output);
  }

  // Returns its name in this model.
  std::string need(Sense sense, const std::string& tensor) {
    sense = plainest(sense, tensor);
    if (asked_.emplace(sense, tensor).second) open_.emplace_back(sense, tensor);
    return name_of(sense, tensor);
  }

  void finish() {
    while (!open_.empty()) {
      const auto [sense, tensor] = std::move(open_.back());
      open_.pop_back();
      write(sense, tensor);
    }
  }

 private:
  void add_output(const StoredModel::Port& output) {
    const std::string* tensor = pair_.match.tensor_for(output.name);
    const bool is_float = tensor != nullptr && !is_converted(cut_of(*tensor));
    const std::string& source = is_float ? *tensor : output.name;
    const Sense sense = is_float ? plainest(Sense::kMixed, source) : Sense::kCandidate;
    const ElementType declared = pair_.candidate.type_of(output.name);
    const ElementType own = is_float ? pair_.reference.type_of(source) : declared;
    const ElementType has = is_real(own) ? own : declared;
    const ElementType wanted = rules_.keeps_output_types ? declared : has;
    if (has == wanted) own_names_.emplace(std::pair(sense, source), output.name);
    if (const std::string made = need(sense, source); made != output.name)
      convert(made, has, output.name, wanted);
    if (wanted == declared) return writer_.add_output(output);
    writer_.add_output(output.name, wanted);
  }

  const Cut* cut_of(const std::string& tensor) const {
    const auto found = pair_.cuts.find(tensor);
    return found == pair_.cuts.end() ? nullptr : &found->second;
  }

  bool is_converted(const Cut* cut) const {
    return cut != nullptr && cut->unit && converted_[*cut->unit];
  }

  bool comes_from_candidate(const std::string& tensor) const {
    const Cut* cut = cut_of(tensor);
    if (cut == nullptr || is_converted(cut)) return cut != nullptr;
    return pair_.conversion.format == ConversionFormat::kQdq && !cut->rounded.empty() &&
           std::ranges::any_of(cut->readers, [&](std::size_t unit) { return converted_[unit]; });
  }

  // Senses that mean the same get one name.
  Sense plainest(Sense sense, const std::string& tensor) const {
    if (sense == Sense::kCandidate) return sense;
    if (!pair_.reference.varies(tensor)) return Sense::kUnrounded;
    if (sense == Sense::kMixed) return comes_from_candidate(tensor) ? sense : Sense::kUnrounded;
    return pair_.reference.maker_of(tensor) == nullptr ? Sense::kUnrounded : sense;
  }

  std::string name_of(Sense sense, const std::string& tensor) const {
    constexpr std::array kPrefixes{"$mixed/", "$float/", "$candidate/", "$pure/", "$twin/"};
    const auto own = own_names_.find({sense, tensor});
    if (own != own_names_.end()) return own->second;
    return kPrefixes.at(static_cast<std::size_t>(sense)) + tensor;
  }

  void write(Sense sense, const std::string& tensor) {
    if (sense == Sense::kMixed) return write_from_candidate(sense, tensor);
    if (sense == Sense::kCandidate && is_fed_by_reference(tensor))
      return write_from_reference(tensor);
    const StoredModel& model = sense == Sense::kCandidate ? pair_.candidate : pair_.reference;
    if (model.constants.contains(tensor))
      return writer_.copy_constant(model, tensor, name_of(sense, tensor));
    const StoredNode* maker = model.maker_of(tensor);
    if (maker == nullptr && sense != Sense::kCandidate) return write_from_candidate(sense, tensor);
    if (maker == nullptr || !written_.emplace(sense, maker).second) return;
    writer_.copy_node(
        model, *maker,
        [&](const std::string& input) { return need(input_sense(sense, input), input); },
        [&](const std::string& output) {
          if (sense != Sense::kCandidate) return name_of(sense, output);
          if (is_fed_by_reference(output)) return "$spare/" + output;
          if (!rules_.overflowing.contains(output)) return name_of(sense, output);
          add_true_overflow(writer_, "$wide/" + output, name_of(sense, output));
          return "$wide/" + output;
        });
  }

  Sense input_sense(Sense of_node, const std::string& input) const {
    if (of_node == Sense::kUnrounded) return Sense::kMixed;
    const Cut* cut = cut_of(input);
    if (of_node != Sense::kTwin || cut == nullptr) return of_node;
    return is_converted(cut) ? Sense::kMixed : Sense::kUnrounded;
  }

  bool is_fed_by_reference(const std::string& form) const {
    const std::string* tensor = pair_.match.tensor_for(form);
    const Cut* cut = tensor == nullptr ? nullptr : cut_of(*tensor);
    if (cut == nullptr || is_converted(cut) || pair_.candidate.maker_of(cut->root) == nullptr)
      return false;
    // Where the root is quantised, only the node that is now undone would have rounded the value.
    return form == cut->root ||
           (form == cut->rounded && !is_real(pair_.candidate.type_of(cut->root)));
  }

  Words with_quantisation(std::string input, const std::string& root) {
    Words inputs{std::move(input)};
    for (const std::string& name : pair_.match.forms.quantisation_of(root))
      inputs.push_back(name.empty() ? "" : need(Sense::kCandidate, name));
    return inputs;
  }

  void convert(const std::string& from, ElementType has, std::string to, ElementType wanted) {
    writer_.add_node(has == wanted ? "Identity" : "Cast", {from}, std::move(to),
                     has == wanted ? "" : ModelWriter::cast_to(wanted));
  }

  void write_from_reference(const std::string& form) {
    const std::string& tensor = *pair_.match.tensor_for(form);
    const ElementType has = pair_.reference.type_of(tensor);
    const ElementType wanted = pair_.candidate.type_of(form);
    const std::string from = need(Sense::kUnrounded, tensor);
    const std::string to = name_of(Sense::kCandidate, form);
    if (rules_.overflowing.contains(form)) return add_true_overflow(writer_, from, to);
    if (has == wanted || is_real(wanted)) return convert(from, has, to, wanted);
    writer_.add_node("QuantizeLinear", with_quantisation(from, form), to);
  }

  void write_from_candidate(Sense sense, const std::string& tensor) {
    if (cut_of(tensor) == nullptr)
      throw run_failed("the candidate has no input that stands for the reference's '{}'", tensor);
    const Cut& cut = *cut_of(tensor);
    const std::string& form =
        sense != Sense::kMixed || cut.rounded.empty() ? cut.root : cut.rounded;
    const ElementType has = pair_.candidate.type_of(form);
    const ElementType wanted = pair_.reference.type_of(tensor);
    const std::string from = need(Sense::kCandidate, form);
    const std::string to = name_of(sense, tensor);
    if (has == wanted || is_real(has)) return convert(from, has, to, wanted);
    writer_.add_node("DequantizeLinear", with_quantisation(from, form), to);
  }

  ModelWriter& writer_;
  const ModelPair& pair_;
  Converted converted_;
  SpliceRules rules_;
  std::map<std::pair<Sense, std::string>, std::string> own_names_;  // of inputs and outputs
  std::set<std::pair<Sense, std::string>> asked_;
  std::vector<std::pair<Sense, std::string>> open_;
  std::set<std::pair<Sense, const StoredNode*>> written_;
};

}  // namespace

void write_spliced(const ModelPair& pair, const Converted& converted, const SpliceRules& rules,
                   ModelWriter& writer) {
  Splicer(pair, converted, rules, writer).finish();
}

std::vector<std::size_t> units_to_tap(const ModelPair& pair) {
  std::unordered_set<std::string> irregular;
  for (const StoredNode& node : pair.reference.nodes) {
    const Words inputs = node.reads();
    const auto is_irregular = [&](const std::string& name) { return irregular.contains(name); };
    const auto is_computed = [&](const std::string& name) {
      return pair.reference.maker_of(name) != nullptr && pair.reference.varies(name);
    };
    if (std::ranges::any_of(inputs, is_irregular) || node.op.starts_with("Random") ||
        node.op == "NonMaxSuppression" ||
        (is_one_of(node.op, "NonZero Compress Unique") && is_computed(inputs.back()))) {
      irregular.insert(node.outputs.begin(), node.outputs.end());
    }
  }
  std::vector<std::size_t> units;
  for (std::size_t i = 0; i < pair.conversion.units.size(); ++i) {
    const std::string& tensor = pair.conversion.units[i].tensor;
    if (is_real(pair.reference.type_of(tensor)) && !irregular.contains(tensor)) units.push_back(i);
  }
  return units;
}

void write_tapped(const ModelPair& pair, TapKind tap, std::size_t graph, ModelWriter& writer) {
  using Sense = Splicer::Sense;
  Splicer splicer(pair, Converted(pair.conversion.units.size(), true), {.keeps_output_types = true},
                  writer);
  // Accelerators leave doubles to the CPU, where no sum overflows.
  TapWriter taps(writer, ElementType::kFloat64, graph);
  for (const std::size_t index : units_to_tap(pair)) {
    const ConvertedUnit& unit = pair.conversion.units[index];
    const std::string exact =
        taps.flat(splicer.need(tap == TapKind::kOwn ? Sense::kTwin : Sense::kPure, unit.tensor));
    taps.add_sum_of_squares(exact);
    taps.add_sum_of_squares(
        taps.node("Sub", {taps.flat(splicer.need(Sense::kMixed, unit.tensor)), exact}));
    if (unit.is_held_in_float16) taps.add_peak(exact);
  }
  taps.finish();
  splicer.finish();
}

}  // namespace ort_runner
