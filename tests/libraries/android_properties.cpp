// Preloaded, this makes Linux look like Android: each property is the variable of the same name.
#include <cstdio>
#include <cstdlib>

// NOLINTNEXTLINE(bugprone-reserved-identifier): the name is bionic's
extern "C" int __system_property_get(const char* name, char* value) {
  const char* found = std::getenv(name);
  return std::snprintf(value, 92, "%s", found != nullptr ? found : "");
}
