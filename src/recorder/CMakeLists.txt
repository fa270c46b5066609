# Runs in the profiled program, and needs libc alone.

seam_part(record recorder USES seam_api seam_syscall SOURCES $<TARGET_OBJECTS:seam_api>)
seam_part(scopes recorder USES seam_record)
add_subdirectory(library)
if(library_alone)
  return()
endif()

seam_part(adapter_host recorder USES seam_adapters_in_program seam_scopes)
file(GLOB preload_sources CONFIGURE_DEPENDS preload/*.c)
add_library(seam_wrappers OBJECT ${preload_sources})
target_link_libraries(seam_wrappers PRIVATE seam_adapter_host seam_loader seam_scopes seam_in_program)

# seam_recorder(TARGET [SOURCE...]): a library to preload, with these sources added.
function(seam_recorder recorder)
  add_library(${recorder} MODULE ${ARGN})
  # It exports all of libseam, for a program that links that.
  target_link_libraries(${recorder} PRIVATE seam_wrappers
    seam_adapter_host -Wl,--whole-archive seam_scopes seam_record -Wl,--no-whole-archive seam_loader seam_walk seam_in_program)
  # Lazy binding would run the dynamic linker inside a signal handler.
  target_link_options(${recorder} PRIVATE LINKER:-z,now,-z,defs,-Bsymbolic)
endfunction()

seam_recorder(seam_preload)
# The recorder for --alloc is the same, and wraps malloc too.
seam_recorder(seam_preload_alloc alloc/exit.c alloc/malloc.c alloc/other_allocators.c)
foreach(recorder seam_preload seam_preload_alloc)
  string(REPLACE _ - file_name ${recorder})
  set_target_properties(${recorder} PROPERTIES OUTPUT_NAME ${file_name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
# A program may have a malloc of its own, and must then get the recorder's calls too: libc's would
# take memory that the other counts as its own, and neither can free the other's blocks.
foreach(function malloc calloc realloc free)
  target_link_options(seam_preload_alloc PRIVATE LINKER:--export-dynamic-symbol=${function})
endforeach()
