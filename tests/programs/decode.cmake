if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  seam_test_program(decode decode.c seam_arch)
endif()
