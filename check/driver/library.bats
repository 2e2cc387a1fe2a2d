#!/usr/bin/env bats
# shellcheck disable=SC2016
# The test library, through the real launcher.

load helpers

# cases VERDICT NAME...: one entry with these cases of programs/cases.c, and the options in $WITH.
cases() {
    local green=1 names=("${@:2}")
    [[ $1 != pass && $1 != skip ]] || green=0
    compile cases
    list "cases 2 ranks:1+ ${names[*]/#/arg=}"
    drive_real "$green" ${WITH:+"$WITH"}
    verdicts "$1"
}

by_hand() {
    compile cases
    list "cases 2 resultTest=TestBench"
    drive_real 0 --dry-run
    exits "$1" sh -c "${OUT%$'\n'} ${*:2}" </dev/null
}

@test "a correct program passes, and its cases are counted" {
    cases pass one two
    is "$(field '[.cases, .output]')" '[2," No Errors\n"]'
}

@test "an error on one rank fails the test, with rank, place, case, values and rule" {
    cases fail fine wrong detail
    matches "$ERR" 'rank 1: cases.c:[0-9]+: \[wrong\] answer'
    has "$ERR" '[wrong] answer: expected 42, got 41 (MPI-5.0 1.1: a rule)'
    has "$ERR" '[detail] count 3: answer' ' Found 2 errors'
    is "$(field '[.failed_cases, (.checks[0] | .case, .rank, .file, .rule)]')" \
        '[["wrong","detail"],"wrong",1,"cases.c","MPI-5.0 1.1: a rule"]'
}

@test "W2: by hand, a failing test exits non-zero and a skipped one prints MPICH's line" {
    by_hand 1 wrong
    has "$OUT" ' Found 1 errors'
    by_hand 0 skip
    is "$OUT" $' Test Skipped\n'
}

@test "an error on one rank during MPI_Finalize fails the test" {
    cases fail in-finalize
    is "$(field .failed_cases)" '["MPI_Finalize"]'
    by_hand 1 in-finalize
}

@test "an error on one rank after MPI_Finalize fails the test" {
    cases fail fine stop wrong
    is "$(field .failed_cases)" '["wrong"]'
    by_hand 1 stop wrong
}

@test "typed checks print both values, and evaluate their arguments once" {
    cases fail numbers memory
    has "$ERR" 'expected true, got false' 'expected 1, got 18446744073709551615' \
        'expected 0.25, got 0.5' 'expected 1 to 6, got 7' 'expected "wanted", got "got"' \
        'got "(null)"' 'missing: expected 0x' 'byte 1: expected 0x78, got 0x62' ' Found 8 errors'
}

@test "guards, poison and patterns notice stray and stale bytes" {
    cases fail guards
    has "$ERR" '1 bytes before it' '1 bytes after it' 'byte 4: expected it unwritten' \
        '10 of 10 differ' ' Found 4 errors'
}

@test "a flood of failures is counted, capped, and hides no later case" {
    cases fail flood wrong
    has "$ERR" ' Found 100001 errors' 'counted, not shown' '[wrong] answer'
    (($(field .output | grep -c '\[flood\]') <= 10))
}

@test "checks from threads are all counted" {
    cases fail threads
    has "$ERR" ' Found 400000 errors'
}

@test "a program whose cases all skip is skipped, with the reason" {
    cases skip skip
    is "$(field .reason)" 'there is no such thing'
}

@test "a skipped case is recorded, and the others decide" {
    cases pass future fine
    has "$(field '.skipped_cases[0].text')" 'MPI_Future needs MPI 99.0'
}

@test "a missing function of an edition that the library claims is a failure" {
    cases fail missing
    has "$ERR" 'MPI_Ancient is missing'
}

@test "an advisory is shown once, and fails nothing" {
    cases pass advice
    has "$OUT" 'advisory: ' '[advice] it could be better'
    is "$(field '.advisories | length')" 1
}

@test "a failing generated program shrinks to the steps that matter, and prints its seed" {
    WITH=--seed=9 cases fail shrink
    has "$ERR" 'seed 9: 2 of the 50 steps' '1. step 7' '2. step 30' ' Found 1 errors'
}

@test "the same seed draws the same numbers, and another seed others" {
    compile cases
    list 'cases 1 ranks:1 arg=draw'{,,' env=MPITEST_SEED=2'}
    drive_real 0
    is "$(field '.advisories[0].text' | uniq | wc -l)" 2
}

@test "--case runs only the cases that match" {
    WITH='--case=f*' cases pass wrong fine crash
    is "$(field .cases)" 1
}

@test "a program in which --case matches nothing is skipped, and says so" {
    WITH='--case=other' cases skip fine
    is "$(field .reason)" 'no case was selected'
}

@test "a crash in the last case leaves no skip behind" {
    cases crash fine crash
    is "$(field '[.launches, .skipped_cases // []]')" '[2,[]]'
}

@test "a case that crashes or aborts costs only itself" {
    cases crash fine crash refused wrong last
    is "$(field '[.failed_cases, .cases, .launches]')" '[["crash","refused","wrong"],5,3]'
    has "$(field .reason)" '[crash]'
    has "$(field '.checks[0].text')" 'expected MPI_SUCCESS'
}

hang_in_a_case() {
    WITH=-timeout=$LIMIT cases timeout hang wrong && is "$(field .failed_cases)" '["hang","wrong"]'
}

@test "a case that hangs costs only itself" {
    with_growing_limit 3 hang_in_a_case
    has "$(field .reason)" '[hang]'
}

@test "ranks that cannot reach the driver's pipe report their cases through their output" {
    compile cases
    list 'cases 2 ranks:2 arg=wrong arg=fine env=MPITEST_EVENTS=/on/another/node'
    drive_real 1
    is "$(field '[.failed_cases, .cases]')" '[["wrong"],2]'
    lacks "$ERR" @mpitest
}

# The driver probes only for tests in its own build tree, so this makes one.
own_tree() {
    compile cases
    mkdir driver util
    cp "$RUNTESTS" driver
    cp "$BUILD_TREE/mpitest.conf" .
    ln -s "$BUILD_TREE/util/probe" util
    RUNTESTS=$PWD/driver/runtests
    list 'cases 2 ranks:1+'
}

@test "the probe names the library, and the configured launcher is the default" {
    own_tree
    exits 0 "$RUNTESTS"
    is "$(header '.library | [.found_by, has("text"), has("standard")]')" '["probe",true,true]'
}

@test "the probe refuses a launcher that starts singletons" {
    own_tree
    drive 2
    has "$ERR" 'belongs to another MPI library' 'every rank sees size 1'
    launched '[-n][2][./probe]'
}

@test "the probe refuses a launcher that starts nothing, and shows what it said" {
    own_tree
    program broken 'echo "no daemon is running"; exit 1'
    drive 2 -mpiexec=./broken
    has "$ERR" 'cannot start a program' 'no daemon is running'
}
