#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <functional>
#include <map>

#include "platform/system_calls.hpp"

namespace ort_runner {
namespace {

// The sizes of the mapped files, by their addresses. The signal comes only while one of them is
// being read, and so never while this changes.
std::map<char*, std::size_t, std::greater<>> mapped_files;
volatile std::sig_atomic_t is_replacing_pages = 0;
volatile std::sig_atomic_t pages_were_lost = 0;
std::size_t bytes_in_a_page = 0;

void* map_whole(const Descriptor& file, std::size_t size, int protection, int flags) {
  void* address = ::mmap(nullptr, size, protection, flags, file.get(), 0);
  return address == MAP_FAILED ? nullptr : address;
}

// Puts zeros from that page to the end of its file.
bool replace_pages_from(char* address) {
  const auto found = mapped_files.lower_bound(address);
  if (found == mapped_files.end()) return false;
  const auto offset = static_cast<std::size_t>(address - found->first);
  const std::size_t kept = offset - (offset % bytes_in_a_page);
  return offset < found->second && ::mmap(found->first + kept, found->second - kept, PROT_READ,
                                          MAP_PRIVATE | MAP_ANON | MAP_FIXED, -1, 0) != MAP_FAILED;
}

void on_bus_error(int number, siginfo_t* info, void* /*context*/) {
  if (replace_pages_from(static_cast<char*>(info->si_addr))) {
    pages_were_lost = 1;
    return;
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void* os::map_file(const Descriptor& file, std::size_t size) {
  void* address = map_whole(file, size, PROT_READ, MAP_PRIVATE);
  if (address != nullptr && is_replacing_pages != 0)
    mapped_files[static_cast<char*>(address)] = size;
  return address;
}

void* os::map_shared_memory(const Descriptor& memory, std::size_t size) {
  return map_whole(memory, size, PROT_READ | PROT_WRITE, MAP_SHARED);
}

void os::unmap(void* address, std::size_t size) {
  mapped_files.erase(static_cast<char*>(address));
  ::munmap(address, size);
}

void MappedFile::release_pages() const { ::madvise(address_, size_, MADV_DONTNEED); }

void os::replace_lost_pages(bool is_wanted) {
  bytes_in_a_page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  is_replacing_pages = is_wanted ? 1 : 0;
  pages_were_lost = 0;
  struct sigaction action{};
  if (is_wanted) {
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO;
  }
  ::sigaction(SIGBUS, &action, nullptr);
}

bool os::has_lost_pages() { return pages_were_lost != 0; }

}  // namespace ort_runner
