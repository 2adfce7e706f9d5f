#include "render/sections/tensor_lists.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "render/units.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostTensorRows = 200;
constexpr std::size_t kFewestFolded = 3;
constexpr std::size_t kWidestBriefSizes = 64;
constexpr std::size_t kWidestBriefName = 48;
constexpr std::size_t kMostBriefShapes = 2;

struct TensorLine {
  std::string name;
  std::string dtype;
  std::optional<Shape> shape;
  std::string reason;
  std::size_t count = 1;
};

// Text and numbers in turn, starting and ending with text: "past.", "12", ".key".
Words name_parts(std::string_view name) {
  Words parts(1);
  for (const char c : name) {
    const bool is_in_number = parts.size() % 2 == 0;
    if ((c >= '0' && c <= '9') != is_in_number) parts.emplace_back();
    parts.back() += c;
  }
  if (parts.size() % 2 == 0) parts.emplace_back();
  return parts;
}

// "past.{0..31}.key", or "past.*.key" where the numbers have gaps.
std::string folded_name(const std::vector<Words>& names) {
  std::string folded;
  for (std::size_t part = 0; part < names.front().size(); ++part) {
    std::set<std::uint64_t> numbers;
    bool varies = false;
    for (const Words& name : names) {
      varies = varies || name[part] != names.front()[part];
      numbers.insert(leading_number(name[part]).value_or(0));
    }
    const std::uint64_t least = *numbers.begin();
    const std::uint64_t most = *numbers.rbegin();
    if (!varies) {
      folded += names.front()[part];
    } else {
      folded += most > least && most - least == numbers.size() - 1
                    ? fmt::format("{{{}..{}}}", least, most)
                    : "*";
    }
  }
  return folded;
}

Words without_numbers(std::string_view name) {
  Words words = name_parts(name);
  for (std::size_t i = 1; i < words.size(); i += 2) words[i].clear();
  return words;
}

std::vector<TensorLine> folded_lines(const std::vector<TensorLine>& lines) {
  const auto kind_of = [](const TensorLine& line) {
    return std::tuple(without_numbers(line.name), line.dtype, line.shape, line.reason);
  };
  std::map<decltype(kind_of(TensorLine())), std::vector<Words>> names_by_kind;
  for (const TensorLine& line : lines)
    names_by_kind[kind_of(line)].push_back(name_parts(line.name));
  std::vector<TensorLine> folded;
  for (const TensorLine& line : lines) {
    std::vector<Words>& names = names_by_kind[kind_of(line)];
    if (names.empty()) continue;
    TensorLine& shown = folded.emplace_back(line);
    if (names.size() < kFewestFolded) continue;
    shown.name = folded_name(names);
    shown.count = names.size();
    names.clear();
  }
  return folded;
}

Table table_of_lines(const std::vector<TensorLine>& lines) {
  Table table{.text_columns = 3, .heading_rows = 0};
  const std::vector<TensorLine> folded = folded_lines(lines);
  for (const auto& [name, dtype, shape, reason, count] : first_of(folded, kMostTensorRows)) {
    table.rows.push_back({count > 1 ? fmt::format("  {} (x{})", name, count) : "  " + name, dtype,
                          text_or(shape, shape_text, "")});
    table.remarks.push_back(reason);
  }
  if (folded.size() > kMostTensorRows) {
    std::size_t more = 0;
    for (const TensorLine& line : std::span(folded).subspan(kMostTensorRows)) more += line.count;
    table.rows.push_back({fmt::format("  and {} more", more)});
    table.remarks.emplace_back();
  }
  if (std::ranges::all_of(table.remarks, [](const std::string& remark) { return remark.empty(); }))
    table.remarks.clear();
  return table;
}

template <class T>
void add_if_new(const T& item, std::vector<T>& items) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(item);
}

// "16", or "5..70" where the data sets differ. Empty where their ranks do.
std::string axis_range_text(const Run& run, std::size_t input, std::size_t axis) {
  const Shape& first = run.inputs[input].shape;
  std::int64_t least = first[axis];
  std::int64_t most = least;
  for (const DataSetResult& set : run.input_plan.sets) {
    if (!run.shapes.empty() || input >= set.shapes.size()) break;
    if (set.shapes[input].size() != first.size()) return "";
    least = std::min(least, set.shapes[input][axis]);
    most = std::max(most, set.shapes[input][axis]);
  }
  return least == most ? std::to_string(least) : fmt::format("{}..{}", least, most);
}

