#include "analysis/judge/pairing.hpp"

#include <fmt/format.h>

#include <numeric>

#include "analysis/judge/numbers.hpp"

namespace ort_runner {
namespace {

// How many maps of the sequence `name` stand at the start, with the same keys.
std::size_t count_maps(std::span<const NamedTensor> outputs, std::string_view name) {
  std::size_t count = 0;
  for (; (2 * count) + 1 < outputs.size(); ++count) {
    const NamedTensor& keys = outputs[2 * count];
    const NamedTensor& values = outputs[(2 * count) + 1];
    if (keys.name != fmt::format("{}/{}/keys", name, count) ||
        values.name != fmt::format("{}/{}/values", name, count) || !holds_floats(values.tensor) ||
        values.tensor.type() != outputs[1].tensor.type() ||
        values.tensor.shape() != outputs[1].tensor.shape() ||
        !have_same_elements(keys.tensor, outputs[0].tensor)) {
      break;
    }
  }
  return count;
}

bool is_same_form(const Tensor& a, const Tensor& b) {
  return a.shape() == b.shape() && holds_floats(a) == holds_floats(b) &&
         holds_numbers(a) == holds_numbers(b);
}

double distance_between(const Tensor& a, const Tensor& b) {
  if (!holds_numbers(a)) return have_same_elements(a, b) ? 0 : 1;
  const Numbers first(a);
  const Numbers second(b);
  double distance = 0;
  for (std::size_t i = 0; i < a.count(); ++i) {
    if (std::isfinite(first[i])) distance += std::abs(first[i] - second[i]);
  }
  return is_nan(distance) ? std::numeric_limits<double>::infinity() : distance;
}

// Takes it out of `spare`. Null if none has its form.
const NamedTensor* take_nearest(const Tensor& wanted, std::vector<const NamedTensor*>& spare) {
  const NamedTensor* nearest = nullptr;
  double least = 0;
  for (const NamedTensor* output : spare) {
    if (!is_same_form(wanted, output->tensor)) continue;
    const double distance = distance_between(wanted, output->tensor);
    if (nearest != nullptr && distance >= least) continue;
    nearest = output;
    least = distance;
  }
  std::erase(spare, nearest);
  return nearest;
}

}  // namespace

std::vector<NamedTensor> with_maps_as_tensors(std::vector<NamedTensor> outputs) {
  constexpr std::string_view kFirstKeys = "/0/keys";
  std::vector<NamedTensor> joined;
  for (std::span<NamedTensor> left(outputs); !left.empty();) {
    std::string name = left.front().name;
    std::size_t rows = 0;
    if (name.ends_with(kFirstKeys)) {
      name.resize(name.size() - kFirstKeys.size());
      rows = count_maps(left, name);
    }
    if (rows == 0) {
      joined.push_back(std::move(left.front()));
      left = left.subspan(1);
      continue;
    }
    const Tensor& first = left[1].tensor;
    Tensor table(first.type(),
                 {static_cast<std::int64_t>(rows), static_cast<std::int64_t>(first.count())});
    for (std::size_t row = 0; row < rows; ++row) {
      std::ranges::copy(left[(2 * row) + 1].tensor.bytes(),
                        table.bytes().subspan(row * first.bytes().size()).begin());
    }
    joined.push_back({name, std::move(table), Container::kSequenceOfMaps});
    joined.back().rest.push_back(std::move(left.front().tensor));
    left = left.subspan(2 * rows);
  }
  return joined;
}

// The nearest columns pair first, unless the order so far is nearly as good.
void ColumnOrder::choose_order() {
  const std::size_t width = order_.size();
  const auto distance_of = [&](const std::vector<std::size_t>& order) {
    double sum = 0;
    for (std::size_t i = 0; i < width; ++i) sum += distances_[(i * width) + order[i]];
    return sum;
  };
  double least = 0;
  for (std::size_t i = 0; i < width; ++i) {
    least += std::ranges::min(std::span(distances_).subspan(i * width, width));
  }
  if (distance_of(order_) <= 2 * least) return;
  std::vector<std::size_t> pairs(distances_.size());
  std::iota(pairs.begin(), pairs.end(), 0);
  std::ranges::stable_sort(pairs, {}, [&](std::size_t pair) { return distances_[pair]; });
  std::vector<std::size_t> order(width, width);
  std::vector<bool> is_taken(width);
  for (const std::size_t pair : pairs) {
    if (order[pair / width] != width || is_taken[pair % width]) continue;
    order[pair / width] = pair % width;
    is_taken[pair % width] = true;
  }
  if (distance_of(order) < distance_of(order_)) order_ = std::move(order);
}

Tensor ColumnOrder::aligned(const Tensor& reference, const Tensor& actual) {
  const auto width = static_cast<std::size_t>(reference.shape().back());
  if (order_.size() != width) {
    order_.resize(width);
    std::iota(order_.begin(), order_.end(), 0);
    distances_.assign(width * width, 0);
  }
  const Numbers wanted(reference);
  const Numbers got(actual);
  for (std::size_t i = 0; i < reference.count(); ++i) {
    for (std::size_t column = 0; column < width; ++column) {
      const double gap = wanted[i] - got[i - (i % width) + column];
      if (std::isfinite(gap)) distances_[(i % width * width) + column] += gap * gap;
    }
  }
  choose_order();
  Tensor moved(actual.type(), actual.shape());
  const std::size_t size = actual.bytes().size() / actual.count();
  for (std::size_t i = 0; i < actual.count(); ++i) {
    std::ranges::copy(actual.bytes().subspan((i - (i % width) + order_[i % width]) * size, size),
                      moved.bytes().subspan(i * size).begin());
  }
  return moved;
}

void OutputPairing::align_maps(std::span<const NamedTensor> reference,
                               std::span<const NamedTensor*> found) {
  // The work grows with the square.
  constexpr std::int64_t kMostColumns = 1024;
  const auto is_table = [](const NamedTensor& output) {
    return output.container == Container::kSequenceOfMaps && !output.rest.empty();
  };
  for (std::size_t i = 0; i < reference.size(); ++i) {
    const Tensor& wanted = reference[i].tensor;
    if (found[i] == nullptr || is_table(reference[i]) == is_table(*found[i]) ||
        !is_same_form(wanted, found[i]->tensor) || wanted.count() == 0 ||
        wanted.shape().back() > kMostColumns) {
      continue;
    }
    copies_.push_back(
        {found[i]->name, column_orders_[reference[i].name].aligned(wanted, found[i]->tensor)});
    found[i] = &copies_.back();
  }
}

std::vector<const NamedTensor*> OutputPairing::partners(std::span<const NamedTensor> reference,
                                                        std::span<const NamedTensor> actual) {
  std::map<std::string_view, const NamedTensor*> by_name;
  for (const NamedTensor& output : actual) by_name[output.name] = &output;
  std::vector<const NamedTensor*> found(reference.size());
  std::vector<std::size_t> alone;
  for (std::size_t i = 0; i < reference.size(); ++i) {
    const auto known = renamed_.find(reference[i].name);
    const auto entry = by_name.extract(known != renamed_.end() ? known->second : reference[i].name);
    if (entry) found[i] = entry.mapped();
    if (!entry) alone.push_back(i);
  }
  std::vector<const NamedTensor*> spare;
  for (const NamedTensor& output : actual) {
    if (by_name.contains(output.name)) spare.push_back(&output);
  }
  const bool are_as_many = alone.size() == spare.size();
  const bool fit_in_order =
      std::ranges::equal(alone, spare, [&](std::size_t i, const NamedTensor* output) {
        return is_same_form(reference[i].tensor, output->tensor);
      });
  for (const std::size_t i : alone) {
    if (!fit_in_order) found[i] = take_nearest(reference[i].tensor, spare);
  }
  auto next = spare.begin();
  for (const std::size_t i : alone) {
    if (found[i] == nullptr && are_as_many) found[i] = *next++;
    if (found[i] != nullptr) renamed_[reference[i].name] = found[i]->name;
  }
  copies_.clear();
  align_maps(reference, found);
  return found;
}

}  // namespace ort_runner
