#include "worker/steps/token_tensors.hpp"

#include <cstring>

#include "formats/elements.hpp"

namespace ort_runner {
namespace {

// Calls `use` with the elements, as signed integers of their own width.
auto with_words(const TensorView& tensor, const auto& use) {
  const auto as = [&]<class Word>(Word) {
    return use(std::span(reinterpret_cast<Word*>(tensor.bytes.data()),
                         tensor.bytes.size() / sizeof(Word)));
  };
  switch (element_bits(tensor.type)) {
    case 8: return as(std::int8_t{0});
    case 16: return as(std::int16_t{0});
    case 32: return as(std::int32_t{0});
    case 64: return as(std::int64_t{0});
    default: throw run_failed("a generation cannot work with {}", type_name(tensor.type));
  }
}

template <class Word>
Word word_of(ElementType type, auto value) {
  return static_cast<Word>(encode_or_keep_special(type, static_cast<double>(value)));
}

template <class Word>
void fill_mask(const Wire& wire, const Piece& piece, std::int64_t width, std::span<Word> words) {
  const bool is_causal = wire.shape.size() > 1 && wire.shape.end()[-2] == kNewTokens;
  const std::int64_t rows = std::ssize(piece.tokens);
  const std::int64_t start = wire.fills_from_end ? width - piece.total() : 0;
  const auto seen = word_of<Word>(wire.type, wire.seen);
  const auto unseen = word_of<Word>(wire.type, wire.unseen);
  for (std::int64_t row = 0; row * width < std::ssize(words); ++row) {
    const std::int64_t count = is_causal ? piece.past + (row % rows) + 1 : piece.total();
    const auto at = [&](std::int64_t place) {
      return words.begin() + (row * width) + std::clamp<std::int64_t>(place, 0, width);
    };
    std::fill(at(0), at(start), unseen);
    std::fill(at(start), at(start + count), seen);
    std::fill(at(start + count), at(width), unseen);
  }
}

std::int64_t number_at(Feed feed, const Piece& piece, std::size_t index) {
  const std::size_t place = index % piece.tokens.size();
  switch (feed) {
    case Feed::kTokens: return piece.tokens[place];
    case Feed::kPositions: return piece.past + static_cast<std::int64_t>(place);
    case Feed::kPastLength: return piece.past;
    case Feed::kTotalLength: return piece.total();
    case Feed::kLastPosition: return piece.total() - 1;
    case Feed::kHasPast: return piece.past > 0 ? 1 : 0;
    default: return 1;
  }
}

// Floats are compared as integers, in blocks, since that is what a compiler can vectorise.
template <class Word>
std::int64_t place_of_largest(std::span<Word> words, ElementKind kind) {
  constexpr std::size_t kBlock = 256;
  using Limits = std::numeric_limits<Word>;
  const Word if_negative = kind == ElementKind::kFloat ? Limits::max() : Word();
  const Word always = kind == ElementKind::kUnsigned ? Limits::min() : Word();
  const auto key = [&](Word word) {
    return static_cast<Word>(word ^ ((word >> Limits::digits) & if_negative) ^ always);
  };
  Word largest = Limits::min();
  std::size_t place = 0;
  for (std::size_t first = 0; first < words.size(); first += kBlock) {
    Word most = Limits::min();
    for (const Word word : words.subspan(first, std::min(kBlock, words.size() - first)))
      most = std::max(most, key(word));
    if (most > largest) place = first;
    largest = std::max(largest, most);
  }
  while (key(words[place]) != largest) ++place;
  return static_cast<std::int64_t>(place);
}

}  // namespace

void set_shape_at(const Wire& wire, const Piece& piece, Shape& shape) {
  shape = wire.shape;
  std::ranges::replace(shape, kNewTokens, std::ssize(piece.tokens));
  std::ranges::replace(shape, kAllTokens, piece.total());
}

void fill_at(const Wire& wire, const Piece& piece, const TensorView& tensor) {
  with_words(tensor, [&]<class Word>(std::span<Word> words) {
    if (wire.feed == Feed::kMask) return fill_mask(wire, piece, tensor.shape.back(), words);
    for (std::size_t i = 0; i < words.size(); ++i)
      words[i] = word_of<Word>(wire.type, number_at(wire.feed, piece, i));
  });
}

TensorView last_row(TensorView logits) {
  if (logits.shape.empty() || logits.bytes.empty())
    throw run_failed("the logits are empty: their shape is {}", shape_text(logits.shape));
  logits.shape.erase(logits.shape.begin(), logits.shape.end() - 1);
  logits.bytes =
      logits.bytes.last(static_cast<std::size_t>(byte_size(logits.type, logits.shape).value()));
  return logits;
}

std::int64_t greedy_choice(const TensorView& row) {
  return with_words(row,
                    [&](auto words) { return place_of_largest(words, element_kind(row.type)); });
}

double logit_in(const TensorView& row, std::int64_t token) {
  return with_words(row, [&]<class Word>(std::span<Word> words) {
    const auto place = static_cast<std::size_t>(token);
    if (place >= words.size()) return least_value(row.type);
    return decode(row.type, static_cast<std::make_unsigned_t<Word>>(words[place]));
  });
}

void rule_out(std::span<const std::int64_t> tokens, const TensorView& row) {
  with_words(row, [&]<class Word>(std::span<Word> words) {
    const auto least = word_of<Word>(row.type, least_value(row.type));
    for (const std::int64_t token : tokens) {
      if (const auto place = static_cast<std::size_t>(token); place < words.size())
        words[place] = least;
    }
  });
}

Tensor tensor_of(const Tokens& tokens) {
  Tensor tensor(ElementType::kInt64, {std::ssize(tokens)});
  std::ranges::copy(tokens, reinterpret_cast<std::int64_t*>(tensor.bytes().data()));
  return tensor;
}

Tensor tensor_of(const std::vector<float>& numbers, Shape shape) {
  Tensor tensor(ElementType::kFloat32, std::move(shape));
  std::ranges::copy(numbers, reinterpret_cast<float*>(tensor.bytes().data()));
  return tensor;
}

std::vector<double> numbers_in(const Tensor& tensor) {
  std::vector<double> numbers(tensor.count());
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = element_at(tensor, i);
  return numbers;
}

std::vector<double> numbers_in(const TensorView& tensor) {
  return with_words(tensor, [&]<class Word>(std::span<Word> words) {
    std::vector<double> numbers;
    numbers.reserve(words.size());
    for (const Word word : words)
      numbers.push_back(decode(tensor.type, static_cast<std::make_unsigned_t<Word>>(word)));
    return numbers;
  });
}

}  // namespace ort_runner
