#pragma once

#include <windows.h>

#include <string>
#include <string_view>

#include "platform/file.hpp"

namespace ort_runner::os {

inline HANDLE handle_of(const Descriptor& descriptor) { return LongToHandle(descriptor.get()); }

// Calls fail with null or with INVALID_HANDLE_VALUE, which is -1.
inline Descriptor owned(HANDLE handle) {
  return Descriptor(handle == nullptr ? -1 : HandleToLong(handle));
}

// Between UTF-8 and UTF-16. What is not valid becomes U+FFFD.
std::wstring widened(std::string_view text);
std::string narrowed(std::wstring_view text);

// Others may read, write, rename and delete the file meanwhile.
Descriptor open_file(const std::filesystem::path& path, DWORD access, DWORD creation,
                     DWORD flags = FILE_ATTRIBUTE_NORMAL);

bool write_all(HANDLE file, std::string_view bytes);

// With random digits after ".ort_runner-".
std::wstring unique_name();

// A function that not every Windows has, of a library that every process has loaded.
template <class Function>
Function* optional_call(const wchar_t* library, const char* name) {
  const FARPROC address = ::GetProcAddress(::GetModuleHandleW(library), name);
  return reinterpret_cast<Function*>(reinterpret_cast<void*>(address));
}

// One read or write of a pipe. Unless it has ended, it is cancelled with this object.
class Transfer {
 public:
  explicit Transfer(const Descriptor& pipe);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer();

  // These wait, and return the count. It is 0 if the other end has gone.
  std::size_t read(char* bytes, std::size_t size);
  std::size_t write(const char* bytes, std::size_t size);

  // Returns an event that is set once the pipe has something to read, or has closed.
  HANDLE watch();

 private:
  std::size_t finish(BOOL is_done);

  HANDLE pipe_;
  Descriptor event_;
  OVERLAPPED state_{};
  bool is_pending_ = false;
};

}  // namespace ort_runner::os
