# viewer/build runs every time, so that a build which lacked Node or the network mends itself. It
# is quick when nothing has changed, and then leaves its file alone.
set(viewer ${CMAKE_CURRENT_BINARY_DIR}/viewer.html)
add_custom_target(seam_viewer COMMAND ${PROJECT_SOURCE_DIR}/viewer/build ${viewer} BYPRODUCTS ${viewer} VERBATIM)
set_source_files_properties(embedded.S PROPERTIES
  OBJECT_DEPENDS ${viewer} COMPILE_DEFINITIONS SEAM_VIEWER_FILE="${viewer}")

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(seam_page STATIC ${sources} embedded.S)
target_link_libraries(seam_page PUBLIC seam_annotate seam_diff PkgConfig::zlib resolv PRIVATE seam_in_command)
add_dependencies(seam_page seam_viewer)
