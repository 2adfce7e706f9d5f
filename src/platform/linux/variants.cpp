#include "platform/posix/variants.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "platform/interrupts.hpp"
#include "platform/process.hpp"
#include "platform/system.hpp"

// glibc 2.17's headers predate the call, and bionic has no wrapper before API 30.
#if !defined(__NR_memfd_create) && defined(__x86_64__)
#define __NR_memfd_create 319  // NOLINT(bugprone-reserved-identifier)
#endif

namespace ort_runner {

constinit const SystemTraits kThisSystem{
    .library_prefix = "lib",
    .library_suffix = ".so",
    .library_kind = "a Linux or Android shared library (not an ELF file)"};

bool os::make_pipe(std::array<int, 2>& ends) { return ::pipe2(ends.data(), O_CLOEXEC) == 0; }

bool os::make_socket_pair(std::array<int, 2>& ends) {
  return ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0;
}

Descriptor os::anonymous_file() {
  constexpr unsigned kCloseOnExec = 1;
  Descriptor file(static_cast<int>(::syscall(__NR_memfd_create, "ort_runner", kCloseOnExec)));
  if (file || errno != ENOSYS) return file;
  // Kernels before 3.17, which Android 7 phones still have.
  std::string path = std::filesystem::temp_directory_path() / "ort_runner.XXXXXX";
  file = Descriptor(::mkostemp(path.data(), O_CLOEXEC));
  if (file) ::unlink(path.c_str());
  return file;
}

void os::tie_to_parent_before_exec() { ::prctl(PR_SET_PDEATHSIG, SIGKILL); }

void os::tie_to_parent_after_exec() {}

void os::adopt_orphans() { ::prctl(PR_SET_CHILD_SUBREAPER, 1); }

void os::poll_for_input(std::span<pollfd> sources, timespec timeout) {
  sigset_t none;
  sigemptyset(&none);
  ::ppoll(sources.data(), sources.size(), &timeout, &none);
  constexpr timespec kNow{};
  ::ppoll(nullptr, 0, &kNow, &none);
}

bool os::write_out_and_uncache(int descriptor) {
  // Some file systems report a full disk only here. Others cannot sync at all.
  if (::fdatasync(descriptor) != 0 && errno != EINVAL) return false;
  ::posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
  return true;
}

void volunteer_for_oom_killer() { std::ofstream("/proc/self/oom_score_adj") << "1000"; }

std::filesystem::path own_executable() {
  std::error_code error;
  auto path = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) {
    throw run_failed("cannot read /proc/self/exe: {}. ort_runner needs /proc to be mounted.",
                     error.message());
  }
  return path;
}

void pause_until(Clock::time_point time) { std::this_thread::sleep_until(time); }

}  // namespace ort_runner
