#include "result/json/field_guide.hpp"

#include "result/history.hpp"

namespace ort_runner {
namespace {

constexpr const char* kAbout =
    "A benchmark of one ONNX model on one device, made by ort_runner. Durations end in _ms "
    "(milliseconds) and sizes in _bytes. In 'fields', [] stands for each item of a list and * for "
    "any key. A reading that could not be taken is null, never 0, and 'unavailable' says why.";

// clang-format off
constexpr std::array kCaveats{
  "Each process has its own speed, and without --repeat the samples come from one. Two runs of the same model can differ by more than either one's spread suggests.",
  "Without --rate, inferences ran back to back on the same data, with warm caches. An app that pauses between them will usually see more latency.",
  "Where a model's work depends on its input values, generated inputs may not cause the real work.",
  "Pre-processing and post-processing are not included. With an accelerator, copying inputs and outputs is.",
  "load_ms and cold_start depend on whether the library and the model were already in the system's page cache. After a restart of the device they are slower.",
  "The interval of p50 covers the noise during this run, and no other time, temperature, load or input.",
  "Memory that a GPU, an NPU or their driver holds is in none of the memory figures.",
  "On Android, a shell process is scheduled unlike a foreground app, and is spared by the low-memory killer.",
};

constexpr std::array kWritingItUp{
  "Start with the status and the warnings. If the status is not 'ok', say so before any figure.",
  "Name the device, the runtime's version, the provider, the threads and the input shapes: a latency means nothing without them.",
  "Lead with p50, then a tail percentile that has enough samples, and give the sample count. Three significant digits are plenty.",
  "Say whether the inputs were generated, and which axes were left at the default size or guessed.",
  "Give memory as weights plus the working set's peak. peak_rss_bytes is the whole process, not the model.",
  "If 'placement' has nodes on the CPU beside another provider, say that the model ran only partly on that provider.",
  "Do not call one model faster than another on the strength of two single runs; `ort_runner compare` can.",
};

constexpr std::array kWritingUpAComparison{
  "Start with the conclusion and the warnings, and say which cases failed.",
  "Give each ratio with its interval, and name the baseline, the device and the settings that differ.",
  "'undecided' means that the samples were too few or too noisy. It does not mean 'same'.",
  "If outputs_match is false, say so beside the speed; null means not checked, or that the data cannot tell. Give the agreement where there is one, and a match with output_check.ran_on: generated inputs do not show a model's accuracy on real data.",
  "Each case is judged against the baseline only. The order among the others is not tested.",
};

constexpr std::array kWritingUpAccuracy{
  "Start with the conclusion and the warnings, and say which cases failed or cover only some samples.",
  "Name the reference, the device, the data and the number of samples. On generated inputs, say that the figures prove little.",
  "Give a drop in points, with its interval. An interval that holds 0 does not show that nothing was lost.",
  "Agreement and SQNR say how close a case is to the reference, and not that either is right.",
  "The times come from one process each. `ort_runner compare` can say which case is faster.",
};

constexpr std::array kWritingUpAnOptimization{
  "Start with the conclusion: the gain, its cost, and whether the interval stays within the budget.",
  "Name the processor in choice.chosen_for. The file was not chosen for any other.",
  "Take figures from 'best' and 'cases', which measured the written file. Those in 'frontier' are rough, and flatter whatever was chosen for them.",
};

constexpr std::array kWritingUpASuite{
  "Start with the conclusion, and say which benchmarks failed, missed a gate or were not run.",
  "Do not rank the benchmarks: they do different work.",
  "Give each change against the baseline with its interval, and with what else differs there.",
  "A gate that is 'skipped' was not checked. It has not passed.",
};
// clang-format on

struct Documentation {
  FIELD(std::string, about, "What the file is, and its conventions.");
  FIELD(Words, caveats, "What the figures do not show.");
  FIELD(Words, writing_it_up, "How to summarise this report fairly.");
  FIELD(KeyValues, fields, "The meaning of every field, by its path.");
};

// Adds a line for each field below a value of this type.
template <class T>
void describe(const std::string& path, Json& guide) {
  const std::string prefix = path.empty() ? "" : path + ".";
  if constexpr (kIsA<T, std::optional> || kIsA<T, Reading>) {
    describe<typename T::value_type>(path, guide);
  } else if constexpr (kIsA<T, std::vector>) {
    describe<typename T::value_type>(path + "[]", guide);
  } else if constexpr (kIsA<T, std::map>) {
    guide[prefix + "*"] = "The entry with this key.";
  } else if constexpr (std::is_same_v<T, Measurement>) {
    describe<Accuracy>(path, guide);
    describe<Comparison>(path, guide);
    describe<Run>(path, guide);
  } else if constexpr (Described<T>) {
    const T example{};
    if constexpr (std::is_same_v<T, Case>) {
      guide[prefix + "inputs"] =
          "The first file or folder given to --inputs; null without that flag.";
      for_each_setting(example, [&]<class Member>(const Setting& row, const Member&) {
        guide[prefix + row.key] = text_of(row).meaning;
        describe<Member>(prefix + row.key, guide);
      });
    } else {
      for_each_member(example, [&]<class Member>(const FieldInfo& field, const Member&) {
        if (*field.key != '\0') guide[prefix + field.key] = field.meaning;
        describe<Member>(*field.key == '\0' ? path : prefix + field.key, guide);
      });
    }
  }
}

}  // namespace

Json history_documentation_json() {
  Json fields{{"schema_version", "As in a report."},
              {"kind", "'history'."},
              {"documentation", "This guide."}};
  describe<Documentation>("documentation", fields);
  describe<History>("", fields);
  return {{"about",
           "Benchmarks over time, gathered from reports of ort_runner. In 'fields', [] stands for "
           "each item of a list and * for any key."},
          {"fields", std::move(fields)}};
}

Json documentation_json(Kind kind) {
  Json fields{{"documentation", "This guide."}};
  describe<Documentation>("documentation", fields);
  describe<Result>("", fields);
  if (kind == Kind::kSuite) {
    describe<Suite>("", fields);
  } else if (kind == Kind::kAccuracy) {
    describe<Accuracy>("", fields);
  } else {
    (kind == Kind::kRun ? describe<Run> : describe<Comparison>)("", fields);
  }
  Json guide{{"about", kAbout},
             {"caveats", kCaveats},
             {"writing_it_up", kWritingItUp},
             {"fields", std::move(fields)}};
  if (kind == Kind::kRun) return guide;
  if (kind == Kind::kSuite) {
    guide["about"] = std::string("A suite of benchmarks, each a report of its own. ") + kAbout;
    guide["caveats"][0] =
        "The baseline was measured at another time. The intervals allow for the differences "
        "between processes, and not for a change in the machine's load or temperature.";
    guide["writing_it_up"] = kWritingUpASuite;
    return guide;
  }
  guide["about"] =
      std::string("A comparison of several cases, each of them a run of its own. ") + kAbout;
  guide["caveats"][0] =
      "The intervals allow for the differences between processes while this comparison ran, and "
      "not for another day, load or device.";
  guide["writing_it_up"] = kWritingUpAComparison;
  if (kind == Kind::kOptimize) guide["writing_it_up"] = kWritingUpAnOptimization;
  if (kind != Kind::kAccuracy) return guide;
  guide["caveats"][0] =
      "The intervals hold for data like these samples, on this device. Another processor's kernels "
      "can round differently.";
  guide["caveats"][1] = "Inferences ran back to back, each on another sample.";
  guide["writing_it_up"] = kWritingUpAccuracy;
  return guide;
}

}  // namespace ort_runner
