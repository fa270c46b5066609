add_library(example_steps SHARED steps.c)
target_link_libraries(example_steps PUBLIC Seam::seam PRIVATE seam_public)
set_target_properties(example_steps PROPERTIES OUTPUT_NAME steps C_VISIBILITY_PRESET default)

add_executable(example_host host.c)
target_link_libraries(example_host PRIVATE example_steps seam_public)
set_target_properties(example_host PROPERTIES OUTPUT_NAME host)
