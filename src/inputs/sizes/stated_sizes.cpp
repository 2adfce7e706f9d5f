#include "inputs/sizes/stated_sizes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/json.hpp"
#include "core/text.hpp"
#include "model/folder/config_file.hpp"

namespace ort_runner {
namespace {

constexpr std::uint64_t kLargestStatedSize = 1 << 24;
constexpr std::int64_t kMostChannels = 4;

struct SizeKey {
  const char* name;
  AxisRole role;
};

// The first that is there counts. The model sees the padding or crop that follows a resize.
// Limits such as max_position_embeddings are left out: they say nothing of a real input.
constexpr auto kSizeKeys = std::to_array<SizeKey>({{"imgsz", AxisRole::kImageSide},
                                                   {"pad_size", AxisRole::kImageSide},
                                                   {"crop_size", AxisRole::kImageSide},
                                                   {"size", AxisRole::kImageSide},
                                                   {"image_size", AxisRole::kImageSide},
                                                   {"img_size", AxisRole::kImageSide},
                                                   {"input_size", AxisRole::kImageSide},
                                                   {"input_shape", AxisRole::kImageSide},
                                                   {"n_samples", AxisRole::kAudio},
                                                   {"nb_max_frames", AxisRole::kFrames}});

// "320", "[3, 224.0, 224.0]", "(None, 3, 480, 640)" or "480x640". Empty for anything else.
Shape sizes_in(std::string text) {
  std::ranges::replace_if(text, [](char c) { return contains("[](),xX\"\t\r\n", {&c, 1}); }, ' ');
  std::vector<std::string_view> words = split(text, ' ');
  std::erase(words, std::string_view());
  // The batch, however it is written.
  if (words.size() == 4) words.erase(words.begin());
  Shape sizes;
  for (std::string_view word : words) {
    if (word.ends_with(".0")) word.remove_suffix(2);
    if (word.find_first_not_of("0123456789") != std::string_view::npos) return {};
    const std::uint64_t size = leading_number(word).value_or(0);
    if (size == 0 || size > kLargestStatedSize) return {};
    sizes.push_back(static_cast<std::int64_t>(size));
  }
  return sizes;
}

// The size of an image that a whole repository states is not that of its feature maps or latents,
// so an input of many channels takes only one that `suits_any_depth`.
void add_stated(const SizeKey& key, Shape sizes, std::string_view place, bool suits_any_depth,
                StatedSizes& stated) {
  const bool is_image = key.role == AxisRole::kImageSide;
  if (is_image) {
    if (sizes.size() == 3) sizes.erase(sizes[0] <= sizes[2] ? sizes.begin() : sizes.end() - 1);
    if (sizes.size() == 1) sizes.push_back(sizes[0]);
    if (sizes.size() != 2 || std::ranges::min(sizes) <= kMostChannels) return;
  } else if (sizes.size() != 1) {
    return;
  }
  const std::string source = fmt::format("{} in {}", key.name, place);
  stated.by_role.push_back({key.role, sizes, source});
  if (is_image && suits_any_depth) stated.by_role.push_back({AxisRole::kMapSide, sizes, source});
}

Shape sizes_of_entry(const Json& value) {
  if (!value.is_object()) return sizes_in(one_line_json(value));
  for (const auto& [height, width] : {std::pair{"height", "width"}, {"max_height", "max_width"}}) {
    if (value.contains(height) && value.contains(width)) {
      return sizes_in(one_line_json({value.at(height), value.at(width)}));
    }
  }
  return sizes_in(one_line_json(value.value("shortest_edge", Json())));
}

Shape sizes_of_metadata(std::string text) {
  if (!trim(text).starts_with('{')) return sizes_in(std::move(text));
  std::ranges::replace(text, '\'', '"');  // as Python prints a dictionary
  const Json value = parse_config(text);
  return value.is_object() ? sizes_of_entry(value) : Shape();
}

void add_section(const Json& section, const std::string& file, bool is_own, StatedSizes& stated) {
  const Json channels = section.value("num_channels", Json());
  const bool suits_any_depth = is_own || (channels.is_number() && channels >= kMostChannels);
  for (const SizeKey& key : kSizeKeys) {
    const std::string_view name = key.name;
    const auto value = section.find(name);
    if (value == section.end()) continue;
    if (name == "crop_size" && section.value("do_center_crop", Json()) == false) continue;
    // A lone number is a multiple to pad to.
    if (name == "pad_size" && (!value->is_object() || section.value("do_pad", Json()) == false))
      continue;
    if (name == "size" && !contains(file, "processor")) continue;
    add_stated(key, sizes_of_entry(*value), file, suits_any_depth, stated);
  }
}

void add_config_file(const ConfigFile& config, StatedSizes& stated) {
  if (config.is_damaged()) return stated.damaged_files.push_back(config.name);
  add_section(config.json, config.name, config.is_own, stated);
  for (const char* name : {"image_processor", "vision_config", "pretrained_cfg"}) {
    const Json& part = config.at(name);
    if (part.is_object()) add_section(part, config.name, config.is_own, stated);
  }
}

AxisRole stated_role(const AxisVariable& variable) {
  return variable.role == AxisRole::kCropSide ? AxisRole::kImageSide : variable.role;
}

// `shape` is that of the slot's input.
std::optional<std::int64_t> size_by_role(const StatedSize& stated, const AxisTable& table,
                                         const AxisSlot& slot, Shape shape) {
  if (stated.role != stated_role(table.variables()[slot.variable])) return std::nullopt;
  if (stated.sizes.size() == 1) return stated.sizes.front();
  std::vector<std::size_t> sides;
  for (const AxisSlot& other : table.slots()) {
    const AxisVariable& variable = table.variables()[other.variable];
    // Beside an image, a feature map has a size of its own.
    if (stated.role == AxisRole::kMapSide && stated_role(variable) == AxisRole::kImageSide)
      return std::nullopt;
    if (other.input != slot.input) continue;
    shape[other.position] = variable.size;
    if (stated_role(variable) == stated.role) sides.push_back(other.position);
  }
  if (sides.size() > 2) return std::nullopt;
  if (sides.size() == 2) return stated.sizes.at(slot.position == sides[0] ? 0 : 1);
  const std::size_t axes_after = shape.size() - 1 - slot.position;
  const bool is_width = axes_after == 0 || (axes_after == 1 && shape.back() <= kMostChannels);
  return stated.sizes.at(is_width ? 1 : 0);
}

}  // namespace

StatedSizes read_stated_sizes(const ModelInfo& model) {
  StatedSizes stated;
  const bool has_open_axes = std::ranges::any_of(model.inputs, [](const ValueInfo& input) {
    return input.type.axes && std::ranges::any_of(*input.type.axes, &Axis::is_open);
  });
  if (!has_open_axes) return stated;
  for (const SizeKey& key : kSizeKeys) {
    const auto value = model.metadata.find(key.name);
    if (value == model.metadata.end() || value->first == "size" || value->first == "pad_size")
      continue;
    add_stated(key, sizes_of_metadata(value->second), "the model's metadata", true, stated);
  }
  // NeMo's streaming encoders leave their window open. Elsewhere this key counts samples.
  const auto window = metadata_number(model, "window_size");
  if (window && model.metadata.contains("chunk_shift")) {
    stated.by_role.push_back({AxisRole::kFrameChunk, {window->value}, window->source});
  }
  // Whisper's encoder makes one position of two frames.
  if (const auto positions = metadata_number(model, "n_audio_ctx"))
    stated.by_role.push_back({AxisRole::kFrames, {2 * positions->value}, positions->source});
  for (const ConfigFile& config : own_and_shared_configs(
           model, {"preprocessor_config.json", "processor_config.json", "config.json"})) {
    add_config_file(config, stated);
  }
  return stated;
}

std::vector<SizeWish> wishes_of(const StatedSizes& stated, const AxisTable& table,
                                const std::vector<PlannedInput>& inputs) {
  std::vector<SizeWish> wishes;
  std::set<std::size_t> settled;
  const auto wish = [&](const AxisSlot& slot, std::int64_t size, const std::string& why) {
    if (settled.insert(slot.variable).second) wishes.push_back({slot.variable, size, why});
  };
  for (const auto& [shapes, source] : stated.of_twins) {
    for (const AxisSlot& slot : table.slots()) {
      const auto twin = shapes.find(inputs[slot.input].recipe.name);
      if (twin == shapes.end() || slot.position >= twin->second.size()) continue;
      const std::int64_t size = twin->second[slot.position];
      if (size != kOpenSize) wish(slot, size, source);
    }
  }
  for (const StatedSize& one : stated.by_role) {
    for (const AxisSlot& slot : table.slots()) {
      const auto size = size_by_role(one, table, slot, inputs[slot.input].recipe.shape);
      if (size) wish(slot, *size, one.source);
    }
  }
  return wishes;
}

}  // namespace ort_runner
