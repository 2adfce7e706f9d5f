if(GOOGLETEST_SOURCE_DIR)  # A cross build has no GoogleTest for its processor.
  set(CMAKE_POLICY_VERSION_MINIMUM 3.10)
  add_subdirectory("${GOOGLETEST_SOURCE_DIR}" googletest EXCLUDE_FROM_ALL)
else()
  find_package(GTest REQUIRED)
endif()

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
keep_this_system(unit_sources)
add_executable(unit_tests ${unit_sources})
link_as_program(unit_tests)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ${ORT_RUNNER_UNITY} UNITY_BUILD_BATCH_SIZE 16)
target_include_directories(unit_tests PRIVATE .)
# GoogleTest first, since the other headers may share a folder with another version of it.
target_link_libraries(unit_tests PRIVATE GTest::gmock_main cli)
# The code under test is optimised; optimising the tests too would only double the build.
target_compile_options(unit_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:$<IF:$<BOOL:${MSVC}>,/Od,-O0>>)
target_precompile_headers(unit_tests PRIVATE <gmock/gmock.h> <filesystem> <random> <fmt/format.h>
                          <nlohmann/json.hpp>)
add_test(NAME unit_tests COMMAND unit_tests)
set_tests_properties(unit_tests PROPERTIES TIMEOUT 900)

foreach(parser model zip npy)
  if(ORT_RUNNER_FUZZ)
    add_executable(fuzz_${parser} fuzz/fuzz_${parser}.cpp)
    target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${parser} OBJECT fuzz/fuzz_${parser}.cpp)
  endif()
  target_include_directories(fuzz_${parser} PRIVATE .)
  target_link_libraries(fuzz_${parser} PRIVATE inputs)
endforeach()

# What the whole-program tests load into a worker.
set(libraries fault_ops)
if(NOT WIN32 AND NOT APPLE)
  list(APPEND libraries android_properties old_runtime spy_runtime)
endif()
foreach(library ${libraries})
  add_library(${library} MODULE libraries/${library}.cpp)
  set_target_properties(${library} PROPERTIES PREFIX lib SUFFIX ${CMAKE_SHARED_LIBRARY_SUFFIX})
  target_link_libraries(${library} PRIVATE onnxruntime_headers)
  link_standalone(${library})
endforeach()
