# What differs between systems and compilers.

# The folders of src/platform/ that other systems use.
set(other_systems linux macos posix windows)
if(WIN32)
  list(REMOVE_ITEM other_systems windows)
elseif(APPLE)
  list(REMOVE_ITEM other_systems posix macos)
else()
  list(REMOVE_ITEM other_systems posix linux)
endif()

# Takes their sources out of a list.
function(keep_this_system variable)
  list(JOIN other_systems "|" folders)
  list(FILTER ${variable} EXCLUDE REGEX "/platform/(${folders})/[^/]+$")
  set(${variable} "${${variable}}" PARENT_SCOPE)
endfunction()

if(MSVC)  # clang-cl too
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:/W3;/utf-8;/bigobj;/permissive->")
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "MSVC")
    add_compile_options(
      "$<$<COMPILE_LANGUAGE:CXX>:/Zc:preprocessor;/Zc:__cplusplus;/constexpr:steps10000000>")
  endif()
else()
  add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffunction-sections
                      "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
endif()

if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # Or a precompiled header from a cache would be refused as out of date.
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
endif()

if(WIN32)
  # Windows 10, and none of the macros that would rename this program's own words.
  add_compile_definitions(_WIN32_WINNT=0x0A00 NTDDI_VERSION=0x0A000007 WIN32_LEAN_AND_MEAN NOMINMAX
                          NOGDI TOML_ENABLE_WINDOWS_COMPAT=0)
  set(ORT_RUNNER_RESOURCES "${PROJECT_SOURCE_DIR}/src/platform/windows/program.rc" CACHE FILEPATH
      "The manifest as a resource script or, with no resource compiler, as a .res file")
  if(ORT_RUNNER_RESOURCES MATCHES "\\.rc$")
    enable_language(RC)
  endif()
elseif(APPLE)
  # Or the loader could merge this program's templates with the runtime's.
  add_compile_options(-fvisibility=hidden)
else()
  add_compile_definitions(_FILE_OFFSET_BITS=64)
endif()

# The runtime brings the C++ library that it needs; ours stays private so that the two never mix.
function(link_standalone target)
  if(MINGW)
    target_link_options(${target} PRIVATE -static)
  elseif(NOT WIN32 AND NOT APPLE)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
  endif()
endfunction()

# On Windows, gives a program its manifest, and as much stack as it has elsewhere.
function(link_as_program target)
  if(NOT WIN32)
    return()
  elseif(ORT_RUNNER_RESOURCES MATCHES "\\.rc$")
    target_sources(${target} PRIVATE "${ORT_RUNNER_RESOURCES}")
    target_include_directories(${target} PRIVATE
                               "$<$<COMPILE_LANGUAGE:RC>:${PROJECT_SOURCE_DIR}/src/platform/windows>")
  else()
    target_link_libraries(${target} PRIVATE "${ORT_RUNNER_RESOURCES}")
  endif()
  if(MINGW)
    target_link_options(${target} PRIVATE LINKER:--stack,8388608)
  else()
    target_link_options(${target} PRIVATE LINKER:/STACK:8388608 LINKER:/MANIFEST:NO)
  endif()
endfunction()
