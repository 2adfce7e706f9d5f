#pragma once

#include <poll.h>

#include <exception>
#include <span>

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

// Waits until a descriptor is ready or the time is up. Throws Interrupted.
void wait_for_input(std::span<pollfd> descriptors, double timeout_s);

}  // namespace ort_runner
