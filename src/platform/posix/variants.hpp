#pragma once

#include <poll.h>

#include <array>
#include <ctime>
#include <span>

#include "platform/file.hpp"

// Where Linux and macOS have different calls for one job.
namespace ort_runner::os {

bool write_all(int descriptor, std::string_view bytes);

// Neither is inherited.
bool make_pipe(std::array<int, 2>& ends);
bool make_socket_pair(std::array<int, 2>& ends);

// An empty file in memory, without a name.
Descriptor anonymous_file();

// Each system has its moment to make a child end with its parent. The first call comes between
// fork and exec, and the second once this program runs as the child.
void tie_to_parent_before_exec();
void tie_to_parent_after_exec();

// So that this process can wait for what its children leave behind.
void adopt_orphans();

// With no signal blocked meanwhile. One that is pending is delivered even if a source is ready, or
// a talkative child could hide it for ever.
void poll_for_input(std::span<pollfd> sources, timespec timeout);

bool write_out_and_uncache(int descriptor);

}  // namespace ort_runner::os
