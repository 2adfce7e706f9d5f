#pragma once

#include <array>

#include "inputs/sizes/size_fitter.hpp"
#include "inputs/sizes/stated_sizes.hpp"

// Raises the smallest sizes that the graph accepts to those of real work.
namespace ort_runner {

// Small sizes, and those that images, spectrograms and audio come in.
inline constexpr auto kCommonSizes = std::to_array<std::int64_t>(
    {2,   3,   4,   5,   6,   7,   8,   9,   10,   12,   14,   16,   20,   24,   28,
     32,  40,  48,  56,  64,  80,  96,  100, 112,  128,  160,  192,  224,  256,  299,
     320, 384, 400, 416, 480, 512, 640, 768, 1024, 1536, 2048, 3000, 4096, 8000, 16000});

// Each step changes the table only where the graph accepts that.
class SizeGrower {
 public:
  // `table` comes from the fitter, with the conflict that was left, and has its roles.
  // Everything must outlive it.
  SizeGrower(SizeFitter& fitter, AxisTable& table, const std::optional<Conflict>& left)
      : fitter_(fitter), table_(table), left_(left) {}

  void take_stated(const std::vector<SizeWish>& wishes);

  // The size of each role, or the nearest one that the graph accepts and that adds at most this
  // much to the tensors of an inference.
  void take_typical(double room_bytes);

  // For each variable, the size up to which it is a toy: 0 unless the graph takes a far larger one.
  std::vector<std::int64_t> largest_toys();

 private:
  using Group = std::vector<std::size_t>;

  bool is_open(std::size_t variable) const;
  std::vector<Group> open_by_role() const;
  std::optional<AxisTable> tried(const std::vector<SizeWish>& wishes, SizeOrigin origin);
  std::optional<AxisTable> tried(const Group& group, std::int64_t size);
  std::optional<AxisTable> near_typical(const Group& group);
  std::optional<AxisTable> below_typical(const Group& group);
  std::optional<AxisTable> within_room(const Group& group);
  bool has_room(const AxisTable& table);
  bool grow(const Group& group, std::optional<AxisTable> grown);
  bool take(std::optional<AxisTable> table);
  std::int64_t size_of(const Group& group) const;
  const RoleFacts& role_of(const Group& group) const;

  SizeFitter& fitter_;
  AxisTable& table_;
  const std::optional<Conflict>& left_;
  double most_bytes_ = 0;
};

}  // namespace ort_runner
