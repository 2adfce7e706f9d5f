#include "engine/tract/tract_library.hpp"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "platform/file.hpp"
#include "platform/shared_library.hpp"

namespace ort_runner {
namespace {

constexpr const char* kTractFileName = "libtract.so";

// Returns the name of a call that is needed and missing, if there is one.
std::optional<std::string> find_calls(void* library, TractApi& api) {
  const auto find = [&]<class Call>(Call& call, const std::string& name) {
    call = reinterpret_cast<Call>(::dlsym(library, ("tract_" + name).c_str()));
    return call != nullptr;
  };
  std::optional<std::string> missing;
  const auto need = [&](auto& call, const char* name, const char* before_0_23 = nullptr) {
    if (find(call, name) || (before_0_23 != nullptr && find(call, before_0_23))) return;
    if (!missing) missing = name;
  };
  need(api.version, "version");
  need(api.get_last_error, "get_last_error");
  need(api.free_cstring, "free_cstring");
  need(api.onnx_create, "onnx_create");
  need(api.onnx_load, "onnx_load", "onnx_model_for_path");
  find(api.onnx_load_with_options, "onnx_load_with_options");
  find(api.onnx_load_buffer, "onnx_load_buffer");
  need(api.onnx_destroy, "onnx_destroy");
  need(api.inference_model_input_count, "inference_model_input_count");
  need(api.inference_model_output_count, "inference_model_output_count");
  need(api.inference_model_input_name, "inference_model_input_name");
  need(api.inference_model_set_input_fact, "inference_model_set_input_fact");
  need(api.inference_model_set_output_fact, "inference_model_set_output_fact");
  // Before 0.23, model_into_runnable does not optimise, so this step must.
  need(api.inference_model_into_model, "inference_model_into_model",
       "inference_model_into_optimized");
  need(api.inference_model_destroy, "inference_model_destroy");
  need(api.inference_fact_parse, "inference_fact_parse");
  need(api.inference_fact_destroy, "inference_fact_destroy");
  need(api.model_into_runnable, "model_into_runnable");
  need(api.runnable_run, "runnable_run");
  need(api.runnable_release, "runnable_release");
  need(api.tensor_from_bytes, "tensor_from_bytes", "value_from_bytes");
  need(api.tensor_as_bytes, "tensor_as_bytes", "value_as_bytes");
  find(api.tensor_convert_to, "tensor_convert_to");
  need(api.tensor_destroy, "tensor_destroy", "value_destroy");
  return missing;
}

}  // namespace

TractLibrary::TractLibrary(const std::optional<std::string>& given_path)
    : path_(given_path ? std::filesystem::absolute(*given_path)
                       : own_executable().parent_path() / kTractFileName) {
  const auto unusable = [&](std::string_view problem) {
    return run_failed(
        "the tract library '{}' ({}) {}. {} a {} of version 0.21 or later, as the "
        "crate tract-ffi builds it.",
        path_, given_path ? "from --tract-dylib" : "looked for beside the program", problem,
        given_path ? "Give" : "Put there, or name with --tract-dylib,", kTractFileName);
  };
  if (const auto problem = library_problem(path_)) throw unusable(*problem);
  void* library = ::dlopen(path_.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw unusable(fmt::format("cannot be loaded: {}", ::dlerror()));
  if (const auto missing = find_calls(library, api_)) {
    throw unusable(fmt::format("is not a tract that can be used: it has no tract_{}", *missing));
  }
  has_old_names_ = ::dlsym(library, "tract_onnx_load") == nullptr;
}

// tract lists a chain of causes, one a line; a table of cases has room for one line.
void TractLibrary::fail() const {
  const char* text = api_.get_last_error();
  std::vector<std::string_view> causes;
  for (std::string_view line : split(text != nullptr ? text : "no reason given", '\n')) {
    line = trim(line);
    if (line == "Stack backtrace:") break;
    if (const auto end = line.find_first_not_of("0123456789");
        end > 0 && end != std::string_view::npos && line[end] == ':') {
      line = trim(line.substr(end + 1));
    }
    if (!line.empty() && line != "Caused by:") causes.push_back(line);
  }
  throw run_failed("{}", fmt::join(causes, ": "));
}

}  // namespace ort_runner
