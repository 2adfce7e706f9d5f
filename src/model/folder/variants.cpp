#include "model/folder/variants.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"

namespace ort_runner {
namespace {

std::string_view role_word(StageRole role) {
  if (role == StageRole::kEncoder) return "encoder";
  return role == StageRole::kEmbedding ? "embedding" : "decoder";
}

Words variants_in(const VariantFiles& files) {
  Words names;
  for (const auto& [variant, file] : files) names.push_back(variant);
  return names;
}

Words common_variants(const Listing& listing, const StageFiles& stages) {
  Words names = variants_in(listing.stages.at(stages.front().name));
  for (const StageFile& stage : stages) {
    std::erase_if(names, [&](auto& name) { return !listing.stages.at(stage.name).contains(name); });
  }
  return names;
}

// One for each stage; empty where the flag says nothing of it.
Words asked_variants(const std::string& asked, const StageFiles& stages) {
  std::string text = lower_case(asked);
  // --vary takes commas for itself.
  std::ranges::replace(text, '+', ',');
  Words variants(stages.size());
  std::string general;
  for (const std::string_view entry : split(text, ',')) {
    const std::size_t sign = entry.find('=');
    const bool is_general = sign == std::string_view::npos;
    std::string_view variant = trim(is_general ? entry : entry.substr(sign + 1));
    if (variant.starts_with('_') || variant.starts_with('.')) variant.remove_prefix(1);
    if (variant.empty() || (is_general && !general.empty())) {
      throw bad_input(
          "--variant {}: give one name, such as q4, or q4+encoder=fp32 to set a stage apart. "
          "`compare --vary variant=A,B` measures several.",
          shell_word(asked));
    }
    if (is_general) {
      general = variant;
      continue;
    }
    const std::string_view target = trim(entry.substr(0, sign));
    Words names;
    bool is_known = false;
    for (std::size_t i = 0; i < stages.size(); ++i) {
      names.push_back(stages[i].name);
      if (target != lower_case(stages[i].name) && target != role_word(stages[i].role)) continue;
      variants[i] = variant;
      is_known = true;
    }
    if (!is_known) {
      throw bad_input("--variant {}: there is no stage '{}'. Use one of: {}", shell_word(asked),
                      target, list_text(names));
    }
  }
  std::ranges::replace(variants, std::string(), general);
  return variants;
}

// transformers.js calls its _quantized files q8.
std::string spelling_in(const VariantFiles& files, const std::string& variant) {
  if (files.contains(variant)) return variant;
  if (variant == "q8" && files.contains("quantized")) return "quantized";
  return variant == "quantized" && files.contains("q8") ? "q8" : variant;
}

// Empty if the user has to choose.
std::string default_variant(const Words& names) {
  if (std::ranges::find(names, kPlainVariant) != names.end()) return std::string(kPlainVariant);
  return names.size() == 1 ? names.front() : "";
}

Error variant_error(const Listing& listing, const StageFiles& stages, const StageFile& stage,
                    const std::string& variant) {
  const Words common = common_variants(listing, stages);
  const Words own = variants_in(listing.stages.at(stage.name));
  std::string text =
      variant.empty()
          ? fmt::format("'{}' has {} in several variants, none without a suffix", listing.folder,
                        stage.name)
          : fmt::format("'{}' has no variant '{}' of {}", listing.folder, variant, stage.name);
  const auto has_it = [&](const StageFile& other) {
    const VariantFiles& files = listing.stages.at(other.name);
    return files.contains(spelling_in(files, variant));
  };
  if (common.empty() || std::ranges::any_of(stages, has_it)) {
    const std::string general = variant.empty() ? "" : variant + "+";
    return bad_input("{}. It has: {}. Set that stage apart, as in --variant {}", text,
                     list_text(own),
                     shell_word(fmt::format("{}{}={}", general, stage.name, own.front())));
  }
  if (common == Words{std::string(kPlainVariant)}) {
    return bad_input("{}. It has {}, so leave --variant out, or export that variant there.", text,
                     list_text(listing.file_names()));
  }
  return bad_input("{}. Give --variant one of: {}", text, list_text(common));
}

// Gives each stage its file. `asked` is "q4", or "q4+encoder=fp32" with exceptions.
FolderChoice choose_variants(const Listing& listing, const std::optional<std::string>& asked,
                             StageFiles stages) {
  const Words common = common_variants(listing, stages);
  Words variants =
      asked ? asked_variants(*asked, stages) : Words(stages.size(), default_variant(common));
  Words by_stage;
  bool had_choice = asked.has_value();
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const VariantFiles& files = listing.stages.at(stages[i].name);
    std::string& variant = variants[i];
    variant = variant.empty() ? default_variant(variants_in(files)) : spelling_in(files, variant);
    if (!files.contains(variant)) throw variant_error(listing, stages, stages[i], variant);
    stages[i].file = files.at(variant);
    by_stage.push_back(fmt::format("{}={}", stages[i].name, variant));
    had_choice |= files.size() > 1 || variant != kPlainVariant;
  }
  // A lone file with no suffix may have any precision, so it is not called fp32.
  if (!had_choice) return {stages};
  const bool is_uniform = std::ranges::count(variants, variants.front()) == std::ssize(variants);
  const std::string name =
      is_uniform ? variants.front() : fmt::format("{}", fmt::join(by_stage, "+"));
  FolderChoice choice{stages, name, common};
  std::erase(choice.other_variants, name);
  return choice;
}

}  // namespace

FolderChoice choose_stages(const std::string& folder, const LoopSettings& settings,
                           const FolderReader& names_in) {
  // A device may still have the configuration that the host's folder had on an earlier run.
  std::error_code unreadable;
  const bool is_listed = std::ranges::count(names_in(folder, unreadable), kGenaiConfig) > 0;
  if (const auto config = is_listed ? read_config(folder, kGenaiConfig) : std::nullopt) {
    StageFiles stages = stages_by_config(folder, *config);
    if (!settings.variant && !settings.decoder) return {std::move(stages)};
  }
  const Listing listing = list_graphs(folder, names_in);
  return choose_variants(listing, settings.variant, stages_by_name(listing, settings.decoder));
}

}  // namespace ort_runner
