// Preloaded, this makes Linux behave as Android does. Each property is the variable of that name.
#include <dlfcn.h>
#include <malloc.h>
#include <sched.h>

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

int number_in(const char* variable, int otherwise) {
  const char* text = std::getenv(variable);
  return text != nullptr ? static_cast<int>(std::strtol(text, nullptr, 10)) : otherwise;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-reserved-identifier): the name is bionic's
extern "C" int __system_property_get(const char* name, char* value) {
  const char* found = std::getenv(name);
  return std::snprintf(value, 92, "%s", found != nullptr ? found : "");
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved
// M_DECAY_TIME is -100, and M_PURGE, which works from Android 10 on, is -101.
extern "C" int mallopt(int option, int value) noexcept {
  if (std::getenv("SHOW_MALLOPT") != nullptr)
    std::fprintf(stderr, "mallopt %d %d\n", option, value);
  if (option == -101 && number_in("ro.build.version.sdk", 29) < 29) return 0;
  if (option == -101 || value == 0) ::malloc_trim(0);
  return 1;
}

extern "C" int sched_getaffinity(pid_t process, std::size_t size, cpu_set_t* mask) noexcept {
  const auto real =
      reinterpret_cast<decltype(&sched_getaffinity)>(::dlsym(RTLD_NEXT, "sched_getaffinity"));
  const int result = real(process, size, mask);
  if (const int parked = number_in("PARKED_CPU", -1); parked >= 0) CPU_CLR(parked, mask);
  return result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// SELinux lets a shell open none of its descriptors again.
extern "C" int open64(const char* path, int flags, ...) {  // NOLINT(*-variadic-*)
  if (std::strstr(path, "/proc/self/fd/") == path) {
    errno = EACCES;
    return -1;
  }
  va_list rest;
  va_start(rest, flags);
  const int mode = va_arg(rest, int);
  va_end(rest);
  return reinterpret_cast<decltype(&open64)>(::dlsym(RTLD_NEXT, "open64"))(path, flags, mode);
}
