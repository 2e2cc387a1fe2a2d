AC_PREREQ([2.69])
AC_INIT([mpitest], [0.1.0])
AC_CONFIG_SRCDIR([util/mpitest.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CONFIG_HEADERS([config.h util/mpitestconf.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-override])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_PROG_LN_S
: ${ARFLAGS=cr} ${AR_FLAGS=cr}
AC_SUBST([ARFLAGS])
AM_PROG_AR
# Static, so that a test is a plain program that any launcher can copy to any node.
LT_INIT([disable-shared])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
WARNING_CFLAGS=
AS_IF([test "$GCC" = yes], [WARNING_CFLAGS="-std=c11 -Wall -Wextra -Wpedantic"])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

MPITEST_FIND_MPI
MPITEST_MPI_FEATURES
MPITEST_HDF5
MPITEST_DRIVER_NEEDS
MPITEST_COMPAT_MACROS

AC_CONFIG_FILES([
    Makefile
    mpitest.conf
    driver/Makefile
    util/Makefile
    util/mtest_features.h
    attr/Makefile
    init/Makefile
    rma/Makefile
    datatype/Makefile
    pt2pt/Makefile
    coll/Makefile
    comm/Makefile
    group/Makefile
    topo/Makefile
    io/Makefile
    errhan/Makefile
    info/Makefile
    session/Makefile
    part/Makefile
    spawn/Makefile
    threads/Makefile
    mpi_t/Makefile
    abi/Makefile
    perf/Makefile
    packaging/Makefile
    packaging/mpitest.pc
    faults/Makefile
    check/Makefile
    check/compat/Makefile
    check/model/Makefile
    check/fuzz/Makefile
    check/unit/Makefile
])
AS_IF([test "`cd "$srcdir" && pwd -P`" != "`pwd -P`"], [AC_CONFIG_LINKS([runtests:runtests])])
AC_OUTPUT

cat <<SUMMARY

mpitest $PACKAGE_VERSION
  library    $mpitest_library
  standard   MPI $mpitest_standard
  compiler   $MPICC
  launcher   ${MPIEXEC:-none found; give one when you run: make testing MPIEXEC=...}
  HDF5       $mpitest_hdf5
  lacks     ${mpitest_lacks:- nothing that the tests call}

Next: make -j testing
SUMMARY
