#pragma once

#include <onnxruntime_c_api.h>

#include <memory>
#include <optional>
#include <string>

namespace ort_runner {

template <class T>
using OrtHandle = std::unique_ptr<T, void (*)(T*)>;

// libonnxruntime.so, opened with dlopen. It is never closed: its exit handlers race its threads.
class OrtLibrary {
 public:
  // Without a path, the library beside this program.
  explicit OrtLibrary(const std::optional<std::string>& given_path);

  const OrtApi* operator->() const { return api_; }
  const std::string& path() const { return path_; }
  const std::string& version() const { return version_; }

  // Entries newer than the library lie past the end of its table, so ask before calling one.
  bool has_api(unsigned version) const { return api_version_ >= version; }

  // Null if the library does not export it.
  void* symbol(const char* name) const;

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

  std::string path_;
  std::string version_;
  unsigned api_version_ = 0;
  void* handle_ = nullptr;
  const OrtApi* api_ = nullptr;
};

}  // namespace ort_runner
