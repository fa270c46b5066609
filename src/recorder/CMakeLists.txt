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

# Links the rest of the recorder into a module that has seam_wrappers.
function(seam_link_recorder recorder)
  # It exports all of libseam, for a program that links that.
  target_link_libraries(${recorder} PRIVATE
    seam_adapter_host -Wl,--whole-archive seam_scopes seam_record -Wl,--no-whole-archive seam_loader seam_walk seam_in_program)
  # Lazy binding would run the dynamic linker inside a signal handler.
  target_link_options(${recorder} PRIVATE LINKER:-z,now,-z,defs,-Bsymbolic)
  # One mapping for the headers, code and constants: every process makes, copies and frees each.
  target_link_options(${recorder} PRIVATE LINKER:-z,noseparate-code)
endfunction()

add_library(seam_preload MODULE)
# The recorder for --alloc is the same, and wraps malloc too.
add_library(seam_preload_alloc MODULE alloc/exit.c alloc/malloc.c alloc/other_allocators.c)
foreach(recorder seam_preload seam_preload_alloc)
  target_link_libraries(${recorder} PRIVATE seam_wrappers)
  seam_link_recorder(${recorder})
  string(REPLACE _ - file_name ${recorder})
  set_target_properties(${recorder} PROPERTIES OUTPUT_NAME ${file_name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
# A program may have a malloc of its own, and must then get the recorder's calls too: libc's would
# take memory that the other counts as its own, and neither can free the other's blocks.
foreach(function malloc calloc realloc free)
  target_link_options(seam_preload_alloc PRIVATE LINKER:--export-dynamic-symbol=${function})
endforeach()
