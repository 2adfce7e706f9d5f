# For toolchain files: compiles with the Clang, the libc++ and the C headers of Zig's package.
# `zig c++` would set these flags itself, but also keep a copy of every object it ever made.

# use_zig_clang(TRIPLE FLAGS FOLDER...), with the folders of the C headers under lib/libc/include/.
function(use_zig_clang triple flags)
  set(c_flags "-nostdinc ${flags} -isystem \"${ZIG_DIR}/lib/include\"")
  foreach(folder ${ARGN})
    string(APPEND c_flags " -isystem \"${ZIG_DIR}/lib/libc/include/${folder}\"")
  endforeach()
  set(CMAKE_C_FLAGS_INIT "${c_flags}" PARENT_SCOPE)
  set(CMAKE_CXX_FLAGS_INIT "-D_LIBCPP_ABI_VERSION=1 -D_LIBCPP_ABI_NAMESPACE=__1 \
-D_LIBCPP_HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE -D_LIBCPP_PSTL_BACKEND_SERIAL \
-D_LIBCPP_HAS_NO_VENDOR_AVAILABILITY_ANNOTATIONS -D_LIBCPP_DISABLE_VISIBILITY_ANNOTATIONS \
-D_LIBCXXABI_DISABLE_VISIBILITY_ANNOTATIONS -isystem \"${ZIG_DIR}/lib/libcxx/include\" \
-isystem \"${ZIG_DIR}/lib/libcxxabi/include\" ${c_flags}" PARENT_SCOPE)
  foreach(language C CXX)
    set(CMAKE_${language}_COMPILER "${ZIG_DIR}/zig" clang PARENT_SCOPE)
    set(CMAKE_${language}_COMPILER_TARGET ${triple} PARENT_SCOPE)
  endforeach()
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY PARENT_SCOPE)
endfunction()
