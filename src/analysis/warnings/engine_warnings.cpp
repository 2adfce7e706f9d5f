#include <fmt/ranges.h>

#include "analysis/warnings/warnings.hpp"
#include "spec/settings.hpp"

namespace ort_runner {
namespace {

void check_bindable(const ModelInfo& model) {
  for (const auto* side : {&model.inputs, &model.outputs}) {
    for (const auto& [name, type] : *side) {
      const bool is_text = type.element == ElementType::kString;
      if (type.kind == ValueKind::kUnknown || (type.kind == ValueKind::kTensor && !is_text))
        continue;
      throw bad_input("--io-binding takes only tensors of numbers, and '{}' is {}. Leave it out.",
                      name, type_name(type));
    }
  }
}

}  // namespace

std::vector<Warning> check_engine(const Case& measured, const ModelInfo& model) {
  if (measured.io_binding) check_bindable(model);
  const EngineTraits& engine = engine_named(measured.runtime.engine);
  std::map<Support, Words> flags;
  Words unused;
  for (const auto& [row, values] : given_settings(measured)) {
    const bool is_library = std::ranges::count(kEngines, row.flag, &EngineTraits::library_flag) > 0;
    if (is_library && row.flag != engine.library_flag) unused.push_back(row.flag);
    if (engine.has_session_settings || row.elsewhere == Support::kTaken) continue;
    if (std::ranges::count(split(row.harmless, '|'), values.front()) == 0)
      flags[row.elsewhere].push_back(row.flag);
  }
  Words& refused = flags[Support::kRefused];
  if (measured.loop.generate && !engine.generates) refused.emplace_back("--generate");
  if (measured.loop.stream && !engine.streams) refused.emplace_back("--stream");
  if (!engine.reads_ort_format && model.format == ModelFormat::kOrt)
    refused.emplace_back("a model in the .ort format");
  if (!engine.has_providers && model.compiled_for) {
    throw bad_input(
        "the model is compiled for one of ONNX Runtime's providers, so {} cannot run it. Give it "
        "the model that this one was compiled from, or use --engine {}.",
        engine.name, kEngines.front().name);
  }
  for (const auto& [name, type] : model.inputs) {
    if (!engine.overrides_defaults && type.has_default)
      refused.push_back(fmt::format("a value in place of the default of '{}'", name));
  }
  if (!refused.empty()) {
    throw bad_input("--engine {} does not work with {}. Use --engine {} for that.", engine.name,
                    fmt::join(refused, ", "), kEngines.front().name);
  }
  std::vector<Warning> warnings;
  if (!engine.has_threads && measured.session.threads > 1) {
    warnings.push_back(
        {"tract_threads", fmt::format("{} runs on one thread, not the {} of --threads.",
                                      engine.name, *measured.session.threads)});
  }
  if (const Words& ignored = flags[Support::kIgnored]; !ignored.empty()) {
    warnings.push_back(
        {"tract_settings", fmt::format("{} has no such setting, and runs without: {}.", engine.name,
                                       fmt::join(ignored, ", "))});
  }
  if (!unused.empty()) {
    warnings.push_back(
        {"other_engine",
         fmt::format("The engine is {}, which does not use {}. Choose another with --engine.",
                     engine.name, fmt::join(unused, ", "))});
  }
  return warnings;
}

}  // namespace ort_runner
