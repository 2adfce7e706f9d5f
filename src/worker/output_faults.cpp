#include "worker/output_faults.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "formats/elements.hpp"

namespace ort_runner {
namespace {

std::optional<OutputFault> fault_of(const NamedTensor& output) {
  const Tensor& tensor = output.tensor;
  OutputFault fault{.name = output.name, .is_empty = tensor.count() == 0};
  if (element_kind(tensor.type()) == ElementKind::kFloat) {
    for (std::size_t i = 0; i < tensor.count(); ++i) {
      const double value = element_at(tensor, i);
      fault.nans += is_nan(value) ? 1 : 0;
      fault.infinities += std::fpclassify(value) == FP_INFINITE ? 1 : 0;
    }
  }
  if (fault.is_empty || fault.nans > 0 || fault.infinities > 0) return fault;
  return std::nullopt;
}

// Whether some float has an exponent of all ones. It runs between timed calls, so it takes eight
// bytes at a time: adding 1 to such an exponent carries into the sign.
bool may_have_nonfinite(ElementType type, std::span<const char> bytes) {
  std::uint64_t exponents = 0;
  switch (type) {
    case ElementType::kFloat64: exponents = 0x7FF0000000000000; break;
    case ElementType::kFloat32: exponents = 0x7F8000007F800000; break;
    case ElementType::kFloat16: exponents = 0x7C007C007C007C00; break;
    case ElementType::kBfloat16: exponents = 0x7F807F807F807F80; break;
    default: return element_kind(type) == ElementKind::kFloat;
  }
  const std::uint64_t ones = exponents & ~(exponents << 1U);
  const std::size_t whole = bytes.size() - (bytes.size() % sizeof exponents);
  const char* const data = bytes.data();
  std::uint64_t word = 0;
  if (whole < bytes.size()) std::memcpy(&word, data + whole, bytes.size() - whole);
  std::uint64_t carries = (word & exponents) + ones;
  for (std::size_t at = 0; at < whole; at += sizeof word) {
    std::memcpy(&word, data + at, sizeof word);
    carries |= (word & exponents) + ones;
  }
  return (carries & ~exponents) != 0;
}

}  // namespace

void add_streamed_fault(const std::string& output, ElementType type, std::span<const char> bytes,
                        std::int64_t call, std::vector<OutputFault>& faults) {
  if (bytes.empty() || !may_have_nonfinite(type, bytes)) return;
  NamedTensor copy{output, Tensor(type, {std::ssize(bytes) * 8 / element_bits(type)})};
  std::ranges::copy(bytes, copy.tensor.bytes().begin());
  const auto found = fault_of(copy);
  if (!found) return;
  auto fault = std::ranges::find(faults, output, &OutputFault::name);
  if (fault == faults.end()) fault = faults.insert(fault, {.name = output, .first_call = call});
  ++fault->calls;
  fault->nans += found->nans;
  fault->infinities += found->infinities;
}

void add_faults(std::span<const std::string> outputs, std::span<const NamedTensor> tensors,
                std::vector<OutputFault>& faults) {
  std::set<std::string> named;
  for (const OutputFault& fault : faults) named.insert(fault.name);
  std::set<std::string_view> present;
  for (const NamedTensor& tensor : tensors) {
    const std::string_view name = tensor.name;
    for (auto end = name.find('/'); end != std::string_view::npos; end = name.find('/', end + 1)) {
      present.insert(name.substr(0, end));
    }
    present.insert(name);
    const auto fault = fault_of(tensor);
    if (fault && named.insert(tensor.name).second) faults.push_back(*fault);
  }
  for (const std::string& name : outputs) {
    if (!present.contains(name) && named.insert(name).second) faults.push_back({name, true});
  }
}

}  // namespace ort_runner
