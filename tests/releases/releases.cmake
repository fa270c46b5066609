# Each release's program, compiled against that release's headers. test_releases.py links it.
file(GLOB release_programs CONFIGURE_DEPENDS releases/*/program.c)
foreach(program ${release_programs})
  get_filename_component(release_folder ${program} DIRECTORY)
  get_filename_component(release ${release_folder} NAME)
  add_library(release_${release} STATIC ${program})
  target_include_directories(release_${release} SYSTEM PRIVATE ${release_folder})
endforeach()
