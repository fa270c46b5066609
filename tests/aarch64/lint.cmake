# Never built here: it gives clang-tidy the flags for these files. scripts/test-aarch64 builds them.
file(GLOB aarch64_sources CONFIGURE_DEPENDS aarch64/*.c ${PROJECT_SOURCE_DIR}/src/common/arch/aarch64/*.c)
add_library(aarch64_lint OBJECT EXCLUDE_FROM_ALL ${aarch64_sources})
target_link_libraries(aarch64_lint PRIVATE seam_recorder_headers seam_adapter_host)
