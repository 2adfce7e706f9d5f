#include "engine/ort/ort_library.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>

#include "core/error.hpp"
#include "core/text.hpp"
#include "platform/file.hpp"
#include "platform/shared_library.hpp"

namespace ort_runner {
namespace {

static_assert(ORT_API_VERSION >= 24, "building needs the headers of ONNX Runtime 1.24 or later");

constexpr const char* kFileName = "libonnxruntime.so";
constexpr unsigned kOldestApi = 15;

// Release 1.N has API version N. Probing for it instead would make the library print errors.
unsigned api_version_of(std::string_view version) {
  const auto parts = split(version, '.');
  const std::uint64_t major = leading_number(parts.front()).value_or(0);
  if (major != 1 || parts.size() < 2) return major > 1 ? ORT_API_VERSION : 0;
  return std::min<std::uint64_t>(leading_number(parts[1]).value_or(0), ORT_API_VERSION);
}

}  // namespace

OrtLibrary::OrtLibrary(const std::optional<std::string>& given_path)
    : path_(given_path ? std::filesystem::absolute(*given_path)
                       : own_executable().parent_path() / kFileName) {
  const auto unusable = [&](std::string_view problem) {
    return run_failed("the ONNX Runtime library '{}' ({}) {}. {} a {} of version 1.{} or later.",
                      path_, given_path ? "from --ort-dylib" : "looked for beside the program",
                      problem, given_path ? "Give" : "Put there, or name with --ort-dylib,",
                      kFileName, kOldestApi);
  };
  if (const auto problem = library_problem(path_)) throw unusable(*problem);

  // Official builds report to Microsoft from the moment they are loaded.
  ::setenv("ORT_DISABLE_TELEMETRY", "1", 1);
  handle_ = ::dlopen(path_.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle_ == nullptr) {
    const std::string_view reason = ::dlerror();
    const char* hint = contains(reason, "GLIBC")
                           ? ". This system is too old for it; 1.16 needs only glibc 2.17"
                           : "";
    throw unusable(fmt::format("cannot be loaded: {}{}", reason, hint));
  }
  const auto get_base = reinterpret_cast<decltype(&OrtGetApiBase)>(symbol("OrtGetApiBase"));
  if (get_base == nullptr) throw unusable("is not ONNX Runtime: it has no OrtGetApiBase");

  version_ = get_base()->GetVersionString();
  api_version_ = api_version_of(version_);
  if (api_version_ < kOldestApi) throw unusable(fmt::format("is too old: version {}", version_));
  api_ = get_base()->GetApi(api_version_);
  if (api_ == nullptr) throw unusable(fmt::format("refuses API version {}", api_version_));
}

void* OrtLibrary::symbol(const char* name) const { return ::dlsym(handle_, name); }

void OrtLibrary::fail(OrtStatus* status) const {
  const OrtHandle<OrtStatus> owned(status, api_->ReleaseStatus);
  throw run_failed("{}", trim(api_->GetErrorMessage(status)));
}

}  // namespace ort_runner
