# ---- In the profiled program: libc alone ----

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/arch/${CMAKE_SYSTEM_PROCESSOR})
  message(FATAL_ERROR "Seam runs on Linux on x86-64 and AArch64, not ${CMAKE_SYSTEM_NAME} on ${CMAKE_SYSTEM_PROCESSOR}")
endif()
include(CheckSymbolExists)
set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
check_symbol_exists(_dl_find_object dlfcn.h SEAM_HAS_DL_FIND_OBJECT)
if(NOT SEAM_HAS_DL_FIND_OBJECT)
  message(FATAL_ERROR "Seam needs glibc 2.35 or later, as in Debian 12 and Ubuntu 22.04")
endif()

file(GLOB processor_sources CONFIGURE_DEPENDS arch/${CMAKE_SYSTEM_PROCESSOR}/*.[cS])
seam_part(arch program SOURCES ${processor_sources})
seam_part(walk program USES seam_arch)
seam_part(record program USES seam_walk)
seam_part(scopes program USES seam_record)
add_subdirectory(library)
if(library_alone)
  return()
endif()

# The command has it too, and needs no more of the recorder than its system calls.
seam_part(loader program USES seam_arch SOURCES record/system.c)
file(GLOB preload_sources CONFIGURE_DEPENDS preload/*.c)
add_library(seam_wrappers OBJECT ${preload_sources})
target_link_libraries(seam_wrappers PRIVATE seam_adapters_attach seam_loader seam_scopes seam_in_program)
# The recorder for --alloc is the same, and wraps malloc too.
add_library(seam_preload MODULE)
add_library(seam_preload_alloc MODULE alloc/exit.c alloc/malloc.c alloc/unseen.c)
foreach(recorder seam_preload seam_preload_alloc)
  # It exports all of libseam, for a program that links that.
  target_link_libraries(${recorder} PRIVATE seam_wrappers
    seam_adapters_attach -Wl,--whole-archive seam_scopes seam_record -Wl,--no-whole-archive seam_loader seam_walk seam_in_program)
  # Lazy binding would run the dynamic linker inside a signal handler.
  target_link_options(${recorder} PRIVATE LINKER:-z,now,-z,defs,-Bsymbolic)
  string(REPLACE _ - file_name ${recorder})
  set_target_properties(${recorder} PROPERTIES OUTPUT_NAME ${file_name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()

if(NOT SEAM_COMMAND)
  return()
endif()

# ---- In the command ----

set(hint "On Debian and Ubuntu, `make setup` installs what Seam needs.")
find_package(PkgConfig)
foreach(package capstone libdw libprotobuf-c libxxhash libzstd ncursesw yajl zlib)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(${package} QUIET IMPORTED_TARGET ${package})
  endif()
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "pkg-config does not find ${package}. ${hint}")
  endif()
endforeach()
find_library(IBERTY_LIBRARY iberty)
find_program(PROTOC_C protoc-c)
if(NOT IBERTY_LIBRARY OR NOT PROTOC_C)
  message(FATAL_ERROR "libiberty or protoc-c is missing. ${hint}")
endif()

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(GLOB schemas CONFIGURE_DEPENDS formats/*.proto)
foreach(schema ${schemas})
  get_filename_component(name ${schema} NAME_WE)
  add_custom_command(
    OUTPUT ${generated}/${name}.pb-c.c ${generated}/${name}.pb-c.h
    COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
    COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR}/formats --c_out=${generated} ${name}.proto
    DEPENDS ${schema}
    VERBATIM)
  list(APPEND messages ${generated}/${name}.pb-c.c)
endforeach()

execute_process(COMMAND ${CMAKE_C_COMPILER} -dM -E -include asm/unistd.h -x c /dev/null OUTPUT_VARIABLE macros)
string(REGEX MATCHALL "__NR_[a-z0-9_]+ [0-9]+\n" syscalls "${macros}")
string(REGEX REPLACE "__NR_([a-z0-9_]+) ([0-9]+)\n;?" "[\\2] = \"\\1\",\n" syscalls "${syscalls}")
file(CONFIGURE OUTPUT ${generated}/syscall_names.h CONTENT "${syscalls}")

seam_part(base command USES PkgConfig::libxxhash PkgConfig::yajl)
seam_part(model command USES seam_base m)
seam_part(symbolize command USES seam_base PkgConfig::capstone PkgConfig::libdw PkgConfig::libzstd PkgConfig::zlib
  ${IBERTY_LIBRARY})
seam_part(collect command USES seam_loader seam_model seam_symbolize seam_walk m)
seam_part(formats command USES seam_model PkgConfig::libprotobuf-c PkgConfig::libzstd PkgConfig::yajl PkgConfig::zlib m
  SOURCES ${messages})
seam_part(analysis command USES seam_model m)
seam_part(export command USES seam_analysis seam_formats)
seam_part(report command USES seam_analysis seam_symbolize)
seam_part(top command USES seam_collect seam_formats seam_report PkgConfig::ncursesw)
add_subdirectory(page)

target_include_directories(seam_formats SYSTEM PUBLIC ${generated})
target_include_directories(seam_collect SYSTEM PRIVATE ${generated})
file(RELATIVE_PATH recorder_directory ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/seam)
target_compile_definitions(seam_collect PRIVATE
  SEAM_RECORDER_NAME="libseam-preload.so" SEAM_ALLOC_RECORDER_NAME="libseam-preload-alloc.so"
  SEAM_RECORDER_INSTALL_DIR="${recorder_directory}")

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX /main\\.c$)
add_library(seam_cli STATIC ${cli_sources})
target_link_libraries(seam_cli PRIVATE seam_in_command
  PUBLIC seam_collect seam_formats seam_export seam_page seam_report seam_top seam_adapters_languages)
# Rows of the command table leave out the fields that they have no use for.
set_property(SOURCE ${cli_sources} PROPERTY COMPILE_OPTIONS -Wno-missing-field-initializers)

add_executable(seam cli/main.c)
target_link_libraries(seam PRIVATE seam_cli seam_in_command)
set_target_properties(seam PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(seam seam_preload seam_preload_alloc)
install(TARGETS seam RUNTIME)
install(TARGETS seam_preload seam_preload_alloc LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/seam)

add_subdirectory(manual)
