#include "model/folder/layout.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace ort_runner {
namespace {

constexpr const char* kSingleStage = "model";
constexpr const char* kEncoderStage = "encoder_model";
constexpr const char* kEmbeddingStage = "embed_tokens";
constexpr const char* kMergedStage = "decoder_model_merged";
constexpr const char* kFirstStage = "decoder_model";
constexpr const char* kLaterStage = "decoder_with_past_model";

Error left_out_error(const std::string& folder, const Words& parts) {
  return bad_input(
      "'{}' also has {}, which cannot be chained, so the figures would leave that work out. A "
      "chain has only an encoder, a token embedding and a decoder. Name a folder with just those, "
      "or name one file to measure it alone.",
      folder, list_text(parts));
}

StageFiles optimum_decoders(const Listing& listing, const std::optional<std::string>& form) {
  const bool has_split = listing.has(kFirstStage) && listing.has(kLaterStage);
  if (form != "split" && listing.has(kMergedStage)) return {{kMergedStage}};
  if (form != "merged" && has_split) {
    return {{kFirstStage, StageRole::kFirstDecoder}, {kLaterStage, StageRole::kLaterDecoder}};
  }
  if (form) {
    throw bad_input("--decoder {} needs {}, but '{}' has {}. Leave the flag out, or export that.",
                    *form,
                    form == "merged" ? "decoder_model_merged.onnx"
                                     : "decoder_model.onnx and decoder_with_past_model.onnx",
                    listing.folder, list_text(listing.file_names()));
  }
  if (listing.has(kLaterStage)) {
    throw bad_input(
        "'{}' has {} for the later steps, but no decoder_model.onnx for the first. Copy that file "
        "or decoder_model_merged.onnx there.",
        listing.folder, kLaterStage);
  }
  return listing.has(kFirstStage) ? StageFiles{{kFirstStage}} : StageFiles();
}

// As sherpa-onnx's tiny-encoder and tiny-decoder.
StageFiles named_pair(const Listing& listing) {
  constexpr std::string_view kEnding = "encoder";
  StageFiles stages;
  for (const auto& [name, variants] : listing.stages) {
    if (!name.ends_with(kEnding)) continue;
    const std::string decoder = name.substr(0, name.size() - kEnding.size()) + "decoder";
    if (!listing.has(decoder)) continue;
    if (!stages.empty()) {
      throw bad_input("'{}' holds two models, {} and {}. Give each a folder of its own.",
                      listing.folder, stages.front().name, name);
    }
    stages = {{name, StageRole::kEncoder}, {decoder}};
  }
  return stages;
}

void refuse_further_parts(const Listing& listing, const StageFiles& chain) {
  Words parts;
  for (const auto& [name, variants] : listing.stages) {
    const bool is_other_form =
        name == kSingleStage || name == kMergedStage || name == kFirstStage || name == kLaterStage;
    if (!is_other_form && std::ranges::find(chain, name, &StageFile::name) == chain.end()) {
      parts.push_back(name);
    }
  }
  if (!parts.empty()) throw left_out_error(listing.folder, parts);
}

}  // namespace

StageFiles stages_by_name(const Listing& listing, const std::optional<std::string>& decoder) {
  // Newer exports keep `model` beside the decoders that it replaced.
  const bool has_front = listing.has(kEncoderStage) || listing.has(kEmbeddingStage);
  if (listing.has(kSingleStage) && !has_front && !decoder) return {{kSingleStage}};
  StageFiles chain = optimum_decoders(listing, decoder);
  if (chain.empty()) {
    if (listing.has(kSingleStage)) return {{kSingleStage}};
    if (listing.stages.size() == 1) return {{listing.stages.begin()->first}};
    chain = named_pair(listing);
  } else {
    if (listing.has(kEmbeddingStage)) {
      chain.insert(chain.begin(), {kEmbeddingStage, StageRole::kEmbedding});
    }
    if (listing.has(kEncoderStage))
      chain.insert(chain.begin(), {kEncoderStage, StageRole::kEncoder});
  }
  if (chain.empty()) {
    throw bad_input(
        "'{}' holds several models, and no encoder with its decoder. Name one of the files: {}",
        listing.folder, list_text(listing.file_names()));
  }
  refuse_further_parts(listing, chain);
  return chain;
}

StageFiles stages_by_config(const std::string& folder, const ConfigFile& config) {
  const std::string path = (std::filesystem::path(folder) / config.name).string();
  if (config.is_damaged()) {
    throw bad_input("'{}' is damaged: it is no JSON object. Download or export it again.", path);
  }
  if (!config.at("model.decoder.pipeline").empty()) {
    throw bad_input(
        "'{}' cuts the decoder into a pipeline, which cannot be chained. Name one file to measure "
        "it alone, or export the decoder as one file.",
        path);
  }
  if (config.text("model.decoder.filename").empty()) {
    throw bad_input("'{}' has no model.decoder.filename. Add it, or name the model's file.", path);
  }
  const std::map<std::string, StageRole> roles{{"encoder", StageRole::kEncoder},
                                               {"embedding", StageRole::kEmbedding},
                                               {"decoder", StageRole::kWhole}};
  Words parts;
  for (const auto& [section, value] : config.at("model").items()) {
    const std::string file = config.text("model." + section + ".filename");
    // A head that predicts further tokens is optional: plain decoding never loads it.
    if (!file.empty() && !roles.contains(section) && section != "mtp") parts.push_back(file);
  }
  if (!parts.empty()) throw left_out_error(folder, parts);
  StageFiles stages;
  for (const std::string section : {"encoder", "embedding", "decoder"}) {
    const std::string name = config.text("model." + section + ".filename");
    if (name.empty()) continue;
    stages.push_back(
        {graph_name(name).stage, roles.at(section), std::filesystem::path(folder) / name});
  }
  return stages;
}

}  // namespace ort_runner
