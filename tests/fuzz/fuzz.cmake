# A libFuzzer target for each reader. docs/internals/testing.md says how to build and run them.
option(SEAM_FUZZ "Build the fuzzers. It takes Clang and SEAM_SANITIZE" OFF)
if(NOT SEAM_FUZZ)
  # Their sources are still compiled and linted, so that they keep up with the readers.
  add_library(fuzz_sources OBJECT fuzz/gzip.c fuzz/import.c fuzz/saved.c fuzz/seam_file.c)
  target_compile_definitions(fuzz_sources PRIVATE RECOGNIZE=folded_recognize IMPORT=folded_import)
  target_link_libraries(fuzz_sources PRIVATE seam_adapters_in_command seam_report)
  return()
endif()

target_compile_options(seam_in_command INTERFACE -fsanitize=fuzzer-no-link)
add_custom_target(fuzzers)

function(seam_fuzzer name source)
  add_executable(fuzz_${name} fuzz/${source})
  target_compile_definitions(fuzz_${name} PRIVATE ${ARGN})
  target_link_libraries(fuzz_${name} PRIVATE
    seam_in_command seam_session seam_adapters_in_command seam_export seam_report)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

foreach(reader austin callgrind cpuprofile firefox folded gperftools heapprofile perf_script pprof pstats
               speedscope stackprof trace_events xtrace)
  seam_fuzzer(${reader} import.c RECOGNIZE=${reader}_recognize IMPORT=${reader}_import)
endforeach()
foreach(name gzip saved seam_file)
  seam_fuzzer(${name} ${name}.c)
endforeach()
