#include "model/tokens/text_rules.hpp"

#include <algorithm>

#include "model/folder/config_file.hpp"
#include "model/folder/model_set.hpp"

namespace ort_runner {
namespace {

// One number, or the numbers in a list or an object.
Tokens tokens_in(const Json& value) {
  Tokens tokens;
  for (const Json& one : value) {
    if (one.is_number_unsigned()) tokens.push_back(one.get<std::int64_t>());
  }
  return tokens;
}

class GenerationConfig {
 public:
  explicit GenerationConfig(const ModelInfo& decoder)
      : files_(shared_configs(
            decoder, {"generation_config.json", std::string(kGenaiConfig), "config.json"})) {}

  // From the first file that has it.
  Json operator[](const std::string& key) const {
    for (const ConfigFile& file : files_) {
      for (const char* section : {"", "model.", "decoder.", "text_config."}) {
        if (const Json& value = file.at(section + key); !value.is_null()) return value;
      }
    }
    return {};
  }

  // forced_decoder_ids is [[place, token]], with null for a token that the model chooses.
  Tokens forced_at(std::int64_t place) const {
    for (const Json& pair : (*this)["forced_decoder_ids"]) {
      if (pair.is_array() && pair.size() == 2 && pair[0] == place) return tokens_in(pair[1]);
    }
    return {};
  }

 private:
  std::vector<ConfigFile> files_;
};

Tokens first_with_tokens(std::initializer_list<Tokens> choices) {
  const auto* const found = std::ranges::find_if_not(choices, &Tokens::empty);
  return found == choices.end() ? Tokens() : *found;
}

// What follows the first token. For Whisper that is the language, the task and "no timestamps".
void add_forced_tokens(const GenerationConfig& config, std::vector<Tokens>& opening) {
  const auto named = [&](const std::string& table, const Json& name) {
    const Json all = config[table];
    for (const auto& entry : all.items()) {
      if (name.is_string() &&
          (name == entry.key() || "<|" + name.get<std::string>() + "|>" == entry.key()))
        return tokens_in(entry.value());
    }
    return Tokens();
  };
  if (const Tokens languages = tokens_in(config["lang_to_id"]); !languages.empty()) {
    opening.push_back(first_with_tokens(
        {named("lang_to_id", config["language"]), config.forced_at(1), languages}));
    opening.push_back(first_with_tokens({named("task_to_id", config["task"]), config.forced_at(2),
                                         named("task_to_id", "transcribe")}));
  }
  while (!config.forced_at(std::ssize(opening)).empty())
    opening.push_back(config.forced_at(std::ssize(opening)));
  for (const char* key : {"forced_bos_token_id", "no_timestamps_token_id"}) {
    if (Tokens last = tokens_in(config[key]); !last.empty() && last != opening.back())
      opening.push_back(std::move(last));
  }
  std::erase(opening, Tokens());
}

// sherpa-onnx describes Whisper's decoder in the encoder's metadata.
void add_sherpa_rules(const ModelInfo& encoder, TextRules& rules) {
  const auto listed = [&](const std::string& key) {
    const auto text = encoder.metadata.find(key);
    return text == encoder.metadata.end() ? Tokens()
                                          : tokens_in(parse_config("[" + text->second + "]"));
  };
  const Tokens sequence = listed("sot_sequence");
  if (sequence.empty()) return;
  rules.opening.clear();
  for (const std::int64_t token : sequence) rules.opening.push_back({token});
  if (sequence.size() > 1)
    rules.opening[1] = first_with_tokens({listed("all_language_tokens"), rules.opening[1]});
  for (const std::int64_t token : listed("no_timestamps")) rules.opening.push_back({token});
  rules.ends = listed("eot");
}

TextRules read_text_rules(const std::vector<StageModel>& stages) {
  const GenerationConfig config(stages.back().model);
  TextRules rules{.ends = tokens_in(config["eos_token_id"]),
                  .suppressed = tokens_in(config["suppress_tokens"]),
                  .suppressed_at_first = tokens_in(config["begin_suppress_tokens"])};
  if (stages.front().role != StageRole::kEncoder) return rules;
  if (const auto start = read_loop_facts(stages).start_token) {
    rules.opening = {{start->value}};
    add_forced_tokens(config, rules.opening);
  }
  add_sherpa_rules(stages.front().model, rules);
  return rules;
}

}  // namespace

FreeRun free_run_of(const ModelSet& models, const Wiring& wiring) {
  FreeRun run{read_text_rules(models.stages)};
  const auto context =
      wiring.context ? wiring.context : read_loop_facts(models.stages).context_length;
  if (context) run.context = context->value;
  return run;
}

void follow_reference(const FreeRun& reference, FreeRun& own) {
  if (own.rules.ends.empty()) own.rules = reference.rules;
  if (!own.context) own.context = reference.context;
}

}  // namespace ort_runner
