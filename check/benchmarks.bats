#!/usr/bin/env bats
# The measuring core and the programs of perf/, with the real MPI library. Nothing here is timed.

load driver/helpers

# launches STATUS PROGRAM ARGUMENT...: under the driver, which knows the launcher's needs.
launches() {
    list "$2 2$(printf ' arg=%s' "${@:3}")"
    drive_real "$1" --no-build -verbose
    OUT+=$ERR
}

measured() {
    BATS_TEST_DIRNAME=$BATS_TEST_DIRNAME/driver compile measured
    launches "$1" measured "${@:2}"
}

use_perf() {
    MAKEFLAGS='' make -s -C "$BUILD_TREE/perf" "$@"
    for name; do ln -s "$BUILD_TREE/perf/$name" .; done
}

spoil() {
    need_linux
    local compiler
    read -ra compiler <<<"$MPICC"
    "${compiler[@]}" -shared -fPIC -o spoil.so "$BATS_TEST_DIRNAME/driver/programs/spoil.c"
    SPOILED="env LD_PRELOAD=$PWD/spoil.so ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0"
}

@test "phases nest and accumulate, open and close are derived, and misuse aborts" {
    measured 0 --filter=phases
    measured 1 --filter=misuse
    has "$(field '.checks[].text')" "the phase outer is stopped, but is not the innermost"
}

@test "a figure is the slowest rank's time per operation, without preparing and verifying" {
    need jq
    measured 0 --filter=?right? --clock=mpi --time=0.2 --output=lines
    is "$(jq -c '[.title, .ranks, (.samples | unique), (.samples | length >= 6),
        .iterations / (.samples | length)]' lines)" '["\"right\"",2,[976562],true,10]'
}

@test "wrong data on one rank fails the benchmark, which then gives no figure" {
    measured 1 --filter=wrong --clock=mpi --time=0.2 --output=lines
    has "$OUT" "rank 1" "the data is wrong"
    [ ! -s lines ]
}

@test "the trace shows the nesting" {
    MPITEST_IGNORE_OUTPUT=1 measured 0 --filter=?right? --clock=mpi --trace
    has "$OUT" "rank 0: 5.000000000 start sample" "rank 0: 5.000000000   start inner" \
        "rank 1: 5.001953125   stop inner, total 0.001953125"
}

@test "a bad option is named" {
    for option in --speed --time=soon --sizes=8,4 --clock=sun --output=nowhere/x --sizes; do
        measured 1 "$option"
        has "$OUT" "${option/=/ }" "See --help"
    done
}

@test "every benchmark that moves data notices when it is wrong" {
    local names=(attr_lookup window one_sided messages collectives file_io)
    spoil
    use_perf "${names[@]}"
    list "${names[@]/%/ 2}"
    drive_real 1 --no-build --wrapper "$SPOILED" \
        --case 'delete*datatype*|window, create|MPI_Put, create*|*Ssend|*MPI_Scan|MPI-IO, independent*'
    verdicts fail fail fail fail fail fail
    is "$(field '.checks | length > 0' | sort -u)" true
}

scratch_is_gone() {
    [ -z "$(ls -A scratch)" ]
}

@test "scratch files are removed, also when the ranks are killed" {
    local launcher
    spoil
    use_perf file_io
    mkdir scratch
    launches 0 file_io --dir=scratch --filter=POSIX*
    scratch_is_gone
    launches 1 file_io --dir=nowhere
    has "$OUT" "--dir nowhere: No such file"
    # Without the driver, which has its own ways of cleaning up.
    read -ra launcher <<<"$MPIEXEC_REAL -n 1 $SPOILED SPOIL_BY_SIGKILL=1"
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
        run "${launcher[@]}" ./file_io --dir scratch --filter 'MPI-IO, independent*' 3>&-
    lacks "$output" "No Errors"
    eventually scratch_is_gone
}

@test "configure refuses an HDF5 that was built for another MPI library" {
    [ ! -f "$SOURCE_TREE/config.status" ] || skip "the source tree is configured in place"
    need_linux
    mkdir include lib
    lines include/hdf5.h '#include <mpi.h>' '#define H5P_DEFAULT 0' \
        'int H5Pset_fapl_mpio(long, MPI_Comm, MPI_Info);'
    echo 'int other(void) { return 0; }' | cc -shared -fPIC -xc - -o lib/libmpi_other.so
    echo 'int other(void); int H5Pset_fapl_mpio(void) { return other(); }' |
        cc -shared -fPIC -xc - -o lib/libhdf5.so -Llib -lmpi_other -Wl,-rpath,"$PWD/lib"
    exits 1 "$SOURCE_TREE/configure" --quiet "MPICC=$MPICC" --with-hdf5="$PWD"
    has "$ERR" "belongs to another MPI library; it needs libmpi_other.so"
}
