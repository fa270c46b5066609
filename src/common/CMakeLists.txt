# Runs both in the profiled program and in the command, so it needs libc alone. wire/ has only headers.

file(GLOB processor_sources CONFIGURE_DEPENDS arch/${CMAKE_SYSTEM_PROCESSOR}/*.[cS])
seam_part(arch common SOURCES ${processor_sources})
seam_part(syscall common USES seam_arch)
seam_part(walk common USES seam_arch)
# Its objects go into the library of each side, since they call that side's host.c.
seam_part(api common USES seam_walk)
if(NOT library_alone)
  seam_part(loader common USES seam_syscall)
endif()
