#!/usr/bin/env bats
# shellcheck disable=SC2016
# Exit status, honest totals, usage, and stopping early.

load helpers

@test "row 1: a test that prints No Errors and exits 0 passes" {
    judged pass '' "$PASS"
    matches "$OUT" $'\n'' All 1 tests passed! \(total runtime: [0-9]+ min [0-9]+ sec\)'$'\n'
    valid_reports 1 PASS
}

@test "row 2: one failure makes the run exit 1" {
    passing good
    program bad "$FAIL"
    list good bad
    drive 1
    verdicts pass fail
    has "$OUT" $'\n1 tests failed out of 2 (total runtime: '
    valid_reports 2 FAIL
}

@test "row 6: no testlist in the start folder is an error that names it" {
    drive 2
    has "$ERR" "$PWD has no testlist"
    lacks "$OUT" passed
}

@test "row 7: a named list that no folder has is an error" {
    passing t
    list t
    drive 2 -tests=testlst
    has "$ERR" testlst
    drive 2 -tests=testlist,testlst
    has "$ERR" testlst
    traced
}

@test "row 8: a start folder that does not exist is an error" {
    passing t
    list t
    drive 2 -testdirs=nosuch
    has "$ERR" nosuch
}

@test "row 9: a listed folder without a list is an error with file and line" {
    passing t sub/u
    list t sub
    drive 2
    has "$ERR" 'testlist:2: error: directory sub has no testlist'
    lines sub/extra u
    drive 0 -tests=testlist,extra
    verdicts pass pass
}

@test "row 10: an empty list is valid, and the run says that nothing ran" {
    : >testlist
    drive 0
    has "$OUT" 'No tests ran'
    lacks "$OUT" passed
    valid_reports 0 NOTESTS
}

stops_at() {
    program first ": >$1" "$PASS"
    passing second third
    list first second third
    drive 1
    verdicts pass not-run not-run
    traced
    has "$(field .reason second)" "$1"
    has "$OUT" '2 tests were not run'
    lacks "$OUT" All
}

@test "row 11: after a stop file the rest is reported as not run" {
    stops_at .stopfile
    valid_reports 3 FAIL
}

@test "row 12: .stoptest stops the run too" {
    stops_at .stoptest
}

@test "MPITEST_STOPTEST and --stop-file name another stop file" {
    MPITEST_STOPTEST=halt stops_at halt
    drive 1 --stop-file=halt
    verdicts not-run not-run not-run
    drive 0
}

@test "row 13: an option inside another option's value is not read" {
    passing t
    list 't 2 strict=false'
    drive 0 -tapfile=night-strict.tap
    verdicts pass
    [ -s night-strict.tap ]
}

@test "row 14: an unknown option prints the usage and exits 2" {
    passing t
    list t
    drive 2 -nosuch
    has "$ERR" 'Unrecognized argument -nosuch' Usage:
    drive 2 -strictly
    traced
}

@test "row 15: a report that cannot be opened stops the run before any test" {
    passing t
    list t
    for option in xmlfile tapfile junitfile htmlfile record; do
        drive 2 "-$option=nosuch/report"
        has "$ERR" nosuch/report
    done
    drive 2 -xmlfile=.
    traced
}

@test "row 16: a prebuild line that names a missing folder is a set-up error" {
    passing t
    list t '!nosuch:target'
    drive 2
    has "$ERR" testlist:2: nosuch
}

@test "W1: --exit-zero and MPITEST_EXIT_ZERO restore status 0, with the same reports" {
    program bad "$FAIL"
    list bad
    drive 0 --exit-zero
    valid_reports 1 FAIL
    MPITEST_EXIT_ZERO=1 drive 0
    verdicts fail
    MPITEST_EXIT_ZERO=0 drive 1
    drive 2 --exit-zero -tests=nosuch
}

@test "W3: one entry runs by name, and its failure prints a command that repeats it" {
    passing good
    program sub/bad 'echo "got $1 and $X in ${PWD##*/}"; exit 3'
    list good "sub/bad 2 arg='a b' env=X=\$y"
    drive 0 good
    drive 1 bad
    verdicts fail
    matches "$ERR" 'repeat: ([^'$'\n'']*)'
    exits 3 sh -c "${BASH_REMATCH[1]}"
    is "$OUT" $'got a b and $y in sub\n'
}

@test "W14: --max-failures stops the run and lists what was not run" {
    program bad "$FAIL"
    passing good
    list bad good 'bad 3' 'good 3'
    drive 1 --max-failures 2
    verdicts fail pass fail not-run
    has "$(field .reason 'good 3')" 'after 2 failures'
}

@test "W14: the run gives up when most entries run out a long limit" {
    program late 'echo "APPLICATION TIMED OUT"; exit 255'
    list 'late 1' 'late 2' 'late 3' 'late 4' 'late 5' 'late 6'
    drive 1
    verdicts timeout timeout timeout timeout timeout not-run
    drive 1 -timeout=60
    verdicts timeout timeout timeout timeout timeout timeout
}

@test "--help and --version need no testlist" {
    exits 0 "$RUNTESTS" --help
    has "$OUT" Usage: --np --resume MPITEST_TIMEOUT 'Exit status'
    exits 0 "$RUNTESTS" -version
    matches "$OUT" '^runtests \(mpitest\) [0-9]'
}

@test "options take one dash or two, and a value after = or a space" {
    passing t
    list t
    drive 0 -np=3 -debug
    drive 0 --np=4
    drive 0 -np 5
    drive 0 --np 9 -np=6 -j1
    launched '[-n][3][./t]' '[-n][4][./t]' '[-n][5][./t]' '[-n][6][./t]'
}

@test "a bad value is refused, and the message names it" {
    passing t
    list t
    for option in -np=0 -np=two -np=1000001 -maxnp=-1 -j=0 -timeout=5m -timeout-multiplier=0 \
        -soak=soon -seed=x -mpiversion=x -memory=lots "-mpiexecarg='open"; do
        drive 2 "$option"
        has "$ERR" "$option: expected"
    done
    drive 2 -np
    has "$ERR" '-np needs a value'
    MPITEST_TIMEOUT=long drive 2
    has "$ERR" MPITEST_TIMEOUT=long
    traced
}

@test "closed standard streams do not damage the record" {
    passing t
    list t
    "$RUNTESTS" -mpiexec="$MOCK" <&- >&- 2>&-
    verdicts pass
}
