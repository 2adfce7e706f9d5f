#pragma once

#include <map>
#include <optional>

#include "rules/facts.hpp"
#include "rules/loop/flow.hpp"

// The operators that carry a tensor on to its next version.
namespace ort_runner {

// From the least telling to the most.
enum class Carry : std::uint8_t {
  kCopied,      // only moved
  kScaled,      // multiplied, with nothing added yet
  kRewritten,   // a part is replaced by something that was computed from it
  kSummed,      // something is added to it
  kDecayed,     // ...after it was multiplied
  kCounted,     // a step that is the same for any data is added to it
  kLooped,      // a Loop starts from it
  kSpliced,     // other data is joined to it, or written into it
  kOperatorOwn  // an operator takes it as its own state
};

// How a value was made of the one where a walk began.
struct Trail {
  Carry carry = Carry::kCopied;
  Operand at;                  // where it became that
  Quantity length;             // of the axis along which it is lengthened, if it is
  bool is_lengthened = false;  // by a Concat or by attention
  bool is_cut = false;         // only a part of it was taken, before or after
  bool keeps_head = false;     // the cut, after it was lengthened, is of its oldest part
  bool keeps_less = false;     // that cut keeps fewer than `length`, so the result is shorter
};

// The values that are later versions of `start`.
std::map<ValueId, Trail> follow_carriers(const Flow& flow, const std::vector<Facts>& facts,
                                         ValueId start);

// Where each value is first multiplied with other data, as keys and values are, or convolved. Two
// exports of one network have these places in one order.
class FirstProducts {
 public:
  FirstProducts(const Flow& flow, const std::vector<Facts>& facts);

  std::optional<Operand> after(ValueId value) const { return places_[value]; }

  // Whether that place is attention, and not a convolution.
  bool is_attended(ValueId value) const;

  // Of the nearest value that an output was moved from.
  std::optional<Operand> behind(ValueId output) const;

 private:
  const Flow& flow_;
  std::vector<std::optional<Operand>> places_;
};

}  // namespace ort_runner
