#pragma once

#include "result/suite.hpp"

// A whole report. A measurement and a saved file both give one.
namespace ort_runner {

inline constexpr int kSchemaVersion = 1;

// clang-format off
struct Result {
  FIELD(std::int64_t, schema_version, "Version of this format. Later releases only add fields.");
  FIELD(Kind, kind, "'run': one model with one configuration. 'compare': several cases against the first. 'tune': a search for the best settings. 'accuracy': the answers of several cases against the first one's. 'optimize': a search for a faster file. 'suite': named benchmarks of any of those kinds.");
  FIELD(std::string, created_at, "When the run started, in UTC.");
  FIELD(Words, command_line, "The program's arguments, one word each.");
  using Body = std::variant<Run, Comparison, Accuracy, Suite>;
  Body body;  // 'tune' and 'optimize' have a Comparison too
  FIELD(KeyValues, tags, "From --tag: the user's own notes, such as a commit.");

  const Run* run() const { return std::get_if<Run>(&body); }
  const Comparison& comparison() const { return std::get<Comparison>(body); }
  const Accuracy* accuracy() const { return std::get_if<Accuracy>(&body); }
  const Suite* suite() const { return std::get_if<Suite>(&body); }
  const Outcome& outcome() const { return std::visit([](const auto& held) -> const Outcome& { return held.outcome; }, body); }
  const Run& first_run() const { return run() != nullptr ? *run() : *case_runs().at(0); }

  // None for a plain run. Of a suite, those of all its benchmarks.
  std::vector<const Run*> case_runs() const {
    std::vector<const Run*> runs;
    std::visit([&](const auto& held) {
      if constexpr (requires { held.cases; }) {
        for (const auto& one : held.cases) runs.push_back(&one.run);
      } else if constexpr (requires { held.benchmarks; }) {
        for (const Benchmark& benchmark : held.benchmarks) {
          for (const LabelledRun& one : benchmark.runs()) runs.push_back(one.run);
        }
      }
    }, body);
    return runs;
  }
};

struct ProviderResult {
  FIELD(std::string, name, "As --provider spells it.");
  FIELD(bool, available, "Whether it ran a test model.");
  FIELD(std::optional<std::string>, reason, "Why not.");
};

struct Info {
  FIELD(SystemResult, system, "What --info found.");
  FIELD(std::vector<ProviderResult>, providers, "Each provider that has a flag.");
};

struct DeclaredValue {
  FIELD(std::string, name, "As in the model.");
  FIELD(std::string, dtype, "Its type.");
  FIELD(std::optional<Shape>, shape, "With -1 for an open axis; null for an unknown rank.");
  FIELD(std::optional<AxisNames>, symbolic_dims, "The name of each axis, or null.");
};

struct DeclaredInput {
  FIELD_AS(DeclaredValue, value, "", "");
  FIELD(std::optional<std::string>, reason, "Which values it would get; null if none can be planned.");
};

struct StageSignature {
  FIELD(std::string, name, "Its file's, without the variant or the extension.");
  FIELD(std::vector<DeclaredValue>, inputs, "In its order.");
  FIELD(std::vector<DeclaredValue>, outputs, "In its order.");
};

struct Signature {
  FIELD(std::vector<DeclaredInput>, inputs, "What --list-io found.");
  FIELD(std::vector<DeclaredValue>, outputs, "In the model's order.");
  FIELD(std::vector<InputResult>, planned_inputs, "As a run would report them.");
  FIELD(std::vector<StatePair>, states, "The outputs that a loop would feed back.");
  FIELD(std::vector<StageSignature>, earlier_stages, "Of a folder with several files; the lists above are the last one's.");
  FIELD(Words, external_data, "The other files that the model keeps its weights or compiled contexts in, from its folder.");
};
// clang-format on

}  // namespace ort_runner
