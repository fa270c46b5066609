# The page's tests drive a browser from Node, so they are beside its source.
find_program(NODE node)
if(NODE)
  foreach(browser chromium firefox)
    add_test(NAME test_page_${browser} COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/viewer/tests/all.js ${browser})
    set_tests_properties(test_page_${browser} PROPERTIES
      ENVIRONMENT SEAM_BUILD=${PROJECT_BINARY_DIR} SKIP_RETURN_CODE 77)
  endforeach()
endif()
