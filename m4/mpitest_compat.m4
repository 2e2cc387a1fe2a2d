# The macros that tests written for MPICH's suite look for in mpitestconf.h.

# MPITEST_COMPAT_IF_LINKS(MACRO, WHAT, BODY): defines MACRO if BODY makes an MPI program.
AC_DEFUN([MPITEST_COMPAT_IF_LINKS], [
AC_MSG_CHECKING([for $2])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[$3]])],
    [AC_MSG_RESULT([yes])
     AC_DEFINE([$1], [1], [Define if there is $2.])],
    [AC_MSG_RESULT([no])])
])

# MPITEST_COMPAT_FUNCTION(MACRO, FUNCTION)
AC_DEFUN([MPITEST_COMPAT_FUNCTION], [MPITEST_COMPAT_IF_LINKS([$1], [$2],
    [void (*volatile function)(void) = (void (*)(void))$2; return !function;])])

# MPITEST_COMPAT_DATATYPE(MACRO, DATATYPE): it may still be the null handle, which tests ask.
AC_DEFUN([MPITEST_COMPAT_DATATYPE], [MPITEST_COMPAT_IF_LINKS([$1], [$2],
    [MPI_Datatype volatile type = $2; return type == MPI_DATATYPE_NULL;])])

AC_DEFUN([MPITEST_COMPAT_MACROS], [
AC_ARG_ENABLE([strictmpi], [AS_HELP_STRING([--enable-strictmpi],
    [make tests written for MPICH's suite check only standard behaviour])])
AS_IF([test "$enable_strictmpi" = yes], [
    AC_DEFINE([USE_STRICT_MPI], [1], [Define to test only standard behaviour.])
    AC_DEFINE([ENABLE_STRICTMPI], [1], [Another name for USE_STRICT_MPI.])])

AC_CHECK_HEADERS([memory.h])
AC_CHECK_MEMBER([struct hostent.h_addr_list],
    [AC_DEFINE([HAVE_H_ADDR_LIST], [1], [Define if struct hostent has h_addr_list.])], [],
    [[#include <netdb.h>]])

# Some libraries name the Fortran types in mpi.h without having the binding, so go by the wrapper.
AC_MSG_CHECKING([for a Fortran binding])
mpitest_fortran=`echo "$mpitest_wrapper" | sed -n 's,/mpicc\(@<:@^/@:>@*\)$,/mpifort\1,p'`
AS_IF([test -x "$mpitest_fortran"],
    [AC_MSG_RESULT([yes])
     AC_DEFINE([HAVE_FORTRAN_BINDING], [1], [Define if the MPI library has a Fortran binding.])],
    [AC_MSG_RESULT([no])])

MPITEST_WITH_MPICC([
    AC_CHECK_TYPES([float _Complex, double _Complex, long double _Complex], [], [], [ ])
    MPITEST_COMPAT_IF_LINKS([HAVE_FLOAT16], [_Float16], [volatile _Float16 x = 1; return x + x > 2;])
    MPITEST_COMPAT_FUNCTION([HAVE_MPI_IO], [MPI_File_open])
    MPITEST_COMPAT_FUNCTION([HAVE_MPI_SPAWN], [MPI_Comm_spawn])
    MPITEST_COMPAT_FUNCTION([HAVE_MPI_WIN_CREATE], [MPI_Win_create])
    MPITEST_COMPAT_DATATYPE([USE_LONG_DOUBLE_COMPLEX], [MPI_C_LONG_DOUBLE_COMPLEX])
    m4_foreach_w([mpitest_type], [INTEGER16 REAL16 COMPLEX32 2COMPLEX 2DOUBLE_COMPLEX],
        [MPITEST_COMPAT_DATATYPE([HAVE_MPI_]mpitest_type, [MPI_]mpitest_type)])
])
])
