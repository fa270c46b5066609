enable_language(CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(lua REQUIRED IMPORTED_TARGET lua5.4)
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)

# ---- Unit tests ----

function(seam_unit_test name)
  # Only x86-64 lets a program single-step itself. The folder aarch64 has a way of its own.
  file(STRINGS unit/${name}.c steps REGEX "^#include \"stepping.h\"")
  if(steps AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    return()
  endif()
  add_executable(unit_${name} unit/${name}.c)
  target_link_libraries(unit_${name} PRIVATE seam_public PkgConfig::cmocka ${ARGN})
  add_test(NAME unit_${name} COMMAND unit_${name})
endfunction()

seam_unit_test(capture seam_in_command seam_session seam_adapters_in_command)
seam_unit_test(sample_weights seam_in_command seam_record)
seam_unit_test(lua_scan seam_in_command seam_base seam_adapters_in_command)
seam_unit_test(output seam_in_command seam_report seam_export)
seam_unit_test(seam_file seam_in_command seam_report seam_export)
seam_unit_test(warnings seam_in_command seam_report)
# These step through libc, which AddressSanitizer would replace.
seam_unit_test(lua_walk seam_in_program seam_adapter_host PkgConfig::lua)
seam_unit_test(unwind seam_in_program seam_adapter_host m)

# ---- Programs to profile ----

function(seam_test_program name source)
  if(name MATCHES "^lib(.*)")
    add_library(${name} MODULE programs/${source})
    set_target_properties(${name} PROPERTIES OUTPUT_NAME ${CMAKE_MATCH_1})
    target_compile_definitions(${name} PRIVATE NAME=${CMAKE_MATCH_1})
  else()
    add_executable(${name} programs/${source})
  endif()
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_compile_options(${name} PRIVATE -Wall -Wextra)
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

foreach(name answers harm inlined layers loss own_malloc without_perf)
  seam_test_program(${name} ${name}.c)
endforeach()
seam_test_program(shapes shapes.cc)
seam_test_program(scopes_shared scopes.c Seam::seam)
seam_test_program(scopes_static scopes.c Seam::seam_static)
seam_test_program(generator generator.c Seam::seam)
seam_test_program(waits waits.c Seam::seam)
target_compile_options(waits PRIVATE -fno-omit-frame-pointer)
seam_test_program(counted counted.cc Seam::seam)
target_compile_options(counted PRIVATE -finstrument-functions)
seam_test_program(libalpha plugin.c)
seam_test_program(libomega plugin.c)
seam_test_program(lua_host lua_host.c PkgConfig::lua)
seam_test_program(liblua_plugin lua_host.c PkgConfig::lua)

# Those of one subject may be in a file of their own.
file(GLOB subjects CONFIGURE_DEPENDS */*.cmake)
foreach(subject ${subjects})
  include(${subject})
endforeach()

# ---- Tests of the command ----

file(GLOB suites CONFIGURE_DEPENDS test_*.py)
foreach(suite ${suites})
  get_filename_component(name ${suite} NAME_WE)
  add_test(NAME ${name} COMMAND ${PYTEST} -q -rs -p no:cacheprovider --basetemp ${CMAKE_CURRENT_BINARY_DIR}/${name}.tmp
                                --junitxml ${PROJECT_BINARY_DIR}/results/${name}.xml ${suite})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "SEAM_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
endforeach()
# The longest start first, so that none is left to run alone at the end.
set_tests_properties(test_conformance test_node test_hotspot test_python PROPERTIES COST 100)
