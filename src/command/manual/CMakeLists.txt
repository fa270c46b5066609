# The man pages and completions, which a program of the build writes from the command table.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(NOTICE "Seam is built without man pages and completions: they need CMAKE_CROSSCOMPILING_EMULATOR.")
  return()
endif()

add_executable(seam_write_manual bash.c completions.c main.c man.c zsh.c)
target_link_libraries(seam_write_manual PRIVATE seam_cli seam_in_command)

set(share ${PROJECT_BINARY_DIR}/share)
set(bash ${share}/bash-completion/completions)
set(zsh ${share}/zsh/site-functions)
string(TIMESTAMP today "%Y-%m-%d" UTC)
add_custom_command(
  OUTPUT ${share}/man/man1/seam.1 ${bash}/seam ${zsh}/_seam
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${share}/man
  COMMAND ${CMAKE_COMMAND} -E make_directory ${share}/man/man1 ${bash} ${zsh}
  COMMAND seam_write_manual ${CMAKE_CURRENT_SOURCE_DIR} ${share} ${today}
  DEPENDS seam_write_manual seam.man seam.bash seam.zsh
  VERBATIM)
add_custom_target(seam_manual ALL DEPENDS ${share}/man/man1/seam.1)

install(DIRECTORY ${share}/man/ TYPE MAN)
install(DIRECTORY ${share}/bash-completion ${share}/zsh TYPE DATA)
