# Stands in for the NDK's toolchain file: compiles for ANDROID_ABI with Clang and libc++, but with
# glibc's headers, and links nothing. Zig's package is the one small download that has all three;
# ZIG_DIR is its folder.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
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

# `zig c++` would set these flags itself, but also keep a copy of every object it ever made.
set(CMAKE_CXX_COMPILER "${ZIG_DIR}/zig" clang)
set(CMAKE_CXX_COMPILER_TARGET ${CMAKE_SYSTEM_PROCESSOR}-linux-${zig_abi})
set(CMAKE_CXX_FLAGS_INIT "-nostdinc -D__GLIBC_MINOR__=28 -D_LIBCPP_ABI_VERSION=1 \
-D_LIBCPP_ABI_NAMESPACE=__1 -D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE \
-D_LIBCPP_HAS_NO_VENDOR_AVAILABILITY_ANNOTATIONS -D_LIBCPP_PSTL_BACKEND_SERIAL -D_GNU_SOURCE")
# Both keep out calls that only glibc's headers would bring in.
string(APPEND CMAKE_CXX_FLAGS_INIT " -DNDEBUG -DFMT_USE_FALLBACK_FILE=1")
foreach(folder libcxx/include libcxxabi/include include libc/include/${zig_processor}-linux-${zig_abi}
        libc/include/generic-glibc libc/include/${zig_processor}-linux-any
        libc/include/any-linux-any)
  string(APPEND CMAKE_CXX_FLAGS_INIT " -isystem \"${ZIG_DIR}/lib/${folder}\"")
endforeach()
