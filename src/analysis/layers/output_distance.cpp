#include "analysis/layers/output_distance.hpp"

#include <cmath>

#include "spec/made_text.hpp"

namespace ort_runner {
namespace {

bool is_finite_throughout(const Tensor& tensor) {
  bool is_finite = true;
  if (!holds_floats(tensor)) return is_finite;
  with_numbers(tensor, [&](const auto& at) {
    for (std::size_t i = 0; i < tensor.count(); ++i) is_finite &= std::isfinite(at(i));
  });
  return is_finite;
}

}  // namespace

OutputDistance::OutputDistance(const Reference* reference) : reference_(reference) {
  if (reference == nullptr || Judge(*reference).task() == nullptr) return;
  for (const Reference::Head& head : reference->heads) heads_.push_back({&head});
}

void OutputDistance::add(std::span<const NamedTensor> from, std::span<const NamedTensor> to,
                         const Tensor* mask) {
  ++samples_;
  for (HeadSum& sum : heads_) add_answers(sum, from, to, mask);
  for (std::size_t i = 0; !has_task() && i < std::min(from.size(), to.size()); ++i)
    add_values(from[i], to[i].tensor);
}

void OutputDistance::add_answers(HeadSum& sum, std::span<const NamedTensor> from,
                                 std::span<const NamedTensor> to, const Tensor* mask) {
  const Task& task = *sum.head->task;
  std::vector<const Tensor*> before;
  std::vector<const Tensor*> after;
  bool has_answer = true;
  for (const std::string& name : sum.head->outputs) {
    const auto found = std::ranges::find(from, name, &NamedTensor::name);
    has_answer = has_answer && found != from.end();
    if (!has_answer) break;
    const Tensor& own = to[static_cast<std::size_t>(found - from.begin())].tensor;
    const bool fits = have_one_form(found->tensor, own, task.counts_vary || is_made_output(name));
    if (std::ranges::count(task.read, before.size()) > 0) {
      has_answer = fits;
      breaks_ |= fits && is_finite_throughout(found->tensor) != is_finite_throughout(own);
    }
    before.push_back(&found->tensor);
    after.push_back(fits ? &own : before.back());
  }
  SampleOutputs wanted(before);
  SampleOutputs got(after);
  wanted.mask = got.mask = mask;
  sum.distances += has_answer ? task.distance(wanted, got) : 1;
}

void OutputDistance::add_values(const NamedTensor& from, const Tensor& to) {
  if (reference_ != nullptr) {
    const auto survey = reference_->surveys.find(from.name);
    if (survey != reference_->surveys.end() && survey->second.why_blank()) return;
  }
  OutputSum& sum = outputs_[from.name];
  sum.holds_floats = holds_floats(from.tensor);
  if (from.tensor.shape() == to.shape() && holds_numbers(from.tensor) && holds_numbers(to)) {
    const Errors errors(from.tensor, to, {});
    breaks_ |= errors.unlike > 0;
    sum.errors.add(errors);
  } else if (from.tensor.shape() != to.shape() || !have_same_elements(from.tensor, to)) {
    ++sum.misshapen;
  }
}

double OutputDistance::error() const {
  if (breaks_) return std::numeric_limits<double>::infinity();
  double distance = 0;
  for (const HeadSum& sum : heads_) distance = std::max(distance, sum.distances / samples_);
  return has_task() ? distance * distance : error_of_values();
}

// Whole numbers change in jumps, so they count only if there are no others.
double OutputDistance::error_of_values() const {
  const bool has_floats =
      std::ranges::any_of(outputs_, [](const auto& output) { return output.second.holds_floats; });
  double worst = 0;
  for (const auto& [name, sum] : outputs_) {
    if (sum.holds_floats != has_floats) continue;
    double size = 0;
    for (const OutputPart& part : sum.errors.parts())
      size = std::max(size, std::isfinite(part.sums.error()) ? part.sums.error() : 1);
    worst = std::max(worst, (size * size) + (sum.misshapen / samples_));
  }
  return worst;
}

}  // namespace ort_runner
