#include "inputs/loop/stream/kept_numbers.hpp"

#include <algorithm>

#include "inputs/loop/state_slots.hpp"
#include "inputs/sizes/name_words.hpp"
#include "rules/loop/step_uses.hpp"

namespace ort_runner {
namespace {

bool is_single_integer(const ValueInfo& input) {
  const auto shape = declared_shape(input.type);
  return input.type.kind == ValueKind::kTensor && shape && shape->size() <= 2 &&
         element_kind(input.type.element) == ElementKind::kSigned &&
         std::ranges::all_of(*shape, [&](std::int64_t size) {
           return size == 1 || (size == kOpenSize && shape->size() == 1);
         });
}

StepUses uses_of(const StageGraph& stage, std::size_t input) {
  return find_step_uses(stage.flow(), stage.facts(), stage.input_value(input), {});
}

// Whether one operand is 0, 1, 2 and so on.
bool adds_a_run(const NodeView& sum) {
  const Facts& run = sum.in(sum.in(0).from_values ? 1 : 0);
  return !run.from_values && run.least.value == 0 && run.most.value > 0 &&
         run.most.value + 1 == run.count().value;
}

// Whether it bears on where a cache that grows is cut.
bool cuts_a_cache(const StageGraph& stage, const std::vector<Link>& states, std::size_t input) {
  const auto reached = stage.downstream({input});
  return std::ranges::any_of(states, [&](const Link& link) {
    if (!lengthened_axis(stage, link)) return false;
    return std::ranges::any_of(
        stage.flow().sources(stage.output_value(link.output)), [&](ValueId value) {
          const Node* cut = stage.flow().producer(value);
          return cut != nullptr && cut->op == "Slice" && cut->inputs.size() > 1 &&
                 cut->inputs[1] != kNoValue && reached[cut->inputs[1]] != kUnreached;
        });
  });
}

}  // namespace

KeptNumber kept_number_in(const StageGraph& stage, const std::vector<Link>& states,
                          std::size_t input) {
  const ValueInfo& info = stage.inputs()[input];
  if (!is_single_integer(info)) return KeptNumber::kNone;
  const std::string words = words_of(info.name);
  const StepUses uses = uses_of(stage, input);
  // A table's rows could as well be speakers, and a comparison could be with a length.
  const bool is_named_so = has_any(words, "offset,position,positions,pos,step,processed");
  if (is_named_so && !uses.places.empty()) return KeptNumber::kPosition;
  if (names_a_length(words) && !has_any(words, "cache,left,context,history"))
    return KeptNumber::kNone;
  if (cuts_a_cache(stage, states, input)) return KeptNumber::kCacheSize;
  // One number picks a run of rows only as the position of a chunk's frames.
  if (const auto rows = uses.places.find(StepUse::kTableRow); rows != uses.places.end()) {
    const NodeView lookup(stage.flow().node(rows->second), stage.facts());
    const Node* maker = stage.flow().producer(lookup.node().inputs[rows->second.position]);
    if (maker != nullptr && maker->op == "Add" && adds_a_run(NodeView(*maker, stage.facts())))
      return KeptNumber::kPosition;
  }
  const auto place = uses.places.find(StepUse::kPosition);
  if (place == uses.places.end()) return KeptNumber::kNone;
  const NodeView reader(stage.flow().node(place->second), stage.facts());
  const bool cuts_data = reader.node().op == "Slice" && reader.in(0).from_values;
  return cuts_data ? KeptNumber::kNone : KeptNumber::kPosition;
}

std::int64_t first_position(const StageGraph& stage, const Inference& inference,
                            std::size_t input) {
  double least = 0;
  for (const auto& [use, place] : uses_of(stage, input).places) {
    const NodeView reader(stage.flow().node(place), inference.facts());
    // A Slice from the end of the data is no position.
    if (is_one_of(reader.node().op, "Slice Gather") && !reader.in(0).from_values)
      least = std::min(least, reader.in(place.position).least.value);
  }
  return to_integer(-least);
}

std::int64_t positions_read(const StageGraph& stage, const Inference& inference,
                            std::size_t input) {
  for (const auto& [use, place] : uses_of(stage, input).places) {
    const NodeView reader(stage.flow().node(place), inference.facts());
    const std::string& op = reader.node().op;
    double count = reader.in(place.position).count().value;
    if (op == "Range") count = reader.result().count().value;
    if (op == "Slice") {
      const auto axes = reader.list("axes", 3).value_or(Quantities());
      count = reader.result().size(axes.empty() ? 0 : axes.back().value).value;
    }
    if (is_one_of(op, "Range Slice Gather") && count >= 1) return to_integer(count);
  }
  return 1;
}

}  // namespace ort_runner
