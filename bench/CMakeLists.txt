add_executable(bare_loop bare_loop.c)
# It is C, built by the C++ compiler so that the project needs no second one.
set_source_files_properties(bare_loop.c PROPERTIES LANGUAGE CXX)
target_link_libraries(bare_loop PRIVATE onnxruntime_headers ${CMAKE_DL_LIBS} Threads::Threads)
target_link_options(bare_loop PRIVATE -static-libstdc++ -static-libgcc)
set_target_properties(bare_loop PROPERTIES SKIP_BUILD_RPATH ON)
