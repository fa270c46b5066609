# What scripts/test-aarch64 cross-compiles: the recorder, libseam, and programs with known answers.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-g -Wall -Wextra -Werror)

add_executable(stepping stepping.c breakpoints.c)
target_link_libraries(stepping PRIVATE seam_adapter_host)
# Otherwise its checks would be the first to go through lazy binding.
target_link_options(stepping PRIVATE -static-libgcc LINKER:-z,now)

# The same code with unwind entries and, as NAME_bare, without.
function(subject name)
  add_library(${name} MODULE subject.c)
  add_library(${name}_bare MODULE subject.c)
  target_compile_options(${name} PRIVATE ${ARGN})
  target_compile_options(${name}_bare PRIVATE ${ARGN} -fno-asynchronous-unwind-tables -fno-unwind-tables)
endfunction()

subject(signed -mbranch-protection=pac-ret+leaf+b-key)
subject(frameless -fomit-frame-pointer)

add_executable(shares shares.c)
target_compile_options(shares PRIVATE -mbranch-protection=standard)
target_link_libraries(shares PRIVATE Seam::seam)
add_executable(scopes ../programs/scopes.c)
target_link_libraries(scopes PRIVATE Seam::seam_static)
add_executable(answers ../programs/answers.c)
add_library(alpha MODULE ../programs/plugin.c)
target_compile_definitions(alpha PRIVATE NAME=alpha)

get_directory_property(programs BUILDSYSTEM_TARGETS)
add_custom_target(emulated)
add_dependencies(emulated seam_preload ${programs})
