set(SEAM_S7 ${PROJECT_SOURCE_DIR}/build/s7 CACHE PATH "The folder of s7.c, which scripts/get-sources s7 fills")
if(NOT EXISTS ${SEAM_S7}/s7.c)
  return()
endif()
file(STRINGS ${SEAM_S7}/s7.h version REGEX "^#define S7_VERSION ")
if(NOT version MATCHES "\"(10\\.5|11\\.4)\"")
  message(WARNING "${SEAM_S7} is not s7 10.5 or 11.4, which the adapter needs. There will be no s7-host.")
  return()
endif()

set(adapter ${PROJECT_SOURCE_DIR}/adapters/s7)
file(GLOB parts CONFIGURE_DEPENDS ${adapter}/* ${PROJECT_SOURCE_DIR}/include/seam/*.h)

function(seam_s7_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${adapter})
  target_include_directories(${name} SYSTEM PRIVATE ${SEAM_S7})
  target_link_libraries(${name} PRIVATE Seam::seam seam_public m ${CMAKE_DL_LIBS})
  # The C modules that a script loads call s7's API.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples ENABLE_EXPORTS ON)
endfunction()

# An application would list seam_s7.c among its sources. But s7 takes a minute to compile, so here
# all build directories share one object, which is always optimized and never sanitized.
function(seam_s7_host name)
  set(object ${SEAM_S7}/${name}.o)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${CMAKE_C_COMPILER} -O2 -g1 -fPIE -fno-plt ${ARGN} -I${PROJECT_SOURCE_DIR}/include -isystem ${SEAM_S7}
            -c ${adapter}/seam_s7.c -o ${object}
    DEPENDS ${parts} ${SEAM_S7}/s7.c ${SEAM_S7}/s7.h
    COMMENT "Compiling s7 for ${name}"
    VERBATIM)
  seam_s7_program(${name} main.c ${object})
  if(SEAM_TESTS AND NOT ARGN)
    seam_s7_program(${name}-threads ${PROJECT_SOURCE_DIR}/tests/s7/threads.c ${object})
    # Or both would compile the object at once.
    add_dependencies(${name}-threads ${name})
  endif()
endfunction()

seam_s7_host(s7-host)
if(SEAM_BENCH)
  # s7 as it comes, with its own profiler.
  seam_s7_host(s7-plain -DSEAM_DISABLE)
  configure_file(${SEAM_S7}/profile.scm ${PROJECT_BINARY_DIR}/examples/profile.scm COPYONLY)
endif()

# The tests also try Debian 13's.
set(SEAM_S7 ${PROJECT_SOURCE_DIR}/build/s7-11)
if(SEAM_TESTS AND EXISTS ${SEAM_S7}/s7.c)
  file(STRINGS ${SEAM_S7}/s7.h version REGEX "^#define S7_VERSION \"11\\.4\"")
  if(version)
    seam_s7_host(s7-11-host)
  endif()
endif()
