# For zig.cmake: archives and links with Zig. -O2 and -s are for the libraries that it builds; they
# are the same for every kind of build, so that it builds them once.
set(zig "\"${CMAKE_COMMAND}\" -E env \"ZIG_GLOBAL_CACHE_DIR=${ZIG_CACHE}\" \
\"ZIG_LOCAL_CACHE_DIR=${ZIG_CACHE}\" \"${ZIG_DIR}/zig\"")
set(zig_link "${zig} c++ -target ${ZIG_TARGET} -O2 -s <LINK_FLAGS> <OBJECTS> -o <TARGET>")
set(CMAKE_CXX_LINK_EXECUTABLE "${zig_link} <LINK_LIBRARIES>")
set(CMAKE_CXX_CREATE_SHARED_MODULE "${zig_link} -shared <LINK_LIBRARIES>")
foreach(language C CXX)
  set(CMAKE_${language}_ARCHIVE_CREATE "${zig} ar qcs <TARGET> <OBJECTS>")
  set(CMAKE_${language}_ARCHIVE_FINISH "")
  set(CMAKE_${language}_LINKER_DEPFILE_SUPPORTED FALSE)
  # Zig adds the usual ones. Each further library would cost it seconds to make.
  set(CMAKE_${language}_STANDARD_LIBRARIES_INIT "")
  set(CMAKE_${language}_LINK_FLAGS "")
endforeach()
set(CMAKE_LINK_DEPENDS_USE_LINKER FALSE)
