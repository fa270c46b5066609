seam_adapter_needs_x86_64("Java")

# JVMTI's interface only grows, so the headers of any JDK serve every JVM.
file(GLOB installed_jdks /usr/lib/jvm/* /usr/lib64/jvm/*)
find_program(SEAM_JAVAC javac)
if(SEAM_JAVAC)
  file(REAL_PATH ${SEAM_JAVAC} javac)
  cmake_path(SET jdk_on_path NORMALIZE ${javac}/../..)
endif()
find_path(SEAM_JVMTI jvmti.h HINTS ENV JAVA_HOME ${jdk_on_path} ${installed_jdks} PATH_SUFFIXES include
  DOC "The include folder of a JDK")

if(NOT EXISTS ${SEAM_JVMTI}/jvmti.h)
  seam_adapter_absent("Java" "jvmti.h was not found. Install a JDK or set JAVA_HOME, and build again.")
  return()
endif()

seam_adapter(hotspot
  SHARED blob.c code.c constants.c interpreted.c layout.c lines.c listing.c method.c numbers.c objects.c opcodes.c
    recognize.c tables.c threads.c unwind.c virtual_threads.c walk.c z_heap.c
  PROGRAM agent.c allocations.c counters.c events.c folders.c hooks.c thread_names.c
  COMMAND conventions.c language.c
  INCLUDE ${SEAM_JVMTI} ${SEAM_JVMTI}/linux)
