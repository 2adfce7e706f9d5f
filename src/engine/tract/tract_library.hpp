#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "engine/runtime_library.hpp"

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

  // Null if the library lacks it.
  Symbol find(const std::string& name) const { return library.symbol("tract_" + name); }
  Symbol need(const char* name, const char* before_0_23 = nullptr) const;

  const RuntimeLibrary& library;
  const char* (*version)() = need("version");
  const char* (*get_last_error)() = need("get_last_error");
  void (*free_cstring)(char*) = need("free_cstring");
  int (*onnx_create)(Out) = need("onnx_create");
  int (*onnx_load)(In, const char*, Out) = need("onnx_load", "onnx_model_for_path");
  int (*onnx_load_with_options)(In, const char*, const char*, Out) = find("onnx_load_with_options");
  int (*onnx_load_buffer)(In, const char*, std::size_t, Out) = find("onnx_load_buffer");
  int (*onnx_destroy)(Out) = need("onnx_destroy");
  int (*inference_model_input_count)(In, Size*) = need("inference_model_input_count");
  int (*inference_model_output_count)(In, Size*) = need("inference_model_output_count");
  int (*inference_model_input_name)(In, Size, char**) = need("inference_model_input_name");
  int (*inference_model_set_input_fact)(In, Size, In) = need("inference_model_set_input_fact");
  int (*inference_model_set_output_fact)(In, Size, In) = need("inference_model_set_output_fact");
  // Before 0.23, model_into_runnable does not optimise, so this step must.
  int (*inference_model_into_model)(Out, Out) = need("inference_model_into_model",
                                                     "inference_model_into_optimized");
  int (*inference_model_destroy)(Out) = need("inference_model_destroy");
  int (*inference_fact_parse)(In, const char*, Out) = need("inference_fact_parse");
  int (*inference_fact_destroy)(Out) = need("inference_fact_destroy");
  int (*model_into_runnable)(Out, Out) = need("model_into_runnable");
  int (*runnable_run)(In, Out, Out) = need("runnable_run");
  int (*runnable_release)(Out) = need("runnable_release");
  int (*tensor_from_bytes)(int, Size, const Size*, const void*, Out) = need("tensor_from_bytes",
                                                                            "value_from_bytes");
  int (*tensor_as_bytes)(In, int*, Size*, const Size**, const void**) = need("tensor_as_bytes",
                                                                             "value_as_bytes");
  int (*tensor_convert_to)(In, int, Out) = find("tensor_convert_to");
  int (*tensor_destroy)(Out) = need("tensor_destroy", "value_destroy");
};

class TractLibrary : public RuntimeLibrary {
 public:
  explicit TractLibrary(const std::optional<std::string>& given_path);

  const TractApi* operator->() const { return &api_; }
  bool has_old_names() const { return api_.find("onnx_load").address == nullptr; }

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

  TractApi api_{*this};
};

}  // namespace ort_runner
