#pragma once

#include "engine/engine.hpp"

namespace ort_runner {

// Asks each run of a tapped model for its taps too, and sets them aside. So any step can call it.
class TappedSession final : public Session {
 public:
  TappedSession(Engine& engine, std::unique_ptr<Session> session, std::vector<NamedTensor>& taps)
      : engine_(engine), session_(std::move(session)), taps_(taps) {}

  void run(const Values& inputs, Values& outputs) override;
  std::string end_profile() override { return session_->end_profile(); }

 private:
  Engine& engine_;
  std::unique_ptr<Session> session_;
  std::vector<NamedTensor>& taps_;
};

}  // namespace ort_runner
