#include <fmt/format.h>

#include "model/folder/config_file.hpp"
#include "model/folder/model_set.hpp"

namespace ort_runner {
namespace {

using StatedNumber = std::optional<Stated<std::int64_t>>;

void keep_first(StatedNumber& fact, StatedNumber candidate) {
  if (!fact) fact = std::move(candidate);
}

void add_genai_facts(const ConfigFile& config, const ModelInfo& decoder, LoopFacts& facts) {
  keep_first(facts.context_length, config.number("model.context_length"));
  keep_first(facts.start_token, config.number("model.decoder_start_token_id", 0));
  keep_first(facts.head_size, config.number("model.decoder.head_size"));
  keep_first(facts.cache_slack, config.number("model.decoder.sliding_window.cache_slack"));
  // Another export in the same folder may lack the operator that sharing needs.
  const bool names_this_file =
      std::filesystem::path(config.text("model.decoder.filename")).filename() ==
      std::filesystem::path(decoder.file.path).filename();
  const Json& shares = config.at("search.past_present_share_buffer");
  if (names_this_file && shares.is_boolean() && !facts.shares_buffer) {
    facts.shares_buffer = {shares.get<bool>(),
                           "search.past_present_share_buffer in " + config.name};
  }
}

StatedNumber head_size_in(const ConfigFile& config, const std::string& section) {
  // Latent attention has keys and values of two sizes.
  if (config.number(section + "qk_rope_head_dim")) return std::nullopt;
  for (const char* key : {"head_dim", "d_kv"}) {
    if (auto size = config.number(section + key)) return size;
  }
  for (const auto& [width_key, heads_key] : {std::pair{"d_model", "decoder_attention_heads"},
                                             {"hidden_size", "decoder_num_attention_heads"},
                                             {"hidden_size", "num_attention_heads"},
                                             {"n_embd", "n_head"}}) {
    const StatedNumber width = config.number(section + width_key);
    const StatedNumber heads = config.number(section + heads_key);
    if (!width || !heads || width->value % heads->value != 0) continue;
    return Stated<std::int64_t>{width->value / heads->value,
                                fmt::format("{}{} / {}", section, width_key, heads->source)};
  }
  return std::nullopt;
}

void add_transformers_facts(const ConfigFile& config, LoopFacts& facts) {
  keep_first(facts.start_token, config.number("decoder_start_token_id", 0));
  keep_first(facts.start_token, config.number("decoder.decoder_start_token_id", 0));
  for (const std::string section : {"decoder.", "text_config.", ""}) {
    keep_first(facts.head_size, head_size_in(config, section));
    // T5 states the length that it was trained on, but its relative positions have no end.
    if (config.number(section + "relative_attention_num_buckets")) continue;
    for (const char* key :
         {"max_target_positions", "max_position_embeddings", "n_positions", "max_seq_len"}) {
      keep_first(facts.context_length, config.number(section + key));
    }
  }
}

}  // namespace

LoopFacts read_loop_facts(const std::vector<StageModel>& stages) {
  LoopFacts facts;
  // sherpa-onnx describes Whisper's decoder in the encoder's metadata.
  for (const StageModel& stage : stages) {
    keep_first(facts.context_length, metadata_number(stage.model, "n_text_ctx"));
    keep_first(facts.start_token, metadata_number(stage.model, "sot", 0));
  }
  const ModelInfo& decoder = stages.back().model;
  const std::vector<ConfigFile> configs =
      shared_configs(decoder, {std::string(kGenaiConfig), "generation_config.json", "config.json"});
  for (const ConfigFile& config : configs) {
    if (config.name.ends_with(kGenaiConfig)) {
      add_genai_facts(config, decoder, facts);
    } else {
      add_transformers_facts(config, facts);
    }
  }
  if (stages.front().role != StageRole::kEncoder) return facts;
  for (const ConfigFile& config : configs) {
    for (const char* key : {"model.bos_token_id", "decoder.bos_token_id", "bos_token_id"}) {
      keep_first(facts.start_token, config.number(key, 0));
    }
  }
  return facts;
}

}  // namespace ort_runner
