# add_layer(NAME USES ...) makes a library of src/NAME/.
#
# src/ is on no include path. Each layer publishes a folder that holds one link to itself, so
# `#include "render/x.hpp"` compiles only in a layer that uses `render`.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" USES)
  set(folder "${PROJECT_SOURCE_DIR}/src/${name}")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  keep_this_system(sources)

  set(published "${PROJECT_BINARY_DIR}/layers/${name}")
  file(MAKE_DIRECTORY "${published}")
  file(CREATE_LINK "${folder}" "${published}/${name}" SYMBOLIC RESULT link_failed)
  if(link_failed)  # Windows lets few users make one; the other builds still check the layers.
    set(published "${PROJECT_SOURCE_DIR}/src")
  endif()

  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${ORT_RUNNER_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${name} PUBLIC "${published}")
  target_link_libraries(${name} PUBLIC ${layer_USES})

  # Parsing these headers would otherwise be half of each file's compile time.
  if(name STREQUAL "core")
    target_precompile_headers(core PRIVATE <algorithm> <chrono> <filesystem> <functional> <map>
                              <optional> <span> <unordered_map> <fmt/format.h> <fmt/ranges.h>
                              <nlohmann/json.hpp>)
  elseif(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${name} REUSE_FROM core)
  endif()
endfunction()

# embed_text(LAYER FILE NAME) defines `const char* const NAME` as the text of src/LAYER/FILE.
function(embed_text layer file name)
  set(source "${PROJECT_SOURCE_DIR}/src/${layer}/${file}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
  # As characters, since Microsoft's compiler limits the length of a string.
  file(READ "${source}" text HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," text "${text}")
  set(generated "${PROJECT_BINARY_DIR}/embedded/${file}.cpp")
  file(CONFIGURE OUTPUT "${generated}" @ONLY CONTENT
       [[namespace ort_runner {
         static constexpr char @name@Bytes[] = {@text@ 0};  // NOLINT(*-c-arrays)
         extern const char* const @name@ = @name@Bytes; }]])
  target_sources(${layer} PRIVATE "${generated}")
endfunction()
