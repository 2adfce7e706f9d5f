cmake_minimum_required(VERSION 3.24)
project(ort_runner VERSION 0.1.0 LANGUAGES CXX)

option(ORT_RUNNER_TESTS "Build the tests and the benchmark's reference loop" ON)
option(ORT_RUNNER_UNITY "Compile each layer as one file, which takes a third of the time" ON)
option(ORT_RUNNER_FUZZ "Link the fuzz targets with libFuzzer" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_definitions(_FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffunction-sections
                    "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

# Threads can bring a compiler flag, and all layers must have those of core's precompiled header.
add_layer(core USES third_party Threads::Threads)
add_layer(platform USES core ${CMAKE_DL_LIBS})
add_layer(spec USES platform)
add_layer(formats USES spec ZLIB::ZLIB)
add_layer(model USES formats)
add_layer(rules USES model)
# Its tables name their functions after the same operators.
set_target_properties(rules PROPERTIES UNITY_BUILD OFF)
add_layer(inputs USES rules)
add_layer(engine USES inputs onnxruntime_headers)
embed_text(engine python/python_host.py kPythonHost)
add_layer(worker USES engine)
add_layer(result USES spec)
add_layer(analysis USES result model)
add_layer(render USES analysis)
embed_text(render formats/page.css kPageStyle)
add_layer(experiment USES render worker)
add_layer(cli USES experiment)

add_executable(ort_runner src/cli/main.cpp)
target_link_libraries(ort_runner PRIVATE cli)
# The runtime brings the libstdc++ that it needs; ours stays private so that the two never mix.
target_link_options(ort_runner PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:--exclude-libs,ALL LINKER:--gc-sections $<$<CONFIG:Release>:-s>)
set_target_properties(ort_runner PROPERTIES SKIP_BUILD_RPATH ON)

add_executable(describe_flags EXCLUDE_FROM_ALL tools/describe_flags.cpp)
target_link_libraries(describe_flags PRIVATE spec)
target_link_options(describe_flags PRIVATE -static-libstdc++ -static-libgcc)

if(ORT_RUNNER_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
