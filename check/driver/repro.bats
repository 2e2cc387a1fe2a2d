#!/usr/bin/env bats
# shellcheck disable=SC2016
# runtests repro, in a tree of its own with the test of programs/repro/ and a library that a
# preloaded file breaks. Programs run as singletons under the mock launcher.

load helpers

# One run serves all tests.
make_tree() {
    local from=$BATS_TEST_DIRNAME/programs/repro compiler
    read -ra compiler <<<"$MPICC"
    mkdir -p "$TREE"/{driver,demo,util}
    cp -R "$SOURCE_TREE"/util/{*.[ch],*.t*,Makefile.am,bench,compat,model,repro} "$TREE/util"
    cp "$BUILD_TREE"/util/{probe,mpitestconf.h,mtest_features.h} "$TREE/util"
    cp "$RUNTESTS" "$TREE/driver"
    cp "$from"/siz* "$TREE/demo"
    lines "$TREE/mpitest.conf" '[build]' "source = $TREE" "mpicc = $MPICC" \
        "$(grep '^standard' "$BUILD_TREE/mpitest.conf")"
    lines "$TREE/demo/Makefile.am" "libdemo_la_SOURCES = \\" '    sizing.c sizing.h'
    lines "$TREE/testlist" demo
    lines "$TREE/demo/testlist" 'sizes 1 ranks:1+ seeded arg=$(x)' 'foreign 1' 'good 1'
    program "$TREE/demo/foreign" "$FAIL"
    program "$TREE/demo/good" "$PASS"
    mkdir "$TREE/libraries"
    "${compiler[@]}" -shared -fPIC -o "$TREE/broken.so" "$from/broken.c"
    read -ra compiler <<<"$MPICC ${CFLAGS:-} ${LDFLAGS:-}"
    "${compiler[@]}" -I"$TREE/util" -o "$TREE/demo/sizes" "$TREE"/demo/siz*.c \
        "$BUILD_TREE/util/.libs/libmpitest.a" -pthread
    in_tree 1 "${BROKEN[@]}" --seed 42 --no-rerun
}

in_tree() {
    cd "$TREE" || return
    exits "$1" driver/runtests "${@:2}" -mpiexec="$MOCK" -maxnp=1 --no-build
    cd "$OLDPWD" || return
}

# repro STATUS OPTION...: writes the folder `out`.
repro() {
    [[ -n ${MPICC:-} ]] || skip "MPICC names no MPI library"
    [[ ${CFLAGS:-} != *-fsanitize* ]] || skip "a sanitizer does not start behind a preloaded file"
    need_linux
    TREE=$(cd -P "$BATS_FILE_TMPDIR" && pwd)/tree
    BROKEN=(--env "LD_PRELOAD=$TREE/broken.so")
    [[ -e $TREE/summary.jsonl ]] || make_tree
    # A trial that stalls would count as one that does not fail. gdb starts programs by $SHELL.
    MPITEST_TIMEOUT_MULTIPLIER=10 SHELL=/bin/sh in_tree "$1" repro -o "$PWD/out" "${@:2}"
}

# confirms CASE OPTION...: leaves the file in $SOURCE and the report in $REPORT.
confirms() {
    repro 0 demo/sizes --case "$1" --env "LD_PRELOAD=$(cd -P "$BATS_FILE_TMPDIR" && pwd)/tree/broken.so" "${@:2}"
    SOURCE=$(<out/repro.c) REPORT=$(<out/report.txt)
    has "$REPORT" 'Confirmed by building and running it'
}

passes_elsewhere() {
    local compiler
    read -ra compiler <<<"$MPICC"
    "${compiler[@]}" -o elsewhere out/repro.c -pthread
    exits 0 ./elsewhere '$(x)'
    has "$OUT" ' No Errors'
}

