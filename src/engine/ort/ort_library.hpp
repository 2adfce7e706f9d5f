#pragma once

#include <onnxruntime_c_api.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "engine/runtime_library.hpp"

namespace ort_runner {

template <class T>
using OrtHandle = std::unique_ptr<T, void (*)(T*)>;

// Its c_str() is a path as the runtime takes one: UTF-16 on Windows.
inline std::filesystem::path ort_path(const std::string& path) {
  return std::filesystem::path(path).make_preferred();
}

class OrtLibrary : public RuntimeLibrary {
 public:
  explicit OrtLibrary(const std::optional<std::string>& given_path);

  const OrtApi* operator->() const { return api_; }
  const std::string& version() const { return version_; }

  // Entries newer than the library lie past the end of its table, so ask before calling one.
  bool has_api(unsigned version) const { return api_version_ >= version; }

  // Throws the status's message as an Error.
  void check(OrtStatus* status) const {
    if (status != nullptr) fail(status);
  }

  // Calls a function whose last argument receives an object for the caller to release.
  template <class T, class Function, class... Args>
  OrtHandle<T> create(void (*release)(T*), Function function, Args... args) const {
    T* object = nullptr;
    check(function(args..., &object));
    return {object, release};
  }

 private:
  [[noreturn]] void fail(OrtStatus* status) const;

  std::string version_;
  unsigned api_version_ = 0;
  const OrtApi* api_ = nullptr;
};

}  // namespace ort_runner
