#!/usr/bin/env bats
# shellcheck disable=SC2016
# Batch mode and checktests.

load helpers

# submit STATUS: runs the script and then checktests.
submit() {
    sh runtests.batch
    exits "$1" "$CHECKTESTS"
}

@test "row 103: a batch run has no name clashes, honours every key, and agrees with a direct run" {
    program a/t "$FAIL"
    passing b/t
    program env '[ "$A" = "x y" ] && [ "$1" = "*" ] &&' "$PASS"
    program fatal 'exit 1'
    list a/t b/t "env 2 env=A='x y' arg=*" 'fatal 2 resultTest=TestErrFatal' 'fatal 2 xfail=t1'
    drive 1
    verdicts fail pass pass pass skip
    drive 0 -batch -batchdir=queue/one
    cd queue/one
    submit 1
    has "$OUT" $'Test 1 failed:\n' $'Test status: 1\nTest output:\n Found 1 errors' 'skip fatal 2'
    matches "$OUT" 'Tests passed: 3; test failed: 1.$'
}

@test "W22: batch mode never takes scripts or reports for tests, and works end to end" {
    program script "$TRACE"
    drive 2 -batch
    passing t.in
    lines Makefile 't: t.in' $'\tcp t.in t'
    list 't 3 timeLimit=70'
    drive 0 -batch
    has "$OUT" "Programs created along with a runtest.batch file in $PWD" checktests
    lacks "$(<runtests.batch)" '#!'
    traced
    submit 0
    traced t
    matches "$(<runtests.1.out)" '^# .*MPIEXEC_TIMEOUT=70 .* -n 3 \./t. No Errors$'
    is "$(<runtests.1.status)" 0
}

@test "MPITEST_BATCH and MPITEST_BATCHDIR choose batch mode" {
    passing t
    list t
    MPITEST_BATCH=YES MPITEST_BATCHDIR=$PWD/queue drive 0
    [ -s queue/runtests.batch ]
    traced
    MPITEST_BATCH=no drive 0
    MPITEST_BATCH=maybe drive 0
    has "$ERR" 'warning: MPITEST_BATCH=maybe'
    traced t t
}

@test "the launcher need not exist where the script is written" {
    passing t
    list 't 2 resultTest=TestErrFatal'
    drive 0 -batch -mpiexec=only-on-compute-nodes
    submit 1
    has "$OUT" launch-error
}

@test "checktests notices entries that never ran, and ignores an earlier script's results" {
    passing t
    list t
    drive 0 -batch
    submit 0
    drive 0 -batch
    exits 1 "$CHECKTESTS"
    has "$OUT" 'not-run t'
    exits 0 "$CHECKTESTS" -exit-zero
}

@test "a program that does not build fails when the script is written, and in checktests" {
    passing t
    list missing t
    drive 1 -batch
    submit 1
    has "$OUT" 'build-error missing' 'Tests passed: 1; test failed: 1'
}

@test "a hang in a batch run is a timeout, even where an error is expected" {
    need timeout
    program t "$HANG"
    list 't 2 timeLimit=1 resultTest=TestErrFatal'
    drive 0 -batch
    submit 1
    has "$OUT" 'timeout t 2'
    none_survive
}

@test "checktests fails stray lines, unless they are harmless or -ignorebogus is given" {
    program t 'echo stray' "$PASS" 'echo "Application 12 resources: utime ~0s"'
    list t
    drive 0 -batch
    submit 1
    exits 0 "$CHECKTESTS" -ignorebogus
    exits 0 "$CHECKTESTS" --ignorebogus
    drive 0 -batch --harmless stray
    submit 0
}

@test "checktests reads the results of a script that MPICH's driver wrote" {
    exits 2 "$CHECKTESTS"
    for number in 1 3; do
        lines "runtests.$number.out" '# mpiexec -n 2 ./t' ' No Errors'
        lines "runtests.$number.status" 0
    done
    exits 1 "$CHECKTESTS"
    has "$OUT" 'Test 2 failed:' 'Tests passed: 2; test failed: 1'
    exits 2 "$CHECKTESTS" -nosuch
}

@test "entries with cases run once each, at the count of -np" {
    passing t
    program bad "$FAIL"
    list 't 2 ranks:1+' 't 3 ranks:1+' 'bad 2 ranks:1+'
    drive 0 -batch -np 5 -batchdir queue
    cd queue
    submit 1
    has "$OUT" 'Tests passed: 1; test failed: 1'
    launched '[-n][5][./t]' '[-n][5][./bad]'
}
