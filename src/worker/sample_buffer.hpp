#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "platform/file.hpp"

namespace ort_runner {

// What a slot has the time of. The parts of a sample come before the whole; see SampleParts.
enum class Part : std::uint8_t { kWhole, kToken, kModelOnPrompt, kModelOnSteps };

// Durations in memory that the worker and its parent share. Recording one costs no system call,
// the parent sees progress without disturbing the worker, and they survive the worker's death.
// Each inference has slots of its own, so several threads need no lock.
class SampleBuffer {
 public:
  // As many as fit in 1 MiB. A limit on the size of files holds for this memory too.
  static constexpr std::size_t kCapacity = 43'690;

  static SampleBuffer create() { return SampleBuffer(Descriptor()); }
  explicit SampleBuffer(Descriptor memory) : memory_(kCapacity * sizeof(Slot), std::move(memory)) {}

  const Descriptor& descriptor() const { return memory_.descriptor(); }

  // `delay_ns` is how long after its scheduled time the inference started, and `set` the index of
  // the data set that it ran on.
  void put(std::size_t slot, std::int64_t duration_ns, std::int64_t delay_ns, std::size_t set,
           std::uint32_t audio_samples = 0) {
    slots_[slot].delay_ns = delay_ns;
    slots_[slot].set_and_part = static_cast<std::uint32_t>(set);
    slots_[slot].audio_samples = audio_samples;
    publish(slot, duration_ns);
  }

  void put_part(std::size_t slot, Part part, std::int64_t duration_ns) {
    slots_[slot].set_and_part = static_cast<std::uint32_t>(part) << kSetBits;
    publish(slot, duration_ns);
  }

  // How many slots are filled without a gap. `known` of them were before.
  std::size_t filled(std::size_t known = 0) const {
    while (known < kCapacity && duration_ns(known) != 0) ++known;
    return known;
  }

  std::int64_t duration_ns(std::size_t slot) const {
    return slots_[slot].duration_ns.load(std::memory_order_acquire);
  }
  std::int64_t delay_ns(std::size_t slot) const { return slots_[slot].delay_ns; }
  std::size_t set(std::size_t slot) const { return slots_[slot].set_and_part % (1U << kSetBits); }
  Part part(std::size_t slot) const {
    return static_cast<Part>(slots_[slot].set_and_part >> kSetBits);
  }
  std::uint32_t audio_samples(std::size_t slot) const { return slots_[slot].audio_samples; }

  // Brings every page into memory. The slots must be empty.
  void touch() {
    for (std::size_t slot = 0; slot < kCapacity; ++slot) slots_[slot].duration_ns = 0;
  }

  void clear() {
    for (std::size_t slot = filled(); slot-- > 0;) slots_[slot].duration_ns = 0;
  }

 private:
  static constexpr unsigned kSetBits = 24;

  void publish(std::size_t slot, std::int64_t duration_ns) {
    slots_[slot].duration_ns.store(std::max<std::int64_t>(duration_ns, 1),
                                   std::memory_order_release);
  }

  // engine/python/python_host.py writes this layout too.
  struct Slot {
    std::atomic<std::int64_t> duration_ns;  // 0 while the slot is empty
    std::int64_t delay_ns;
    std::uint32_t set_and_part;
    std::uint32_t audio_samples;  // which Python leaves at 0
  };

  SharedMemory memory_;
  Slot* slots_ = static_cast<Slot*>(memory_.address());
};

}  // namespace ort_runner
