#include <sched.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "core/clock.hpp"
#include "core/text.hpp"
#include "platform/file.hpp"
#include "platform/machine/cpus.hpp"

namespace ort_runner {
namespace {

// Two threads pass one cache line back and forth. An odd count is the second thread's turn.
class Rally {
 public:
  void serve(int cpu) {
    constexpr int kRounds = 9;
    constexpr int kTrips = 100;
    keep_to(cpu);
    for (int round = 0, count = 0; round < kRounds; ++round) {
      const auto start = Clock::now();
      for (int trip = 0; trip < kTrips; ++trip, count += 2) {
        count_ = count + 1;
        if (!wait_for(count + 2)) return;
      }
      trips_ms_.push_back(seconds_since(start) * 1000 / kTrips);
    }
    count_ = kOver;
  }

  void answer(int cpu) {
    keep_to(cpu);
    for (int count = 1; wait_for(count); count += 2) count_ = count + 1;
  }

  // Empty if a thread did not get its CPU in time.
  std::optional<double> median_ms() {
    if (count_ != kOver) return std::nullopt;
    std::ranges::sort(trips_ms_);
    return trips_ms_.at(trips_ms_.size() / 2);
  }

 private:
  static constexpr int kOver = -1;

  static void keep_to(int cpu) {
    cpu_set_t mask;
    CPU_ZERO(&mask);
    CPU_SET(cpu, &mask);
    ::sched_setaffinity(0, sizeof mask, &mask);
  }

  bool wait_for(int count) const {
    constexpr double kPatienceSeconds = 0.005;
    constexpr unsigned kSpinsPerLook = 4096;
    for (unsigned spins = 1; count_ != count; ++spins) {
      if (spins % kSpinsPerLook == 0 &&
          (count_ == kOver || seconds_since(start_) > kPatienceSeconds))
        return false;
    }
    return true;
  }

  std::atomic<int> count_ = 0;
  Clock::time_point start_ = Clock::now();
  std::vector<double> trips_ms_;
};

}  // namespace

std::optional<double> virtual_core_distance_ms(const CpuSet& cpus) {
  static const bool kIsVirtual = contains(read_text("/proc/cpuinfo").value_or(""), " hypervisor");
  if (!kIsVirtual || cpus.size() < 2) return std::nullopt;
  constexpr std::size_t kMostPartners = 4;
  const std::size_t partners = std::min(cpus.size() - 1, kMostPartners);
  double sum = 0;
  for (std::size_t i = 1; i <= partners; ++i) {
    Rally rally;
    std::thread second([&] { rally.answer(cpus[i * (cpus.size() - 1) / partners]); });
    std::thread([&] { rally.serve(cpus.front()); }).join();
    second.join();
    const auto ms = rally.median_ms();
    if (!ms) return std::nullopt;
    sum += *ms;
  }
  return sum / static_cast<double>(partners);
}

}  // namespace ort_runner
