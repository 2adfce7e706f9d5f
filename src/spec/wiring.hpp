#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/members.hpp"
#include "spec/made_text.hpp"
#include "spec/model_set.hpp"

// Where each input of a loop's calls comes from. In a call, S tokens are new and P came before.
namespace ort_runner {

enum class Feed : std::uint8_t {
  kPlanned,       // the data set's input `source`, as it is
  kSlot,          // what an earlier call left in `slot`
  kTokens,        // the S new tokens
  kPositions,     // P to P + S - 1
  kMask,          // which of the tokens so far may be seen
  kPastLength,    // P
  kTotalLength,   // P + S
  kLastPosition,  // P + S - 1
  kHasPast,       // whether P is above 0
  kOne,           // such as the number of logits to keep
};

// Sizes in a wire's shape that change from call to call.
inline constexpr std::int64_t kNewTokens = -1;  // S
inline constexpr std::int64_t kAllTokens = -2;  // P + S

struct Wire {
  std::string input;
  Feed feed = Feed::kPlanned;
  std::string source;
  std::size_t slot = 0;

  // Of the feeds that the loop makes itself. Leading axes repeat the values.
  ElementType type = ElementType::kUndefined;
  Shape shape;

  // A mask's last axis is kAllTokens, or a fixed width. It is causal if the one before is
  // kNewTokens.
  double seen = 1;
  double unseen = 0;
  bool fills_from_end = false;  // of a fixed width: the newest token is always the last

  std::string reason;
};

// A stream's position, which its caller counts on.
struct Counter {
  std::int64_t first = 0;
  std::int64_t step = 1;
  std::optional<std::int64_t> last;   // the most that the model's tables allow
  std::optional<std::int64_t> again;  // what follows that; none if the stream must start over
};

// A count whose value sets how much of a cache is read.
struct FillCount {
  std::int64_t calls = 0;  // after which the work no longer grows
  double full = 0;         // its value then
};

// A tensor that one call leaves for later ones: a state, a counter, or an encoder's output.
struct Slot {
  ElementType type = ElementType::kUndefined;
  std::optional<Shape> zeros;  // what is read before a call has written; none where that cannot be
  std::optional<std::size_t> growing_axis;  // 0 in `zeros`, unless the model needs some past
  bool is_state = true;
  // One tensor, as long as the whole generation on its growing axis, is both input and output.
  bool is_shared = false;
  bool has_no_bound = false;           // it grows, and no part of it is ever dropped
  std::optional<std::int64_t> bound;   // the length at which a stream's cache stops growing
  std::optional<std::int64_t> window;  // of attention that evicts from a buffer of a fixed size
  std::optional<Counter> counter;
  std::optional<FillCount> fill_count;
};

struct Tap {
  std::string output;
  std::size_t slot = 0;
  bool is_first_only = false;  // as a cross-attention cache: later calls' values are not asked for
};

struct WiredStage {
  StageRole role = StageRole::kWhole;
  std::vector<Wire> inputs;
  std::vector<Tap> taps;
  std::optional<std::string> logits;  // its last axis is the vocabulary, and its last row counts
};

struct StatePair {
  FIELD(std::string, output, "The output.");
  FIELD(std::string, input, "The input that gets it in the next call.");
  FIELD(std::string, reason, "How the two were paired.");
};

struct Wiring {
  std::vector<WiredStage> stages;  // as in the ModelSet
  std::vector<Slot> slots;
  std::vector<StatePair> states;
  std::int64_t calls_to_fill = 0;  // after which a stream's caches have reached their bounds

  // For a generation. Each data set has the decoder's first tokens as the input `prompt`, with any
  // shape and integer type. Where an encoder takes tokens too, `counted` is its input instead.
  std::string prompt;
  std::string counted;
  std::int64_t new_tokens = 0;                  // 0 for a stream, and for scoring
  std::optional<std::int64_t> tokens_per_call;  // where a fixed axis cuts the prompt into pieces
  std::optional<Stated<std::int64_t>> context;
  Precision precision = Precision::kFull;  // the lowest that the calls may compute in
  FreeRun free_run;                        // by which its answers are judged
  TextOfTokens text_of_tokens;             // empty without a tokeniser, and in a worker
};

}  // namespace ort_runner
