#include "model/editing/weight_file.hpp"

#include "core/hash.hpp"
#include "formats/onnx_fields.hpp"
#include "formats/protobuf.hpp"

namespace ort_runner {
namespace {

// Shape inference must see the values of small constants.
constexpr std::uint64_t kMostInlineBytes = 1024;
constexpr std::uint64_t kWeightAlignment = 64;

std::string external_entry(std::string_view key, std::string_view value) {
  using protobuf::bytes_field;
  return bytes_field(onnx::tensor::kExternalData,
                     bytes_field(onnx::entry::kKey, key) + bytes_field(onnx::entry::kValue, value));
}

}  // namespace

std::string tensor_start(const TensorHeader& header) {
  using protobuf::integer_field;
  std::string message;
  for (const std::int64_t size : header.shape) message += integer_field(onnx::tensor::kDims, size);
  return message + integer_field(onnx::tensor::kDataType, static_cast<std::int64_t>(header.type));
}

WeightFile::WeightFile(const std::filesystem::path& folder, std::string name)
    : name_(std::move(name)), file_(std::filesystem::absolute(folder) / name_) {}

std::uint64_t WeightFile::offset_of(const StoredModel& model, std::string_view tensor) {
  std::uint64_t digest = 0;
  model.read_data(tensor, [&](std::string_view piece) { digest = seed_for_name(digest, piece); });
  if (const auto known = offsets_.find(digest); known != offsets_.end()) return known->second;
  const auto append = [&](std::string_view piece) {
    file_.append(piece);
    size_ += piece.size();
  };
  const std::uint64_t offset = size_;
  model.read_data(tensor, append);
  append(std::string(static_cast<std::size_t>(-size_ % kWeightAlignment), '\0'));
  return offsets_[digest] = offset;
}

void WeightFile::move_into(const std::filesystem::path& folder) {
  file_.append("");  // which makes the file, even if no weight is large
  file_.move_to(folder / name_);
}

const std::string& WeightFile::place(const StoredModel& model, std::string_view tensor) {
  using protobuf::integer_field;
  if (const auto found = placed_.find(tensor.data()); found != placed_.end()) return found->second;
  const TensorHeader header = parse_tensor_header(tensor);
  const std::uint64_t bytes = byte_size(header.type, header.shape).value_or(0);
  std::string message = tensor_start(header);
  if (header.type == ElementType::kString) {
    const Tensor words = parse_tensor(tensor);
    for (const std::string& word : words.strings())
      message += protobuf::bytes_field(onnx::tensor::kStringData, word);
  } else if (bytes <= kMostInlineBytes) {
    std::string data;
    model.read_data(tensor, [&](std::string_view piece) { data += piece; });
    message += protobuf::bytes_field(onnx::tensor::kRawData, data);
  } else {
    message += external_entry("location", name_) +
               external_entry("offset", std::to_string(offset_of(model, tensor))) +
               external_entry("length", std::to_string(bytes)) +
               integer_field(onnx::tensor::kDataLocation, 1);
  }
  return placed_[tensor.data()] = std::move(message);
}

std::string WeightFile::save_model(const std::string& name, std::string_view bytes) const {
  const std::filesystem::path path = file_.path().replace_filename(name);
  StagedFile model(path, StagedFile::Holds::kNothingToSweep);  // it lies in the swept folder
  model.append(bytes);
  model.move_to(path);
  return path.string();
}

}  // namespace ort_runner
