#include "platform/file.hpp"

#include <algorithm>

#include "platform/scratch_file.hpp"
#include "platform/system_calls.hpp"
#include "platform/windows/win32.hpp"

namespace ort_runner {
namespace {

constexpr std::size_t kMostAtOnce = std::size_t{16} << 20;

[[noreturn]] void throw_scratch_error() { throw std::system_error(os::last_error()); }

}  // namespace

Descriptor::~Descriptor() {
  if (number_ < 0) return;
  const DWORD error = ::GetLastError();  // that of a failed call may be read after this
  ::CloseHandle(os::handle_of(*this));
  ::SetLastError(error);
}

// Unlocking pages that are not locked takes them out of the working set.
void MappedFile::release_pages() const { ::VirtualUnlock(address_, size_); }

bool os::is_disk_full(std::error_code error) { return error == std::errc::no_space_on_device; }

Descriptor os::open_file(const Path& path, DWORD access, DWORD creation, DWORD flags) {
  constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  return owned(::CreateFileW(path.c_str(), access, kShareAll, nullptr, creation, flags, nullptr));
}

// Without the flag, a folder would be refused for its permissions.
Descriptor os::open_to_read(const Path& path) {
  return open_file(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

Descriptor os::open_to_append(const Path& path) {
  return open_file(path, FILE_APPEND_DATA, OPEN_ALWAYS);
}

Descriptor os::create_new(const Path& path) { return open_file(path, GENERIC_WRITE, CREATE_NEW); }

bool os::write_all(const Descriptor& file, std::string_view bytes) {
  return write_all(handle_of(file), bytes);
}

bool os::write_all(HANDLE file, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto size = static_cast<DWORD>(std::min(bytes.size(), kMostAtOnce));
    DWORD written = 0;
    if (::WriteFile(file, bytes.data(), size, &written, nullptr) == FALSE) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

std::optional<os::FileFacts> os::facts_of(const Descriptor& file) {
  using std::filesystem::file_type;
  if (::GetFileType(handle_of(file)) != FILE_TYPE_DISK) return FileFacts{file_type::unknown};
  BY_HANDLE_FILE_INFORMATION facts{};
  if (::GetFileInformationByHandle(handle_of(file), &facts) == FALSE) return std::nullopt;
  if ((facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0)
    return FileFacts{file_type::directory};
  const auto whole = [](DWORD high, DWORD low) { return (std::uint64_t{high} << 32) | low; };
  const FILETIME& written = facts.ftLastWriteTime;
  return FileFacts{
      file_type::regular,
      {facts.dwVolumeSerialNumber, whole(facts.nFileIndexHigh, facts.nFileIndexLow),
       whole(facts.nFileSizeHigh, facts.nFileSizeLow),
       static_cast<std::int64_t>(whole(written.dwHighDateTime, written.dwLowDateTime))}};
}

std::optional<std::string> os::first_bytes(const Descriptor& file, std::size_t count) {
  const auto facts = facts_of(file);
  if (facts && facts->type != std::filesystem::file_type::regular) return "";
  std::string bytes(count, '\0');
  DWORD got = 0;
  if (::ReadFile(handle_of(file), bytes.data(), static_cast<DWORD>(count), &got, nullptr) == FALSE)
    return std::nullopt;
  bytes.resize(got);
  return bytes;
}

std::optional<os::Path> os::make_folder_in(const Path& parent) {
  while (true) {
    Path folder = parent / unique_name();
    if (::CreateDirectoryW(folder.c_str(), nullptr) != FALSE) return folder;
    if (::GetLastError() != ERROR_ALREADY_EXISTS) return std::nullopt;
  }
}

bool os::rename_over(const Path& from, const Path& to) {
  // A virus scanner or the indexer holds a new file for a moment.
  constexpr int kTries = 40;
  for (int tries = 1; ::MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) == FALSE;
       ++tries) {
    const DWORD error = ::GetLastError();
    if (tries == kTries || (error != ERROR_ACCESS_DENIED && error != ERROR_SHARING_VIOLATION))
      return false;
    ::Sleep(50);
  }
  return true;
}

Descriptor os::new_shared_memory(std::size_t size) {
  return owned(::CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE,
                                    static_cast<DWORD>(std::uint64_t{size} >> 32),
                                    static_cast<DWORD>(size), nullptr));
}

void* os::map_file(const Descriptor& file, std::size_t size) {
  const Descriptor section =
      owned(::CreateFileMappingW(handle_of(file), nullptr, PAGE_READONLY, 0, 0, nullptr));
  return section ? ::MapViewOfFile(handle_of(section), FILE_MAP_READ, 0, 0, size) : nullptr;
}

void* os::map_shared_memory(const Descriptor& memory, std::size_t size) {
  return ::MapViewOfFile(handle_of(memory), FILE_MAP_WRITE, 0, 0, size);
}

void os::unmap(void* address, std::size_t /*size*/) { ::UnmapViewOfFile(address); }

// Windows lets nobody shorten a file that is mapped.
void os::replace_lost_pages(bool /*is_wanted*/) {}
bool os::has_lost_pages() { return false; }

std::filesystem::path own_executable() {
  constexpr DWORD kLongestPath = 32'768;
  std::wstring path(kLongestPath, L'\0');
  path.resize(::GetModuleFileNameW(nullptr, path.data(), kLongestPath));
  // Package managers put a link to the program on PATH.
  std::error_code unknown;
  const std::filesystem::path real = std::filesystem::canonical(path, unknown);
  return unknown ? std::filesystem::path(path) : real;
}

ScratchFile::ScratchFile(const std::filesystem::path& folder)
    : file_(os::open_file(folder / os::unique_name(), GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
                          FILE_ATTRIBUTE_HIDDEN | FILE_FLAG_DELETE_ON_CLOSE)) {
  if (!file_) throw_scratch_error();
}

// NOLINTNEXTLINE(readability-make-member-function-const): it changes the file
void ScratchFile::append(std::string_view bytes) {
  // A read moves the position too.
  if (::SetFilePointerEx(os::handle_of(file_), {}, nullptr, FILE_END) == FALSE ||
      !os::write_all(file_, bytes)) {
    throw_scratch_error();
  }
}

void ScratchFile::read(std::uint64_t offset, std::span<char> bytes) const {
  while (!bytes.empty()) {
    OVERLAPPED place{};
    place.Offset = static_cast<DWORD>(offset);
    place.OffsetHigh = static_cast<DWORD>(offset >> 32);
    const auto size = static_cast<DWORD>(std::min(bytes.size(), kMostAtOnce));
    DWORD got = 0;
    if (::ReadFile(os::handle_of(file_), bytes.data(), size, &got, &place) == FALSE || got == 0)
      throw_scratch_error();
    offset += got;
    bytes = bytes.subspan(got);
  }
}

// Clean pages cost nothing to drop later, and no call drops them now.
void ScratchFile::leave_memory() const {
  if (::FlushFileBuffers(os::handle_of(file_)) == FALSE) throw_scratch_error();
}

}  // namespace ort_runner
