# An adapter is a folder whose CMakeLists.txt calls one of the two functions below.

# seam_adapter(NAME [HANDLER file...] [PROGRAM file...] [COMMAND file...] [INCLUDE folder...])
#   HANDLER  runs in the profiled program, and calls only what is safe in a signal handler
#   PROGRAM  runs there too, but never in a handler. One of the two defines NAME_adapter_attach
#   COMMAND  runs in `seam`, and defines NAME_adapter_language
function(seam_adapter name)
  cmake_parse_arguments(PART "" "" "HANDLER;PROGRAM;COMMAND;INCLUDE" ${ARGN})
  foreach(half HANDLER:handler:program PROGRAM:attach:program COMMAND:languages:command)
    string(REPLACE ":" ";" half ${half})
    list(POP_FRONT half files library side)
    if(PART_${files})
      add_library(seam_${name}_${library} OBJECT ${PART_${files}})
      target_include_directories(seam_${name}_${library} SYSTEM PRIVATE ${PART_INCLUDE})
      target_include_directories(seam_${name}_${library} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
      # This sorts their variables after the recorder's, which every process touches.
      target_compile_options(seam_${name}_${library} PRIVATE -fdata-sections -ffunction-sections)
      target_link_libraries(seam_${name}_${library} PRIVATE seam_public seam_in_${side})
      target_sources(seam_adapters_${library} PRIVATE $<TARGET_OBJECTS:seam_${name}_${library}>)
      if(side STREQUAL program)
        target_sources(seam_adapters_outside PRIVATE $<TARGET_OBJECTS:seam_${name}_${library}>)
      endif()
    endif()
  endforeach()
  if(PART_HANDLER OR PART_PROGRAM)
    set_property(GLOBAL APPEND PROPERTY SEAM_ATTACHES ${name}_adapter_attach)
  endif()
  if(PART_COMMAND)
    set_property(GLOBAL APPEND PROPERTY SEAM_LANGUAGES ${name}_adapter_language)
  endif()
endfunction()

# For an adapter that cannot be built here. The reason is a sentence, which `seam doctor` repeats.
function(seam_adapter_absent title reason)
  message(NOTICE "Seam is built without ${title}: ${reason}")
  set_property(GLOBAL APPEND_STRING PROPERTY SEAM_ABSENCES "\"${title}\", \"${reason}\", ")
  set_property(GLOBAL APPEND PROPERTY SEAM_ABSENT_OBSERVERS ${CMAKE_CURRENT_SOURCE_DIR}/outside.c)
endfunction()

# Ends the file of an adapter that reads x86-64's machine code or frames, on any other processor.
macro(seam_adapter_needs_x86_64 title)
  if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    seam_adapter_absent(${title} "Its frames are read only on x86-64. Here it gets native stacks.")
    return()
  endif()
endmacro()

file(GLOB common CONFIGURE_DEPENDS kit/*.c)
add_library(seam_adapters_handler STATIC ${common})
add_library(seam_adapters_attach STATIC ${CMAKE_CURRENT_BINARY_DIR}/attach_table.c)
add_library(seam_adapters_languages STATIC ${CMAKE_CURRENT_BINARY_DIR}/language_table.c)
target_link_libraries(seam_adapters_handler INTERFACE seam_adapters_attach $<LINK_ONLY:seam_scopes>
  PRIVATE seam_public seam_in_program)
target_link_libraries(seam_adapters_attach PUBLIC seam_public seam_adapters_handler PRIVATE seam_in_program)
target_link_libraries(seam_adapters_languages PUBLIC seam_public PRIVATE seam_in_command)
target_include_directories(seam_adapters_attach PUBLIC .)
target_include_directories(seam_adapters_languages PUBLIC .)

# A folder's outside.c defines NAME_adapter_observer, which runs in `seam`. It may use any code of
# its adapter's: the linker leaves out the rest, with its calls of what only the recorder has.
add_library(seam_adapters_outside STATIC ${common} ${CMAKE_CURRENT_BINARY_DIR}/observer_table.c)
target_include_directories(seam_adapters_outside PRIVATE .)
target_link_libraries(seam_adapters_outside PRIVATE seam_public seam_in_command)
target_link_options(seam_adapters_outside INTERFACE LINKER:--gc-sections)
target_link_libraries(seam_adapters_languages INTERFACE seam_adapters_outside)

file(GLOB adapters CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(adapter ${adapters})
  get_filename_component(folder ${adapter} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

file(GLOB outside CONFIGURE_DEPENDS */outside.c)
get_property(absent GLOBAL PROPERTY SEAM_ABSENT_OBSERVERS)
list(REMOVE_ITEM outside "" ${absent})
target_sources(seam_adapters_outside PRIVATE ${outside})
list(TRANSFORM outside REPLACE ".*/(.*)/outside.c" "extern const SeamObserver \\1_adapter_observer" OUTPUT_VARIABLE declarations)
list(TRANSFORM outside REPLACE ".*/(.*)/outside.c" "&\\1_adapter_observer, " OUTPUT_VARIABLE observers)
string(CONCAT observers ${observers} NULL)
file(CONFIGURE OUTPUT observer_table.c CONTENT [[
#include "adapters.h"
${declarations};
const SeamObserver *const adapter_observers[] = {${observers}};
]])

get_property(attaches GLOBAL PROPERTY SEAM_ATTACHES)
get_property(languages GLOBAL PROPERTY SEAM_LANGUAGES)
get_property(absences GLOBAL PROPERTY SEAM_ABSENCES)
list(JOIN attaches ", " attaches)
list(JOIN languages ", &" addresses)
list(JOIN languages ", " languages)
file(CONFIGURE OUTPUT attach_table.c CONTENT [[
#include "adapters.h"
AdapterAttach ${attaches};
AdapterAttach *const adapter_attach[] = {${attaches}, NULL};
]])
file(CONFIGURE OUTPUT language_table.c CONTENT [[
#include "adapters.h"
extern const SeamLanguage ${languages};
const SeamLanguage *const adapter_languages[] = {&${addresses}, NULL};
const char *const adapter_absences[] = {${absences}NULL};
]])
target_link_options(seam_adapters_attach INTERFACE LINKER:--sort-section=name)
