#include "model/editing/standalone_model.hpp"

#include "formats/onnx_fields.hpp"
#include "formats/protobuf.hpp"
#include "model/editing/weight_file.hpp"

namespace ort_runner {
namespace {

bool describes_the_model(std::uint64_t number) {
  using namespace onnx::model;
  return (number >= kProducerName && number <= kDocString) || number == kMetadata;
}

class StandaloneWriter {
 public:
  StandaloneWriter(const std::string& source, const std::string& original,
                   const std::filesystem::path& target, const std::optional<std::string>& side_file)
      : source_(source),
        source_file_(source, "model"),
        original_file_(original, "model"),
        target_(target) {
    if (side_file) side_file_.emplace(target.parent_path(), *side_file);
  }

  void write() {
    const std::string_view original = original_file_.bytes();
    read_ports(protobuf::bytes_of(original, onnx::model::kGraph));
    protobuf::for_each_field(protobuf::bytes_of(source_file_.bytes(), onnx::model::kGraph),
                             std::bind_front(&StandaloneWriter::add_to_graph, this));
    StagedFile file(target_);
    protobuf::for_each_field(source_file_.bytes(), [&](const auto& field, std::string_view whole) {
      if (field.number() == onnx::model::kGraph) return write_graph(file);
      if (!describes_the_model(field.number())) file.append(whole);
    });
    protobuf::for_each_field(original, [&](const auto& field, std::string_view whole) {
      if (describes_the_model(field.number())) file.append(whole);
    });
    if (side_file_) side_file_->move_into(target_.parent_path());
    file.move_to(target_);
  }

 private:
  // A part of the graph. Weights go straight from file to file, since a phone has little memory.
  struct Piece {
    std::string start;
    std::string_view as_it_is;
    std::string_view tensor;  // whose data follows
    std::uint64_t data_bytes = 0;
  };

  static std::string_view port_name(const protobuf::Field& port) {
    return protobuf::bytes_of(port.bytes(), onnx::value_info::kName);
  }

  static bool is_port(const protobuf::Field& field) {
    return field.number() == onnx::graph::kInput || field.number() == onnx::graph::kOutput;
  }

  void read_ports(std::string_view graph) {
    protobuf::for_each_field(graph, [&](const protobuf::Field& field, std::string_view whole) {
      if (is_port(field)) ports_[{field.number(), port_name(field)}] = whole;
      if (field.number() == onnx::graph::kName) pieces_.push_back({.as_it_is = whole});
    });
  }

  Piece piece_of(std::string_view tensor) {
    const TensorHeader header = parse_tensor_header(tensor);
    const std::string name = protobuf::bytes_field(onnx::tensor::kName, header.name);
    if (side_file_) return {side_file_->place(source_, tensor) + name};
    if (!header.is_external) return {.as_it_is = tensor};
    const std::uint64_t bytes = byte_size(header.type, header.shape).value_or(0);
    return {tensor_start(header) + name + protobuf::field_start(onnx::tensor::kRawData, bytes), "",
            tensor, bytes};
  }

  static std::uint64_t size_of(const Piece& piece) {
    return piece.start.size() + piece.as_it_is.size() + piece.data_bytes;
  }

  void emit(const Piece& piece, const std::function<void(std::string_view)>& take) const {
    take(piece.start);
    take(piece.as_it_is);
    if (!piece.tensor.empty()) source_.read_data(piece.tensor, take);
  }

  // Each field is changed while it is still a view of the file, by which a tensor is known.
  std::string with_own_tensors(std::string_view message, std::uint64_t tensors, std::uint64_t inner,
                               const std::function<std::string(std::string_view)>& change_inner) {
    std::string changed;
    protobuf::for_each_field(message, [&](const protobuf::Field& field, std::string_view whole) {
      if (field.number() != tensors) {
        changed += protobuf::with_changed(whole, inner, change_inner);
        return;
      }
      const Piece piece = piece_of(field.bytes());
      changed += protobuf::field_start(tensors, size_of(piece));
      emit(piece, [&](std::string_view bytes) { changed += bytes; });
    });
    return changed;
  }

  std::string own_node(std::string_view node) {
    const auto own_graph = [&](std::string_view graph) {
      return with_own_tensors(graph, onnx::graph::kInitializer, onnx::graph::kNode,
                              std::bind_front(&StandaloneWriter::own_node, this));
    };
    return protobuf::with_changed(node, onnx::node::kAttribute, [&](std::string_view attribute) {
      return with_own_tensors(attribute, onnx::attribute::kTensor, onnx::attribute::kGraph,
                              own_graph);
    });
  }

  void add_to_graph(const protobuf::Field& field, std::string_view whole) {
    const std::uint64_t number = field.number();
    if (number == onnx::graph::kInitializer) {
      Piece& piece = pieces_.emplace_back(piece_of(field.bytes()));
      piece.start.insert(0, protobuf::field_start(number, size_of(piece)));
    } else if (number == onnx::graph::kNode) {
      pieces_.push_back({protobuf::bytes_field(number, own_node(field.bytes()))});
    } else if (is_port(field) && ports_.contains({number, port_name(field)})) {
      pieces_.push_back({.as_it_is = ports_.at({number, port_name(field)})});
    } else if (number != onnx::graph::kName) {
      pieces_.push_back({.as_it_is = whole});
    }
  }

  void write_graph(StagedFile& file) const {
    std::uint64_t size = 0;
    for (const Piece& piece : pieces_) size += size_of(piece);
    file.append(protobuf::field_start(onnx::model::kGraph, size));
    for (const Piece& piece : pieces_)
      emit(piece, [&](std::string_view bytes) { file.append(bytes); });
  }

  StoredModel source_;
  MappedFile source_file_;
  MappedFile original_file_;
  std::filesystem::path target_;
  std::optional<WeightFile> side_file_;
  std::map<std::pair<std::uint64_t, std::string_view>, std::string_view> ports_;
  std::vector<Piece> pieces_;
};

}  // namespace

void write_standalone(const std::string& source, const std::string& original,
                      const std::filesystem::path& target,
                      const std::optional<std::string>& side_file) {
  StandaloneWriter(source, original, target, side_file).write();
}

}  // namespace ort_runner
