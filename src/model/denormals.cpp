#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <random>
#include <span>

#include "model/model_file.hpp"

namespace ort_runner {
namespace {

constexpr std::uint64_t kWindowValues = 256;
constexpr std::uint64_t kWindowsInAll = 4096;

// By its bits, since the processor may be set to take it for zero.
bool is_denormal(std::uint32_t bits) {
  constexpr std::uint32_t kExponent = 0x7F80'0000;
  constexpr std::uint32_t kFraction = 0x007F'FFFF;
  return (bits & kExponent) == 0 && (bits & kFraction) != 0;
}

// Whole channels decay together, so each stretch of the weight gets a window at a random place: an
// even stride could fall in step with the channels.
double estimated_denormals(std::ifstream& file, const StoredFloats& weight, std::uint64_t stride,
                           std::mt19937_64& random) {
  const std::uint64_t windows = (weight.count + stride - 1) / stride;
  std::array<std::uint32_t, kWindowValues> buffer{};
  double estimate = 0;
  for (std::uint64_t i = 0; i < windows; ++i) {
    const std::uint64_t first = weight.count * i / windows;
    const std::uint64_t stretch = (weight.count * (i + 1) / windows) - first;
    const auto values =
        std::span(buffer).first(static_cast<std::size_t>(std::min(stretch, kWindowValues)));
    const std::uint64_t start = first + (random() % (stretch - values.size() + 1));
    file.seekg(static_cast<std::streamoff>(weight.offset + (start * sizeof(float))));
    if (!file.read(reinterpret_cast<char*>(values.data()),
                   static_cast<std::streamsize>(values.size_bytes())))
      break;
    estimate += static_cast<double>(std::ranges::count_if(values, is_denormal)) *
                static_cast<double>(stretch) / static_cast<double>(values.size());
  }
  return estimate;
}

}  // namespace

Denormals find_denormals(const ModelInfo& model) {
  const std::filesystem::path model_path = model.file.path;
  std::mt19937_64 random(model.file.size_bytes);
  // Not mapped, since the kernel would bring in the neighbours of each window too.
  std::ifstream file;
  std::optional<std::string> open_location;
  std::uint64_t values = 0;
  for (const StoredFloats& weight : model.weights.floats) values += weight.count;
  const std::uint64_t stride = std::max(values / kWindowsInAll, kWindowValues);
  Denormals found;
  double denormals = 0;
  double most = 0;
  for (const StoredFloats& weight : model.weights.floats) {
    if (open_location != weight.location) {
      open_location = weight.location;
      file = std::ifstream(
          weight.location.empty() ? model_path : model_path.parent_path() / weight.location,
          std::ios::binary);
    }
    file.clear();
    const double own = estimated_denormals(file, weight, stride, random);
    denormals += own;
    if (own > most) found.most_in = weight.name;
    most = std::max(most, own);
  }
  if (values > 0) found.share = denormals / static_cast<double>(values);
  return found;
}

}  // namespace ort_runner
