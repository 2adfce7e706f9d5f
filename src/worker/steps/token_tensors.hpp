#pragma once

#include "engine/engine.hpp"
#include "spec/wiring.hpp"

// From tokens to a decoder's inputs, and from its logits to a token.
namespace ort_runner {

// One call's place in a generation.
struct Piece {
  std::int64_t past = 0;
  std::span<const std::int64_t> tokens;

  std::int64_t total() const { return past + std::ssize(tokens); }
};

// For a wire that the loop feeds itself.
void set_shape_at(const Wire& wire, const Piece& piece, Shape& shape);
void fill_at(const Wire& wire, const Piece& piece, const TensorView& tensor);

// The logits of the last position.
TensorView last_row(TensorView logits);

// The first of the largest.
std::int64_t greedy_choice(const TensorView& row);

// Both pass over a token that the row does not have. Its logit is the least there is.
double logit_in(const TensorView& row, std::int64_t token);
void rule_out(std::span<const std::int64_t> tokens, const TensorView& row);

Tensor tensor_of(const Tokens& tokens);
Tensor tensor_of(const std::vector<float>& numbers, Shape shape);

std::vector<double> numbers_in(const Tensor& tensor);
std::vector<double> numbers_in(const TensorView& tensor);

}  // namespace ort_runner
