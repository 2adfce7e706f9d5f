#include "experiment/outputs/output_pass.hpp"

#include <algorithm>
#include <map>

#include "experiment/outputs/tensor_store.hpp"
#include "formats/npz_writer.hpp"

namespace ort_runner {
namespace {

// One output over the calls that gave it.
struct StoredOutput {
  ElementType type = ElementType::kUndefined;
  Shape shape;
  bool keeps_its_form = true;
  std::vector<std::pair<std::size_t, std::uint64_t>> places;  // each call, and where it is stored
};

}  // namespace

std::vector<NamedTensor> OutputPass::next() {
  if (std::ranges::binary_search(inputs_->recording_starts, calls_)) worker_->restart();
  return worker_->fetch_outputs(calls_++ % inputs_->set_count());
}

void save_stream_outputs(Worker& worker, const Plan& plan, std::size_t timed_calls,
                         const Lab& lab) {
  const std::size_t calls = plan.inputs.set_count() > 1 ? plan.inputs.set_count() : timed_calls;
  const double start = lab.seconds();
  TensorStore store(lab.scratch, "the stream's outputs");
  std::map<std::string, StoredOutput> outputs;
  for (OutputPass pass(worker, plan); pass.calls() < calls;) {
    const std::size_t call = pass.calls();
    for (const NamedTensor& output : pass.next()) {
      const Tensor& tensor = output.tensor;
      StoredOutput& stored =
          outputs.try_emplace(output.name, StoredOutput{tensor.type(), tensor.shape()})
              .first->second;
      if (tensor.shape() != stored.shape || tensor.type() == ElementType::kString)
        stored.keeps_its_form = false;
      stored.places.emplace_back(call, store.size());
      store.add({&output, 1});
    }
    lab.console.waiting("saving the outputs", lab.seconds() - start);
  }
  const auto tensor_at = [&](std::uint64_t place) {
    store.go_to(place);
    return std::move(store.next().front().tensor);
  };
  write_npz(plan.measured.save_stream_outputs.value(), [&](NpzWriter& archive) {
    for (const auto& entry : outputs) {
      const StoredOutput& stored = entry.second;
      if (stored.keeps_its_form && stored.places.size() == calls) {
        archive.add_stack(entry.first, calls,
                          [&](std::size_t call) { return tensor_at(stored.places[call].second); });
        continue;
      }
      for (const auto& [call, place] : stored.places)
        archive.add(fmt::format("{}/{}", entry.first, call), tensor_at(place));
    }
  });
}

}  // namespace ort_runner
