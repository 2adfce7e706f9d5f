#include "platform/process.hpp"

#include <cstdlib>
#include <map>

#include "platform/system_calls.hpp"
#include "platform/windows/sweeper.hpp"
#include "platform/windows/win32.hpp"

namespace ort_runner {
namespace {

HANDLE standard_handle(Stream stream) {
  return ::GetStdHandle(stream == Stream::kOut ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

// A console takes UTF-16 whatever its code page.
void write_to_console(HANDLE console, std::string_view text) {
  const std::wstring wide = os::widened(text);
  for (std::wstring_view rest = wide; !rest.empty();) {
    DWORD written = 0;
    ::WriteConsoleW(console, rest.data(), static_cast<DWORD>(rest.size()), &written, nullptr);
    if (written == 0) return;  // the console has gone
    rest.remove_prefix(written);
  }
}

}  // namespace

std::optional<std::string> ExitStatus::crash() const {
  static const std::map<DWORD, const char*> kNames{
      {0xC0000005, "access violation"},       {0xC0000006, "a mapped file could not be read"},
      {0xC0000017, "out of memory"},          {0xC000001D, "illegal instruction"},
      {0xC0000094, "division by zero"},       {0xC00000FD, "stack overflow"},
      {0xC000012D, "commit limit reached"},   {0xC0000135, "a DLL is missing"},
      {0xC0000374, "heap corruption"},        {0xC0000409, "abort, or a failed security check"},
      {0xE06D7363, "uncaught C++ exception"}, {0x80000003, "breakpoint"}};
  const auto status = static_cast<DWORD>(code);
  if (const auto name = kNames.find(status); name != kNames.end())
    return fmt::format("exception 0x{:08X} ({})", status, name->second);
  constexpr DWORD kErrorStatus = 0xC;
  if (status >> 28 != kErrorStatus) return std::nullopt;
  return fmt::format("exception 0x{:08X}", status);
}

void prepare_process() {
  os::sweep_if_started_for_that();
  // A crash or a missing DLL must come back as a failure, and not wait for a click.
  ::SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  // No DLL or program is taken from the working directory, which may be a downloaded model's.
  ::SetDllDirectoryW(L"");
  set_environment("NoDefaultCurrentDirectoryInExePath", "1", IfSet::kKeep);
  DWORD mode = 0;
  const HANDLE out = standard_handle(Stream::kOut);
  if (::GetConsoleMode(out, &mode) &&
      !::SetConsoleMode(out, mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING)) {
    set_environment("NO_COLOR", "1", IfSet::kReplace);
  }
}

std::int64_t process_id() { return ::GetCurrentProcessId(); }

// The call sets the system's copy of the variables as well as the C library's.
void set_environment(const char* name, const char* value, IfSet if_set) {
  if (if_set == IfSet::kReplace || std::getenv(name) == nullptr) ::_putenv_s(name, value);
}

// Windows refuses an allocation instead.
void volunteer_for_oom_killer() {}

// ExitProcess() would still run each DLL's handlers.
void exit_at_once(ExitStatus status) {
  const int code = status.signal != 0 ? 128 + status.signal : status.code;
  ::TerminateProcess(::GetCurrentProcess(), static_cast<UINT>(code));
  std::_Exit(code);
}

bool write_to(Stream stream, std::string_view text) {
  const HANDLE handle = standard_handle(stream);
  if (handle == nullptr || handle == INVALID_HANDLE_VALUE) return true;
  if (is_terminal(stream)) {
    write_to_console(handle, text);
    return true;
  }
  if (os::write_all(handle, text)) return true;
  const DWORD error = ::GetLastError();
  return error == ERROR_BROKEN_PIPE || error == ERROR_NO_DATA || error == ERROR_PIPE_NOT_CONNECTED;
}

bool is_terminal(Stream stream) {
  DWORD mode = 0;
  return ::GetConsoleMode(standard_handle(stream), &mode) != FALSE;
}

bool streams_are_joined() {
  if (is_terminal(Stream::kOut) && is_terminal(Stream::kErr)) return true;
  const HANDLE out = standard_handle(Stream::kOut);
  const HANDLE err = standard_handle(Stream::kErr);
  const auto are_same =
      os::optional_call<BOOL WINAPI(HANDLE, HANDLE)>(L"kernelbase.dll", "CompareObjectHandles");
  return out == err || (are_same != nullptr && are_same(out, err) != FALSE);
}

}  // namespace ort_runner