@test "a wrong case becomes one file that fails with the defect and passes without" {
    confirms 'wrong*'
    is "$(cd out && echo *)" 'report.txt repro.c run.sh'
    has "$REPORT" 'wrong */ "$(x)"' 'MPI-5.0 5.1.5: the size counts the bytes' \
        'size: expected 7, got 8' "$(jq -r 'select(.format).library.text' "$TREE/summary.jsonl")"
    lacks "$SOURCE" only_for_fine unused_helper MTest_RunProgram '#include "'
    matches "$SOURCE" 'The test begins at line ([0-9]+)'
    has "$(sed -n "${BASH_REMATCH[1]}p" out/repro.c)" 'THE TEST: demo/sizes.c'
    passes_elsewhere
    MPIEXEC=$MOCK exits 1 out/run.sh
    has "$OUT" '[wrong */ "$(x)"] size: expected 7, got 8'
}

@test "the seed of the record is built in" {
    confirms seeded
    has "$SOURCE" '#define REPRO_SEED 42'
}

@test "a crash is confirmed as a crash" {
    confirms crash
    has "$REPORT" 'Outcome:   a crash' 'it crashes or aborts'
    passes_elsewhere
}

@test "a case that needs an earlier one gets all cases" {
    confirms depends
    has "$REPORT" 'since the failing one needs the others'
    has "$SOURCE" only_for_fine
}

@test "a generated case is shrunk and written as straight-line calls" {
    confirms generated
    has "$SOURCE" 'MPI_Type_contiguous(7, MPI_BYTE, &type' ', 7,'
    lacks "$SOURCE" 'MPI_Type_contiguous(2' 'MPI_Type_contiguous(3' check_size
    has "$REPORT" 'straight-line' 'a type of 7 bytes' 'expected 7, got 8'
    passes_elsewhere
}

@test "a generated crash that cannot be recorded is still shrunk" {
    confirms 'generated crash'
    has "$OUT" 'not written as straight-line calls: not every rank got as far as MPI_Finalize'
    has "$SOURCE" '#define REPRO_STEPS "1: 2"'
    passes_elsewhere
}

@test "a failure that does not come again is said to be unconfirmed" {
    repro 1 demo/sizes --case crash
    has "$OUT" 'NOT CONFIRMED: it passes, in each of 3 runs'
    has "$(<out/report.txt)" 'NOT CONFIRMED'
}

@test "another rule or outcome than the record's is no confirmation" {
    repro 2
    sed 's/the size counts the bytes/something else/g' "$TREE/summary.jsonl" >rule.jsonl
    repro 1 demo/sizes --case seeded --record "$PWD/rule.jsonl" "${BROKEN[@]}"
    has "$OUT" 'NOT CONFIRMED: it breaks the rule MPI-5.0 5.1.5: the size counts the bytes'
    sed 's/"wrong"/"crash"/g' "$TREE/summary.jsonl" >outcome.jsonl
    repro 1 demo/sizes --case seeded --record "$PWD/outcome.jsonl" "${BROKEN[@]}"
}

@test "gdb stops at the failed check" {
    need gdb timeout
    confirms seeded --gdb
    matches "$(<out/gdb.txt)" 'in check_size \(bytes=7\) at repro.c'
}

@test "valgrind runs the program" {
    program bin/valgrind 'echo "valgrind was given $*"'
    PATH=$PWD/bin:$PATH confirms seeded --valgrind
    has "$(<out/valgrind.txt)" 'valgrind was given' './sizes $(x)'
}

@test "what cannot be reproduced gets a reason and no folder" {
    repro 2 demo/foreign
    has "$ERR" "demo/foreign 1 is not one of mpitest's own tests" './foreign'
    repro 2 'demo/good 1'
    has "$ERR" 'has the status pass'
    repro 2 demo
    has "$ERR" '2 failed entries match demo' 'demo/foreign 1'
    repro 2 nothing
    has "$ERR" 'no entry of summary.jsonl matches nothing'
    repro 2 demo/sizes --case fine
    has "$ERR" 'no failed case' 'generated crash'
    repro 2 demo/sizes --record missing.jsonl
    has "$ERR" 'missing.jsonl'
    repro 2 demo/sizes --gdb --valgrind
    has "$ERR" 'either --gdb or --valgrind'
    repro 2
    has "$ERR" 'repro takes one entry'
    [[ ! -e out ]]
}
