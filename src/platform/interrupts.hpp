#pragma once

#include <exception>
#include <initializer_list>

#include "platform/file.hpp"

namespace ort_runner {

class Interrupted : public std::exception {
 public:
  explicit Interrupted(int signal) : signal_(signal) {}

  int signal() const { return signal_; }
  const char* what() const noexcept override;

 private:
  int signal_;
};

// From here on SIGINT, SIGTERM and SIGHUP are held back except inside wait_for_input(), so that
// none of them can cut a report short.
void defer_interrupts();

// Whether one has arrived, delivered or not.
bool is_interrupted();

// Waits until a source that is open can be read, or the time is up. Returns whether the first
// one can. Throws Interrupted.
bool wait_for_input(std::initializer_list<const Descriptor*> sources, double timeout_s);

}  // namespace ort_runner
