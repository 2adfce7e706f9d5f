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
std::optional<std::string> number_folders(const SampleRequest& request, ClassNumbers& folders) {
  const ClassNames& classes = request.classes;
  const auto is_known = [&](const auto& folder) { return classes.contains(folder.first); };
  const auto is_number = [](const auto& folder) { return is_class_number(folder.first); };
  if (std::ranges::any_of(folders, is_known)) {
    for (auto& [name, number] : folders)
      number = classes.number_of(name, fmt::format("the folder '{}'", name));
    return "matched to " + classes.origin();
  }
  const Shape counts = class_counts(request.outputs);
  const auto is_class = [&](const auto& folder) {
    return is_number(folder) && std::ranges::any_of(counts, [&](std::int64_t count) {
             return count == kOpenSize || std::cmp_less(*leading_number(folder.first), count);
           });
  };
  if (std::ranges::all_of(folders, is_class)) {
    for (auto& [name, number] : folders) number = static_cast<std::int64_t>(*leading_number(name));
    return "taken as the numbers of classes";
  }
  // Names of the model's own that match no folder may be in any order. LABEL_0 is no such name.
  const bool has_names = !classes.empty() && !classes.contains("LABEL_0");
  if (has_names || std::ranges::count(counts, std::ssize(folders)) == 0) return std::nullopt;
  Words order;
  for (auto& [name, number] : folders) {
    number = std::ssize(order);
    order.push_back(fmt::format("{}={}", name, number));
  }
  return fmt::format("numbered in sorted order, since the model names no classes ({})",
                     list_text(order));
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
  const auto table = std::make_shared<LabelTable>(path, MappedFile(path, "labels").bytes(), samples,
                                                  files, request.classes);
  return std::make_unique<LabelsByNumber>(table->origin(), [table, &request](std::size_t sample) {
    return with_class_numbers(table->at(sample), request.classes, sample);
  });
}

std::unique_ptr<LabelSource> prepared_labels(const Prepared& prepared,
                                             const SampleRequest& request) {
  if (!prepared.labels_from) return nullptr;
  const bool are_numbers = std::ranges::all_of(prepared.samples, [](const PreparedSample& one) {
    return is_class_number(one.label.value_or(""));
  });
  return std::make_unique<LabelsByNumber>(
      *prepared.labels_from, [&prepared, &request, are_numbers](std::size_t index) {
        const PreparedSample& sample = prepared.samples.at(index);
        if (sample.mask) return NpzArchive(*sample.mask).load("");
        const std::string text = sample.label.value_or("");
        if (are_numbers) return class_label(static_cast<std::int64_t>(*leading_number(text)));
        Tensor name(ElementType::kString, {});
        name.strings().front() = text;
        return with_class_numbers(std::move(name), request.classes, index);
      });
}

std::unique_ptr<LabelSource> labels_by_folder(const Prepared& prepared,
                                              const SampleRequest& request,
                                              std::vector<Warning>& warnings) {
  ClassNumbers folders;
  for (const PreparedSample& sample : prepared.samples) {
    if (!sample.folder) return nullptr;
    folders.emplace(*sample.folder, 0);
  }
  if (class_counts(request.outputs).empty()) return nullptr;
  if (const auto how = number_folders(request, folders)) {
    return std::make_unique<LabelsByNumber>(
        "the folders' names, " + *how, [folders, &prepared](std::size_t sample) {
          return class_label(folders.at(prepared.samples.at(sample).folder.value()));
        });
  }
  Words names;
  for (const auto& [name, number] : folders) names.push_back(name);
  warnings.push_back(
      {"prepared_data",
       fmt::format("The folders {} give no labels, since {}. If they are classes, name each by "
                   "its class's {}number, or give --labels.",
                   list_text(names),
                   request.classes.empty()
                       ? "the model does not name its classes"
                       : "none is among the classes of " + request.classes.origin(),
                   request.classes.empty() ? "" : "name or ")});
  return nullptr;
}

}  // namespace ort_runner
