#include "formats/tensor_proto.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/bytes.hpp"
#include "formats/onnx_fields.hpp"
#include "formats/protobuf.hpp"

namespace ort_runner {
namespace {

// Appends to a tensor, and notices too much data or too little.
class Filler {
 public:
  explicit Filler(Tensor& tensor) : tensor_(tensor) {}

  void add_bytes(std::string_view bytes) {
    if (bytes.size() > tensor_.bytes().size() - bytes_) fail();
    bytes_ += bytes.copy(tensor_.bytes().data() + bytes_, bytes.size());
  }

  // Each holds the bits of one element, or one byte of packed ones.
  void add_integers(const protobuf::Field& field) {
    std::vector<std::int64_t> values;
    field.append_integers(values);
    const auto width = static_cast<std::size_t>(std::clamp(element_bits(tensor_.type()) / 8, 1, 8));
    for (const std::int64_t& value : values) {
      add_bytes({reinterpret_cast<const char*>(&value), width});
    }
  }

  void add_string(std::string_view text) {
    if (strings_ == tensor_.strings().size()) fail();
    tensor_.strings()[strings_++] = text;
  }

  void finish() const {
    if (bytes_ != tensor_.bytes().size() || strings_ != tensor_.strings().size()) fail();
  }

  [[noreturn]] static void fail() { throw Malformed("a tensor's data does not match its shape"); }

 private:
  Tensor& tensor_;
  std::size_t bytes_ = 0;
  std::size_t strings_ = 0;
};

}  // namespace

TensorHeader parse_tensor_header(std::string_view message) {
  TensorHeader header;
  for (protobuf::Reader reader(message); const auto field = reader.next();) {
    switch (field->number()) {
      case onnx::tensor::kName: header.name = field->bytes(); break;
      case onnx::tensor::kDims: field->append_integers(header.shape); break;
      case onnx::tensor::kDataType: header.type = static_cast<ElementType>(field->integer()); break;
      case onnx::tensor::kDataLocation: header.is_external = field->integer() == 1; break;
      case onnx::tensor::kExternalData: header.external_data.push_back(field->bytes()); break;
      case onnx::tensor::kRawData:
      case onnx::tensor::kFloatData: header.data = field->fixed_bytes(); break;
      default: break;
    }
    if (header.shape.size() > kMaxRank) throw Malformed("a tensor has too many axes");
  }
  return header;
}

Tensor parse_tensor(std::string_view message) {
  const TensorHeader header = parse_tensor_header(message);
  if (header.is_external) throw Malformed("a tensor's data is in another file");
  if (element_bits(header.type) == 0 && header.type != ElementType::kString) {
    throw Malformed(fmt::format("a tensor has the type {}", type_name(header.type)));
  }
  // Checked before allocating: no element takes less than two bits of the message.
  const auto count = element_count(header.shape);
  if (!count || *count / 4 > message.size()) Filler::fail();
  Tensor tensor(header.type, header.shape);
  Filler filler(tensor);
  for (protobuf::Reader reader(message); const auto field = reader.next();) {
    switch (field->number()) {
      case onnx::tensor::kRawData:
      case onnx::tensor::kFloatData:
      case onnx::tensor::kDoubleData: filler.add_bytes(field->fixed_bytes()); break;
      case onnx::tensor::kInt32Data:
      case onnx::tensor::kInt64Data:
      case onnx::tensor::kUint64Data: filler.add_integers(*field); break;
      case onnx::tensor::kStringData: filler.add_string(field->bytes()); break;
      default: break;
    }
  }
  filler.finish();
  return tensor;
}

}  // namespace ort_runner
