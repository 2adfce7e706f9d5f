# Cross-compiles for Windows or macOS. ZIG_DIR is the folder of Zig's package, ZIG_TARGET its name
# for the target, and ZIG_CACHE where it keeps the C and C++ libraries that the first link builds.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG_DIR ZIG_TARGET ZIG_CACHE)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR "${ZIG_TARGET}")
include("${CMAKE_CURRENT_LIST_DIR}/zig-clang.cmake")
if(ZIG_TARGET MATCHES "-macos\\.(.+)")
  set(CMAKE_SYSTEM_NAME Darwin)
  set(CMAKE_INSTALL_NAME_TOOL true)  # CMake insists on one, and nothing is installed
  use_zig_clang(arm64-apple-macosx${CMAKE_MATCH_1} "" any-macos-any)
else()
  set(CMAKE_SYSTEM_NAME Windows)
  use_zig_clang(${ZIG_TARGET} "-D__MSVCRT_VERSION__=0xE00" any-windows-any)
endif()
set(CMAKE_USER_MAKE_RULES_OVERRIDE "${CMAKE_CURRENT_LIST_DIR}/zig-rules.cmake")
