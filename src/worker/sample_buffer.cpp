#include "worker/sample_buffer.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "core/error.hpp"

namespace ort_runner {

SampleBuffer SampleBuffer::create() {
  Descriptor memory = anonymous_file();
  if (!memory || ::ftruncate(memory.get(), sizeof(Slots)) != 0) {
    throw run_failed("cannot make shared memory for the samples: {}", system_reason());
  }
  return SampleBuffer(std::move(memory));
}

// MAP_POPULATE, so that recording a sample takes no page fault.
SampleBuffer::SampleBuffer(Descriptor memory)
    : memory_(std::move(memory)),
      slots_(static_cast<Slots*>(::mmap(nullptr, sizeof(Slots), PROT_READ | PROT_WRITE,
                                        MAP_SHARED | MAP_POPULATE, memory_.get(), 0))) {
  if (slots_ == MAP_FAILED) {
    throw run_failed("cannot map shared memory for the samples: {}", system_reason());
  }
}

SampleBuffer::~SampleBuffer() { ::munmap(slots_, sizeof(Slots)); }

}  // namespace ort_runner
