#include "analysis/comparing/outputs/pairing.hpp"

#include <fmt/format.h>

#include "analysis/comparing/outputs/class_scores.hpp"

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

// A flag for each of `rows` rows of class scores, if the output has so many.
std::optional<Tensor> changed_winners(const NamedTensor& reference, const Tensor& actual,
                                      std::size_t rows) {
  if (!is_same_form(reference.tensor, actual)) return std::nullopt;
  const auto kind = kind_of_scores(reference.name, reference.tensor);
  if (!kind) return std::nullopt;
  const ScoreRows wanted(reference.tensor, kind->layout);
  const ScoreRows got(actual, kind->layout);
  if (wanted.count() != rows) return std::nullopt;
  Tensor flags(ElementType::kBool, {static_cast<std::int64_t>(rows)});
  for (std::size_t row = 0; row < rows; ++row) {
    flags.bytes()[row] = winner_among(wanted[row]) == winner_among(got[row]) ? 0 : 1;
  }
  return flags;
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

bool has_another_winner(const NamedTensor& labels, std::size_t row) {
  return !labels.rest.empty() && labels.rest.front().type() == ElementType::kBool &&
         row < labels.rest.front().count() && labels.rest.front().bytes()[row] != 0;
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

void OutputPairing::tie_labels_to_scores(std::span<const NamedTensor> reference,
                                         std::span<const NamedTensor*> found) {
  for (std::size_t i = 0; i < reference.size(); ++i) {
    if (found[i] == nullptr) continue;
    const Tensor& labels = found[i]->tensor;
    if (holds_floats(labels) || have_same_elements(reference[i].tensor, labels)) continue;
    for (std::size_t scores = 0; scores < reference.size(); ++scores) {
      if (found[scores] == nullptr) continue;
      auto flags = changed_winners(reference[scores], found[scores]->tensor, labels.count());
      if (!flags) continue;
      Tensor copy(labels.type(), labels.shape());
      std::ranges::copy(labels.bytes(), copy.bytes().begin());
      std::ranges::copy(labels.strings(), copy.strings().begin());
      copies_.push_back({found[i]->name, std::move(copy)});
      copies_.back().rest.push_back(std::move(*flags));
      found[i] = &copies_.back();
      break;
    }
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
  tie_labels_to_scores(reference, found);
  return found;
}

}  // namespace ort_runner
