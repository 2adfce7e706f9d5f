#pragma once

#include <gmock/gmock.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/signature.hpp"

namespace ort_runner::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// The message of what `action` throws, or "" if it does not.
template <class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "";
}

template <class T>
std::vector<T> elements(const Tensor& tensor) {
  std::vector<T> values(tensor.bytes().size() / sizeof(T));
  std::ranges::copy(tensor.bytes(), reinterpret_cast<char*>(values.data()));
  return values;
}

template <class T>
std::string bytes_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

inline ValueInfo tensor_input(std::string name, ElementType type, std::vector<Axis> axes) {
  return {std::move(name), {ValueKind::kTensor, type, std::move(axes)}};
}

inline Axis named(std::string name) { return {kOpenSize, std::move(name)}; }

// A few random changes of the kinds that damage files.
inline std::string mutate(std::string bytes, std::mt19937& random) {
  for (unsigned edits = 1 + (random() % 3); edits > 0 && !bytes.empty(); --edits) {
    const std::size_t at = random() % bytes.size();
    switch (random() % 5) {
      case 0: bytes.resize(at); break;
      case 1: bytes.erase(at, 1 + (random() % 8)); break;
      case 2: bytes.replace(at, 4, 4, '\xff'); break;
      case 3: bytes.insert(at, 1, static_cast<char>(random())); break;
      default: bytes[at] = static_cast<char>(random());
    }
  }
  return bytes;
}

class TemporaryFolder {
 public:
  TemporaryFolder() { std::filesystem::create_directories(path_); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

  std::string write(const std::string& name, std::string_view contents) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << contents;
    return (path_ / name).string();
  }

 private:
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / fmt::format("ort_runner-{}", std::random_device()());
};

}  // namespace ort_runner::test
