# The library and the headers must be one Perl's, so both are the system's.
find_library(PERL_LIBRARY perl)
if(PERL_LIBRARY AND NOT CMAKE_CROSSCOMPILING)
  execute_process(COMMAND /usr/bin/perl -MConfig -e [[print $Config{archlibexp}]]
                  OUTPUT_VARIABLE perl_home)
  seam_test_program(perl_host perl_host.c ${PERL_LIBRARY})
  target_include_directories(perl_host SYSTEM PRIVATE ${perl_home}/CORE)
endif()
