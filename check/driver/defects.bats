#!/usr/bin/env bats
# shellcheck disable=SC2016
# Known defects. The program with cases runs as a singleton under the mock launcher.

load helpers

# defect LINE...: a known defect of the mock library, in every program.
defect() {
    mock_library '[defect]' 'versions = 0.9 1.*' 'test = *' 'rule = MPI-5.0 1.1: a rule' \
        'what = It is broken.' 'passes = all others' "$@"
}

# cases VERDICT NAME...: one entry with these cases of programs/cases.c.
cases() {
    local green=1 names=("${@:2}")
    [[ $1 != known && $1 != pass && $1 != unexpected-pass ]] || green=0
    compile cases
    list "cases 1 ranks:1+ ${names[*]/#/arg=}"
    drive "$green" "$LIBRARIES"
    verdicts "$1"
}

@test "a known wrong case leaves the run green, and is reported with its rule" {
    defect 'case = wrong*' 'outcome = wrong'
    cases known fine wrong-a wrong-b
    is "$(field '[.known[].case]')" '["wrong-a","wrong-b"]'
    every_report_has 'It is broken.' 'MPI-5.0 1.1: a rule'
    valid_reports 1 PASS
}

@test "a known defect hides no other case" {
    defect 'case = wrong-a' 'outcome = wrong'
    cases fail wrong-a wrong-b
    is "$(field '[.known[].case, .failed_cases]')" '["wrong-a",["wrong-b"]]'
    has "$(field .reason)" '[wrong-b]'
}

@test "after a known crash the program starts again at the next case" {
    defect 'case = crash*' 'outcome = crash'
    cases known crash-a fine crash-b
    is "$(field '[.cases, .launches]')" '[3,3]'
    cases fail crash wrong
}

@test "a known hang is cut short, and the program starts again at the next case" {
    defect 'case = hang' 'outcome = hang'
    MPITEST_TIMEOUT=100000 cases known hang fine
    is "$(field '[.cases, .launches, .known[0].outcome]')" '[2,2,"hang"]'
}

@test "a known crash covers a job that lingers after it, but no plain hang" {
    defect 'case = linger' 'case = hang' 'outcome = crash' '[launch]' 'crash = last words'
    MPITEST_TIMEOUT=100000 cases known linger fine
    is "$(field '[.cases, .known[0].outcome]')" '[2,"crash"]'
    MPITEST_TIMEOUT=3 cases timeout hang
}

@test "a defect covers only its own kind of outcome" {
    defect 'case = *' 'outcome = wrong'
    cases crash crash
    defect 'case = *' 'outcome = crash hang'
    cases fail wrong
}

@test "W10: a defect that no longer shows is an unexpected pass, unless it is intermittent" {
    defect 'case = fine' 'outcome = wrong'
    cases unexpected-pass fine
    has "$OUT" mock.conf:5
    drive 1 "$LIBRARIES" --fail-on-unexpected-pass
    defect 'case = fine' 'outcome = wrong' 'intermittent = yes'
    cases pass fine
}

@test "a defect in a case that did not run is no unexpected pass" {
    defect 'case = skip' 'case = absent' 'outcome = wrong'
    cases pass skip fine
}

@test "a defect with cases does not cover a failure outside them" {
    defect 'case = *' 'outcome = wrong crash'
    program t "$FAIL"
    list t
    drive 1 "$LIBRARIES"
    verdicts fail
}

@test "a defect without cases covers a whole program, at its versions and counts only" {
    mock_library '[defect]' 'versions = 1.2' 'test = sub/b*' 'ranks = 2-3' 'outcome = wrong' \
        'rule = a rule' 'what = It is broken.' 'passes = all others'
    program sub/bad "$FAIL"
    program sub/other "$FAIL"
    list sub
    lines sub/testlist 'bad 2' 'bad 4' 'other 2'
    drive 1 "$LIBRARIES"
    verdicts known fail fail
    MOCK_VERSION='Mock MPI 1.21' drive 1 "$LIBRARIES"
    verdicts fail fail fail
    MOCK_VERSION='Another MPI 1.2' drive 1 "$LIBRARIES"
    verdicts fail fail fail
    cd sub
    drive 0 "$LIBRARIES" 'bad 2'
}

@test "known defects hold in a batch run too" {
    defect 'case = crash' 'outcome = crash'
    compile cases
    list 'cases 1 ranks:1 arg=crash arg=fine'
    drive 0 "$LIBRARIES" -batch
    sh runtests.batch
    exits 0 "$CHECKTESTS"
    has "$OUT" 'known cases'
}

@test "a whole program's known defect holds in a batch run too" {
    defect 'outcome = wrong'
    program t "$FAIL"
    list t
    drive 0 "$LIBRARIES" -batch
    sh runtests.batch
    exits 0 "$CHECKTESTS"
    has "$OUT" 'known t'
}
