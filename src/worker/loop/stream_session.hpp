#pragma once

#include "worker/loop/slots.hpp"

namespace ort_runner {

// A model whose state outputs are the next call's inputs. They change hands outside the timer.
class StreamSession final : public Session {
 public:
  StreamSession(Engine& engine, Wiring wiring, std::unique_ptr<Session> model);

  // The next call starts from zeros.
  void rewind() { is_at_start_ = true; }

  void bind(const Values& inputs, Values& outputs) override;
  void run(const Values& /*inputs*/, Values& outputs) override { model_->run(*fed_, outputs); }
  std::optional<ArenaUse> arena_use() const override { return model_->arena_use(); }
  std::string end_profile() override { return model_->end_profile(); }

 private:
  Wiring wiring_;
  std::unique_ptr<Session> model_;
  Slots slots_;
  Borrower borrower_;
  std::optional<Values> fed_;
  bool is_at_start_ = true;
};

// The sets with their states, in the model's order and with no data, for an engine that optimises
// for their shapes.
std::vector<DataSet> shapes_of_calls(const Wiring& wiring, std::span<const DataSet> sets);

}  // namespace ort_runner
