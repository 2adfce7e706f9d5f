#include "model/editing/weight_file.hpp"

#include "formats/onnx_fields.hpp"
#include "formats/protobuf.hpp"
#include "formats/tensor_proto.hpp"

namespace ort_runner {
namespace {

constexpr const char* kWeightFileName = "weights.bin";

// Shape inference must see the values of small constants.
constexpr std::uint64_t kMostInlineBytes = 1024;
constexpr std::uint64_t kWeightAlignment = 64;

std::string external_entry(std::string_view key, std::string_view value) {
  using protobuf::bytes_field;
  return bytes_field(onnx::tensor::kExternalData,
                     bytes_field(onnx::entry::kKey, key) + bytes_field(onnx::entry::kValue, value));
}

}  // namespace

WeightFile::WeightFile(const std::filesystem::path& folder)
    : file_(std::filesystem::absolute(folder) / kWeightFileName) {}

const std::string& WeightFile::place(const StoredModel& model, std::string_view tensor) {
  using protobuf::integer_field;
  if (const auto found = placed_.find(tensor.data()); found != placed_.end()) return found->second;
  const TensorHeader header = parse_tensor_header(tensor);
  std::string message;
  for (const std::int64_t size : header.shape) message += integer_field(onnx::tensor::kDims, size);
  message += integer_field(onnx::tensor::kDataType, static_cast<std::int64_t>(header.type));
  if (header.type == ElementType::kString) {
    const Tensor words = parse_tensor(tensor);
    for (const std::string& word : words.strings())
      message += protobuf::bytes_field(onnx::tensor::kStringData, word);
  } else if (byte_size(header.type, header.shape) <= kMostInlineBytes) {
    std::string data;
    model.read_data(tensor, [&](std::string_view piece) { data += piece; });
    message += protobuf::bytes_field(onnx::tensor::kRawData, data);
  } else {
    const auto append = [&](std::string_view piece) {
      file_.append(piece);
      size_ += piece.size();
    };
    const std::uint64_t offset = size_;
    model.read_data(tensor, append);
    message += external_entry("location", kWeightFileName) +
               external_entry("offset", std::to_string(offset)) +
               external_entry("length", std::to_string(size_ - offset)) +
               integer_field(onnx::tensor::kDataLocation, 1);
    append(std::string(static_cast<std::size_t>(-size_ % kWeightAlignment), '\0'));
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
