// Stands in front of the runtime that SPIED_RUNTIME names, and prints what it is asked to do.
//
// It also claims Android's and Apple's providers. Under the name libneuralnetworks.so it lists a
// driver for each digit of NNAPI_DEVICE_TYPES.
#include <dlfcn.h>
#include <onnxruntime_c_api.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

const OrtApi* real = nullptr;
OrtLoggingFunction logger = nullptr;
std::atomic<bool> is_running = false;

void spy_on_log(void* self, OrtLoggingLevel level, const char* category, const char* id,
                const char* place, const char* message) {
  if (is_running) std::fprintf(stderr, "logged in an inference: %s\n", message);
  logger(self, level, category, id, place, message);
}

void claim_providers(OrtApi& api) {
  api.GetAvailableProviders = [](char*** names, int* count) noexcept -> OrtStatus* {
    static std::array claimed{"NnapiExecutionProvider", "XnnpackExecutionProvider",
                              "CoreMLExecutionProvider"};
    *names = const_cast<char**>(claimed.data());
    *count = static_cast<int>(claimed.size());
    return nullptr;
  };
  api.ReleaseAvailableProviders = [](char**, int) noexcept -> OrtStatus* { return nullptr; };
  api.SessionOptionsAppendExecutionProvider = [](OrtSessionOptions*, const char* name,
                                                 const char* const* keys, const char* const* values,
                                                 std::size_t count) noexcept -> OrtStatus* {
    for (std::size_t i = 0; i < count; ++i)
      std::fprintf(stderr, "%s %s=%s\n", name, keys[i], values[i]);
    return nullptr;
  };
  api.AddSessionConfigEntry = [](OrtSessionOptions* options, const char* key,
                                 const char* value) noexcept {
    std::fprintf(stderr, "%s=%s\n", key, value);
    return real->AddSessionConfigEntry(options, key, value);
  };
  api.CreateSession = [](const OrtEnv* env, const char* path, const OrtSessionOptions* options,
                         OrtSession** session) noexcept {
    const char* failure = std::getenv("LOAD_FAILURE");
    return failure != nullptr ? real->CreateStatus(ORT_EP_FAIL, failure)
                              : real->CreateSession(env, path, options, session);
  };
}

const OrtApi* spying_api(std::uint32_t version) noexcept {
  static OrtApi api;
  void* library = ::dlopen(std::getenv("SPIED_RUNTIME"), RTLD_NOW | RTLD_LOCAL);
  real = reinterpret_cast<decltype(&OrtGetApiBase)>(::dlsym(library, "OrtGetApiBase"))()->GetApi(
      version);
  api = *real;
  api.CreateEnvWithCustomLogger = [](OrtLoggingFunction function, void* self, OrtLoggingLevel level,
                                     const char* id, OrtEnv** env) noexcept {
    logger = function;
    return real->CreateEnvWithCustomLogger(spy_on_log, self, level, id, env);
  };
  api.Run = [](auto... arguments) noexcept {
    is_running = true;
    OrtStatus* status = real->Run(arguments...);
    is_running = false;
    return status;
  };
  if (std::getenv("ro.build.version.sdk") != nullptr || std::getenv("CLAIM_PROVIDERS") != nullptr)
    claim_providers(api);
  return &api;
}

}  // namespace

const OrtApiBase* OrtGetApiBase() noexcept {
  static constexpr OrtApiBase kBase{spying_api, []() noexcept { return "1.24.0"; }};
  return &kBase;
}

// NOLINTBEGIN(readability-identifier-naming): the names are Android's and the runtime's
extern "C" {

OrtStatus* OrtSessionOptionsAppendExecutionProvider_Nnapi(OrtSessionOptions*, std::uint32_t flags) {
  std::fprintf(stderr, "nnapi flags %u\n", flags);
  return nullptr;
}

int ANeuralNetworks_getDeviceCount(std::uint32_t* count) {
  const char* types = std::getenv("NNAPI_DEVICE_TYPES");
  *count = types != nullptr ? std::strlen(types) : 0;
  return 0;
}

int ANeuralNetworks_getDevice(std::uint32_t index, const char** device) {
  *device = std::getenv("NNAPI_DEVICE_TYPES") + index;
  return 0;
}

int ANeuralNetworksDevice_getType(const char* device, std::int32_t* type) {
  *type = *device - '0';
  return 0;
}

int ANeuralNetworksDevice_getName(const char* device, const char** name) {
  *name = *device == '2' ? "nnapi-reference" : "vendor";
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
