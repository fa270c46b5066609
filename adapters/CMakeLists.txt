# Each adapter adds its files to the half that runs in the program, and to the command's.
add_library(seam_adapters_attach STATIC attach_table.c)
add_library(seam_adapters_languages STATIC language_table.c)
target_link_libraries(seam_adapters_attach PUBLIC seam_public PRIVATE seam_in_program)
target_link_libraries(seam_adapters_languages PUBLIC seam_public PRIVATE seam_in_command)
target_include_directories(seam_adapters_attach PUBLIC .)
target_include_directories(seam_adapters_languages PUBLIC .)

add_subdirectory(lua)
