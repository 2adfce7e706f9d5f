#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/bytes.hpp"
#include "core/tensor.hpp"

// Tensors as bytes that only this executable reads again. Unlike CBOR, they are copied in bulk.
namespace ort_runner {

using Bytes = std::vector<std::uint8_t>;

inline std::string_view view_of_bytes(const Bytes& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

template <class T>
  requires std::is_trivially_copyable_v<T>
void put_plain(const T& value, Bytes& bytes) {
  bytes.resize(bytes.size() + sizeof value);
  std::memcpy(&bytes[bytes.size() - sizeof value], &value, sizeof value);
}

template <class T>
T take_plain(std::string_view& rest) {
  const T value = read_at<T>(rest, 0);
  rest.remove_prefix(sizeof value);
  return value;
}

void put_tensors(std::span<const NamedTensor> tensors, Bytes& bytes);
std::vector<NamedTensor> take_tensors(std::string_view& rest);

}  // namespace ort_runner