std::string shape_range_text(const Run& run, std::size_t input) {
  const Shape& first = run.inputs[input].shape;
  Words sizes;
  for (std::size_t axis = 0; axis < first.size(); ++axis) {
    if (sizes.emplace_back(axis_range_text(run, input, axis)).empty()) return "of several ranks";
  }
  return sizes.empty() ? shape_text(first) : "[" + joined(sizes, ", ") + "]";
}

// What exporters write for an axis that nobody named.
bool is_placeholder(std::string_view name) {
  return name == "?" || name.starts_with("unk__") || contains(name, "DynamicDimension");
}

struct NamedAxis {
  std::string name;
  Words sizes;
  std::int64_t first_size = 0;
  bool is_given = false;

  std::string text() const { return name + "=" + joined(sizes, ","); }
};

// Each open axis with all the sizes that it had, in the inputs' order. Empty if one has no name.
std::vector<NamedAxis> named_axes(const std::vector<const Run*>& runs) {
  std::vector<NamedAxis> axes;
  std::map<std::string, std::size_t> places;
  const auto axis_named = [&](const std::string& name, std::int64_t size) -> NamedAxis& {
    const auto [place, is_new] = places.emplace(name, axes.size());
    return is_new ? axes.emplace_back(NamedAxis{name, {}, size}) : axes[place->second];
  };
  for (const Run* run : runs) {
    const InputSettings& asked = run->config.asked.inputs;
    KeyValues own;
    for (std::size_t at = 0; at < run->inputs.size(); ++at) {
      const InputResult& input = run->inputs[at];
      const auto& declared = input.declared_shape;
      if (!declared || !input.symbolic_dims || declared->size() != input.shape.size()) return {};
      for (std::size_t i = 0; i < declared->size(); ++i) {
        if (declared->at(i) != kOpenSize) continue;
        const auto& name = input.symbolic_dims->at(i);
        const std::string sizes = axis_range_text(*run, at, i);
        if (!name || is_placeholder(*name) || own.emplace(*name, sizes).first->second != sizes)
          return {};
        NamedAxis& axis = axis_named(*name, input.shape[i]);
        add_if_new(sizes, axis.sizes);
        axis.is_given |= asked.dims.contains(*name) || asked.shapes.contains(input.name);
      }
    }
    if (own.empty()) return {};
    for (const ShapeResult& shape : run->shapes) {
      for (const auto& [name, size] : shape.dims)
        add_if_new(std::to_string(size), axis_named(name, size).sizes);
    }
  }
  return axes;
}

// Such as "past_length + length", which says nothing that its parts do not.
bool is_sum_of_others(const NamedAxis& axis, const std::vector<NamedAxis>& axes) {
  const auto terms = split(axis.name, '+');
  return terms.size() > 1 && std::ranges::all_of(terms, [&](std::string_view term) {
           return std::ranges::count(axes, trim(term), &NamedAxis::name) > 0;
         });
}

// In brief: those that were given or that vary, and then the largest that there is room for.
std::string named_sizes_text(std::vector<NamedAxis> axes, Detail detail) {
  const std::vector<NamedAxis> all = axes;
  std::erase_if(axes, [&](const NamedAxis& axis) {
    return detail == Detail::kBrief && !axis.is_given && is_sum_of_others(axis, all);
  });
  const auto weight = [](const NamedAxis& axis) {
    return std::pair(axis.is_given || axis.sizes.size() > 1 || contains(axis.sizes[0], ".."),
                     axis.first_size);
  };
  std::vector<NamedAxis> by_weight = axes;
  std::ranges::stable_sort(by_weight, std::greater(), weight);
  std::set<std::string> shown;
  std::size_t width = 0;
  for (const NamedAxis& axis : by_weight) {
    width += axis.text().size() + (shown.empty() ? 0 : 1);
    if (detail == Detail::kBrief && width > kWidestBriefSizes && !weight(axis).first) break;
    shown.insert(axis.name);
  }
  Words parts;
  for (const NamedAxis& axis : axes) {
    if (shown.contains(axis.name)) parts.push_back(axis.text());
  }
  const std::size_t more = axes.size() - parts.size();
  if (!parts.empty() && more > 0) parts.push_back("and " + count_text(more, "more size"));
  return joined(parts, " ");
}

