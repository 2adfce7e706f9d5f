#pragma once

#include <cstdint>
#include <list>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace ort_runner {

// An engine's own tensor or container, which only that engine can read: its address, or its number
// in another process. Inputs and outputs are of one kind, so an output can be an input as it is.
// Value() stands for none.
enum class Value : std::uintptr_t {};

class ValueOwner {
 public:
  virtual ~ValueOwner() = default;
  virtual void release(Value value) = 0;
};

// The inputs or the outputs of an inference. They lie in the arrays that a runtime takes, so that
// a run has nothing to convert.
class Values {
 public:
  // These start as none.
  Values(ValueOwner& owner, const std::vector<std::string>& names) : owner_(owner) {
    for (const std::string& name : names) add(name, Value());
  }
  Values(Values&&) = default;
  ~Values() { release(); }

  void add(const std::string& name, Value value) {
    names_.push_back(texts_.emplace_back(name).c_str());
    values_.insert(values_.end() - 1, value);
  }

  const std::vector<const char*>& names() const { return names_; }
  std::span<Value> all() { return {values_.data(), names_.size()}; }
  std::span<const Value> all() const { return {values_.data(), names_.size()}; }

  // For an engine whose values are addresses of T.
  template <class T>
  T** array() const {
    return reinterpret_cast<T**>(const_cast<Value*>(values_.data()));
  }

  void release() {
    for (Value& value : all()) {
      if (value != Value()) owner_.release(std::exchange(value, Value()));
    }
  }

 private:
  ValueOwner& owner_;
  std::list<std::string> texts_;
  std::vector<const char*> names_;
  std::vector<Value> values_{Value()};  // one to spare, since tract refuses a null array
};

}  // namespace ort_runner
