#include "engine/runtime_library.hpp"

#include "core/text.hpp"
#include "platform/file.hpp"
#include "platform/system.hpp"

namespace ort_runner {

RuntimeLibrary::RuntimeLibrary(const Kind& kind, const std::optional<std::string>& given_path)
    : kind_(kind),
      is_given_(given_path),
      path_((given_path ? std::filesystem::absolute(*given_path)
                        : own_executable().parent_path() / library_file(kind.name))
                .string()) {
  if (const auto problem = library_problem(path_)) throw unusable(*problem);
  if (const auto& reason = library_.emplace(path_).failure()) {
    throw unusable(fmt::format("cannot be loaded: {}{}", *reason,
                               contains(*reason, "GLIBC") ? kind.hint_for_old_glibc : ""));
  }
}

Error RuntimeLibrary::unusable(std::string_view problem) const {
  return run_failed(
      "the {} library '{}' ({}) {}. {} a copy of {} of version {}.", kind_.title, path_,
      is_given_ ? fmt::format("from {}", kind_.flag) : "looked for beside the program", problem,
      is_given_ ? "Give" : fmt::format("Put there, or name with {},", kind_.flag),
      library_file(kind_.name), kind_.versions);
}

}  // namespace ort_runner
