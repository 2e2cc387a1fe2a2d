#!/bin/sh
# Builds constants and declarations against an mpi.h with known flaws. The build must succeed, and
# exactly the cases of those flaws must fail anew. Run by `make check`, in the build folder.
#
#   doctored.sh SOURCE_FOLDER 'COMPILER AND FLAGS' 'LIBRARIES' 'LAUNCHER'
set -eu
source=$1 compiler="$2 -Idoctored.d" libraries=$3 launcher=$4
trap 'rm -rf doctored.d' EXIT
mkdir -p doctored.d

cat >doctored.d/mpi.h <<'HEADER'
#pragma GCC system_header
#define MPI_Cart_map hidden_function
#define PMPI_Graph_map hidden_twin
#define MPI_Comm_remote_size hidden_behind_macro
#define MPI_Grequest_free_function hidden_type
#define MPI_Grequest_cancel_function other_type
#include_next <mpi.h>
#undef MPI_Cart_map
#undef PMPI_Graph_map
#undef MPI_Comm_remote_size
#undef MPI_Grequest_free_function
#undef MPI_Grequest_cancel_function
#define MPI_Comm_remote_size(comm, size) PMPI_Comm_remote_size(comm, size)
typedef int MPI_Grequest_cancel_function(void *state);

#undef MPI_ERR_QUOTA
#define MPI_ERR_QUOTA not_declared
#undef MPI_MAX_PORT_NAME
#define MPI_MAX_PORT_NAME (getenv("") ? 1 : 1024)
extern char *getenv(const char *);
#undef MPI_BXOR
extern MPI_Op not_in_the_library;
#define MPI_BXOR not_in_the_library
#undef MPI_SEEK_END
#define MPI_SEEK_END MPI_SEEK_SET
#undef MPI_MODE_EXCL
#define MPI_MODE_EXCL (MPI_MODE_CREATE | MPI_MODE_RDWR)
#undef MPI_THREAD_FUNNELED
#define MPI_THREAD_FUNNELED (MPI_THREAD_MULTIPLE + 1)
#undef MPI_MAX_DATAREP_STRING
#define MPI_MAX_DATAREP_STRING 63
HEADER

sort >doctored.d/expected <<'CASES'
MPI_Cart_map()
MPI_Graph_map()
MPI_Comm_remote_size()
MPI_Grequest_free_function
MPI_Grequest_cancel_function
MPI_ERR_QUOTA
MPI_MAX_PORT_NAME
MPI_BXOR
seek origins
access modes
thread levels
limits
CASES

failed_cases() {
    for program in constants declarations; do
        $launcher -n 1 "$1/$program" 2>&1 || :
    done | sed -n 's/^rank 0: [^ ]* \[\([^]]*\)\].*/\1/p' | sort -u
}

sh "$source/survey.sh" "$source/../util/functions.tsv" "$source/constants.tsv" "$source/types.tsv" \
    "$compiler" "" >doctored.d/surveyed.c
for program in constants declarations; do
    eval "$compiler -o doctored.d/$program $source/$program.c doctored.d/surveyed.c $libraries"
done

# The standard ABI also fixes the values that were changed.
if echo '#include <mpi.h>
#if MPI_ABI_VERSION >= 1
is_standard_abi
#endif' | eval "$compiler -E -" | grep is_standard_abi >/dev/null; then
    printf 'MPI_%s\n' SEEK_END MODE_EXCL THREAD_FUNNELED MAX_DATAREP_STRING |
        sort -o doctored.d/expected - doctored.d/expected
fi
failed_cases . >doctored.d/before
failed_cases doctored.d | comm -13 doctored.d/before - | diff doctored.d/expected -
