#pragma once

#include "cli/host/host.hpp"

// What ort_device asks of the program. Each of these flags goes first, and --help lists neither.
namespace ort_runner {

// Before a whole command: prints what it needs, and measures nothing.
inline constexpr std::string_view kPlanFlag = "--plan-for-host";
void plan_for_host(const Words& command_line, Host& host);

// Before a serial, a description, a status and a report for each device. A report may be "".
inline constexpr std::string_view kTableFlag = "--table-of-devices";
void print_table_of_devices(const Words& words);

}  // namespace ort_runner
