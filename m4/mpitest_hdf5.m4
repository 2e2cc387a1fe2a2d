# Finds a parallel HDF5 for perf/file_io. It must have been built for the MPI library under test:
# one built for another links without complaint, and then crashes or measures the wrong library.

AC_DEFUN([MPITEST_HDF5], [
AC_ARG_WITH([hdf5], [AS_HELP_STRING([--with-hdf5@<:@=PREFIX@:>@],
    [demand parallel HDF5 for the I/O benchmark (default: use it if it is found)])])
AC_CHECK_TOOL([PKG_CONFIG], [pkg-config], [false])

# The MPI libraries that the program just linked would load. Fails if that cannot be told.
mpitest_loaded_mpi() {
    ldd ./conftest$ac_exeext >conftest.ldd 2>&1 || otool -L ./conftest$ac_exeext >conftest.ldd 2>&1 ||
        return 1
    sed -n 's|^[[[:space:]]]*\([[^ ]]*/\)*\(libmpi[[^ /]]*\).*|\2|p' conftest.ldd |
        sed '/cxx/d; /fort/d; /mpif/d; /usempi/d' | sort -u
}

# Takes flags, keeps HDF5's own, and sets mpitest_hdf5 to "yes" or to why not.
mpitest_try_hdf5() {
    HDF5_CFLAGS=-DHAVE_HDF5 HDF5_LIBS=
    for mpitest_flag; do
        mpitest_folder=${mpitest_flag@%:@-?}
        AS_CASE([$mpitest_flag],
            [-I*], [test ! -f "$mpitest_folder/hdf5.h" || HDF5_CFLAGS="$HDF5_CFLAGS -isystem $mpitest_folder"],
            [-L*], [ls "$mpitest_folder"/libhdf5* >/dev/null 2>&1 &&
                        HDF5_LIBS="$HDF5_LIBS $mpitest_flag -Wl,-rpath,$mpitest_folder"],
            [-lhdf5*], [HDF5_LIBS="$HDF5_LIBS $mpitest_flag"])
    done
    mpitest_cppflags=$CPPFLAGS mpitest_libs=$LIBS
    CPPFLAGS="$CPPFLAGS $HDF5_CFLAGS" LIBS="$HDF5_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <hdf5.h>]],
            [[MPI_Init(0, 0); return H5Pset_fapl_mpio(H5P_DEFAULT, MPI_COMM_WORLD, MPI_INFO_NULL);]])],
        [mpitest_hdf5=yes
         if mpitest_loaded=`mpitest_loaded_mpi` && grep libhdf5 conftest.ldd >/dev/null; then
             for mpitest_name in $mpitest_loaded; do
                 AS_CASE([" $mpitest_own_mpi "], [*" $mpitest_name "*], [],
                     [mpitest_hdf5="no: it belongs to another MPI library; it needs $mpitest_name, and the tests use ${mpitest_own_mpi:-a static library}"])
             done
         elif test -z "$with_hdf5"; then
             mpitest_hdf5="no: cannot tell which MPI library it belongs to; --with-hdf5 vouches for it"
         fi],
        [mpitest_hdf5="no: it is not parallel, or does not link with this MPI library; see config.log"])
    CPPFLAGS=$mpitest_cppflags LIBS=$mpitest_libs
}

AC_MSG_CHECKING([for parallel HDF5])
mpitest_hdf5="no: none was found"
AS_IF([test "$with_hdf5" = no], [mpitest_hdf5="no: --without-hdf5"], [MPITEST_WITH_MPICC([
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[MPI_Init(0, 0);]])],
        [mpitest_own_mpi=`mpitest_loaded_mpi | xargs`])
    AS_CASE([$with_hdf5],
        [yes|""], [
            mpitest_tried=
            for mpitest_package in hdf5-mpich hdf5-openmpi hdf5-mpi hdf5; do
                mpitest_flags=`$PKG_CONFIG --cflags --libs $mpitest_package 2>/dev/null` || continue
                AS_CASE([$mpitest_tried], [*"<$mpitest_flags>"*], [continue])
                mpitest_tried="$mpitest_tried<$mpitest_flags>" mpitest_earlier=$mpitest_hdf5
                mpitest_try_hdf5 $mpitest_flags
                test "$mpitest_hdf5" != yes || break
                # The first refusal is that of a parallel build, and so says the most.
                test "$mpitest_earlier" = "no: none was found" || mpitest_hdf5=$mpitest_earlier
            done],
        [AS_IF([test -f "$with_hdf5/include/hdf5.h"],
            [mpitest_try_hdf5 "-I$with_hdf5/include" "-L$with_hdf5/lib" "-L$with_hdf5/lib64" -lhdf5],
            [mpitest_hdf5="no: there is no $with_hdf5/include/hdf5.h"])])
])])
rm -f conftest.ldd
AC_MSG_RESULT([$mpitest_hdf5])
AS_IF([test "$mpitest_hdf5" != yes], [
    HDF5_CFLAGS= HDF5_LIBS=
    AS_CASE([$with_hdf5], [no|""], [], [AC_MSG_ERROR([--with-hdf5: ${mpitest_hdf5@%:@no: }])])])
AC_SUBST([HDF5_CFLAGS])
AC_SUBST([HDF5_LIBS])
])
