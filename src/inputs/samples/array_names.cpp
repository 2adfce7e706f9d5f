#include "inputs/samples/given_arrays.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "formats/npz.hpp"
#include "inputs/samples/data_paths.hpp"

namespace ort_runner {
namespace {

// A name that is much longer or shorter is another thing, as "labels" is to "label_embedding". So
// is one that only rhymes, as "height" does with "weight".
bool is_slip_for(const std::string& array, const std::string& input) {
  const std::string typed = lower_case(array);
  const std::string known = lower_case(input);
  if (typed == known) return true;
  if (!typed.empty() && typed.size() == known.size() && known.ends_with(typed.substr(1)))
    return false;
  return std::abs(std::ssize(array) - std::ssize(input)) <= 2 && close_name(array, {input});
}

}  // namespace

// A zipped folder puts its own name before every array's. Tensor names hold slashes too, so leading
// folders are dropped one at a time, and the reading with the most known names wins.
KeyValues match_names(const Words& arrays, const NameSet& inputs) {
  KeyValues best;
  std::ptrdiff_t best_known = -1;
  const std::string first = arrays.empty() ? "" : arrays.front();
  for (std::size_t length = 0;;) {
    KeyValues match;
    for (const std::string& array : arrays) match[array.substr(length)] = array;
    const auto known =
        std::ranges::count_if(inputs, [&](auto& name) { return match.contains(name); });
    if (known > best_known) {
      best = std::move(match);
      best_known = known;
    }
    length = first.find_first_of("/\\", length) + 1;
    const auto is_inside = [&](const std::string& array) {
      return array.starts_with(std::string_view(first).substr(0, length));
    };
    if (length == 0 || !std::ranges::all_of(arrays, is_inside)) return best;
  }
}

void refuse_misspelt_arrays(const std::string& path, const Words& unused, const Words& left_out) {
  for (const std::string& array : unused) {
    for (const std::string& input : left_out) {
      if (!is_slip_for(array, input)) continue;
      throw bad_input(
          "'{}' has an array '{}', which no input takes, and none for the input '{}'. If the array "
          "is meant for that input, rename it. Otherwise remove it.",
          path, array, input);
    }
  }
}

NameSet names_in_archive(const std::string& path, const NameSet& inputs, const NameSet& optional) {
  if (is_folder(path)) return {};
  NameSet held;
  Words unused;
  for (const auto& [name, entry] : match_names(NpzArchive(path).names(), inputs)) {
    held.insert(name);
    if (!inputs.contains(name)) unused.push_back(name);
  }
  Words left_out;
  std::ranges::set_difference(optional, held, std::back_inserter(left_out));
  refuse_misspelt_arrays(path, unused, left_out);
  return held;
}

}  // namespace ort_runner
