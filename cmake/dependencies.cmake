# Everything but zlib is used through its headers, so one copy serves every target.
find_path(FMT_INCLUDE_DIR fmt/format-inl.h REQUIRED)
find_path(JSON_INCLUDE_DIR nlohmann/json.hpp REQUIRED)
find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp REQUIRED)
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_c_api.h
          PATH_SUFFIXES onnxruntime onnxruntime/core/session REQUIRED)

# Before glibc 2.34, a library that starts threads is safe to dlopen only with libpthread loaded.
find_package(Threads REQUIRED)

if(ZLIB_SOURCE_DIR)  # A cross build for Windows or macOS has no zlib to link.
  enable_language(C)
  set(parts adler32 compress crc32 deflate inffast inflate inftrees trees zutil)
  list(TRANSFORM parts REPLACE ".+" "${ZLIB_SOURCE_DIR}/\\0.c")
  add_library(zlib STATIC ${parts})
  target_compile_options(zlib PRIVATE -w)
  # Before 1.3.1, zlib takes Clang's TARGET_OS_MAC for the classic Mac OS, and defines fdopen away.
  target_compile_definitions(zlib PRIVATE fdopen=fdopen)
  target_include_directories(zlib SYSTEM PUBLIC "${ZLIB_SOURCE_DIR}")
  target_compile_definitions(zlib INTERFACE ZLIB_CONST)
  add_library(ZLIB::ZLIB ALIAS zlib)
else()
  set(ZLIB_USE_STATIC_LIBS ON)
  find_package(ZLIB REQUIRED)
  target_compile_definitions(ZLIB::ZLIB INTERFACE ZLIB_CONST)
endif()

add_library(third_party INTERFACE)
target_include_directories(third_party SYSTEM INTERFACE
  "${FMT_INCLUDE_DIR}" "${JSON_INCLUDE_DIR}" "${CLI11_INCLUDE_DIR}" "${TOML_INCLUDE_DIR}"
  "${XXHASH_INCLUDE_DIR}")
target_compile_definitions(third_party INTERFACE ORT_RUNNER_VERSION="${PROJECT_VERSION}")

add_library(onnxruntime_headers INTERFACE)
target_include_directories(onnxruntime_headers SYSTEM INTERFACE "${ONNXRUNTIME_INCLUDE_DIR}")
