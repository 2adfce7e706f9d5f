#include "inputs/sizes/stated_sizes.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/json.hpp"
#include "core/text.hpp"
#include "platform/file.hpp"

namespace ort_runner {
namespace {

constexpr std::uintmax_t kLargestConfigBytes = 2 << 20;
constexpr int kDeepestConfigKey = 3;
constexpr std::uint64_t kLargestStatedSize = 1 << 24;
constexpr std::int64_t kMostChannels = 4;

struct SizeKey {
  const char* name;
  AxisRole role;
};

// The first that is there counts. A crop comes after the resize, so it is what the model sees.
// Limits such as max_position_embeddings are left out: they say nothing of a real input.
constexpr auto kSizeKeys = std::to_array<SizeKey>({{"imgsz", AxisRole::kImageSide},
                                                   {"crop_size", AxisRole::kImageSide},
                                                   {"size", AxisRole::kImageSide},
                                                   {"image_size", AxisRole::kImageSide},
                                                   {"img_size", AxisRole::kImageSide},
                                                   {"input_size", AxisRole::kImageSide},
                                                   {"input_shape", AxisRole::kImageSide},
                                                   {"n_samples", AxisRole::kAudio},
                                                   {"nb_max_frames", AxisRole::kFrames}});

// "320", "[3, 224, 224]", "(480, 640)" or "480x640". Empty for anything else.
Shape sizes_in(std::string_view text) {
  if (text.find_first_not_of("0123456789[](),x\" ") != std::string_view::npos) return {};
  Shape sizes;
  for (std::size_t at = 0; (at = text.find_first_of("0123456789", at)) != std::string_view::npos;
       at = text.find_first_not_of("0123456789", at)) {
    const std::uint64_t size = leading_number(text.substr(at)).value_or(0);
    if (size == 0 || size > kLargestStatedSize) return {};
    sizes.push_back(static_cast<std::int64_t>(size));
  }
  return sizes;
}

void add_stated(const SizeKey& key, Shape sizes, std::string_view place, StatedSizes& stated) {
  if (key.role == AxisRole::kImageSide) {
    if (sizes.size() == 4) sizes.erase(sizes.begin());
    if (sizes.size() == 3) sizes.erase(sizes[0] <= kMostChannels ? sizes.begin() : sizes.end() - 1);
    if (sizes.size() == 1) sizes.push_back(sizes[0]);
    if (sizes.size() != 2 || std::ranges::min(sizes) <= kMostChannels) return;
  } else if (sizes.size() != 1) {
    return;
  }
  stated.by_role.push_back({key.role, std::move(sizes), fmt::format("{} in {}", key.name, place)});
}

Shape sizes_of_entry(const Json& value) {
  if (!value.is_object()) return sizes_in(one_line_json(value));
  if (value.contains("height") && value.contains("width")) {
    return sizes_in(one_line_json({value.at("height"), value.at("width")}));
  }
  return sizes_in(one_line_json(value.value("shortest_edge", Json())));
}

void add_section(const Json& section, const std::string& file, StatedSizes& stated) {
  for (const SizeKey& key : kSizeKeys) {
    const std::string_view name = key.name;
    const auto value = section.find(name);
    if (value == section.end()) continue;
    if (name == "crop_size" && section.value("do_center_crop", Json()) == false) continue;
    if (name == "size" && !contains(file, "processor")) continue;
    add_stated(key, sizes_of_entry(*value), file, stated);
  }
}

void add_config_file(const std::filesystem::path& folder, const std::string& file,
                     StatedSizes& stated) {
  // There is a size only for a regular file, so a pipe cannot make the run wait.
  std::error_code absent;
  const std::uintmax_t bytes = std::filesystem::file_size(folder / file, absent);
  if (absent || bytes > kLargestConfigBytes) return;
  const auto is_shallow = [](int depth, Json::parse_event_t, const Json&) {
    return depth <= kDeepestConfigKey;
  };
  const Json config = Json::parse(read_text(folder / file).value_or(""), is_shallow, false);
  if (!config.is_object()) return stated.damaged_files.push_back(file);
  add_section(config, file, stated);
  for (const char* name : {"image_processor", "vision_config", "pretrained_cfg"}) {
    if (const auto part = config.find(name); part != config.end() && part->is_object()) {
      add_section(*part, file, stated);
    }
  }
}

std::optional<std::int64_t> size_by_role(const StatedSize& stated, AxisRole role,
                                         const Shape& shape, std::size_t position) {
  if (stated.role != (role == AxisRole::kCropSide ? AxisRole::kImageSide : role)) {
    return std::nullopt;
  }
  if (stated.role != AxisRole::kImageSide) return stated.sizes.front();
  const bool ends_in_colours = shape.back() != kOpenSize && shape.back() <= kMostChannels;
  return stated.sizes.at(position + (ends_in_colours ? 2 : 1) == shape.size() ? 1 : 0);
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
    if (value == model.metadata.end() || value->first == "size") continue;
    add_stated(key, sizes_in(value->second), "the model's metadata", stated);
  }
  // Links stay unresolved: in a download cache they lead to a folder of nameless files.
  const std::filesystem::path path = std::filesystem::absolute(model.file.path).lexically_normal();
  const std::filesystem::path folder = path.parent_path();
  const Words shared{"preprocessor_config.json", "processor_config.json", "config.json"};
  add_config_file(folder, path.filename().string() + ".json", stated);
  for (const std::string& file : shared) add_config_file(folder, file, stated);
  // Hub repositories keep their exports one folder below the configuration.
  for (const std::string& file : folder.filename() == "onnx" ? shared : Words()) {
    add_config_file(folder, "../" + file, stated);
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
  for (const AxisSlot& slot : table.slots()) {
    const auto twin = stated.twin_shapes.find(inputs[slot.input].recipe.name);
    if (twin == stated.twin_shapes.end() || slot.position >= twin->second.size()) continue;
    if (const std::int64_t size = twin->second[slot.position]; size != kOpenSize) {
      wish(slot, size, "fixed in " + stated.twin);
    }
  }
  for (const StatedSize& one : stated.by_role) {
    for (const AxisSlot& slot : table.slots()) {
      const auto declared = declared_shape(inputs[slot.input].declared);
      const AxisRole role = table.variables()[slot.variable].role;
      const auto size = declared ? size_by_role(one, role, *declared, slot.position) : std::nullopt;
      if (size) wish(slot, *size, one.source);
    }
  }
  return wishes;
}

}  // namespace ort_runner
