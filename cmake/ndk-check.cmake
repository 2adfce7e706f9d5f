# Stands in for the NDK's toolchain file: compiles for ANDROID_ABI with Clang and libc++, but with
# glibc's headers, and links nothing. Zig's package is the one small download that has all three;
# ZIG_DIR is its folder.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG_DIR ANDROID_ABI)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(ANDROID_ABI STREQUAL "arm64-v8a")
  set(CMAKE_SYSTEM_PROCESSOR aarch64)
  set(zig_processor aarch64)
  set(zig_abi gnu)
else()
  set(CMAKE_SYSTEM_PROCESSOR armv7a)
  set(zig_processor arm)
  set(zig_abi gnueabihf)
endif()

# FindThreads probes for pthread_cancel, which bionic lacks, and so ends up with -pthread.
set(CMAKE_HAVE_LIBC_PTHREAD OFF CACHE INTERNAL "")
set(THREADS_PREFER_PTHREAD_FLAG ON)

include("${CMAKE_CURRENT_LIST_DIR}/zig-clang.cmake")
# The last two flags keep out calls that only glibc's headers would bring in.
use_zig_clang(${CMAKE_SYSTEM_PROCESSOR}-linux-${zig_abi}
              "-D__GLIBC_MINOR__=28 -D_GNU_SOURCE -DNDEBUG -DFMT_USE_FALLBACK_FILE=1"
              ${zig_processor}-linux-${zig_abi} generic-glibc ${zig_processor}-linux-any any-linux-any)
