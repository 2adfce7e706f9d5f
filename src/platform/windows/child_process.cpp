#include "platform/child_process.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/text.hpp"
#include "platform/system_calls.hpp"
#include "platform/windows/win32.hpp"

namespace ort_runner {
namespace {

constexpr DWORD kPipeBytes = 64 * 1024;
constexpr UINT kKilledByParent = 0x4F525400;

// Only the parent's end can be waited for with a deadline. The child's is an ordinary one.
struct Pipe {
  Pipe() {
    const std::wstring name = LR"(\\.\pipe\)" + os::unique_name();
    parent = os::owned(::CreateNamedPipeW(
        name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
        PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, 1, kPipeBytes, kPipeBytes, 0, nullptr));
    if (parent) child = os::open_file(name, GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING);
    if (!child)
      throw run_failed("cannot make a connection to another process: {}", system_reason());
  }

  Descriptor parent;
  Descriptor child;
};

// Its processes end when its last handle closes, which the system sees to if this one is killed.
// Only a process that asks to leave it, as a sweeper does, is spared.
Descriptor make_job() {
  Descriptor job = os::owned(::CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                            JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION |
                                            JOB_OBJECT_LIMIT_BREAKAWAY_OK;
  if (!job || ::SetInformationJobObject(os::handle_of(job), JobObjectExtendedLimitInformation,
                                        &limits, sizeof limits) == FALSE) {
    throw run_failed("cannot make a job for another process: {}", system_reason());
  }
  return job;
}

// So that the C library of the child splits it into the same words.
std::wstring command_line_of(const std::vector<std::string>& command) {
  std::string line;
  for (const std::string& word : command) {
    line += line.empty() ? "\"" : " \"";
    std::size_t backslashes = 0;
    for (const char c : word) {
      if (c == '"') line.append(backslashes + 1, '\\');
      backslashes = c == '\\' ? backslashes + 1 : 0;
      line += c;
    }
    line.append(backslashes, '\\') += '"';
  }
  return os::widened(line);
}

// The process is in the job from its first moment, and inherits these handles alone. The first is
// its input, and the second its output.
Descriptor start_in_job(const std::vector<std::string>& command, HANDLE job,
                        std::vector<HANDLE> handles, DWORD flags) {
  for (HANDLE handle : handles)
    ::SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  SIZE_T size = 0;
  ::InitializeProcThreadAttributeList(nullptr, 2, 0, &size);
  std::vector<char> attributes(size);
  STARTUPINFOEXW startup{};
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = handles[0];
  startup.StartupInfo.hStdOutput = startup.StartupInfo.hStdError = handles[1];
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
  const auto add = [&](DWORD_PTR attribute, std::span<HANDLE> list) {
    return ::UpdateProcThreadAttribute(startup.lpAttributeList, 0, attribute, list.data(),
                                       list.size_bytes(), nullptr, nullptr) != FALSE;
  };
  if (::InitializeProcThreadAttributeList(startup.lpAttributeList, 2, 0, &size) == FALSE ||
      !add(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, handles) ||
      !add(PROC_THREAD_ATTRIBUTE_JOB_LIST, {&job, 1})) {
    throw run_failed("cannot start a process: {}", system_reason());
  }
  PROCESS_INFORMATION started{};
  ::CreateProcessW(nullptr, command_line_of(command).data(), nullptr, nullptr, TRUE,
                   flags | EXTENDED_STARTUPINFO_PRESENT, nullptr, nullptr, &startup.StartupInfo,
                   &started);
  const Descriptor thread = os::owned(started.hThread);
  ::DeleteProcThreadAttributeList(startup.lpAttributeList);
  return os::owned(started.hProcess);
}

// Windows may slow a process without a window, and keep it to the efficient cores.
void schedule_as_in_the_foreground(const Descriptor& process) {
  PROCESS_POWER_THROTTLING_STATE state{PROCESS_POWER_THROTTLING_CURRENT_VERSION,
                                       PROCESS_POWER_THROTTLING_EXECUTION_SPEED, 0};
  const auto set = os::optional_call<decltype(::SetProcessInformation)>(L"kernel32.dll",
                                                                        "SetProcessInformation");
  if (set != nullptr) set(os::handle_of(process), ProcessPowerThrottling, &state, sizeof state);
}

Descriptor inherited_handle(std::size_t place) {
  const char* variable = std::getenv(ChildProcess::kHandlesVariable);
  const auto words = split(variable != nullptr ? variable : "", ' ');
  const auto number = place < words.size() ? leading_number(words[place]) : std::nullopt;
  Descriptor handle(number ? static_cast<int>(*number) : -1);
  if (handle) ::SetHandleInformation(os::handle_of(handle), HANDLE_FLAG_INHERIT, 0);
  return handle;
}

// A process that is still dying takes CPU time, and holds its files.
void wait_until_empty(const Descriptor& job) {
  constexpr int kMostLooks = 200;
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts{};
  for (int looks = 0; looks < kMostLooks; ++looks) {
    if (::QueryInformationJobObject(os::handle_of(job), JobObjectBasicAccountingInformation,
                                    &counts, sizeof counts, nullptr) == FALSE ||
        counts.ActiveProcesses == 0) {
      return;
    }
    ::Sleep(10);
  }
}

}  // namespace

Channel ChildProcess::channel_to_parent() { return Channel(inherited_handle(0)); }

Descriptor ChildProcess::memory_of_parent() { return inherited_handle(1); }

ChildProcess::ChildProcess(const std::vector<std::string>& command, LogLine log,
                           const Descriptor& memory, Group group)
    : log_(std::move(log)), group_(group), job_(make_job()) {
  Pipe channel;
  Pipe output;
  const Descriptor no_input = os::open_file(L"NUL", GENERIC_READ, OPEN_EXISTING);
  std::vector<HANDLE> handles{os::handle_of(no_input), os::handle_of(output.child),
                              os::handle_of(channel.child)};
  if (memory) handles.push_back(os::handle_of(memory));
  set_environment(kHandlesVariable, fmt::format("{} {}", channel.child.get(), memory.get()).c_str(),
                  IfSet::kReplace);
  // Away from this console, it gets no Ctrl-C. Another's program gets a hidden one, or what it
  // starts in turn would open a window.
  process_ = start_in_job(command, os::handle_of(job_), std::move(handles),
                          group_ == Group::kOwn ? DETACHED_PROCESS : CREATE_NO_WINDOW);
  channel_ = Channel(std::move(channel.parent));
  output_ = std::move(output.parent);
  if (!process_) {
    status_ = ExitStatus{kNotStarted};
    return;
  }
  pid_ = static_cast<int>(::GetProcessId(os::handle_of(process_)));
  schedule_as_in_the_foreground(process_);
}

bool ChildProcess::has_exited() const {
  return status_ || ::WaitForSingleObject(os::handle_of(process_), 0) != WAIT_TIMEOUT;
}

ExitStatus ChildProcess::end() {
  if (!status_) {
    ::TerminateJobObject(os::handle_of(job_), kKilledByParent);
    ::WaitForSingleObject(os::handle_of(process_), INFINITE);
    DWORD code = 0;
    ::GetExitCodeProcess(os::handle_of(process_), &code);
    process_ = Descriptor();  // the job counts a process for as long as it has a handle
    wait_until_empty(job_);
    status_ = code == kKilledByParent ? ExitStatus{.signal = ExitStatus::kKilled}
                                      : ExitStatus{.code = static_cast<int>(code)};
  }
  return *status_;
}

std::ptrdiff_t os::read_printed(const Descriptor& output, std::span<char> buffer) {
  DWORD waiting = 0;
  if (!output) return 0;
  if (::PeekNamedPipe(handle_of(output), nullptr, 0, nullptr, &waiting, nullptr) == FALSE) return 0;
  if (waiting == 0) return -1;
  const auto text = buffer.first(Transfer(output).read(buffer.data(), buffer.size()));
  // Lines end in CR LF, and Python's build of the runtime logs in UTF-16.
  const auto rest = std::ranges::remove_if(text, [](char c) { return c == '\r' || c == '\0'; });
  return rest.size() < text.size() ? rest.begin() - text.begin() : -1;
}

bool Channel::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const std::size_t count = os::Transfer(socket_).write(bytes.data(), bytes.size());
    if (count == 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

bool Channel::read(std::span<char> bytes) const {
  while (!bytes.empty()) {
    const std::size_t count = os::Transfer(socket_).read(bytes.data(), bytes.size());
    if (count == 0) return false;
    bytes = bytes.subspan(count);
  }
  return true;
}

}  // namespace ort_runner
