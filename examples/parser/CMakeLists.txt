add_executable(example_parser parser.c)
target_link_libraries(example_parser PRIVATE Seam::seam seam_public)
set_target_properties(example_parser PROPERTIES OUTPUT_NAME parser)
