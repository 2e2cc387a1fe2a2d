# The macros that tests written for MPICH's suite look for in mpitestconf.h.
AC_DEFUN([MPITEST_COMPAT_MACROS], [
AC_CHECK_HEADERS([string.h strings.h unistd.h])
])
