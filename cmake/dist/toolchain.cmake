# Builds for glibc 2.28 with this machine's compiler. scripts/dist/prepare makes the folders below.
set(SEAM_DIST_ROOT ${CMAKE_BINARY_DIR}/root CACHE PATH "What scripts/dist/prepare has made")
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SEAM_DIST_ROOT)
set(glibc ${SEAM_DIST_ROOT}/glibc)

# The kernel's and the libraries' headers are this machine's. Only glibc's are old.
set(CMAKE_C_FLAGS_INIT "--sysroot=${glibc} -B${glibc}/usr/lib64 -pthread -D_GNU_SOURCE \
-isystem ${SEAM_DIST_ROOT}/kernel -idirafter /usr/include -include ${CMAKE_CURRENT_LIST_DIR}/backports.h")
set(CMAKE_C_STANDARD_LIBRARIES "-L${glibc}/usr/lib64 -Wl,--as-needed -ldl -lutil")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-L${glibc}/usr/lib64 -Wl,--gc-sections,-z,now")
set(CMAKE_SHARED_LINKER_FLAGS_INIT -L${glibc}/usr/lib64)
set(CMAKE_MODULE_LINKER_FLAGS_INIT -L${glibc}/usr/lib64)

# No library is found but the static ones whose licences go into the tarball.
set(CMAKE_FIND_ROOT_PATH ${SEAM_DIST_ROOT})
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(PKG_CONFIG_ARGN --static CACHE STRING "")

set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "")
set(SEAM_S7 none CACHE STRING "")
