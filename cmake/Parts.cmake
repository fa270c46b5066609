# The settings that every part of Seam is built with, by where it runs.

add_library(seam_public INTERFACE)
target_include_directories(seam_public INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(seam_public INTERFACE _GNU_SOURCE SEAM_VERSION="${PROJECT_VERSION}")
target_compile_options(seam_public INTERFACE
  -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
  $<$<BOOL:${SEAM_WERROR}>:-Werror>)

# The compiler keeps the sides apart: each finds its own headers and those of src/common. Adapters
# link only seam_public, so they cannot include anything in src/.
foreach(side common recorder command)
  add_library(seam_${side}_headers INTERFACE)
  target_include_directories(seam_${side}_headers INTERFACE
    ${PROJECT_SOURCE_DIR}/src/${side} ${PROJECT_SOURCE_DIR}/src/common)
  target_link_libraries(seam_${side}_headers INTERFACE seam_public)
endforeach()

# In the profiled program. A sanitizer's run-time library cannot follow us there, but UBSan's traps
# need none. Fortified functions would add calls that are not on the list of signal-safe ones.
# libseam is put together from machine code, which link-time optimization would put off making.
add_library(seam_in_program INTERFACE)
target_compile_options(seam_in_program INTERFACE -U_FORTIFY_SOURCE -fno-lto -fasynchronous-unwind-tables)

# In the command and the unit tests.
add_library(seam_in_command INTERFACE)

if(SEAM_SANITIZE)
  target_compile_options(seam_in_program INTERFACE -fsanitize=undefined -fsanitize-undefined-trap-on-error)
  # At -O2 these take five times as long to compile.
  target_compile_options(seam_in_command INTERFACE -fsanitize=address,undefined -fno-sanitize-recover=all -Og -g1)
  # xxHash 0.8.3 forces inlining through a pointer, which gcc cannot do at -Og.
  target_compile_definitions(seam_in_command INTERFACE XXH_NO_INLINE_HINTS=1)
  target_link_options(seam_in_command INTERFACE -fsanitize=address,undefined)
endif()

# seam_part(FOLDER common|recorder|command USES target... [SOURCES file...])
# One library for the C files of a folder, linked to what it may use and nothing else. The target
# has the folder's path in its side: src/command/formats/json is seam_formats_json.
function(seam_part folder side)
  cmake_parse_arguments(PART "" "" "USES;SOURCES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/src/${side} ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  string(REPLACE / _ name ${name})
  add_library(seam_${name} STATIC ${sources} ${PART_SOURCES})
  target_link_libraries(seam_${name} PUBLIC seam_${side}_headers ${PART_USES}
    PRIVATE $<IF:$<STREQUAL:${side},command>,seam_in_command,seam_in_program>)
endfunction()
