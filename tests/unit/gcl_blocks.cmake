if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  seam_unit_test(gcl_blocks seam_in_program seam_adapter_host)
  target_include_directories(unit_gcl_blocks PRIVATE ${PROJECT_SOURCE_DIR}/adapters)
endif()
