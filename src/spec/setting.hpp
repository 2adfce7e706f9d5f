#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>

#include "core/members.hpp"

namespace ort_runner {

enum Command : std::uint8_t {
  kRun = 1,
  kCompare = 2,
  kTune = 4,
  kShow = 8,
  kAccuracy = 16,
  kSuite = 32,
  kHistory = 64,
  kOptimize = 128,
  kEveryCommand = 255,
};

// Those that have a report of their own to judge.
inline constexpr int kGated = kEveryCommand & ~kHistory;

// Those that call the model on a schedule, rather than once for each sample.
inline constexpr int kScheduled = kRun | kCompare | kTune | kOptimize;

// In the order of --help.
// clang-format off
enum class Group : std::uint8_t { kSuite, kOptimize, kAccuracy, kComparing, kModel, kInputs, kData, kLoop, kLength, kCalling,
                                  kDiagnosis, kGates, kSession, kProvider, kEngine, kOutput };
// clang-format on

enum class Effect : std::uint8_t {
  kWork,  // changes what an inference does, so a suggested command repeats it
  kPace,  // may change the speed, so a comparison lists it where it differs
  kNone,
};

// What ort_device must do about the value. kCase, kVariation and kSuite hold further flags. A path
// of kForHelper stays on the host, unless it turns out to hold tensors.
// clang-format off
enum class FileRole : std::uint8_t { kNone, kModel, kRead, kNamedRead, kReadIfFile, kWritten,
                                     kOutputDir, kCase, kVariation, kSuite, kForHelper };
// clang-format on

enum class Support : std::uint8_t { kTaken, kIgnored, kRefused };

// One row of the table in case.hpp and options.hpp. The flag and its parser, --help, --vary, the
// report's config and the message to a worker all follow from it. setting_texts.cpp has its words.
struct Setting {
  std::string_view member;
  Group group;
  // As --help shows it; empty for a switch. For a number it also chooses the parser: SECONDS,
  // PERCENT, HZ, TIME, SIZE, DB, or else a plain one. For text, "a|b" lists the choices.
  std::string value;
  // Both follow from the member: `load_timeout_s` has --load-timeout and `load_timeout_ms`. The
  // flag "-" stands for none.
  std::string flag;
  std::string key;
  std::string_view opposite;  // a second flag, which turns a switch off
  std::int64_t least = 0;
  std::int64_t most = std::numeric_limits<std::int64_t>::max();
  bool is_above_zero = false;
  bool splits_at_last_sign = false;  // of NAME=VALUE, where only the name can hold a "="
  bool takes_several = false;        // entries in one value, with commas between them
  std::string_view unset;            // what the report has for the default, as JSON
  Effect effect = Effect::kWork;
  FileRole file = FileRole::kNone;
  Support elsewhere = Support::kTaken;  // by an engine that is not ONNX Runtime
  std::string_view harmless;            // values that such an engine ignores without a word
  int commands = kScheduled | kAccuracy;
  bool is_for_all_cases = false;
  bool is_refused_by_tune = false;  // and by optimize
  bool is_untimed = false;          // the command then measures nothing
  std::string_view config_entry;    // the runtime's key, if that is all that an on|off sets
  // What tune prints for C++, Python and Java. {0} is the value, and {1} the same in capitals.
  std::array<std::string_view, 3> code;
};

struct SettingText {
  std::string_view key;
  std::string_view help;
  std::string_view meaning;  // in the report's field guide
};

#define SETTING(type, name, initial, in_group, shown_as, ...) \
  DESCRIBED_MEMBER(                                           \
      type, name, initial,                                    \
      Setting{.member = #name, .group = Group::in_group, .value = (shown_as), __VA_ARGS__})

// A struct with further rows.
#define SETTINGS(type, name) DESCRIBED_MEMBER(type, name, {}, nullptr)

template <class Name = std::identity>
std::string choices_of(const auto& items, Name name = {}) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : "|") += std::invoke(name, item);
  return text;
}

}  // namespace ort_runner
