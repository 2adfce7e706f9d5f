#pragma once

#include <exception>
#include <initializer_list>

#include "core/clock.hpp"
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
// none of them can cut a report short. On Windows, Ctrl-C and Ctrl-Break count as the first, and
// closing the console as the last.
void defer_interrupts();

// Whether one has arrived, delivered or not.
bool is_interrupted();

// Waits until a source that is open can be read, or the time is up. Returns whether the first
// one can. Throws Interrupted.
bool wait_for_input(std::initializer_list<const Descriptor*> sources, double timeout_s);

// As exactly as the system allows. No interrupt ends it.
void pause_until(Clock::time_point time);

}  // namespace ort_runner
