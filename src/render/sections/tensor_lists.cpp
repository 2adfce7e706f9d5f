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
constexpr std::size_t kWidestBriefName = 32;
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

std::vector<TensorLine> folded_lines(const std::vector<TensorLine>& lines) {
  const auto kind_of = [](const TensorLine& line) {
    Words words = name_parts(line.name);
    for (std::size_t i = 1; i < words.size(); i += 2) words[i].clear();
    return std::tuple(words, line.dtype, line.shape, line.reason);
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

// Each open axis with all the sizes that it had, in the inputs' order. Empty if one has no name.
std::string named_sizes_text(const std::vector<const Run*>& runs) {
  Words order;
  std::map<std::string, Shape> sizes;
  const auto add = [&](const std::string& axis, std::int64_t size) {
    if (!sizes.contains(axis)) order.push_back(axis);
    add_if_new(size, sizes[axis]);
  };
  for (const Run* run : runs) {
    AxisSizes own;
    for (const InputResult& input : run->inputs) {
      const auto& declared = input.declared_shape;
      if (!declared || !input.symbolic_dims || declared->size() != input.shape.size()) return "";
      for (std::size_t i = 0; i < declared->size(); ++i) {
        if (declared->at(i) != kOpenSize) continue;
        const auto& name = input.symbolic_dims->at(i);
        if (!name || own.emplace(*name, input.shape[i]).first->second != input.shape[i]) return "";
        add(*name, input.shape[i]);
      }
    }
    if (own.empty()) return "";
    for (const ShapeResult& shape : run->shapes) {
      for (const auto& [axis, size] : shape.dims) add(axis, size);
    }
  }
  Words parts;
  for (const std::string& axis : order)
    parts.push_back(fmt::format("{}={}", axis, fmt::join(sizes[axis], ",")));
  return joined(parts, " ");
}

// In brief, only those of the largest inputs.
std::string input_shapes_text(const Run& run, Detail detail) {
  std::vector<TensorLine> lines;
  lines.reserve(run.inputs.size());
  for (const InputResult& input : run.inputs) lines.push_back({input.name, "", input.shape});
  lines = folded_lines(lines);
  const bool is_brief = detail == Detail::kBrief;
  if (is_brief && lines.size() > kMostBriefShapes) {
    std::ranges::stable_sort(lines, std::greater(), [](const TensorLine& line) {
      return element_count(line.shape.value());
    });
    lines.resize(kMostBriefShapes);
  }
  Words parts;
  std::size_t more = run.inputs.size();
  for (const TensorLine& line : lines) {
    parts.push_back(fmt::format(
        "{} {}", is_brief ? shortened(printable(line.name), kWidestBriefName) : line.name,
        shape_text(line.shape.value())));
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

std::string input_sizes_text(const std::vector<const Run*>& runs, Detail detail) {
  std::string named = named_sizes_text(runs);
  if (!named.empty() && (detail == Detail::kFull || named.size() <= kWidestBriefSizes))
    return named;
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

}  // namespace ort_runner
