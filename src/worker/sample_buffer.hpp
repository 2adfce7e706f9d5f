#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#include "system/file.hpp"

namespace ort_runner {

// Durations in memory that the worker and its parent share. Recording one costs no system call,
// the parent sees progress without disturbing the worker, and they survive the worker's death.
class SampleBuffer {
 public:
  static constexpr std::uint32_t kCapacity = 1U << 16;

  static SampleBuffer create();
  explicit SampleBuffer(Descriptor memory);
  SampleBuffer(const SampleBuffer&) = delete;
  SampleBuffer& operator=(const SampleBuffer&) = delete;
  ~SampleBuffer();

  int descriptor() const { return memory_.get(); }

  void clear() { shared_->size.store(0, std::memory_order_release); }

  void push(std::int64_t nanoseconds) {
    const std::uint32_t size = shared_->size.load(std::memory_order_relaxed);
    shared_->nanoseconds[size] = nanoseconds;
    shared_->size.store(size + 1, std::memory_order_release);
  }

  std::span<const std::int64_t> nanoseconds() const {
    return std::span(shared_->nanoseconds)
        .first(std::min(shared_->size.load(std::memory_order_acquire), kCapacity));
  }

 private:
  // engine/python_host.py writes this layout too.
  struct Shared {
    std::atomic<std::uint32_t> size;
    alignas(8) std::array<std::int64_t, kCapacity> nanoseconds;
  };

  Descriptor memory_;
  Shared* shared_;
};

}  // namespace ort_runner
