# add_layer(NAME [JOINS LAYER] USES ...) makes a library of src/NAME/.
#
# src/ is on no include path. Each layer publishes a folder that holds one link to itself, so
# `#include "render/x.hpp"` compiles only in a layer that uses `render`.
#
# With ORT_RUNNER_JOINED, it becomes part of the layer that it joins. Most of a layer's compile time
# goes to templates that its neighbours need too.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" JOINS USES)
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

  if(ORT_RUNNER_JOINED AND layer_JOINS)
    join_layer(${name} ${layer_JOINS} "${sources}" "${published}" ${layer_USES})
    return()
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
  else()
    target_precompile_headers(${name} REUSE_FROM core)
  endif()
endfunction()

# A joined file can take 4 GiB to compile, so they go one at a time.
set_property(GLOBAL APPEND PROPERTY JOB_POOLS joined=1)

function(join_layer name host sources published)
  add_library(${name} ALIAS ${host})
  target_sources(${host} PRIVATE ${sources})
  target_include_directories(${host} PUBLIC "${published}")
  set_target_properties(${host} PROPERTIES JOB_POOL_COMPILE joined)
  foreach(used ${ARGN})
    library_of(${used} library)
    if(NOT library STREQUAL host)
      target_link_libraries(${host} PUBLIC ${library})
    endif()
  endforeach()
endfunction()

# The layer itself, or the one that it has joined.
function(library_of layer variable)
  get_target_property(host ${layer} ALIASED_TARGET)
  if(host)
    set(layer ${host})
  endif()
  set(${variable} ${layer} PARENT_SCOPE)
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
  library_of(${layer} library)
  target_sources(${library} PRIVATE "${generated}")
endfunction()
