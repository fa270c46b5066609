cmake_minimum_required(VERSION 3.20)
project(Seam VERSION 0.1.0 LANGUAGES C ASM)

include(GNUInstallDirs)

option(SEAM_TESTS "Build the tests and benchmarks" OFF)
option(SEAM_SANITIZE "Check the command and unit tests with ASan and UBSan, and the recorder with UBSan" OFF)
option(SEAM_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Parts.cmake)
add_subdirectory(src)
add_subdirectory(adapters)

install(TARGETS seam RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})
install(TARGETS seam_preload LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/seam)
install(DIRECTORY include/seam DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/seam)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/seam)

if(SEAM_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
