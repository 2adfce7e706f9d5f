#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

namespace ort_runner {

// Every object of tract's C API is opaque, and has a call that frees it and nulls the pointer.
struct TractObject;

struct TractRelease {
  int (*release)(TractObject**) = nullptr;

  void operator()(TractObject* object) const { release(&object); }
};

using TractHandle = std::unique_ptr<TractObject, TractRelease>;

// The calls in use, by their names in 0.23 without "tract_". They return 0 for success.
struct TractApi {
  using In = TractObject*;
  using Out = TractObject**;
  using Size = std::size_t;

  const char* (*version)();
  const char* (*get_last_error)();
  void (*free_cstring)(char*);
  int (*onnx_create)(Out);
  int (*onnx_load)(In, const char*, Out);
  int (*onnx_load_with_options)(In, const char*, const char*, Out);  // may be null
  int (*onnx_load_buffer)(In, const char*, std::size_t, Out);        // may be null
  int (*onnx_destroy)(Out);
  int (*inference_model_input_count)(In, Size*);
  int (*inference_model_output_count)(In, Size*);
  int (*inference_model_input_name)(In, Size, char**);
  int (*inference_model_set_input_fact)(In, Size, In);
  int (*inference_model_set_output_fact)(In, Size, In);
  int (*inference_model_into_model)(Out, Out);
  int (*inference_model_destroy)(Out);
  int (*inference_fact_parse)(In, const char*, Out);
  int (*inference_fact_destroy)(Out);
  int (*model_into_runnable)(Out, Out);
  int (*runnable_run)(In, Out, Out);
  int (*runnable_release)(Out);
  int (*tensor_from_bytes)(int, Size, const Size*, const void*, Out);
  int (*tensor_as_bytes)(In, int*, Size*, const Size**, const void**);
  int (*tensor_convert_to)(In, int, Out);  // may be null
  int (*tensor_destroy)(Out);
};

// libtract.so, opened with dlopen and never closed.
class TractLibrary {
 public:
  // Without a path, the library beside this program.
  explicit TractLibrary(const std::optional<std::string>& given_path);

  const TractApi* operator->() const { return &api_; }
  const std::string& path() const { return path_; }
  bool has_old_names() const { return has_old_names_; }

  // Throws tract's last error as an Error.
  void check(int result) const {
    if (result != 0) fail();
  }

  // Calls a function whose last argument receives an object for the caller to release.
  template <class Function, class... Args>
  TractHandle create(int (*release)(TractObject**), Function function, Args... args) const {
    TractObject* object = nullptr;
    check(function(args..., &object));
    return {object, {release}};
  }

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  TractApi api_{};
  bool has_old_names_ = false;
};

}  // namespace ort_runner
