#include "worker/data_sets.hpp"

#include <cmath>
#include <set>

#include "core/hash.hpp"
#include "formats/elements.hpp"
#include "formats/npz_writer.hpp"
#include "inputs/data/make_inputs.hpp"

namespace ort_runner {
namespace {

// A string is followed by a zero byte.
std::string hash_of(const NamedTensor& input) {
  std::vector<std::span<const char>> pieces;
  const auto add = [&](const Tensor& tensor) {
    if (!tensor.bytes().empty()) pieces.push_back(tensor.bytes());
    for (const std::string& text : tensor.strings()) {
      pieces.emplace_back(text.c_str(), text.size() + 1);
    }
  };
  add(input.tensor);
  std::ranges::for_each(input.rest, add);
  pieces.emplace_back();
  return content_hash_of_stream([next = pieces.begin()]() mutable { return *next++; });
}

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

void DataSets::make(const std::vector<Recipes>& sets) {
  sets_.clear();
  for (const Recipes& recipes : sets) sets_.push_back(make_inputs(recipes));
}

std::vector<std::string> DataSets::hashes() const {
  std::vector<std::string> hashes;
  for (const NamedTensor& input : sets_.at(0)) hashes.push_back(hash_of(input));
  return hashes;
}

void DataSets::save(const std::string& path) const { write_npz(path, sets_.at(0)); }

void DataSets::bind(std::size_t set, Session& session, const Names& outputs) {
  session.bind(sets_.at(set), outputs);
}

std::vector<OutputFault> DataSets::inspect_outputs(Session& session, const Names& outputs,
                                                   const std::optional<std::string>& save_path) {
  std::vector<OutputFault> faults;
  std::set<std::string> named;
  for (std::size_t set = 0; set < sets_.size(); ++set) {
    bind(set, session, outputs);
    session.run();
    const std::vector<NamedTensor> copies = session.copy_outputs();
    session.release_outputs();
    if (set == 0 && save_path) write_npz(*save_path, copies);
    std::set<std::string_view> present;
    for (const NamedTensor& copy : copies) {
      const std::string_view name = copy.name;
      for (auto end = name.find('/'); end != std::string_view::npos;
           end = name.find('/', end + 1)) {
        present.insert(name.substr(0, end));
      }
      present.insert(name);
      const auto fault = fault_of(copy);
      if (fault && named.insert(copy.name).second) faults.push_back(*fault);
    }
    for (const std::string& name : outputs) {
      if (!present.contains(name) && named.insert(name).second) faults.push_back({name, true});
    }
  }
  return faults;
}

}  // namespace ort_runner
