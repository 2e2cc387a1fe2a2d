#!/usr/bin/env bats
# shellcheck disable=SC2016
# Repeats, retries and sweeps; and what else a run passes on to its tests.

load helpers

# failing_in RUN...: the program t fails in these of its runs.
failing_in() {
    rm -f "$NOTES/runs"
    program t 'echo >>"$NOTES/runs"' \
        "case ' $* ' in *\" \$((\$(wc -l <\"\$NOTES/runs\"))) \"*) $FAIL ;; esac" "$PASS"
    list t
}

rate() {
    is "$(field '"\(.status) \(.failed_runs // 0)/\(.runs // 1)"' t)" "$1"
}

@test "--repeat gives a failure rate, and a mixed outcome is flaky" {
    failing_in
    drive 0 --repeat 4
    rate "pass 0/4"
    failing_in 2 4
    drive 1 --repeat 5
    rate "flaky 2/5"
    has "$ERR" "failed 2 of 5 runs (40%)" "Found 1 errors"
    failing_in 1 2 3
    drive 1 --repeat 3
    rate "fail 3/3"
    valid_reports 1 FAIL
}

@test "a pass on retry is flaky and fails the run; a first pass is not retried" {
    failing_in 1 2
    drive 1 --retries 5
    rate "flaky 2/3"
    failing_in 1 2 3
    drive 1 --retries 2
    rate "fail 3/3"
    failing_in 2
    drive 0 --retries 2
    rate "pass 0/1"
}

@test "--until-fail ends the run at the first failure, or at --repeat" {
    failing_in 6
    passing other
    list t other
    drive 1 --until-fail
    rate "flaky 1/6"
    is "$(field '[.status, .runs]' other)" '["pass",5]'
    failing_in 6
    drive 0 --until-fail --repeat 5
    rate "pass 0/5"
}

@test "a skip is not repeated" {
    program t "$TRACE" 'echo "Test Skipped"'
    list t
    drive 0 --until-fail
    traced t
}

@test "a sweep gives one result for each combination of values" {
    program t "[ \"\$A \$B \$C\" != 'y p,q fixed' ] || { $FAIL; }" "$PASS"
    list 't 2'
    drive 1 --env A=x,y --env 'B=p\,q,' --env C=fixed
    verdicts pass pass fail pass
    is "$(field 'select(.status == "fail") | [.id, .setting]')" '["t 2 with A=y B=p,q","A=y B=p,q"]'
    valid_reports 4 FAIL
    drive 1 --rerun-failed
    RECORD=summary.rerun.jsonl verdicts fail
    drive 0 --env A=x,y --only 't 2'
    verdicts pass pass
}

@test "an entry's own variable wins over a sweep, and values stay text" {
    program t 'echo "$A" >>"$NOTES/trace"' "$PASS"
    list 't 1' 't 2 env=A=own'
    drive 0 --env 'A=$(id);<b>,z'
    traced '$(id);<b> z own own'
}

@test "a mistake in --env is named" {
    passing t
    list t
    for setting in A '=1' 'A B=1' A=1,1; do
        drive 2 --env "$setting"
        has "$ERR" "--env $setting"
    done
    drive 2 --env A=1 --env A=2
}

@test "the record holds the variables that bear on MPI, and no others" {
    passing t
    list t
    UCX_TLS=self CLOUD_TOKEN=hush MPICH_LICENSE_KEY=hush PLAIN=hush drive 0
    is "$(header .environment.UCX_TLS)" self
    lacks "$(cat summary.jsonl r.*)" hush
}

@test "--mpi-version holds the library to another edition than it claims" {
    with_cases future fine
    list 't 1 ranks:1+'
    drive 0
    drive 1 --mpi-version 99.9
    has "$ERR" "is missing"
    is "$(header .library.held_to)" 99.9
    drive 0 --mpi-version 1.0
    has "$(field '.skipped_cases[0].text')" "library is 1.0"
}

@test "--scratch and --abi-library reach the tests as absolute paths, if they exist" {
    program t 'echo "$MPITEST_SCRATCH" >>"$NOTES/trace"' "$PASS"
    list t
    mkdir fast
    drive 0 --scratch fast
    traced "$PWD/fast"
    drive 2 --scratch slow
    drive 2 --abi-library libmpi_abi.so
    : >libmpi_abi.so
    drive 0 --abi-library libmpi_abi.so --dry-run
    has "$OUT" "LD_PRELOAD=$PWD/libmpi_abi.so"
}

@test "the smoke tier is a part of the default one" {
    passing a b
    list 'a tier:smoke' b
    drive 0 --tier smoke
    drive 0
    traced a a b
}
