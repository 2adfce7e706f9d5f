#include "inputs/labels/label_source.hpp"

#include "inputs/labels/box_labels.hpp"
#include "inputs/labels/transcripts.hpp"
#include "inputs/samples/label_table.hpp"
#include "platform/file.hpp"

namespace ort_runner {
namespace {

class TableLabels final : public LabelSource {
 public:
  TableLabels(const std::string& path, const LabelledData& data)
      : classes_(data.classes),
        table_(path, MappedFile(path, "labels").bytes(), data.samples, data.files, classes_) {
    origin = table_.origin();
  }

  Tensor at(std::size_t sample, std::span<const Shape> /*inputs*/,
            const std::optional<Framing>& /*framing*/) const override {
    return with_class_numbers(table_.at(sample), classes_, sample);
  }

 private:
  ClassNames classes_;
  LabelTable table_;
};

}  // namespace

std::unique_ptr<LabelSource> open_label_source(const std::string& path, const LabelledData& data) {
  if (data.are_transcripts) return read_transcripts(path, data);
  if (std::error_code absent; std::filesystem::is_directory(path, absent))
    return read_yolo_labels(path, data);
  if (lower_case(path).ends_with(".json")) return read_coco_labels(path, data);
  return std::make_unique<TableLabels>(path, data);
}

}  // namespace ort_runner
