#include "worker/tensor_bytes.hpp"

namespace ort_runner {
namespace {

void put_text(std::span<const char> text, Bytes& bytes) {
  put_plain(text.size(), bytes);
  const auto* first = reinterpret_cast<const std::uint8_t*>(text.data());
  bytes.insert(bytes.end(), first, first + text.size());
}

std::string_view take_text(std::string_view& rest) {
  const auto size = take_plain<std::size_t>(rest);
  const std::string_view text = slice(rest, 0, size);
  rest.remove_prefix(size);
  return text;
}

void put_tensor(const Tensor& tensor, Bytes& bytes) {
  put_plain(tensor.type(), bytes);
  put_plain(tensor.shape().size(), bytes);
  for (const std::int64_t size : tensor.shape()) put_plain(size, bytes);
  put_text(tensor.bytes(), bytes);
  for (const std::string& text : tensor.strings()) put_text(text, bytes);
}

Tensor take_tensor(std::string_view& rest) {
  const auto type = take_plain<ElementType>(rest);
  Shape shape(take_plain<std::size_t>(rest));
  for (std::int64_t& size : shape) size = take_plain<std::int64_t>(rest);
  Tensor tensor(type, std::move(shape));
  take_text(rest).copy(tensor.bytes().data(), tensor.bytes().size());
  for (std::string& text : tensor.strings()) text = take_text(rest);
  return tensor;
}

}  // namespace

void put_tensors(std::span<const NamedTensor> tensors, Bytes& bytes) {
  put_plain(tensors.size(), bytes);
  for (const NamedTensor& named : tensors) {
    put_text(named.name, bytes);
    put_plain(named.container, bytes);
    put_plain(named.rest.size(), bytes);
    put_tensor(named.tensor, bytes);
    for (const Tensor& tensor : named.rest) put_tensor(tensor, bytes);
  }
}

std::vector<NamedTensor> take_tensors(std::string_view& rest) {
  std::vector<NamedTensor> tensors;
  for (auto count = take_plain<std::size_t>(rest); count > 0; --count) {
    const std::string_view name = take_text(rest);
    const auto container = take_plain<Container>(rest);
    auto further = take_plain<std::size_t>(rest);
    tensors.push_back({std::string(name), take_tensor(rest), container});
    for (; further > 0; --further) tensors.back().rest.push_back(take_tensor(rest));
  }
  return tensors;
}

}  // namespace ort_runner
