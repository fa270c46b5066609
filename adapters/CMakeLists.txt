# An adapter is a folder whose CMakeLists.txt calls seam_adapter or seam_adapter_absent.

# Each of these two has the kit, every adapter's code for its side, and the table of adapters.
foreach(side program command)
  add_library(seam_adapters_in_${side} STATIC ${CMAKE_CURRENT_BINARY_DIR}/table.c)
  target_include_directories(seam_adapters_in_${side} PUBLIC .)
  target_link_libraries(seam_adapters_in_${side} PUBLIC seam_public PRIVATE seam_in_${side})
endforeach()
# What implements runtime.h on each side.
target_link_libraries(seam_adapters_in_program INTERFACE $<LINK_ONLY:seam_scopes>)
if(SEAM_COMMAND)
  target_link_libraries(seam_adapters_in_command INTERFACE $<LINK_ONLY:seam_remote>)
endif()
# This sorts the adapters' functions and variables after the recorder's, which every process touches.
target_link_options(seam_adapters_in_program INTERFACE LINKER:--sort-section=name)

# Compiles one part of a folder for the first of `sides`, and adds it to the library of each.
function(seam_adapter_part name part sides files includes)
  set(target seam_${name}_${part})
  list(GET sides 0 side)
  add_library(${target} OBJECT ${files})
  target_include_directories(${target} SYSTEM PRIVATE ${includes})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  target_compile_definitions(${target} PRIVATE SEAM_IS_PROGRAM=$<STREQUAL:${side},program>)
  target_compile_options(${target} PRIVATE -fdata-sections)
  target_link_libraries(${target} PRIVATE seam_public seam_in_${side})
  foreach(side ${sides})
    target_sources(seam_adapters_in_${side} PRIVATE $<TARGET_OBJECTS:${target}>)
  endforeach()
  # For the tests that read object files.
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/adapters/objects/${name}.${part} CONTENT "$<TARGET_OBJECTS:${target}>")
endfunction()

# seam_adapter(NAME [SHARED file...] [PROGRAM file...] [COMMAND file...] [HOT file...] [INCLUDE folder...])
# The folder's adapter.c defines the SeamAdapter NAME_adapter, and is compiled for each side.
#   SHARED   runs on both sides, and calls only what is safe in a signal handler
#   PROGRAM  the hooks, which run only in the profiled program, and never in a handler
#   COMMAND  the language, which runs only in `seam`
#   HOT      those of the above that even the briefest process runs, besides recognize.c and hooks.c.
#            Their code stays beside the recorder's, since scattered code costs page faults.
function(seam_adapter name)
  cmake_parse_arguments(PART "" "" "SHARED;PROGRAM;COMMAND;HOT;INCLUDE" ${ARGN})
  set(cold ${PART_SHARED} ${PART_PROGRAM})
  list(REMOVE_ITEM cold recognize.c hooks.c ${PART_HOT})
  set_property(SOURCE ${cold} APPEND PROPERTY COMPILE_OPTIONS -ffunction-sections)
  seam_adapter_part(${name} shared "program;command" "${PART_SHARED}" "${PART_INCLUDE}")
  seam_adapter_part(${name} program program "adapter.c;${PART_PROGRAM}" "${PART_INCLUDE}")
  seam_adapter_part(${name} command command "adapter.c;${PART_COMMAND}" "${PART_INCLUDE}")
  set_property(GLOBAL APPEND PROPERTY SEAM_ADAPTERS ${name}_adapter)
endfunction()

# For an adapter that cannot be built here. The reason is a sentence, which `seam doctor` repeats.
function(seam_adapter_absent title reason)
  message(NOTICE "Seam is built without ${title}: ${reason}")
  set_property(GLOBAL APPEND_STRING PROPERTY SEAM_ABSENCES "\"${title}\", \"${reason}\", ")
endfunction()

# Ends the file of an adapter that reads x86-64's machine code or frames, on any other processor.
macro(seam_adapter_needs_x86_64 title)
  if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    seam_adapter_absent(${title} "Its frames are read only on x86-64. Here it gets native stacks.")
    return()
  endif()
endmacro()

file(GLOB kit CONFIGURE_DEPENDS kit/*.c)
seam_adapter_part(kit shared "program;command" "${kit}" "")
file(GLOB kit_for_hooks CONFIGURE_DEPENDS kit/program/*.c)
seam_adapter_part(kit hooks program "${kit_for_hooks}" "")

file(GLOB adapters CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(adapter ${adapters})
  get_filename_component(folder ${adapter} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

get_property(names GLOBAL PROPERTY SEAM_ADAPTERS)
get_property(absences GLOBAL PROPERTY SEAM_ABSENCES)
list(JOIN names ", &" addresses)
list(JOIN names ", " names)
file(CONFIGURE OUTPUT table.c CONTENT [[
#include "adapters.h"
extern const SeamAdapter ${names};
const SeamAdapter *const built_adapters[] = {&${addresses}, NULL};
const char *const absent_adapters[] = {${absences}NULL};
]])
