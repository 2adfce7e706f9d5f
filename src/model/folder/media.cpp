#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "model/folder/config_file.hpp"
#include "model/folder/model_set.hpp"

namespace ort_runner {
namespace {

// Of Kaldi's, NeMo's and Whisper's features. Their exports do not state it.
constexpr double kFeatureFrameMs = 10;
// An axis up to this long could be one of mel bands or channels.
constexpr std::int64_t kMostFeatures = 1025;

constexpr auto kAudioNames =
    std::to_array<std::string_view>({"audio", "wav", "wavs", "waveform", "audio_values"});

bool is_float_tensor(const ValueInfo& value) {
  return value.type.kind == ValueKind::kTensor &&
         element_kind(value.type.element) == ElementKind::kFloat;
}

bool is_named_as_audio(const ValueInfo& value) {
  return std::ranges::find(kAudioNames, lower_case(value.name)) != kAudioNames.end();
}

std::string metadata_text(const ModelInfo& model, const std::string& key) {
  const auto text = model.metadata.find(key);
  return text == model.metadata.end() ? "" : text->second;
}

double samples_ms(std::int64_t samples, std::int64_t rate) {
  return 1000 * static_cast<double>(samples) / static_cast<double>(rate);
}

Media of_frames(std::int64_t frames, std::string_view why) {
  return {.call_ms = static_cast<double>(frames) * kFeatureFrameMs,
          .source = fmt::format("{} of 10 ms, by {}",
                                count_text(static_cast<std::uint64_t>(frames), "frame"), why)};
}

// The first float input, where exporters put the signal; null if the plan does not make it.
const PlannedInput* planned_signal(const ModelInfo& model, const InputPlan& plan) {
  const auto signal = std::ranges::find_if(model.inputs, is_float_tensor);
  if (signal == model.inputs.end()) return nullptr;
  const auto found = std::ranges::find_if(
      plan.inputs, [&](const PlannedInput& input) { return input.recipe.name == signal->name; });
  return found == plan.inputs.end() ? nullptr : &*found;
}

bool has_one_shape(const PlannedInput& input, const InputPlan& plan) {
  const auto place = static_cast<std::size_t>(&input - plan.inputs.data());
  return std::ranges::all_of(plan.further_sets, [&](const auto& set) {
    return set.at(place).shape == input.recipe.shape;
  });
}

// Empty if the data sets differ in it, as no one length is then right.
Shape signal_shape(const ModelInfo& model, const InputPlan& plan) {
  const PlannedInput* signal = planned_signal(model, plan);
  return signal != nullptr && has_one_shape(*signal, plan) ? signal->recipe.shape : Shape();
}

// The user's length is right only for a signal whose size is the user's too, or the model's.
void check_given_chunk(const ModelInfo& model, const InputPlan& plan,
                       std::vector<Warning>& warnings) {
  const PlannedInput* signal = planned_signal(model, plan);
  if (signal == nullptr) return;
  const InputRecipe& recipe = signal->recipe;
  if (!has_one_shape(*signal, plan)) {
    throw bad_input(
        "--chunk is one length, and the data sets give '{}' several. Measure each size with its "
        "own --chunk.",
        recipe.name);
  }
  const auto is_our_choice = [](const OpenAxis& axis) {
    return axis.role != AxisRole::kBatch &&
           (axis.origin == SizeOrigin::kDefault || axis.origin == SizeOrigin::kGuessed ||
            axis.origin == SizeOrigin::kTypical);
  };
  if (std::ranges::none_of(signal->open_axes, is_our_choice)) return;
  warnings.push_back({"chunk_size_not_given",
                      fmt::format("The real-time factor assumes that '{}' {} holds one --chunk, "
                                  "but ort_runner chose that size "
                                  "by itself. Give the size of one chunk with --shape or --dim.",
                                  recipe.name, shape_text(recipe.shape))});
}

// A fixed, short axis holds the bins of a spectrum, or scores.
bool has_feature_axis(const ValueInfo& output) {
  return std::ranges::any_of(declared_shape(output.type).value_or(Shape()),
                             [](std::int64_t size) { return size > 1 && size <= kMostFeatures; });
}

// A stated step holds only for a call of the stated window, which includes some context.
std::optional<Media> chunk_of_features(const ModelInfo& model, const Shape& shape) {
  const auto spans = [&](std::int64_t window) { return std::ranges::count(shape, window) > 0; };
  for (const auto& [step_key, window_key] :
       {std::pair{"decode_chunk_len", "T"}, {"chunk_shift", "window_size"}}) {
    const auto step = metadata_number(model, step_key);
    const auto window = metadata_number(model, window_key);
    if (step && (!window || spans(window->value))) return of_frames(step->value, step->source);
  }
  // WeNet counts frames after subsampling.
  const auto chunk = metadata_number(model, "chunk_size");
  const auto factor = metadata_number(model, "subsampling_factor");
  const auto context = metadata_number(model, "right_context", 0);
  if (!chunk || !factor || !context ||
      !spans(((chunk->value - 1) * factor->value) + context->value + 1)) {
    return std::nullopt;
  }
  return of_frames(chunk->value * factor->value, "chunk_size and " + factor->source);
}

// The frames in [batch, bins, frames, 2] or [batch, frames, bins, 2], with or without the last.
std::optional<std::int64_t> spectrum_frames(Shape shape, std::int64_t fft_size) {
  if (shape.size() == 4 && shape.back() == 2) shape.pop_back();
  const std::int64_t bins = (fft_size / 2) + 1;
  if (shape.size() != 3 || (shape[1] != bins && shape[2] != bins)) return std::nullopt;
  return shape[1] == bins ? shape[2] : shape[1];
}

std::optional<Media> chunk_of_stream(const ModelInfo& model, const Shape& shape) {
  if (shape.empty()) return std::nullopt;
  if (auto media = chunk_of_features(model, shape)) return media;
  const auto rate = metadata_number(model, "sample_rate");
  if (!rate) return std::nullopt;
  // Elsewhere this key is the window of one feature frame.
  const auto length = metadata_number(model, "frame_length_ms");
  if (length && metadata_text(model, "model_type") == "t-one") {
    return Media{.call_ms = static_cast<double>(length->value), .source = length->source};
  }
  const auto hop = metadata_number(model, "hop_length");
  const auto fft_size = metadata_number(model, "n_fft");
  const auto frames = fft_size ? spectrum_frames(shape, fft_size->value) : std::nullopt;
  if (!hop || !frames || *frames < 1) return std::nullopt;
  return Media{.call_ms = static_cast<double>(*frames) * samples_ms(hop->value, rate->value),
               .source = fmt::format("{}, by hop_length and {}",
                                     count_text(static_cast<std::uint64_t>(*frames), "frame"),
                                     rate->source)};
}

std::optional<Media> window_by_preprocessor(const ConfigFile& config, const Shape& shape) {
  const auto rate = config.number("sampling_rate");
  const auto features = config.number("feature_size");
  if (!rate || !features) return std::nullopt;
  if (shape.size() == 2 && features->value == 1) {
    return Media{.call_ms = samples_ms(shape[1], rate->value),
                 .source = fmt::format("{} samples, by {}", shape[1], rate->source)};
  }
  // Without n_fft, as in SpeechT5, hop_length is in milliseconds.
  const auto hop = config.number("hop_length");
  if (shape.size() != 3 || shape[1] != features->value || !hop || !config.number("n_fft")) {
    return std::nullopt;
  }
  return Media{.call_ms = static_cast<double>(shape[2]) * samples_ms(hop->value, rate->value),
               .source = fmt::format("{} frames, by hop_length and {}", shape[2], rate->source)};
}

std::optional<Media> window_of_encoder(const ModelInfo& encoder, const Shape& shape) {
  if (shape.empty() || std::ranges::min(shape) < 1) return std::nullopt;
  const std::vector<ConfigFile> configs = shared_configs(
      encoder, {"preprocessor_config.json", "config.json", std::string(kGenaiConfig)});
  for (const ConfigFile& config : configs) {
    if (auto media = window_by_preprocessor(config, shape)) return media;
  }
  if (shape.size() != 3) return std::nullopt;
  if (metadata_text(encoder, "model_type").starts_with("whisper")) {
    return of_frames(shape[2], "Whisper's model_type in the model's metadata");
  }
  for (const ConfigFile& config : configs) {
    if (config.text("model_type") == "whisper" || config.text("model.type") == "whisper") {
      return of_frames(shape[2], "Whisper's model type in " + config.name);
    }
  }
  return std::nullopt;
}

// A generated waveform of a free length is as long as it was made. Whisper's spectra always fill
// their window, even where the export leaves that axis open.
bool may_be_padded(const PlannedInput& signal) {
  const bool is_free = std::ranges::any_of(signal.open_axes, [](const OpenAxis& axis) {
    return axis.position == 1 && axis.origin != SizeOrigin::kRequired;
  });
  return signal.recipe.is_read() || signal.recipe.shape.size() > 2 || !is_free;
}

const ValueInfo* likeliest_audio(const ModelInfo& model) {
  auto output = std::ranges::find_if(model.outputs, is_named_as_audio);
  if (output == model.outputs.end()) output = std::ranges::find_if(model.outputs, is_float_tensor);
  return output == model.outputs.end() ? nullptr : &*output;
}

Media of_output(const ValueInfo& output, const Stated<std::int64_t>& rate) {
  return {.audio_output = output.name,
          .sample_rate = static_cast<double>(rate.value),
          .source = fmt::format("the samples of '{}' at {} Hz, by {}", output.name, rate.value,
                                rate.source)};
}

// Of a family that goes from text to audio in one model. Others state a rate too, but make spectra.
std::optional<Stated<std::int64_t>> voice_rate(const ModelInfo& model, const ValueInfo& output) {
  auto rate = metadata_number(model, "sample_rate");
  const bool is_vits = contains(metadata_text(model, "model_type"), "vits");
  if (rate && (is_vits || is_named_as_audio(output))) return rate;
  for (const ConfigFile& config : own_and_shared_configs(model, {"config.json"})) {
    const bool is_piper = config.number("num_symbols") || !config.at("phoneme_id_map").empty() ||
                          config.name.ends_with(".onnx.json");
    if (!is_piper && !is_named_as_audio(output) && config.text("model") != "vits" &&
        config.text("model_type") != "vits") {
      continue;
    }
    for (const char* key : {"audio.sample_rate", "sampling_rate"}) {
      if (auto stated = config.number(key)) return stated;
    }
  }
  return std::nullopt;
}

std::optional<Media> synthesised_speech(const ModelInfo& model) {
  const auto is_text = [](const ValueInfo& input) {
    return element_kind(input.type.element) == ElementKind::kSigned && input.type.axes &&
           input.type.axes->size() == 2;
  };
  const ValueInfo* output = likeliest_audio(model);
  if (output == nullptr || std::ranges::none_of(model.inputs, is_text)) return std::nullopt;
  if (!is_named_as_audio(*output) && output->name != "output" && output->name != "y") {
    return std::nullopt;
  }
  if (has_feature_axis(*output)) return std::nullopt;
  const auto rate = voice_rate(model, *output);
  return rate ? std::optional(of_output(*output, *rate)) : std::nullopt;
}

Media at_given_rate(const ModelInfo& model, const LoopSettings& settings, std::int64_t rate) {
  if (settings.chunk_ms) {
    throw bad_input("--chunk and --sample-rate both say how much audio a call covers. Keep one.");
  }
  const ValueInfo* output = likeliest_audio(model);
  if (settings.generate || output == nullptr) {
    throw bad_input(
        "--sample-rate is for a model whose output is audio, and {}. Say how much audio goes in "
        "with --chunk, as in --chunk 30s.",
        settings.generate ? "--generate makes tokens" : "this one has no float output");
  }
  const Shape shape = declared_shape(output->type).value_or(Shape());
  const bool is_one_value =
      shape.size() > 1 &&
      std::ranges::count(std::span(shape).subspan(1), 1) + 1 == std::ssize(shape);
  if (!is_named_as_audio(*output) && (has_feature_axis(*output) || is_one_value)) {
    throw bad_input(
        "--sample-rate is for a model whose output is audio, and '{}' has a short, fixed size, as "
        "a spectrum or a score has. Say how much audio a call covers with --chunk, as in --chunk "
        "8ms.",
        output->name);
  }
  return of_output(*output, {rate, "--sample-rate"});
}

}  // namespace

std::optional<Media> media_of(const ModelSet& set, const LoopSettings& settings,
                              const InputPlan& plan, std::vector<Warning>& warnings) {
  const StageModel& first = set.stages.front();
  if (settings.sample_rate) {
    return at_given_rate(set.stages.back().model, settings, *settings.sample_rate);
  }
  if (settings.chunk_ms) {
    check_given_chunk(first.model, plan, warnings);
    return Media{.call_ms = settings.chunk_ms, .source = "--chunk"};
  }
  if (settings.stream) return chunk_of_stream(first.model, signal_shape(first.model, plan));
  if (!settings.generate) return synthesised_speech(first.model);
  if (first.role != StageRole::kEncoder) return std::nullopt;
  auto media = window_of_encoder(first.model, signal_shape(first.model, plan));
  if (const PlannedInput* signal = planned_signal(first.model, plan);
      media && may_be_padded(*signal))
    media->padded_input = signal->recipe.name;
  return media;
}

}  // namespace ort_runner
