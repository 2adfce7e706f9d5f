#include "worker/tapped_session.hpp"

#include "model/editing/taps.hpp"
#include "worker/steps/slots.hpp"

namespace ort_runner {

void TappedSession::run(const Values& inputs, Values& outputs) {
  Borrower borrower;
  Values wider(borrower, {});
  const std::size_t count = outputs.all().size();
  for (std::size_t i = 0; i < count; ++i) wider.add(outputs.names()[i], outputs.all()[i]);
  wider.add(kTapOutput, Value());
  session_->run(inputs, wider);
  std::ranges::copy(wider.all().first(count), outputs.all().begin());
  Values taps(engine_, {});
  taps.add(kTapOutput, wider.all().back());
  engine_.copy_tensors(kTapOutput, taps.all().front(), taps_);
}

}  // namespace ort_runner
