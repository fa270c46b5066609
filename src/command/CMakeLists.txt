# Runs in the `seam` command.

set(hint "On Debian and Ubuntu, `make setup` installs what Seam needs.")
find_package(PkgConfig)
foreach(package capstone libdeflate libdw libprotobuf-c libxxhash libzstd minizip ncursesw yajl zlib)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(${package} QUIET IMPORTED_TARGET ${package})
  endif()
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "pkg-config does not find ${package}. ${hint}")
  endif()
endforeach()
find_library(IBERTY_LIBRARY iberty)
# Debian has the header in a folder of its own, and Red Hat does not.
find_path(IBERTY_INCLUDE demangle.h PATH_SUFFIXES libiberty)
if(NOT IBERTY_LIBRARY OR NOT IBERTY_INCLUDE)
  message(FATAL_ERROR "libiberty is missing. ${hint}")
endif()
find_program(PROTOC protoc)
find_program(PROTOC_GEN_C protoc-gen-c)
if(NOT PROTOC OR NOT PROTOC_GEN_C)
  message(FATAL_ERROR "protoc or its plugin protoc-gen-c is missing. ${hint}")
endif()
set(PROTOC_C ${PROTOC} --plugin=protoc-gen-c=${PROTOC_GEN_C})

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
execute_process(COMMAND ${CMAKE_C_COMPILER} -dM -E -include asm/unistd.h -x c /dev/null OUTPUT_VARIABLE macros)
string(REGEX MATCHALL "__NR_[a-z0-9_]+ [0-9]+\n" syscalls "${macros}")
string(REGEX REPLACE "__NR_([a-z0-9_]+) ([0-9]+)\n;?" "[\\2] = \"\\1\",\n" syscalls "${syscalls}")
file(CONFIGURE OUTPUT ${generated}/syscall_names.h CONTENT "${syscalls}")

seam_part(base command USES PkgConfig::libxxhash PkgConfig::yajl)
seam_part(model command USES seam_base m)
seam_part(packages command USES seam_model)
seam_part(symbolize command USES seam_base PkgConfig::capstone PkgConfig::libdeflate PkgConfig::libdw
  PkgConfig::libzstd PkgConfig::zlib ${IBERTY_LIBRARY})
target_include_directories(seam_symbolize SYSTEM PRIVATE ${IBERTY_INCLUDE})

# From a running program to a profile, lowest first.
seam_part(system command USES seam_loader seam_symbolize seam_walk)
seam_part(capture command USES seam_model seam_system PkgConfig::minizip m)
seam_part(remote command USES seam_api seam_capture SOURCES $<TARGET_OBJECTS:seam_api>)
# GCC would copy each word that a walker reads with an instruction that is slow to start.
target_compile_options(seam_remote PRIVATE -fno-builtin-memcpy)
seam_part(attach command USES seam_remote)
seam_part(source_maps command USES seam_base resolv)
seam_part(naming command USES seam_capture seam_packages seam_source_maps)
seam_part(excerpts command USES seam_naming)
seam_part(assemble command USES seam_excerpts)
seam_part(session command USES seam_assemble seam_attach)

# From a file to a profile, and from a profile to people.
add_subdirectory(formats)
seam_part(analysis command USES seam_packages m)
seam_part(export command USES seam_analysis seam_formats_load)
add_custom_command(
  OUTPUT ${generated}/push.pb-c.c ${generated}/push.pb-c.h
  COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR}/upload --c_out=${generated} push.proto
  DEPENDS upload/push.proto
  VERBATIM)
seam_part(upload command USES seam_export seam_system SOURCES ${generated}/push.pb-c.c)
seam_part(table command USES seam_model)
seam_part(report command USES seam_analysis seam_table)
seam_part(annotate command USES seam_report seam_symbolize)
seam_part(diff command USES seam_report)
seam_part(dump command USES seam_analysis seam_table)
seam_part(top command USES seam_formats_load seam_report seam_session PkgConfig::ncursesw)
add_subdirectory(page)

target_include_directories(seam_system SYSTEM PRIVATE ${generated})
file(RELATIVE_PATH recorder_directory ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/seam)
target_compile_definitions(seam_session PRIVATE
  SEAM_RECORDER_NAME="libseam-preload.so" SEAM_ALLOC_RECORDER_NAME="libseam-preload-alloc.so"
  SEAM_RECORDER_INSTALL_DIR="${recorder_directory}")

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX /main\\.c$)
add_library(seam_cli STATIC ${cli_sources})
target_link_libraries(seam_cli PRIVATE seam_in_command
  PUBLIC seam_session seam_dump seam_export seam_page seam_report seam_top seam_upload
    seam_adapters_in_command)
# Rows of the command table leave out the fields that they have no use for.
set_property(SOURCE ${cli_sources} PROPERTY COMPILE_OPTIONS -Wno-missing-field-initializers)

add_executable(seam cli/main.c)
target_link_libraries(seam PRIVATE seam_cli seam_in_command)
set_target_properties(seam PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(seam seam_preload seam_preload_alloc)
install(TARGETS seam RUNTIME)
install(TARGETS seam_preload seam_preload_alloc LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/seam)

add_subdirectory(manual)
