#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "core/conditions.hpp"
#include "core/readings.hpp"
#include "platform/file.hpp"
#include "platform/file_watch.hpp"

// What each system's folder gives to the common code of this layer, and to nothing else. A call
// that fails leaves its reason in last_error().
namespace ort_runner::os {

using Path = std::filesystem::path;

std::error_code last_error();
bool is_disk_full(std::error_code error);

// It does not wait for the writer of a named pipe.
Descriptor open_to_read(const Path& path);
Descriptor open_to_append(const Path& path);
Descriptor create_new(const Path& path);
bool write_all(const Descriptor& file, std::string_view bytes);

struct FileFacts {
  std::filesystem::file_type type;
  FileVersion version;
};
std::optional<FileFacts> facts_of(const Descriptor& file);

// At most that many.
std::optional<std::string> first_bytes(const Descriptor& file, std::size_t count);

inline constexpr std::string_view kHiddenPrefix = ".ort_runner-";

// A new one, whose name starts with that prefix.
std::optional<Path> make_folder_in(const Path& parent);

// Starts a process that removes the folder if this one ends while the result lives. Where none can
// be started, the work goes on without it.
std::shared_ptr<void> remove_after_a_crash(const Path& folder);

// In one step, over whatever has that name.
bool rename_over(const Path& from, const Path& to);

Descriptor new_shared_memory(std::size_t size);

// Null on failure.
void* map_file(const Descriptor& file, std::size_t size);
void* map_shared_memory(const Descriptor& memory, std::size_t size);
void unmap(void* address, std::size_t size);

// For files that are mapped from now on: a page that the file no longer has reads as zeros.
void replace_lost_pages(bool is_wanted);
bool has_lost_pages();

// Of a child's output, without waiting: the count, 0 at its end, or -1 if there is none yet.
std::ptrdiff_t read_printed(const Descriptor& output, std::span<char> buffer);

// All of a DeviceInfo that does not come from environment variables.
DeviceInfo describe_system();

// In any unit. `root` stands for "/" on Linux.
std::uint64_t cpu_speed(const Path& root, int cpu);

// Empty for this process.
using ProcessId = std::optional<std::int64_t>;

std::optional<MemoryUsage> memory_usage(ProcessId process, const Words& model_files);
std::optional<std::uint64_t> peak_memory(ProcessId process);

// Where the mark cannot be lowered to the present size, the size is raised to the mark.
struct Ballast {
  std::uint64_t bytes = 0;
  std::shared_ptr<void> memory;
};

// Makes peak_memory(), less the ballast, cover only what follows.
std::optional<Ballast> restart_peak(ProcessId process);

}  // namespace ort_runner::os
