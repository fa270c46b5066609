find_package(PkgConfig REQUIRED)
pkg_check_modules(libunwind REQUIRED IMPORTED_TARGET libunwind)
pkg_check_modules(lua REQUIRED IMPORTED_TARGET lua5.4)

add_executable(bench_walk walk.c)
target_include_directories(bench_walk PRIVATE ${PROJECT_SOURCE_DIR}/tests/unit)
target_link_libraries(bench_walk PRIVATE seam_adapters_attach seam_record PkgConfig::libunwind PkgConfig::lua)
