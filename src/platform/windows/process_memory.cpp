#include "platform/machine/process_memory.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <set>
#include <thread>

#include "platform/system_calls.hpp"
#include "platform/windows/win32.hpp"

// After windows.h.
#include <malloc.h>
#include <psapi.h>
#include <tlhelp32.h>

namespace ort_runner {
namespace {

constexpr std::size_t kPage = 4096;  // on both processors

class OpenedProcess {
 public:
  explicit OpenedProcess(os::ProcessId id) {
    constexpr DWORD kRights =
        PROCESS_QUERY_INFORMATION | PROCESS_VM_READ | PROCESS_VM_WRITE | PROCESS_VM_OPERATION;
    if (!id) return;
    other_ = os::owned(::OpenProcess(kRights, FALSE, static_cast<DWORD>(*id)));
    handle_ = other_ ? os::handle_of(other_) : nullptr;
  }

  HANDLE get() const { return handle_; }

  std::optional<PROCESS_MEMORY_COUNTERS> counters() const {
    PROCESS_MEMORY_COUNTERS counters{};
    if (::GetProcessMemoryInfo(handle_, &counters, sizeof counters) == FALSE) return std::nullopt;
    return counters;
  }

 private:
  Descriptor other_;
  HANDLE handle_ = ::GetCurrentProcess();
};

// In the kernel's form, which starts with a device.
std::wstring file_mapped_at(HANDLE process, const void* address) {
  std::array<wchar_t, 2048> name{};
  return {name.data(), ::GetMappedFileNameW(process, const_cast<void*>(address), name.data(),
                                            static_cast<DWORD>(name.size()))};
}

// By mapping them here too, which gives that form whatever the drive.
std::set<std::wstring> mapped_names(const Words& paths) {
  std::set<std::wstring> names;
  for (const std::string& path : paths) {
    const Descriptor file = os::open_to_read(path);
    void* view = file ? os::map_file(file, 1) : nullptr;
    if (view == nullptr) continue;
    names.insert(file_mapped_at(::GetCurrentProcess(), view));
    os::unmap(view, 1);
  }
  names.erase(L"");
  return names;
}

struct Resident {
  std::uint64_t own = 0;
  std::uint64_t shareable = 0;
};

std::optional<Resident> resident_in(HANDLE process, const MEMORY_BASIC_INFORMATION& region) {
  Resident resident;
  std::array<PSAPI_WORKING_SET_EX_INFORMATION, 1024> room{};
  for (std::size_t done = 0; done < region.RegionSize;) {
    const auto pages =
        std::span(room).first(std::min(room.size(), (region.RegionSize - done) / kPage));
    for (auto& page : pages) {
      page.VirtualAddress = static_cast<char*>(region.BaseAddress) + done;
      done += kPage;
    }
    if (::QueryWorkingSetEx(process, pages.data(), static_cast<DWORD>(pages.size_bytes())) == FALSE)
      return std::nullopt;
    for (const auto& page : pages) {
      if (page.VirtualAttributes.Valid)
        (page.VirtualAttributes.Shared ? resident.shareable : resident.own) += kPage;
    }
  }
  return resident;
}

bool touch_pages(HANDLE process, char* memory, std::size_t size) {
  for (std::size_t at = 0; at < size; at += kPage) {
    if (process == ::GetCurrentProcess()) {
      *static_cast<volatile char*>(memory + at) = 1;
    } else if (::WriteProcessMemory(process, memory + at, "x", 1, nullptr) == FALSE) {
      return false;
    }
  }
  return true;
}

// The heap keeps the pages of a free block that lies between two in use.
void drop_pages_of_free_blocks(HANDLE heap) {
  // Smaller blocks can be handed out without the heap's lock. A block's ends hold its links.
  constexpr std::size_t kSmallestBlock = 32 << 10;
  constexpr std::size_t kMargin = 64;
  constexpr WORD kNotFree =
      PROCESS_HEAP_ENTRY_BUSY | PROCESS_HEAP_REGION | PROCESS_HEAP_UNCOMMITTED_RANGE;
  if (::HeapLock(heap) == FALSE) return;
  for (PROCESS_HEAP_ENTRY block{}; ::HeapWalk(heap, &block) != FALSE;) {
    if ((block.wFlags & kNotFree) != 0 || block.cbData < kSmallestBlock) continue;
    void* first = static_cast<char*>(block.lpData) + kMargin;
    std::size_t size = block.cbData - (2 * kMargin);
    std::align(kPage, kPage, first, size);
    size -= size % kPage;
    ::VirtualAlloc(first, size, MEM_RESET, PAGE_READWRITE);
    ::VirtualUnlock(first, size);  // Pages that are not locked leave the working set.
  }
  ::HeapUnlock(heap);
}

}  // namespace

// The quick counters have neither the private working set nor the heap in use, so what is committed
// stands in for both.
std::optional<MemoryLevel> memory_level(const MeteredProcess& process) {
  const auto counters = OpenedProcess(process.id).counters();
  if (!counters) return std::nullopt;
  return MemoryLevel{counters->PagefileUsage, counters->PagefileUsage};
}

void set_allocator_as_in_an_app() {}

void set_children_to_free_at_once(bool /*at_once*/) {}

// Large blocks go back as they are freed. These calls release what is left of small ones.
bool return_free_heap() {
  // Wine keeps a dead thread's stack until another thread ends. This way every reading has one.
  std::thread([] {}).join();
  auto* const heap = reinterpret_cast<HANDLE>(::_get_heap_handle());
  ::HeapCompact(heap, 0);
  drop_pages_of_free_blocks(heap);
  HEAP_OPTIMIZE_RESOURCES_INFORMATION request{HEAP_OPTIMIZE_RESOURCES_CURRENT_VERSION};
  return ::HeapSetInformation(nullptr, HeapOptimizeResources, &request, sizeof request) != FALSE;
}

std::optional<MemoryUsage> os::memory_usage(ProcessId process, const Words& model_files) {
  const OpenedProcess opened(process);
  const std::set<std::wstring> model_names = mapped_names(model_files);
  MemoryUsage usage;
  MEMORY_BASIC_INFORMATION region{};
  for (const char* address = nullptr;
       ::VirtualQueryEx(opened.get(), address, &region, sizeof region) != 0;
       address = static_cast<const char*>(region.BaseAddress) + region.RegionSize) {
    if (region.State != MEM_COMMIT) continue;
    const auto resident = resident_in(opened.get(), region);
    if (!resident) return std::nullopt;
    // Of a file, those are the pages that this process copied on write.
    usage.anonymous_rss += resident->own;
    if (region.Type == MEM_PRIVATE) usage.committed += region.RegionSize;
    if (region.Type == MEM_MAPPED &&
        model_names.contains(file_mapped_at(opened.get(), region.BaseAddress))) {
      usage.model_file_rss += resident->shareable;
      usage.model_file_mapped += region.RegionSize;
    }
  }
  const auto counters = opened.counters();
  if (!counters) return std::nullopt;
  const std::uint64_t whole = counters->WorkingSetSize;
  usage.other_file_rss = whole - std::min(whole, usage.anonymous_rss + usage.model_file_rss);
  usage.anonymous_pss = usage.anonymous_private_dirty = usage.anonymous_rss;
  usage.model_file_pss = usage.model_file_rss;
  return usage;
}

std::optional<std::uint64_t> os::peak_memory(ProcessId process) {
  const auto counters = OpenedProcess(process).counters();
  return counters ? std::optional<std::uint64_t>(counters->PeakWorkingSetSize) : std::nullopt;
}

// Nothing lowers the peak working set. The ballast takes the process back to a size that it has
// had before, so whatever it adds from here on shows in the peak.
std::optional<os::Ballast> os::restart_peak(ProcessId process) {
  const auto opened = std::make_shared<OpenedProcess>(process);
  const auto before = opened->counters();
  if (!before) return std::nullopt;
  const std::size_t size = before->PeakWorkingSetSize - before->WorkingSetSize + kPage;
  void* address =
      ::VirtualAllocEx(opened->get(), nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (address == nullptr) return std::nullopt;
  const std::shared_ptr<void> memory(
      address, [opened](void* start) { ::VirtualFreeEx(opened->get(), start, 0, MEM_RELEASE); });
  if (!touch_pages(opened->get(), static_cast<char*>(address), size)) return std::nullopt;
  // Short of memory, the system takes pages away as fast as they are touched.
  constexpr std::size_t kSlack = std::size_t{1} << 20;
  const auto after = opened->counters();
  if (!after || after->WorkingSetSize + kSlack < after->PeakWorkingSetSize) return std::nullopt;
  return Ballast{after->PeakWorkingSetSize - before->WorkingSetSize, memory};
}

std::optional<std::int64_t> thread_count(const MeteredProcess& process) {
  const std::int64_t id = process.id.value_or(::GetCurrentProcessId());
  const Descriptor list = os::owned(::CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0));
  PROCESSENTRY32W entry{sizeof entry};
  for (BOOL more = list ? ::Process32FirstW(os::handle_of(list), &entry) : FALSE; more != FALSE;
       more = ::Process32NextW(os::handle_of(list), &entry)) {
    if (entry.th32ProcessID == id) return entry.cntThreads;
  }
  return std::nullopt;
}

}  // namespace ort_runner
