#pragma once

#include "formats/elements.hpp"
#include "formats/npy.hpp"
#include "formats/npz_writer.hpp"
#include "formats/onnx_fields.hpp"
#include "formats/protobuf.hpp"
#include "inputs/samples/sample_set.hpp"
#include "unit/support/support.hpp"

// Small files of given data, and what comes out of them.
namespace ort_runner::test::given {

using enum ElementType;
using Numbers = std::vector<double>;

struct Array {
  std::string name;
  Shape shape;
  Numbers values;  // without any, they count from 0
  ElementType type = kFloat32;

  Tensor tensor() const {
    Tensor made(type, shape);
    for (std::size_t i = 0; i < made.count(); ++i)
      set_bits(made, i, encode(type, values.empty() ? static_cast<double>(i) : values.at(i)));
    return made;
  }
};

inline Numbers numbers(const Tensor& tensor) {
  Numbers values(tensor.count());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = element_at(tensor, i);
  return values;
}

// float32 [batch, 2]
inline ValueInfo pairs(std::string name, ElementType type = kFloat32) {
  return tensor_input(std::move(name), type, {named("batch"), {2}});
}

class DataFolder : public TemporaryFolder {
 public:
  std::string at(const std::string& name) const { return (path() / name).string(); }

  std::string npz(const std::string& name, const std::vector<Array>& arrays) const {
    DataSet tensors;
    for (const Array& array : arrays) tensors.push_back({array.name, array.tensor()});
    write_npz(at(name), tensors);
    return at(name);
  }

  std::string npy(const std::string& name, const Array& array) const {
    std::string bytes;
    write_npy(array.tensor(), [&](std::string_view piece) { bytes += piece; });
    return write(name, bytes);
  }

  std::string pb(const std::string& name, const Array& array) const {
    const Tensor tensor = array.tensor();
    std::string bytes;
    for (const std::int64_t size : array.shape)
      bytes += protobuf::integer_field(onnx::tensor::kDims, size);
    bytes += protobuf::integer_field(onnx::tensor::kDataType, static_cast<int>(array.type));
    bytes += protobuf::bytes_field(onnx::tensor::kName, array.name);
    bytes += protobuf::bytes_field(onnx::tensor::kRawData,
                                   {tensor.bytes().data(), tensor.bytes().size()});
    return write(name, bytes);
  }
};

}  // namespace ort_runner::test::given
