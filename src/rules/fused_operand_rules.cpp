// What fused operators, most of them ONNX Runtime's own, ask of their operands.
#include <fmt/format.h>

#include "formats/elements.hpp"
#include "rules/uses.hpp"

namespace ort_runner {
namespace {

double size_or_zero(const Use& u, std::size_t input, double axis) {
  return u.has(input) ? u.in(input).size(axis).value : 0;
}

void index_table(Use& u, std::size_t input, std::size_t table) {
  const double rows = u.in(table).size(0).value;
  u.need(input, indices_below(rows), fmt::format("indexes a table of {} rows", rows));
}

void positions(Use& u, std::size_t input, std::size_t table) {
  index_table(u, input, table);
  const double count = u.in(input).size(-1).value;
  // A single position is where the others start.
  u.hint(input, {.low = 0, .high = count - 1, .whole = true, .period = to_integer(count)},
         "counts positions");
}

// A mask of one axis holds each sequence's length, and then maybe where each one starts.
void mask(Use& u, std::size_t input, double length) {
  if (u.in(input).rank() != 1) return u.wish(input, exactly(1), "is an attention mask");
  const double batch = u.in(0).size(0).value;
  Demand lengths{{{exactly(length)}, to_integer(batch)},
                 "is the length of a sequence",
                 Strength::kNeed,
                 Role::kAmount};
  if (u.in(input).size(0).value > batch) lengths.values.domains.push_back(exactly(0));
  u.ask(input, std::move(lengths));
}

void group_query_attention(Use& u) {
  const double past = size_or_zero(u, 3, 2);
  const double added = u.in(0).size(1).value;
  double total = past + added;
  if (!u.in(6).from_values && u.in(6).scalar().is_known()) total = u.in(6).scalar().value;
  u.need(5, exactly(total - 1), "is the length of the keys, less one", Role::kAmount);
  u.need(6, exactly(total), "is the length of the keys", Role::kAmount);
  positions(u, 9, 7);
}

void embed(Use& u) {
  index_table(u, 0, 2);
  index_table(u, 1, 4);
  u.wish(7, exactly(1), "is an attention mask");
  if (u.node().op == "ms.EmbedLayerNormalization") positions(u, 8, 3);
}

void generate_text(Use& u) {
  const double prompt = u.in(0).rank() == 2 ? u.in(0).size(1).value : 4;
  u.wish(1, exactly(prompt + 16), "is the longest text to generate");
  u.wish(2, exactly(prompt + 16), "is the shortest text to generate");
  const std::size_t settings = u.node().op.ends_with("BeamSearch") ? 4 : 1;
  for (std::size_t i = 3; i < 3 + settings; ++i) {
    u.wish(i, exactly(1), "is a neutral search setting");
  }
}

constexpr auto kFusedOperandRules = std::to_array<ValueRule>({
    {"Attention",
     [](Use& u) {
       if (u.in(3).is_integer) u.wish(3, exactly(1), "is an attention mask");
       u.need(6, exactly(u.in(1).size(-2).value), "is the length of the keys", Role::kAmount);
     }},
    {"RotaryEmbedding", [](Use& u) { positions(u, 3, 1); }},
    {"ms.RotaryEmbedding", [](Use& u) { positions(u, 1, 2); }},
    {"ms.Attention",
     [](Use& u) {
       mask(u, 3, size_or_zero(u, 4, 3) + u.in(0).size(1).value);
       u.need(6, exactly(0), "is the length of a shared cache");
     }},
    {"ms.QAttention", [](Use& u) { mask(u, 5, size_or_zero(u, 8, 3) + u.in(0).size(1).value); }},
    {"ms.MultiHeadAttention",
     [](Use& u) {
       mask(u, 4,
            size_or_zero(u, 6, 2) + u.in(u.has(1) ? 1 : 0).size(u.in(1).rank() == 4 ? 2 : 1).value);
     }},
    {"ms.DecoderMaskedMultiHeadAttention",
     [](Use& u) {
       u.wish(3, exactly(1), "is an attention mask");
       u.need(7, exactly(u.in(5).size(2).value - 1), "is the length of a shared cache");
       u.need(8, exactly(1), "is a number of beams");
       u.need(9, exactly(0), "picks a beam");
     }},
    {"ms.GroupQueryAttention", group_query_attention},
    {"ms.EmbedLayerNormalization ms.QEmbedLayerNormalization", embed},
    {"ms.BeamSearch ms.WhisperBeamSearch ms.GreedySearch ms.Sampling", generate_text},
});

}  // namespace

std::span<const ValueRule> fused_operand_rules() { return kFusedOperandRules; }

}  // namespace ort_runner
