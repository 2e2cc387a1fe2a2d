# What the driver and its tests need. Their libraries stay out of LIBS, which the MPI tests share.
AC_DEFUN([MPITEST_DRIVER_NEEDS], [
AC_ARG_VAR([JANSSON_CFLAGS], [compiler flags for Jansson])
AC_ARG_VAR([JANSSON_LIBS], [linker flags for Jansson])
AC_CHECK_TOOL([PKG_CONFIG], [pkg-config], [false])
AS_IF([test -z "$JANSSON_LIBS"], [
    JANSSON_CFLAGS=`$PKG_CONFIG --cflags jansson 2>/dev/null`
    JANSSON_LIBS=`$PKG_CONFIG --libs jansson 2>/dev/null` || JANSSON_LIBS=-ljansson])

mpitest_libs=$LIBS
mpitest_cppflags=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $JANSSON_CFLAGS"
LIBS="$JANSSON_LIBS $LIBS"
AC_MSG_CHECKING([for Jansson])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <jansson.h>]], [[json_dumpb(json_object(), 0, 0, 0);]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([the driver needs Jansson 2.11 or later. Install it:
  apt install libjansson-dev
  dnf install jansson-devel
  brew install jansson
  conda install -c conda-forge jansson])])
AC_SEARCH_LIBS([iconv_open], [iconv])
AC_SEARCH_LIBS([ceil], [m])
AC_SUBST([DRIVER_LIBS], [$LIBS])
CPPFLAGS=$mpitest_cppflags
LIBS=$mpitest_libs

AC_CHECK_FUNC([dlopen], [], [AC_CHECK_LIB([dl], [dlopen], [AC_SUBST([DL_LIBS], [-ldl])])])
AC_CHECK_HEADERS([sys/inotify.h sys/prctl.h])
AC_CHECK_FUNCS([closefrom sched_getaffinity])
AC_CHECK_LIB([cmocka], [_cmocka_run_group_tests], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])
# Preloaded libraries: the yield aid and the seeded faults.
AM_CONDITIONAL([CAN_PRELOAD], [case $host_os in linux*) true ;; *) false ;; esac])
])
