# Finds the MPI library. Nothing here runs an MPI program, so it works on a login node and in a
# cross build.

# MPITEST_WITH_MPICC(COMMANDS): runs the checks in COMMANDS with the MPI compiler.
AC_DEFUN([MPITEST_WITH_MPICC], [
mpitest_plain_cc=$CC
CC=$MPICC
$1
CC=$mpitest_plain_cc
])

AC_DEFUN([MPITEST_FIND_MPI], [
AC_ARG_VAR([MPICC], [MPI compiler wrapper for the tests])
AC_ARG_VAR([MPIEXEC], [launcher that belongs to MPICC])
AC_ARG_WITH([mpi], [AS_HELP_STRING([--with-mpi=PREFIX], [test the MPI library installed there])])

AS_CASE([$with_mpi],
    [no], [AC_MSG_ERROR([mpitest cannot be built without MPI])],
    [yes|""], [AS_IF([test -z "$MPICC"], [AC_PATH_PROGS([MPICC], [mpicc mpicc.mpich])])],
    [AS_IF([test -z "$MPICC"], [
        test -x "$with_mpi/bin/mpicc" ||
            AC_MSG_ERROR([--with-mpi=$with_mpi: there is no $with_mpi/bin/mpicc])
        MPICC=`cd "$with_mpi/bin" && pwd`/mpicc])])
AS_IF([test -z "$MPICC"], [AC_MSG_ERROR([no MPI library found: there is no mpicc on PATH.
Name yours with --with-mpi=PREFIX or MPICC=..., or install one:
  apt install mpich libmpich-dev
  dnf install mpich-devel && module load mpi/mpich-x86_64
  brew install mpich
  conda install -c conda-forge mpich])])

# Pin the wrapper, so that a later change of PATH cannot mix two libraries in one tree.
set dummy $MPICC
shift
mpitest_wrapper=`command -v "$[1]"` || AC_MSG_ERROR([MPICC=$MPICC: no such program])
AS_CASE([$mpitest_wrapper], [/*], [], [mpitest_wrapper=`pwd`/$mpitest_wrapper])
shift
MPICC=`echo "$mpitest_wrapper" "$[@]"`

# The launcher lies beside the wrapper and has its suffix: mpicc.mpich, mpiexec.mpich.
AC_MSG_CHECKING([for the launcher])
AS_IF([test -z "$MPIEXEC"], [
    mpitest_bin=`AS_DIRNAME(["$mpitest_wrapper"])`
    mpitest_suffix=`echo "$mpitest_wrapper" | sed -n 's|.*/mpicc\([[^/]]*\)$|\1|p'`
    for mpitest_name in "$mpitest_bin/mpiexec$mpitest_suffix" "$mpitest_bin/mpirun$mpitest_suffix" \
        "$mpitest_bin/mpiexec" mpiexec mpirun; do
        MPIEXEC=`command -v "$mpitest_name"` && break
    done])
AC_MSG_RESULT([${MPIEXEC:-none}])

MPITEST_WITH_MPICC([
    AC_MSG_CHECKING([whether $MPICC links an MPI program])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[MPI_Init(0, 0); MPI_Finalize();]])],
        [AC_MSG_RESULT([yes])],
        [AC_MSG_RESULT([no])
         AC_MSG_ERROR([$MPICC cannot link an MPI program; config.log has its output.
Is the library's development package installed (Debian: libmpich-dev)?])])
])

cat >conftest.c <<'SOURCE'
#include <mpi.h>
mpitest_standard MPI_VERSION.MPI_SUBVERSION
#if defined MVAPICH_VERSION
mpitest_library MVAPICH_ MVAPICH_VERSION
#elif defined I_MPI_VERSION
mpitest_library Intel_MPI_ I_MPI_VERSION
#elif defined MPICH_VERSION
mpitest_library MPICH_ MPICH_VERSION
#elif defined OMPI_MAJOR_VERSION
mpitest_library Open_MPI_ OMPI_MAJOR_VERSION.OMPI_MINOR_VERSION.OMPI_RELEASE_VERSION
#else
mpitest_library not_named_in_its_mpi.h
#endif
SOURCE
$MPICC $CPPFLAGS -E conftest.c 2>&AS_MESSAGE_LOG_FD | tr -d ' "' >conftest.i
mpitest_standard=`sed -n 's/^mpitest_standard//p' conftest.i`
mpitest_library=`sed -n 's/^mpitest_library//p' conftest.i | tr _ ' '`
rm -f conftest.c conftest.i
AC_SUBST([mpitest_standard])
])

# Link-tests each function of util/optional_functions.txt, and defines HAVE_MPI_NAME in
# mtest_features.h for those that are declared and link, or are macros.
AC_DEFUN([MPITEST_MPI_FEATURES], [
AC_SUBST([CONFIG_STATUS_DEPENDENCIES], ['$(top_srcdir)/util/optional_functions.txt'])
MPI_FEATURES=
MPITEST_WITH_MPICC([
for mpitest_function in `sed 's/#.*//' "$srcdir/util/optional_functions.txt"`; do
    AC_MSG_CHECKING([for $mpitest_function])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[
#ifndef $mpitest_function
void (*volatile function)(void) = (void (*)(void))$mpitest_function;
return !function;
#endif]])],
        [AC_MSG_RESULT([yes])
         mpitest_macro=AS_TR_CPP([HAVE_$mpitest_function])
         MPI_FEATURES="$MPI_FEATURES
@%:@define $mpitest_macro 1"],
        [AC_MSG_RESULT([no])
         mpitest_lacks="$mpitest_lacks $mpitest_function"])
done
])
AC_SUBST([MPI_FEATURES])
AM_SUBST_NOTMAKE([MPI_FEATURES])
])
