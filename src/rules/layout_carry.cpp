// How demands pass through operators that only move data.
#include <algorithm>

#include "formats/elements.hpp"
#include "rules/slices.hpp"
#include "rules/uses.hpp"

namespace ort_runner {
namespace {

// The elements between one position along an axis and the next.
double stride_of(const Facts& tensor, std::size_t axis) {
  return tensor.shape ? product(*tensor.shape, axis + 1).value : kNotKnown;
}

bool varies_along(const ValuePattern& pattern, const Facts& tensor, std::size_t axis) {
  return static_cast<double>(pattern.stride) == stride_of(tensor, axis) &&
         static_cast<double>(pattern.domains.size()) ==
             tensor.size(static_cast<double>(axis)).value;
}

void ask_of_all(Use& u, std::size_t input, Demand demand) {
  if (const auto common = common_domain(demand.values)) {
    demand.values = {{*common}};
    u.ask(input, std::move(demand));
  }
}

// The output holds these positions along an axis of the first input; the others stay free.
void ask_of_positions(Use& u, const Demand& demand, std::optional<std::size_t> axis,
                      const std::vector<double>& positions) {
  const Facts& data = u.in(0);
  const std::vector<Domain>& asked = demand.values.domains;
  const double size = axis ? (*data.shape)[*axis].value : kNotKnown;
  const double stride = axis ? stride_of(data, *axis) : kNotKnown;
  const auto is_inside = [&](double position) { return position >= -size && position < size; };
  const bool is_mapped = size <= kMostKeptIntegers && stride >= 1 && !positions.empty() &&
                         std::ranges::all_of(positions, is_inside);
  const bool lines_up =
      asked.size() == positions.size() && static_cast<double>(demand.values.stride) == stride;
  if (!is_mapped || (asked.size() > 1 && !lines_up) || demand.role == Role::kFactor ||
      demand.role == Role::kWholeFactor) {
    return ask_of_all(u, 0, demand);
  }
  Demand columns = demand;
  columns.values = {std::vector<Domain>(static_cast<std::size_t>(size)), to_integer(stride)};
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const auto at = static_cast<std::size_t>(positions[i] < 0 ? positions[i] + size : positions[i]);
    Domain& column = columns.values.domains[at];
    column = intersect(column, asked[i % asked.size()]).value_or(column);
  }
  u.ask(0, std::move(columns));
}

std::vector<double> run_of(double first, double count, double step) {
  std::vector<double> positions;
  for (int i = 0; i < count && count <= kMostKeptIntegers; ++i) {
    positions.push_back(first + (i * step));
  }
  return positions;
}

void gather(Use& u, std::size_t, const Demand& demand) {
  std::vector<double> positions;
  for (const Quantity& index : u.in(1).elements) positions.push_back(index.value);
  const double axis = u.node().op == "Gather" ? u.number("axis", 0) : -1;
  ask_of_positions(u, demand, u.in(0).axis(axis), positions);
}

void carry_through_slice(Use& u, std::size_t, const Demand& demand) {
  auto slices = slices_of(u).value_or(std::vector<AxisSlice>());
  std::erase_if(slices, [&](const AxisSlice& part) {
    return part.count.value == (*u.in(0).shape)[part.axis].value;
  });
  if (slices.size() != 1) return pass_on(u, 0, demand);
  ask_of_positions(u, demand, slices[0].axis,
                   run_of(slices[0].first, slices[0].count.value, slices[0].step));
}

void carry_through_split(Use& u, std::size_t output, const Demand& demand) {
  const double axis = u.number("axis", 0);
  double first = 0;
  for (std::size_t i = 0; i < output; ++i) first += u.result(i).size(axis).value;
  ask_of_positions(u, demand, u.in(0).axis(axis),
                   run_of(first, u.result(output).size(axis).value, 1));
}

void concat(Use& u, std::size_t, const Demand& demand) {
  const auto axis = u.result().axis(u.number("axis", 1));
  const bool is_divided = axis && varies_along(demand.values, u.result(), *axis);
  auto next = demand.values.domains.begin();
  for (std::size_t i = 0; i < u.input_count(); ++i) {
    const std::int64_t size = to_integer(u.in(i).size(u.number("axis", 1)).value);
    if (!is_divided || size > demand.values.domains.end() - next) {
      pass_on(u, i, demand);
      continue;
    }
    u.ask(i,
          {{{next, next + size}, demand.values.stride}, demand.why, demand.strength, demand.role});
    next += size;
  }
}

void transpose(Use& u, std::size_t, const Demand& demand) {
  for (std::size_t axis = 0; axis < u.result().rank(); ++axis) {
    const auto source = u.in(0).axis(u.number("perm", -1 - static_cast<double>(axis), axis));
    if (!source || !varies_along(demand.values, u.result(), axis)) continue;
    Demand moved = demand;
    moved.values.stride = to_integer(stride_of(u.in(0), *source));
    return u.ask(0, std::move(moved));
  }
  ask_of_all(u, 0, demand);
}

void cast(Use& u, std::size_t, const Demand& demand) {
  Demand source = demand;
  if (demand.role == Role::kFactor && u.in(0).is_integer) source.role = Role::kWholeFactor;
  for (Domain& domain : source.values.domains) domain.whole |= u.result().is_integer;
  u.ask(0, std::move(source));
}

constexpr auto kLayoutCarries = std::to_array<CarryRule>({
    {"Identity Reshape Flatten Squeeze Unsqueeze Dropout Optional OptionalGetElement SequenceAt "
     "$Enter",
     [](Use& u, std::size_t, const Demand& demand) { u.ask(0, demand); }},
    {"Expand Tile Trilu Pad Compress ConcatFromSequence SplitToSequence $Item",
     [](Use& u, std::size_t, const Demand& demand) { pass_on(u, 0, demand); }},
    {"GatherElements GatherND ReverseSequence DepthToSpace SpaceToDepth ReduceMax ReduceMin "
     "ReduceMean MaxPool TopK Unique",
     [](Use& u, std::size_t output, const Demand& demand) {
       if (output == 0) ask_of_all(u, 0, demand);
     }},
    {"Cast CastLike", cast},
    {"Gather ArrayFeatureExtractor", gather},
    {"Slice", carry_through_slice},
    {"Split", carry_through_split},
    {"Concat SequenceConstruct", concat},
    {"Transpose", transpose},
    {"If",
     [](Use& u, std::size_t output, const Demand& demand) {
       u.ask(1 + output, demand);
       u.ask(1 + u.node().outputs.size() + output, demand);
     }},
});

}  // namespace

std::span<const CarryRule> layout_carry_rules() { return kLayoutCarries; }

}  // namespace ort_runner
