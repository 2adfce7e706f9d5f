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
    kCandidate,  // a copy's tensor
    kPure,       // a reference's tensor, with nothing converted before it
    kTwin,       // a reference's tensor, from the inputs that its unit has in the candidate
  };

  Splicer(std::vector<SplicedCopy> copies, SpliceRules rules, ModelWriter& writer)
      : writer_(writer),
        copies_(std::move(copies)),
        reference_(pair(0).reference),
        rules_(std::move(rules)) {
    for (const StoredModel::Port& input : pair(0).candidate.inputs) add_input(input.name);
    for (const StoredModel::Port& output : pair(0).candidate.outputs) taken_.insert(output.name);
    for (const StoredModel::Port& output : pair(0).candidate.outputs) add_output(output);
  }

  // Returns its name in this model. `copy` counts only for a copy's tensor.
  std::string need(Sense sense, const std::string& tensor, std::size_t copy = 0) {
    const Wish wish{plainest(sense, tensor), tensor, sense == Sense::kCandidate ? copy : 0};
    if (asked_.insert(wish).second) open_.push_back(wish);
    return name_of(wish);
  }

  void finish() {
    while (!open_.empty()) {
      const Wish wish = std::move(open_.back());
      open_.pop_back();
      write(wish);
    }
  }

 private:
  struct Wish {
    Sense sense;
    std::string tensor;
    std::size_t copy = 0;

    bool operator<(const Wish& other) const {
      return std::tie(sense, copy, tensor) < std::tie(other.sense, other.copy, other.tensor);
    }
  };

  const ModelPair& pair(std::size_t copy) const { return *copies_[copy].pair; }

  void add_input(const std::string& name) {
    taken_.insert(name);
    for (std::size_t copy = 0; copy < copies_.size(); ++copy)
      names_[{Sense::kCandidate, name, copy}] = name;
    const std::string* tensor = pair(0).match.tensor_for(name);
    if (tensor == nullptr || reference_.type_of(*tensor) != pair(0).candidate.type_of(name)) return;
    names_[{Sense::kUnrounded, *tensor}] = name;
    asked_.insert({Sense::kUnrounded, *tensor});
  }

  void add_output(const StoredModel::Port& output) {
    const std::string* tensor = pair(0).match.tensor_for(output.name);
    const bool is_float = tensor != nullptr && !is_converted(0, *tensor);
    const std::string& source = is_float ? *tensor : output.name;
    const Sense sense = is_float ? plainest(Sense::kMixed, source) : Sense::kCandidate;
    const ElementType declared = pair(0).candidate.type_of(output.name);
    const ElementType own = is_float ? reference_.type_of(source) : declared;
    const ElementType has = is_real(own) ? own : declared;
    const ElementType wanted = rules_.keeps_output_types ? declared : has;
    if (has == wanted) names_.emplace(Wish{sense, source}, output.name);
    if (const std::string made = need(sense, source); made != output.name)
      convert(made, has, output.name, wanted);
    if (wanted == declared) return writer_.add_output(output);
    writer_.add_output(output.name, wanted);
  }

  const Cut* cut_of(std::size_t copy, const std::string& tensor) const {
    const auto found = pair(copy).cuts.find(tensor);
    return found == pair(copy).cuts.end() ? nullptr : &found->second;
  }

  bool is_converted(std::size_t copy, const std::string& tensor) const {
    const Cut* cut = cut_of(copy, tensor);
    return cut != nullptr && cut->unit && copies_[copy].converted[*cut->unit];
  }

  // The copy whose converted unit makes a reference's tensor.
  std::optional<std::size_t> converting_copy(const std::string& tensor) const {
    for (std::size_t copy = 0; copy < copies_.size(); ++copy) {
      if (is_converted(copy, tensor)) return copy;
    }
    return std::nullopt;
  }

  bool is_rounded_for_a_reader(const std::string& tensor) const {
    const Cut* cut = cut_of(0, tensor);
    return cut != nullptr && !rules_.spares_float_readers && !cut->rounded.empty() &&
           pair(0).conversion.format == ConversionFormat::kQdq &&
           std::ranges::any_of(cut->readers,
                               [&](std::size_t unit) { return copies_[0].converted[unit]; });
  }

  // Senses that mean the same get one name.
  Sense plainest(Sense sense, const std::string& tensor) const {
    if (sense == Sense::kCandidate) return sense;
    if (!reference_.varies(tensor)) return Sense::kUnrounded;
    if (sense == Sense::kMixed)
      return converting_copy(tensor) || is_rounded_for_a_reader(tensor) ? sense : Sense::kUnrounded;
    return reference_.maker_of(tensor) == nullptr ? Sense::kUnrounded : sense;
  }

  // The first sense that is asked for keeps the tensor's own name.
  const std::string& name_of(const Wish& wish) {
    constexpr std::array kSuffixes{"mixed", "float", "copy", "pure", "twin"};
    const auto [entry, is_new] = names_.try_emplace(wish, wish.tensor);
    while (is_new && !taken_.insert(entry->second).second)
      entry->second += fmt::format("${}", kSuffixes.at(static_cast<std::size_t>(wish.sense)));
    return entry->second;
  }

  void write(const Wish& wish) {
    const bool is_of_copy = wish.sense == Sense::kCandidate;
    if (wish.sense == Sense::kMixed) return write_from_copy(wish);
    if (is_of_copy && is_fed_by_reference(wish)) return write_from_reference(wish);
    const StoredModel& model = is_of_copy ? pair(wish.copy).candidate : reference_;
    if (model.constants.contains(wish.tensor))
      return writer_.copy_constant(model, wish.tensor, name_of(wish));
    const StoredNode* maker = model.maker_of(wish.tensor);
    if (maker == nullptr && !is_of_copy) return write_from_copy(wish);
    if (maker == nullptr || !written_.emplace(wish.sense, maker).second) return;
    writer_.copy_node(
        model, *maker,
        [&](const std::string& input) {
          return need(input_sense(wish.sense, input), input, wish.copy);
        },
        [&](const std::string& output) {
          const Wish made{wish.sense, output, wish.copy};
          if (is_of_copy && is_fed_by_reference(made)) return "$spare/" + name_of(made);
          if (!is_of_copy || !rules_.overflowing.contains(output)) return name_of(made);
          add_true_overflow(writer_, "$wide/" + output, name_of(made));
          return "$wide/" + output;
        });
  }

  Sense input_sense(Sense of_node, const std::string& input) const {
    if (of_node == Sense::kUnrounded) return Sense::kMixed;
    if (of_node != Sense::kTwin || cut_of(0, input) == nullptr) return of_node;
    return is_converted(0, input) ? Sense::kMixed : Sense::kUnrounded;
  }

  bool is_fed_by_reference(const Wish& form) const {
    const StoredModel& copy = pair(form.copy).candidate;
    const std::string* tensor = pair(form.copy).match.tensor_for(form.tensor);
    const Cut* cut = tensor == nullptr ? nullptr : cut_of(form.copy, *tensor);
    if (cut == nullptr || is_converted(form.copy, *tensor) || copy.maker_of(cut->root) == nullptr)
      return false;
    // Where the root is quantised, only the node that is now undone would have rounded the value.
    return form.tensor == cut->root ||
           (form.tensor == cut->rounded && !is_real(copy.type_of(cut->root)));
  }

  Words with_quantisation(std::string input, const std::string& root, std::size_t copy) {
    Words inputs{std::move(input)};
    for (const std::string& name : pair(copy).match.forms.quantisation_of(root))
      inputs.push_back(name.empty() ? "" : need(Sense::kCandidate, name, copy));
    return inputs;
  }

  void convert(const std::string& from, ElementType has, std::string to, ElementType wanted) {
    writer_.add_node(has == wanted ? "Identity" : "Cast", {from}, std::move(to),
                     has == wanted ? "" : ModelWriter::cast_to(wanted));
  }

  void write_from_reference(const Wish& form) {
    const std::string& tensor = *pair(form.copy).match.tensor_for(form.tensor);
    const ElementType has = reference_.type_of(tensor);
    const ElementType wanted = pair(form.copy).candidate.type_of(form.tensor);
    const std::string from =
        need(converting_copy(tensor) ? Sense::kMixed : Sense::kUnrounded, tensor);
    const std::string to = name_of(form);
    if (rules_.overflowing.contains(form.tensor)) return add_true_overflow(writer_, from, to);
    if (has == wanted || is_real(wanted)) return convert(from, has, to, wanted);
    writer_.add_node("QuantizeLinear", with_quantisation(from, form.tensor, form.copy), to);
  }

  void write_from_copy(const Wish& wish) {
    const std::size_t copy = converting_copy(wish.tensor).value_or(0);
    const Cut* cut = cut_of(copy, wish.tensor);
    if (cut == nullptr) {
      throw run_failed("the candidate has no input that stands for the reference's '{}'",
                       wish.tensor);
    }
    const std::string& form =
        wish.sense != Sense::kMixed || cut->rounded.empty() ? cut->root : cut->rounded;
    const ElementType has = pair(copy).candidate.type_of(form);
    const ElementType wanted = reference_.type_of(wish.tensor);
    const std::string from = need(Sense::kCandidate, form, copy);
    const std::string to = name_of(wish);
    if (has == wanted || is_real(has)) return convert(from, has, to, wanted);
    writer_.add_node("DequantizeLinear", with_quantisation(from, form, copy), to);
  }

  ModelWriter& writer_;
  std::vector<SplicedCopy> copies_;
  const StoredModel& reference_;
  SpliceRules rules_;
  std::map<Wish, std::string> names_;
  std::unordered_set<std::string> taken_;
  std::set<Wish> asked_;
  std::vector<Wish> open_;
  std::set<std::pair<Sense, const StoredNode*>> written_;
};

}  // namespace

void write_spliced(std::vector<SplicedCopy> copies, const SpliceRules& rules, ModelWriter& writer) {
  Splicer(std::move(copies), rules, writer).finish();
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
  Splicer splicer({{&pair, Converted(pair.conversion.units.size(), true)}},
                  {.keeps_output_types = true}, writer);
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
