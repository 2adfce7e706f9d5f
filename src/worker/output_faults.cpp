#include "worker/output_faults.hpp"

#include <cmath>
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

}  // namespace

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
