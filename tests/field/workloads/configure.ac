AC_INIT([field], [1])
AC_CONFIG_HEADERS([config.h])
AC_PROG_CC
AC_CHECK_HEADERS([sys/mman.h no_such_header.h])
AC_CHECK_FUNCS([mmap no_such_function])
AC_CHECK_SIZEOF([long])
AC_OUTPUT
