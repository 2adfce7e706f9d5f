#include "worker/sample_buffer.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "core/error.hpp"

// glibc 2.17's headers predate the call, and bionic has no wrapper before API 30.
#if !defined(__NR_memfd_create) && defined(__x86_64__)
#define __NR_memfd_create 319  // NOLINT(bugprone-reserved-identifier)
#endif

namespace ort_runner {
namespace {

Descriptor anonymous_file() {
  constexpr unsigned kCloseOnExec = 1;
  Descriptor file(static_cast<int>(::syscall(__NR_memfd_create, "samples", kCloseOnExec)));
  if (file || errno != ENOSYS) return file;
  // Kernels before 3.17, which Android 7 phones still have.
  std::string path = std::filesystem::temp_directory_path() / "ort_runner.XXXXXX";
  file = Descriptor(::mkostemp(path.data(), O_CLOEXEC));
  if (file) ::unlink(path.c_str());
  return file;
}

}  // namespace

SampleBuffer SampleBuffer::create() {
  Descriptor memory = anonymous_file();
  if (!memory || ::ftruncate(memory.get(), sizeof(Shared)) != 0) {
    throw run_failed("cannot make shared memory for the samples: {}", system_reason());
  }
  return SampleBuffer(std::move(memory));
}

// MAP_POPULATE, so that recording a sample takes no page fault.
SampleBuffer::SampleBuffer(Descriptor memory)
    : memory_(std::move(memory)),
      shared_(static_cast<Shared*>(::mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE,
                                          MAP_SHARED | MAP_POPULATE, memory_.get(), 0))) {
  if (shared_ == MAP_FAILED) {
    throw run_failed("cannot map shared memory for the samples: {}", system_reason());
  }
}

SampleBuffer::~SampleBuffer() { ::munmap(shared_, sizeof(Shared)); }

}  // namespace ort_runner