// What the flags say of the input's sizes. Empty if nothing.
std::string given_sizes(const InputResult& input, const InputSettings& asked) {
  if (asked.shapes.contains(input.name)) return shape_text(input.shape);
  Words names;
  for (const auto& name : input.symbolic_dims.value_or(AxisNames())) {
    if (name && asked.dims.contains(*name)) names.push_back(*name);
  }
  return joined(names, " ");
}

// In brief, only one input for each size that was given, and the largest others.
std::string input_shapes_text(const Run& run, Detail detail) {
  std::vector<TensorLine> lines;
  lines.reserve(run.inputs.size());
  for (const InputResult& input : run.inputs) {
    // Lines fold only where their shapes agree in every data set, so that text is their type.
    lines.push_back({input.name, shape_range_text(run, lines.size()), input.shape,
                     given_sizes(input, run.config.asked.inputs)});
  }
  lines = folded_lines(lines);
  const bool is_brief = detail == Detail::kBrief;
  if (is_brief && lines.size() > kMostBriefShapes) {
    std::ranges::stable_sort(lines, std::greater(), [](const TensorLine& line) {
      return element_count(line.shape.value());
    });
    std::set<std::string> given;
    for (TensorLine& line : lines) {
      if (!line.reason.empty() && !given.insert(line.reason).second) line.reason.clear();
    }
    std::ranges::stable_sort(lines, {}, [](const TensorLine& line) { return line.reason.empty(); });
    lines.resize(std::max(kMostBriefShapes, given.size()));
  }
  Words parts;
  std::size_t more = run.inputs.size();
  for (const TensorLine& line : lines) {
    parts.push_back(fmt::format(
        "{} {}", is_brief ? shortened(printable(line.name), kWidestBriefName) : line.name,
        line.dtype));
    more -= line.count;
  }
  return joined(parts, ", ") + (more > 0 ? " and " + count_text(more, "more input") : "") +
         (run.shapes.empty() ? "" : fmt::format(" (the first of {} shapes)", run.shapes.size()));
}

}  // namespace

Table inputs_table(const std::vector<InputResult>& inputs) {
  std::vector<TensorLine> lines;
  lines.reserve(inputs.size());
  for (const InputResult& input : inputs)
    lines.push_back({input.name, input.dtype, input.shape, input.reason});
  return table_of_lines(lines);
}

Table outputs_table(const std::vector<OutputResult>& outputs) {
  std::vector<TensorLine> lines;
  lines.reserve(outputs.size());
  for (const OutputResult& output : outputs)
    lines.push_back({output.name, output.dtype, output.shape});
  return table_of_lines(lines);
}

std::vector<StatePair> folded_states(const std::vector<StatePair>& states) {
  // The three texts of a pair fold as one name.
  constexpr char kBetween = '\0';
  std::vector<TensorLine> lines;
  lines.reserve(states.size());
  for (const auto& [output, input, reason] : states)
    lines.push_back(
        {fmt::format("{1}{0}{2}{0}{3}", kBetween, printable(output), printable(input), reason)});
  std::vector<StatePair> folded;
  for (const TensorLine& line : folded_lines(lines)) {
    const auto texts = split(line.name, kBetween);
    const std::string times = line.count > 1 ? fmt::format(" (x{})", line.count) : "";
    folded.push_back(
        {std::string(texts.at(0)) + times, std::string(texts.at(1)), std::string(texts.at(2))});
  }
  return folded;
}

std::string input_sizes_text(const std::vector<const Run*>& runs, Detail detail) {
  if (std::string named = named_sizes_text(named_axes(runs), detail); !named.empty()) return named;
  // Cases whose inputs differ in name alone have the same sizes.
  std::set<std::vector<Shape>> seen;
  Words texts;
  for (const Run* run : runs) {
    std::vector<Shape> shapes;
    shapes.reserve(run->inputs.size());
    for (const InputResult& input : run->inputs) shapes.push_back(input.shape);
    if (!shapes.empty() && seen.insert(shapes).second)
      add_if_new(input_shapes_text(*run, detail), texts);
  }
  if (texts.size() <= 2) return joined(texts, " against ");
  return fmt::format("{} sizes from {} to {}", texts.size(), texts.front(), texts.back());
}

bool lacks_set_shapes(const Run& run) {
  return run.input_plan.data_sets > 1 && run.input_plan.sets.empty() && run.shapes.empty();
}

}  // namespace ort_runner
