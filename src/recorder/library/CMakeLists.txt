# libseam, shared and static. Both hold the recorder and the scopes, and need libc alone.
set(parts seam_scopes seam_record seam_syscall seam_walk seam_arch)

add_library(seam_library_start STATIC start.c)
target_link_libraries(seam_library_start PRIVATE seam_recorder_headers seam_in_program)
set(archives)
foreach(part seam_library_start ${parts})
  list(APPEND archives $<TARGET_FILE:${part}>)
endforeach()

# One object, in which only the public names are global: ours cannot clash with a program's.
set(whole ${CMAKE_CURRENT_BINARY_DIR}/whole.o)
add_custom_command(
  OUTPUT ${whole}
  COMMAND ${CMAKE_LINKER} -r -o ${whole} --whole-archive ${archives}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${whole}
  DEPENDS seam_library_start ${parts}
  VERBATIM)

set(functions)
set(renames)
foreach(header seam.h runtime.h adapter.h)
  set(header ${PROJECT_SOURCE_DIR}/include/seam/${header})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(READ ${header} text)
  string(REGEX MATCHALL "\nSEAM_API [A-Za-z0-9_ *]*seam_[a-z_]+\\(" declarations "${text}")
  foreach(declaration ${declarations})
    string(REGEX REPLACE ".*[ *]seam_([a-z_]+)\\($" "\\1" name "${declaration}")
    string(APPEND functions " X(${name})")
    list(APPEND renames --redefine-sym seam_${name}=seam_own_${name})
  endforeach()
endforeach()
file(CONFIGURE OUTPUT seam_functions.h CONTENT "#define SEAM_FUNCTIONS(X)${functions}\n")
set(renamed ${CMAKE_CURRENT_BINARY_DIR}/renamed.o)
add_custom_command(OUTPUT ${renamed} COMMAND ${CMAKE_OBJCOPY} ${renames} ${whole} ${renamed} DEPENDS ${whole} VERBATIM)
add_custom_target(seam_library_objects DEPENDS ${whole} ${renamed})

add_library(seam_shared SHARED ${whole})
add_library(seam_static STATIC ${renamed} forward.c)
target_include_directories(seam_static PRIVATE ${CMAKE_CURRENT_BINARY_DIR} .. ${PROJECT_SOURCE_DIR}/src/common)
target_compile_definitions(seam_static PRIVATE _GNU_SOURCE)
target_compile_options(seam_static PRIVATE -fno-lto)
# Signal handlers and thread destructors point into it, so it must never be unloaded.
target_link_options(seam_shared PRIVATE LINKER:-z,now,-z,defs,-z,nodelete,-Bsymbolic-functions)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/seam.map)
target_link_options(seam_shared PRIVATE LINKER:--version-script=${exports})
target_link_options(seam_static INTERFACE -pthread LINKER:-z,nodelete,--eh-frame-hdr)
# Releases only add to the interface, so the soname stays.
set_target_properties(seam_shared PROPERTIES LINKER_LANGUAGE C LINK_DEPENDS ${exports} EXPORT_NAME seam
  VERSION ${PROJECT_VERSION} SOVERSION 0)
foreach(library seam_shared seam_static)
  add_dependencies(${library} seam_library_objects)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME seam
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
add_library(Seam::seam ALIAS seam_shared)
add_library(Seam::seam_static ALIAS seam_static)

if(NOT SEAM_INSTALL)
  return()
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(SeamConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(seam.pc.in seam.pc @ONLY)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/seam TYPE INCLUDE)
install(TARGETS seam_shared seam_static EXPORT Seam INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT Seam NAMESPACE Seam:: FILE SeamConfig.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Seam)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/SeamConfigVersion.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Seam)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/seam.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
