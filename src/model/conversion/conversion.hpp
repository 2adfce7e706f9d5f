#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/text.hpp"

// What a converter did to a model, cut into parts that can be undone one by one.
namespace ort_runner {

enum class ConversionFormat : std::uint8_t { kQdq, kOperator, kDynamic, kNBits, kFloat16, kOther };
inline constexpr std::array kConversionFormatNames{"qdq",   "operator", "dynamic",
                                                   "nbits", "float16",  "other"};
constexpr const auto& names_of(ConversionFormat) { return kConversionFormatNames; }

// For each unit: true for the candidate's converted nodes, false for the reference's float ones.
using Converted = std::vector<bool>;

// A converted node, with what was folded into it, and the nodes after it that only move its values.
struct ConvertedUnit {
  std::string node;  // the reference's name for it, or that of its first output
  std::string op_type;
  std::string tensor;              // of the reference: where its error is read
  Words halved_weights;            // those of the reference that the candidate holds in float16
  Words nodes;                     // all that its converter must be told to leave alone
  Words nodes_as_told;             // the same, by the names that the converter knows them by
  std::uint64_t weight_bytes = 0;  // in the reference
  std::uint64_t converted_bytes = 0;
  bool is_grouped = false;  // a convolution whose channels do not all meet
  std::size_t file = 0;     // among a folder's stages
  bool is_static = false;   // its result is rounded on a scale that the file fixes
  bool has_unnamed_node = false;
  bool is_only_float16 = false;
  bool is_held_in_float16 = false;
  bool makes_output = false;
  // The units that it reads from, and those that read from it.
  std::vector<std::size_t> before;
  std::vector<std::size_t> after;
};

struct Conversion {
  ConversionFormat format = ConversionFormat::kOther;
  std::vector<ConvertedUnit> units;  // in the reference's order
  std::size_t nodes = 0;             // of the reference, that depend on an input
  std::size_t matched_nodes = 0;     // those that could be told from their neighbours
  // The nodes that its converter must have been told to leave alone, as if they were one unit.
  ConvertedUnit spared;
  bool has_float16_ports = false;  // inputs or outputs
  bool has_branches = false;       // its nodes lie inside an If
};

}  // namespace ort_runner
