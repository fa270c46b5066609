find_package(PkgConfig REQUIRED)
pkg_check_modules(libunwind REQUIRED IMPORTED_TARGET libunwind)
pkg_check_modules(lua REQUIRED IMPORTED_TARGET lua5.4)

add_executable(bench_walk walk.c)
target_include_directories(bench_walk PRIVATE ${PROJECT_SOURCE_DIR}/tests/unit)
target_link_libraries(bench_walk PRIVATE seam_adapter_host PkgConfig::libunwind PkgConfig::lua)

add_executable(bench_scopes scopes.c)
target_link_libraries(bench_scopes PRIVATE Seam::seam seam_public)

add_executable(bench_calls calls.c)
target_compile_options(bench_calls PRIVATE -finstrument-functions)
target_link_libraries(bench_calls PRIVATE seam_public)

add_executable(bench_calls_gprof calls.c)
target_compile_options(bench_calls_gprof PRIVATE -pg)
target_link_options(bench_calls_gprof PRIVATE -pg)
target_link_libraries(bench_calls_gprof PRIVATE seam_public)

add_executable(bench_generator ${PROJECT_SOURCE_DIR}/tests/programs/generator.c)
target_link_libraries(bench_generator PRIVATE Seam::seam seam_public)

add_executable(bench_threads threads.c)
target_link_libraries(bench_threads PRIVATE seam_public)

add_library(bench_timed_recorder MODULE timed_handler.c)
target_link_libraries(bench_timed_recorder PRIVATE seam_wrappers)
seam_link_recorder(bench_timed_recorder)
target_link_options(bench_timed_recorder PRIVATE LINKER:--wrap=thread_handle_tick)

add_executable(bench_empty_handler empty_handler.c)
target_link_libraries(bench_empty_handler PRIVATE seam_syscall)
