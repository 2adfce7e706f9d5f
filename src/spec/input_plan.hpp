#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/signature.hpp"
#include "spec/axis_role.hpp"
#include "spec/case.hpp"

namespace ort_runner {

inline constexpr double kUnbounded = std::numeric_limits<double>::infinity();

// The values that one element may take: one of a list if there is a list, else any in the range.
struct Domain {
  double low = -kUnbounded;
  double high = kUnbounded;  // an integer may reach it; a float stays below, unless it is `low`
  std::vector<std::int64_t> integers;
  std::vector<std::string> words;
  bool whole = false;       // whole numbers only, even in a float tensor
  std::int64_t period = 0;  // if set, element i is low + i % period

  bool operator==(const Domain&) const = default;
};

// Element i of a tensor draws from domains[i / stride % domains.size()], so that the positions
// along one axis can differ.
struct ValuePattern {
  std::vector<Domain> domains;
  std::int64_t stride = 1;

  bool operator==(const ValuePattern&) const = default;
};

// How a worker makes one input. It is decided without allocating the data.
struct InputRecipe {
  std::string name;
  ElementType type = ElementType::kUndefined;  // in a container, of the tensors or a map's values
  Shape shape;

  // Read from this entry of this archive...
  std::optional<std::string> archive;
  std::string entry;
  std::optional<std::uint64_t> row;  // cuts the array into pieces of `shape`, and takes this one

  // ...or generated: by `values` if it has domains, else by `fill` and `int_max`...
  Fill fill = Fill::kRandom;
  std::uint64_t seed = 0;
  std::int64_t int_max = 0;
  ValuePattern values;

  // ...or read from a .npy, .pb or raw file.
  std::optional<std::string> file;

  Container container = Container::kNone;
  std::int64_t items = 1;                          // the length of a sequence
  ElementType key_type = ElementType::kUndefined;  // of a map; the first domain lists its keys

  // The data is made under this name and type, and then renamed and converted. That is how an input
  // takes another model's data, or a file of another type.
  std::optional<std::string> origin_name;
  std::optional<ElementType> origin_type;

  // Of a batch that is joined from samples along its first axis: each of them.
  std::vector<InputRecipe> samples;

  bool is_read() const { return archive || file; }
  bool operator==(const InputRecipe&) const = default;
};

enum class SizeOrigin : std::uint8_t {
  kDefault,
  kGiven,     // by a flag or a file
  kDerived,   // its name is an expression
  kRequired,  // the graph takes no other, at the sizes of the other axes
  kGuessed,
  kStated,
  kTypical,
};

struct OpenAxis {
  std::size_t position = 0;
  AxisRole role = AxisRole::kUnknown;
  SizeOrigin origin = SizeOrigin::kDefault;
  bool is_toy = false;
  bool is_cut = false;  // below its typical size, for lack of memory
};

struct StatedSize {
  AxisRole role = AxisRole::kUnknown;
  Shape sizes;         // an image's height and width, or one length
  std::string source;  // "imgsz in the model's metadata"
};

// Sizes that another model of the same comparison has.
struct TwinSizes {
  Shapes shapes;       // by the names of this model's inputs, with kOpenSize where it has none
  std::string source;  // "fixed in static.onnx"
};

// What a model and its surroundings say about the sizes of its open axes, the most trusted first.
struct StatedSizes {
  std::vector<TwinSizes> of_twins;
  std::vector<StatedSize> by_role;
  Words damaged_files;
};

struct PlannedInput {
  InputRecipe recipe;
  ValueType declared;
  std::string reason;
  std::vector<std::size_t> default_axes;  // positions that were left at --default-dim
  std::vector<std::size_t> guessed_axes;  // positions whose size was chosen to make the model run
  bool values_guessed = false;            // from the input's name, or by trying
  std::vector<OpenAxis> open_axes;
  bool is_sampled = false;  // its values come from a set of samples, so the recipe cannot make them
  bool guesses_a_size = false;  // its values are our choice, and they set the size of the work
};

// A node whose amount of work depends on the values of the inputs.
struct ValueDependence {
  FIELD(std::string, node, "The node's name, or its first output's.");
  FIELD_AS(std::string, op_type, "operator", "Its operator.");
  FIELD(std::optional<std::string>, branch,
        "For an If, the branch that was timed; null where that is not known.");
  FIELD(std::optional<std::string>, input,
        "For an If, the input that is its condition; null where the condition is computed.");
};

// clang-format off
struct GivenData {
  FIELD(std::string, kind, "'tensors', 'pictures', 'sound' or 'text'.");
  FIELD(std::optional<std::string>, preparation, "How they became tensors, and where each step came from; null for tensors.");
  FIELD(std::size_t, found, "The samples that --data holds. For a stream, the recordings.");
  FIELD(std::size_t, used, "Those that were used. A timed run on many takes some, spread evenly over all.");
  FIELD(std::size_t, passed_over, "The other files in its folders.");
  FIELD(Words, passed_over_names, "The first few of those.");
};
// clang-format on

struct InputPlan {
  std::vector<PlannedInput> inputs;
  AxisSizes axis_sizes;  // each named axis that has one size in all inputs
  // Data sets that take turns with `inputs`, each in the same order.
  std::vector<std::vector<InputRecipe>> further_sets;
  std::vector<ValueDependence> dependences;
  std::vector<AxisSizes> cycle;  // where --dim made the data sets: the sizes that set each apart
  StatedSizes stated;
  // Of a stream: the data sets at which a further recording starts, from a fresh state.
  std::vector<std::size_t> recording_starts;
  // Where --data gave the data sets: the user's name for each, the length of its sound if it has
  // any, and its first sample's place in the set that open_samples() gives.
  std::optional<GivenData> data;
  Words set_names;
  std::vector<double> set_ms;
  std::vector<std::size_t> set_samples;

  bool has_given_data() const {
    return std::ranges::any_of(inputs,
                               [](const PlannedInput& one) { return one.recipe.is_read(); });
  }
  std::size_t set_count() const { return further_sets.size() + 1; }

  // Of the cycle, and 1 without one.
  std::size_t shape_count() const { return cycle.empty() ? 1 : cycle.size(); }

  std::vector<InputRecipe> recipes(std::size_t set = 0) const {
    if (set > 0) return further_sets.at(set - 1);
    std::vector<InputRecipe> all;
    all.reserve(inputs.size());
    for (const PlannedInput& input : inputs) all.push_back(input.recipe);
    return all;
  }

  std::vector<std::vector<InputRecipe>> all_sets() const {
    auto sets = further_sets;
    sets.insert(sets.begin(), recipes());
    return sets;
  }
};

}  // namespace ort_runner
