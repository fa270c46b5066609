# `cpack` makes one Debian package of all that is installed. debian/Finish.cmake does the rest.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME seam)
set(CPACK_PACKAGE_CONTACT "The Seam authors <maintainers@seam.invalid>" CACHE STRING "Who maintains the package")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "profiler for language runtimes")
set(CPACK_PACKAGE_DESCRIPTION [[
Seam shows where a program's time goes in one stack: script line, bytecode,
generated code, the VM's own C, the collector, libraries and the kernel. It
runs Lua, LuaJIT, Python, Node.js, Java, GCL, shell scripts and native programs
unmodified and without root.

This package also has libseam and its headers, with which an interpreter or
parser gets exact counts and times.]])
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR "")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Seam loads the first for --debuginfod, and `seam view` starts a browser with the second.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libdebuginfod1, xdg-utils")

# CPack writes no trigger, and its own shlibs file comes with warnings about the recorder.
set(control ${PROJECT_BINARY_DIR}/debian)
file(CONFIGURE OUTPUT ${control}/shlibs CONTENT "libseam 0 seam (>= ${PROJECT_VERSION})\n")
file(CONFIGURE OUTPUT ${control}/triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian/Finish.cmake)
get_property(CPACK_SEAM_ABSENCES GLOBAL PROPERTY SEAM_ABSENCES)
set(CPACK_SEAM_STRIP ${CMAKE_STRIP})
set(CPACK_SEAM_VIEWER ${PROJECT_BINARY_DIR}/src/command/page/viewer.html)
include(CPack)
