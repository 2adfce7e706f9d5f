#include "platform/windows/sweeper.hpp"

#include <cstdlib>
#include <vector>

#include "platform/process.hpp"
#include "platform/system_calls.hpp"
#include "platform/windows/win32.hpp"

namespace ort_runner {
namespace {

// As `ort_runner --sweep-after HANDLE FOLDER`, with an inherited handle of the folder's owner.
constexpr std::string_view kSweepFlag = "--sweep-after";

bool can_be_a_sweeper = false;  // which a program of unit tests cannot

Descriptor start_inheriting(HANDLE handle, const std::wstring& command) {
  SIZE_T size = 0;
  ::InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> attributes(size);
  STARTUPINFOEXW startup{};
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;  // none, or it would hold a caller's pipes
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
  if (::InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size) == FALSE)
    return Descriptor();
  PROCESS_INFORMATION started{};
  const auto start = [&](DWORD flags) {
    return ::CreateProcessW(nullptr, std::wstring(command).data(), nullptr, nullptr, TRUE,
                            flags | DETACHED_PROCESS | EXTENDED_STARTUPINFO_PRESENT, nullptr,
                            nullptr, &startup.StartupInfo, &started) != FALSE;
  };
  // It must leave the job that ends with a worker. Another program's job may forbid that.
  if (::UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                  static_cast<void*>(&handle), sizeof handle, nullptr,
                                  nullptr) != FALSE &&
      !start(CREATE_BREAKAWAY_FROM_JOB)) {
    start(0);
  }
  const Descriptor thread = os::owned(started.hThread);
  ::DeleteProcThreadAttributeList(startup.lpAttributeList);
  return os::owned(started.hProcess);
}

}  // namespace

void os::sweep_if_started_for_that() {
  can_be_a_sweeper = true;
  if (__argc != 4 || __argv[1] != kSweepFlag) return;
  const Path folder = __argv[3];
  const Descriptor owner(static_cast<int>(std::strtol(__argv[2], nullptr, 10)));
  if (!folder.filename().string().starts_with(kHiddenPrefix) ||
      ::WaitForSingleObject(handle_of(owner), INFINITE) != WAIT_OBJECT_0) {
    exit_at_once({.code = 1});
  }
  // A worker that is still dying holds its files.
  constexpr int kTries = 100;
  std::error_code held;
  for (int tries = 0; tries < kTries; ++tries) {
    std::filesystem::remove_all(folder, held);
    if (!held) break;
    ::Sleep(100);
  }
  exit_at_once({});
}

std::shared_ptr<void> os::remove_after_a_crash(const Path& folder) {
  if (!can_be_a_sweeper) return nullptr;
  const Descriptor owner = owned(::OpenProcess(SYNCHRONIZE, TRUE, ::GetCurrentProcessId()));
  // No path has a quote, and neither of these ends in a backslash.
  const std::string command = fmt::format(R"("{}" {} {} "{}")", own_executable().string(),
                                          kSweepFlag, owner.get(), absolute(folder).string());
  Descriptor sweeper = start_inheriting(handle_of(owner), widened(command));
  if (!sweeper) return nullptr;
  return {new Descriptor(std::move(sweeper)), [](const Descriptor* process) {
            ::TerminateProcess(handle_of(*process), 0);
            delete process;
          }};
}

}  // namespace ort_runner
