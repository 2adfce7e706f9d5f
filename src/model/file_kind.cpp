#include <array>

#include "model/model_file.hpp"

namespace ort_runner {
namespace {

struct ForeignKind {
  std::size_t offset;
  std::string_view magic;
  std::string_view advice;
};

constexpr std::string_view kPickle =
    "a Python pickle, such as an old PyTorch checkpoint, not an ONNX model. Export it with "
    "torch.onnx.export, or with skl2onnx for scikit-learn.";
constexpr std::string_view kWebPage =
    "a web page, not a model. Download the file itself rather than the page that shows it.";

constexpr auto kForeignKinds = std::to_array<ForeignKind>({
    {0, "version https://git-lfs",
     "a Git LFS pointer, not the file itself. Run `git lfs pull` in its repository."},
    {4, "TFL3", "a TFLite model, not an ONNX model. Convert it with tf2onnx."},
    {0, "PK\x03\x04",
     "a zip archive, such as a PyTorch checkpoint, not an ONNX model. Export it with "
     "torch.onnx.export, or unzip it if it holds a model."},
    {0, "\x80\x02", kPickle},
    {0, "\x80\x03", kPickle},
    {0, "\x80\x04", kPickle},
    {0, "\x80\x05", kPickle},
    {0, "\x89HDF", "a Keras (HDF5) file, not an ONNX model. Convert it with tf2onnx."},
    {0, "GGUF", "a GGUF file, not an ONNX model. Export ONNX from the original framework."},
    {4, std::string_view("\0\0\0\0{", 5),
     "a safetensors file, which holds weights but no graph. Export ONNX from its framework."},
    {0, "\x1f\x8b", "a gzip archive. Unpack it first."},
    {0, "<!DOCTYPE", kWebPage},
    {0, "<!doctype", kWebPage},
    {0, "<html", kWebPage},
    {0, "{", "JSON text, not an ONNX model. Give the .onnx file, or use `show` for a report."},
});

bool has_magic(std::string_view bytes, std::size_t offset, std::string_view magic) {
  return bytes.size() >= offset && bytes.substr(offset).starts_with(magic);
}

}  // namespace

bool is_ort_format(std::string_view bytes) { return has_magic(bytes, 4, "ORTM"); }

std::optional<std::string_view> foreign_file_advice(std::string_view bytes) {
  for (const ForeignKind& kind : kForeignKinds) {
    if (has_magic(bytes, kind.offset, kind.magic)) return kind.advice;
  }
  return std::nullopt;
}

}  // namespace ort_runner
