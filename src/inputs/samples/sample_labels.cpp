#include "inputs/samples/sample_labels.hpp"

#include <algorithm>
#include <functional>

#include "formats/elements.hpp"
#include "inputs/samples/data_paths.hpp"
#include "inputs/samples/label_table.hpp"
#include "inputs/samples/sample_file.hpp"

namespace ort_runner {
namespace {

class LabelsByNumber final : public LabelSource {
 public:
  LabelsByNumber(std::string from, std::function<Tensor(std::size_t)> label)
      : label_(std::move(label)) {
    origin = std::move(from);
  }

  Tensor at(std::size_t sample, std::span<const Shape> /*inputs*/,
            const std::optional<Framing>& /*framing*/) const override {
    return label_(sample);
  }

 private:
  std::function<Tensor(std::size_t)> label_;
};

bool is_class_number(const std::string& name) {
  return leading_number(name) && name.find_first_not_of("0123456789") == std::string::npos;
}

Tensor class_label(std::int64_t number) {
  Tensor label(ElementType::kInt64, {});
  set_bits(label, 0, static_cast<std::uint64_t>(number));
  return label;
}

// The widths of the outputs that may hold one score for each class, with kOpenSize for unknown.
Shape class_counts(const std::vector<ValueInfo>& outputs) {
  Shape counts;
  for (const ValueInfo& output : outputs) {
    Shape shape = declared_shape(output.type).value_or(Shape{1, kOpenSize});
    if (shape.size() > 1) shape.erase(shape.begin());
    std::erase(shape, 1);
    if (shape.size() <= 1) counts.push_back(shape.empty() ? 2 : shape.front());
  }
  return counts;
}

using ClassNumbers = std::map<std::string, std::int64_t>;

// Returns how they were numbered, or nothing if they cannot be.
std::optional<std::string> number_classes(const SampleRequest& request, const std::string& origin,
                                          ClassNumbers& found) {
  const ClassNames& classes = request.classes;
  const auto is_known = [&](const auto& one) { return classes.contains(one.first); };
  const auto is_number = [](const auto& one) { return is_class_number(one.first); };
  if (std::ranges::any_of(found, is_known)) {
    for (auto& [name, number] : found) {
      number = is_class_number(name) && !classes.contains(name)
                   ? static_cast<std::int64_t>(leading_number(name).value())
                   : classes.number_of(name, "a sample in " + origin);
    }
    return "matched to " + classes.origin();
  }
  const Shape counts = class_counts(request.outputs);
  const auto is_class = [&](const auto& one) {
    return is_number(one) && std::ranges::any_of(counts, [&](std::int64_t count) {
             return count == kOpenSize || std::cmp_less(*leading_number(one.first), count);
           });
  };
  if (std::ranges::all_of(found, is_class)) {
    for (auto& [name, number] : found) number = static_cast<std::int64_t>(*leading_number(name));
    return "taken as the numbers of classes";
  }
  // Names of the model's own that match none of them may be in any order. LABEL_0 is no such name.
  const bool has_names = !classes.empty() && !classes.contains("LABEL_0");
  if (has_names || std::ranges::any_of(found, is_number) || found.contains("") ||
      std::ranges::count(counts, std::ssize(found)) == 0)
    return std::nullopt;
  Words order;
  for (auto& [name, number] : found) {
    number = std::ssize(order);
    order.push_back(fmt::format("{}={}", name, number));
  }
  return fmt::format("numbered in sorted order, since the model names no classes ({})",
                     list_text(order));
}

Warning unused_names_warning(const ClassNames& classes, const std::string& origin,
                             const ClassNumbers& found) {
  Words names;
  for (const auto& [name, number] : found) names.push_back(name);
  return {"prepared_data",
          fmt::format("No labels were taken from {} ({}), since {}. If they are classes, use each "
                      "class's {}number, or give --labels.",
                      origin, list_text(names),
                      classes.empty() ? "the model does not name its classes"
                                      : "none is among the classes of " + classes.origin(),
                      classes.empty() ? "" : "name or ")};
}

}  // namespace

std::unique_ptr<LabelSource> labels_in(const std::string& path, const SampleRequest& request,
                                       std::size_t samples, Words files) {
  if (!is_folder(path)) {
    const MappedFile file(path, "labels");
    if (file.bytes().starts_with("PK\x03\x04")) {
      throw bad_input(
          "--labels '{}' is an archive or a workbook. Give a .npy or CSV file, or the name of an "
          "array in the data.",
          path);
    }
    if (is_npy(file.bytes())) {
      const auto archive = std::make_shared<NpzArchive>(path);
      const auto rows = std::make_shared<ArrayRows>(archive->rows(""));
      const Words& named = request.settings.data.empty() ? request.paths : request.settings.data;
      check_label_count(*rows, samples, fmt::format("'{}'", list_text(named)));
      return std::make_unique<LabelsByNumber>(
          fmt::format("'{}'", path), [archive, rows, samples, &request](std::size_t sample) {
            return with_class_numbers(label_in(*rows, sample, samples), request.classes, sample);
          });
    }
  }
  return open_label_source(
      path, {samples, std::move(files), request.classes, request.task == TaskKind::kText});
}

std::unique_ptr<LabelSource> prepared_labels(const Prepared& prepared, const SampleRequest& request,
                                             bool are_asked_for, std::vector<Warning>& warnings) {
  if (prepared.samples.front().mask) {
    return std::make_unique<LabelsByNumber>(
        prepared.labels_from.value_or("masks"), [&prepared](std::size_t sample) {
          return NpzArchive(prepared.samples.at(sample).mask.value()).load("");
        });
  }
  const auto member = prepared.labels_from ? &PreparedSample::label : &PreparedSample::folder;
  const std::string origin = prepared.labels_from.value_or("the folders' names");
  const auto name_of = [&prepared, member](std::size_t sample) {
    return (prepared.samples.at(sample).*member).value_or("");
  };
  ClassNumbers classes;
  for (std::size_t i = 0; i < prepared.samples.size(); ++i) classes.emplace(name_of(i), 0);
  if (!prepared.labels_from && classes.contains("")) return nullptr;
  const auto as_names = [&] {
    return std::make_unique<LabelsByNumber>(origin, [name_of](std::size_t sample) {
      Tensor name(ElementType::kString, {});
      name.strings().front() = name_of(sample);
      return name;
    });
  };
  if (request.task == TaskKind::kEmbedding) return as_names();
  const bool may_classify = request.task.value_or(TaskKind::kClasses) == TaskKind::kClasses &&
                            !class_counts(request.outputs).empty();
  if (const auto how = may_classify ? number_classes(request, origin, classes) : std::nullopt) {
    return std::make_unique<LabelsByNumber>(origin + ", " + *how,
                                            [classes, name_of](std::size_t sample) {
                                              return class_label(classes.at(name_of(sample)));
                                            });
  }
  // The task then says what it makes of them.
  if (are_asked_for) return as_names();
  if (may_classify) warnings.push_back(unused_names_warning(request.classes, origin, classes));
  return nullptr;
}

}  // namespace ort_runner
