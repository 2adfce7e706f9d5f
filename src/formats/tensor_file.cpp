#include "formats/tensor_file.hpp"

#include <algorithm>

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "formats/onnx_fields.hpp"
#include "formats/protobuf.hpp"
#include "formats/tensor_proto.hpp"
#include "platform/file.hpp"

namespace ort_runner {
namespace {

// A recipe's entry has a letter for each container around the tensors, from the outside in.
constexpr char kHoldsTensors = 't';
constexpr char kHoldsSequence = 's';

std::string wrapping_of(const ValueType& type) {
  if (type.contained.empty()) return "";
  const ValueType& inner = type.contained.front();
  return (inner.kind == ValueKind::kTensor ? kHoldsTensors : kHoldsSequence) + wrapping_of(inner);
}

// SequenceProto and OptionalProto number their fields alike.
std::vector<std::string_view> unwrap(std::string_view message, std::string_view wrapping) {
  std::vector<std::string_view> messages{message};
  for (const char layer : wrapping) {
    const auto number =
        layer == kHoldsTensors ? onnx::container::kTensors : onnx::container::kSequences;
    for (const std::string_view outer : std::exchange(messages, {})) {
      for (protobuf::Reader reader(outer); const auto field = reader.next();) {
        if (field->number() == number) messages.push_back(field->bytes());
      }
    }
  }
  return messages;
}

template <class Use>
auto with_file(const std::string& path, const Use& use) {
  const MappedFile file(path, "input file");
  if (file.bytes().starts_with("PK")) {
    throw bad_input("'{}' is an archive, not one array. Give it to --inputs.", path);
  }
  try {
    return use(file.bytes());
  } catch (const Malformed& problem) {
    throw bad_input(
        "cannot read '{}' as a .npy array or an ONNX TensorProto: {}. Save it again with "
        "numpy.save(path, array).",
        path, problem.what());
  }
}

Tensor read_raw(const InputRecipe& recipe) {
  const MappedFile file(recipe.file.value_or(""), "input file");
  Tensor tensor(recipe.type, recipe.shape);
  if (tensor.strings().size() == 1) {
    tensor.strings().front() = file.bytes();
    return tensor;
  }
  if (file.bytes().size() != tensor.bytes().size()) {
    throw bad_input("the input file '{}' changed its size during the run", *recipe.file);
  }
  std::ranges::transform(file.bytes(), tensor.bytes().begin(), [&](char byte) {
    return recipe.type == ElementType::kBool && byte != 0 ? '\1' : byte;
  });
  return tensor;
}

}  // namespace

bool describes_itself(const std::string& path, std::string_view bytes) {
  const std::string name = lower_case(path);
  if (is_npy(bytes) || name.ends_with(".npy") || name.ends_with(".npz") || name.ends_with(".pb")) {
    return true;
  }
  // Raw data can pass for a message, but hardly for one whose data fills its shape.
  try {
    parse_tensor(bytes);
    return true;
  } catch (const Malformed&) {
    return false;
  }
}

Tensor read_tensor_file(const std::string& path) { return with_file(path, parse_tensor); }

FileHeader read_file_header(const std::string& path, const ValueType& declared) {
  return with_file(path, [&](std::string_view bytes) {
    FileHeader header{.entry = wrapping_of(declared)};
    const auto messages = unwrap(bytes, header.entry);
    header.items = std::ssize(messages);
    if (messages.empty()) return header;
    const TensorHeader first = parse_tensor_header(messages.front());
    if (first.type == ElementType::kUndefined) throw Malformed("it names no element type");
    if (header.entry.empty()) header.name = first.name;
    header.array = {.descr = type_name(first.type), .type = first.type, .shape = first.shape};
    return header;
  });
}

NamedTensor load_input_file(const InputRecipe& recipe) {
  if (recipe.entry == kRawEntry) return {recipe.name, read_raw(recipe)};
  return with_file(recipe.file.value_or(""), [&](std::string_view bytes) {
    const auto messages = unwrap(bytes, recipe.entry);
    if (messages.empty()) throw Malformed("it holds no tensor");
    NamedTensor input{recipe.name, parse_tensor(messages.front()), recipe.container};
    for (std::size_t i = 1; i < messages.size(); ++i) {
      input.rest.push_back(parse_tensor(messages[i]));
    }
    return input;
  });
}

}  // namespace ort_runner
