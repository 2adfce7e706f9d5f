#include "platform/shared_library.hpp"

#include <dlfcn.h>

namespace ort_runner {

SharedLibrary::SharedLibrary(const std::string& path)
    : handle_(::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) failure_ = ::dlerror();
}

Symbol SharedLibrary::symbol(const std::string& name) const {
  return {handle_ != nullptr ? ::dlsym(handle_, name.c_str()) : nullptr};
}

}  // namespace ort_runner
