#pragma once

#include <functional>
#include <span>
#include <string>

#include "core/tensor.hpp"

namespace ort_runner {

class NpzWriter {
 public:
  virtual ~NpzWriter() = default;

  virtual void add(const std::string& name, const Tensor& tensor) = 0;

  // One array of `count` tensors along a new first axis, which are asked for one at a time. There
  // is at least one, and they hold numbers of one type and shape.
  virtual void add_stack(const std::string& name, std::size_t count,
                         const std::function<Tensor(std::size_t)>& tensor_at) = 0;
};

// Writes an archive that numpy.load opens, whole or not at all.
void write_npz(const std::string& path, const std::function<void(NpzWriter&)>& fill);

// The parts of a container are named "x/0", "x/keys" and "x/values".
void write_npz(const std::string& path, std::span<const NamedTensor> tensors);

}  // namespace ort_runner
