#include "engine/ort/ort_library.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace ort_runner {
namespace {

static_assert(ORT_API_VERSION >= 24, "building needs the headers of ONNX Runtime 1.24 or later");

constexpr RuntimeLibrary::Kind kOnnxRuntime{
    "ONNX Runtime", "onnxruntime", "--ort-dylib", "1.15 or later",
    ". This system is too old for it; 1.16 needs only glibc 2.17"};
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
    : RuntimeLibrary(kOnnxRuntime, given_path) {
  const decltype(&OrtGetApiBase) get_base = symbol("OrtGetApiBase");
  if (get_base == nullptr) throw unusable("is not ONNX Runtime: it has no OrtGetApiBase");

  version_ = get_base()->GetVersionString();
  api_version_ = api_version_of(version_);
  if (api_version_ < kOldestApi) throw unusable(fmt::format("is too old: version {}", version_));
  api_ = get_base()->GetApi(api_version_);
  if (api_ == nullptr) throw unusable(fmt::format("refuses API version {}", api_version_));
}

void OrtLibrary::fail(OrtStatus* status) const {
  const OrtHandle<OrtStatus> owned(status, api_->ReleaseStatus);
  throw run_failed("{}", trim(api_->GetErrorMessage(status)));
}

}  // namespace ort_runner
