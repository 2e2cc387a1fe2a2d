# shellcheck shell=bash disable=SC2016,SC2034
# What the tests of the driver share. They need BUILD_TREE and SOURCE_TREE, and those that run real
# MPI programs also MPICC and MPIEXEC_REAL.

RUNTESTS=${BUILD_TREE:?}/driver/runtests
CHECKTESTS=$BUILD_TREE/driver/checktests
MOCK=$BATS_TEST_DIRNAME/mock-mpiexec.sh
REPORTS=(-xmlfile=r.xml -tapfile=r.tap -junitfile=r.junit -htmlfile=r.html)

# Pieces of mock programs. They write to $NOTES, since the driver watches a test's own folder.
PASS='echo " No Errors"'
FAIL='echo " Found 1 errors"; exit 1'
HANG='echo $$ >>"$NOTES/pids"; : >"$NOTES/hanging"; exec sleep 600'
TRACE='echo "${0#./}" >>"$NOTES/trace"'
AWAIT='await() { until [ -e "$NOTES/$1" ]; do sleep 0.05; done; }'

setup() {
    unset "${!MPITEST_@}" "${!SLURM_@}" "${!RUNTESTS_@}" MPIEXEC MPIEXEC_TIMEOUT V VERBOSE NOXMLCLOSE NO_COLOR \
        MAKE MAKEFLAGS MFLAGS MAKELEVEL
    export NOTES=$BATS_TEST_TMPDIR/notes TMPDIR=$BATS_TEST_TMPDIR/tmp LC_ALL=C
    mkdir "$NOTES" "$TMPDIR" "$BATS_TEST_TMPDIR/work"
    cd -P "$BATS_TEST_TMPDIR/work" || return
    UNIQUE='' DRIVER=
}

teardown() {
    local pid
    if [[ -z ${BATS_TEST_COMPLETED:-} ]]; then
        for pid in ${DRIVER:-} $(survivors); do kill -KILL "$pid" || true; done
    fi
    if [[ -n ${UNIQUE:-} ]]; then rm -f "/dev/shm/$UNIQUE".* "/tmp/runtests-$UNIQUE.lock"; fi
}

# Sets $UNIQUE, a name for shared memory and locks, which all users of the machine see.
unique_name() {
    UNIQUE=check-$$-$RANDOM
}

need() {
    local tool
    for tool; do command -v "$tool" >/dev/null || skip "$tool is not installed"; done
}

need_linux() {
    [[ -d /proc/self/fd ]] || skip "this needs Linux"
}

# program NAME LINE...: an executable shell script.
program() {
    [[ $1 != */* ]] || mkdir -p "${1%/*}"
    printf '%s\n' '#!/bin/sh' "${@:2}" >"$1"
    chmod -- +x "$1"
}

passing() {
    local name
    for name; do program "$name" "$TRACE" "$PASS"; done
}

# lines FILE LINE...
lines() {
    [[ $1 != */* ]] || mkdir -p "${1%/*}"
    printf '%s\n' "${@:2}" >"$1"
}

list() {
    lines testlist "$@"
}

# A library that the mock launcher claims to belong to, with more lines for its file.
mock_library() {
    lines "$NOTES/libraries/mock.conf" '[library]' 'name = Mock' 'version-after = Mock MPI' \
        'launcher-version-after = Mock MPI' "$@"
    export MOCK_VERSION='Mock MPI 1.2'
    LIBRARIES=--libraries=$NOTES/libraries
}

collect() {
    IFS= read -rd '' OUT <"$NOTES/out" || true
    IFS= read -rd '' ERR <"$NOTES/err" || true
    printf '%s\n' "${OUT:0:4000}" "${ERR:0:4000}"
    is "exit status $2" "exit status $1"
}

# exits STATUS COMMAND...: leaves what the command printed in $OUT and $ERR.
exits() {
    local got=0
    "${@:2}" >"$NOTES/out" 2>"$NOTES/err" 3>&- || got=$?
    collect "$1" "$got"
}

# drive STATUS OPTION...: one entry at a time under the mock launcher, unless options say otherwise.
drive() {
    exits "$1" "$RUNTESTS" -mpiexec="$MOCK" -j 1 "${REPORTS[@]}" "${@:2}"
}

# The same in the background, until `finish STATUS`.
start() {
    "$RUNTESTS" -mpiexec="$MOCK" -j 1 "${REPORTS[@]}" "$@" >"$NOTES/out" 2>"$NOTES/err" 3>&- &
    DRIVER=$!
}

finish() {
    local got=0
    wait "$DRIVER" || got=$?
    DRIVER=
    collect "$1" "$got"
}

# judged VERDICT KEYS LINE...: the verdict on one program, whose entry has these keys.
judged() {
    local green=1
    [[ " pass skip known unexpected-pass " != *" $1 "* ]] || green=0
    program t "${@:3}"
    list "t 2 $2"
    drive "$green"
    verdicts "$1"
}

eventually() {
    local deadline=$((SECONDS + 120))
    until "$@"; do
        ((SECONDS < deadline)) || fail "never came true: $*" || return
        sleep 0.05
    done
}

# with_growing_limit SECONDS COMMAND...: on a busy machine a limit can expire before the job gets to
# where it hangs. The command says whether it got there, and otherwise runs with a longer $LIMIT.
with_growing_limit() {
    for LIMIT in "$1" $((4 * $1)) $((16 * $1)); do
        "${@:2}" && return
    done
}

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

is() {
    [[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"
}

# has TEXT PART...
has() {
    local part
    for part in "${@:2}"; do
        [[ $1 == *"$part"* ]] || fail "missing: $part" "     in: ${1:0:4000}" || return
    done
}

lacks() {
    local part
    for part in "${@:2}"; do
        [[ $1 != *"$part"* ]] || fail "unwanted: $part" "      in: ${1:0:4000}" || return
    done
}

matches() {
    [[ $1 =~ $2 ]] || fail "no match for: $2" "          in: ${1:0:4000}"
}

every_report_has() {
    local report
    for report in r.xml r.tap r.junit r.html summary.jsonl; do
        has "$(<"$report")" "$@" || fail "in $report" || return
    done
}

# The mock programs that ran, in order.
traced() {
    local got=
    [[ ! -e $NOTES/trace ]] || got=$(<"$NOTES/trace")
    is "${got//$'\n'/ }" "$*"
}

launched() {
    local IFS=$'\n'
    is "$(<"$NOTES/launches")" "$*"
}

# The statuses in testlist order. Each entry must be in the record once, with a reason.
verdicts() {
    need jq
    is "$(jq -rs '(.[1:] | map(select(.reason != "" and .reason != null))) as $results
        | [.[0].selected[] as $id | [$results[] | select(.id == $id).status] | join("+")]
        | join(" ")' "${RECORD:-summary.jsonl}")" "$*"
}

# field FILTER [ID]: of one result, or of each in the order in which they came.
field() {
    jq -rc --arg id "${2:-}" "select(.id and (\$id == \"\" or .id == \$id)) | $1" summary.jsonl
}

header() {
    jq -rc "select(.format) | $1" summary.jsonl
}

xpath() {
    xmllint --xpath "$2" "$1"
}

# valid_reports COUNT PASS|FAIL: every report parses and has that many entries; what prove says.
valid_reports() {
    need xmllint prove
    is "$(xpath r.xml 'concat(count(//MPITEST), " ", count(//MPITEST/STATUS))')" "$1 $1"
    is "$(xpath r.junit 'concat(count(//testcase), " ", //testsuite/@tests, " ",
        count(//failure) = //@failures and count(//error) = //@errors and
        count(//skipped) = //@skipped)')" "$1 $1 true"
    local said
    said=$(prove -e cat r.tap 2>&1) || true
    has "$said" "Tests=$1," "Result: $2"
    lacks "$said" "Parse errors"
}

# Of the processes that noted their ids, those that still run.
survivors() {
    local pid state
    [[ -e $NOTES/pids ]] || return 0
    while read -r pid; do
        state=$(ps -o stat= -p "$pid") || continue
        [[ $state == *Z* ]] || echo "$pid"
    done <"$NOTES/pids"
}

none_survive() {
    need ps
    is "$(survivors)" ""
}

is_empty() {
    is "$(ls -A "$1")" ""
}

# compile NAME: builds programs/NAME.c against the test library once, and links it into this folder.
compile() {
    [[ -n ${MPICC:-} && -n ${MPIEXEC_REAL:-} ]] || skip "MPICC and MPIEXEC_REAL name no MPI library"
    local built=$BATS_SUITE_TMPDIR/$1 compiler
    read -ra compiler <<<"$MPICC ${CFLAGS:-} ${LDFLAGS:-}"
    [[ -x $built ]] ||
        "${compiler[@]}" -g -O0 -I"$SOURCE_TREE/util" -I"$BUILD_TREE/util" -o "$built" \
            "$BATS_TEST_DIRNAME/programs/$1.c" "$BUILD_TREE/util/.libs/libmpitest.a" -pthread
    ln -sf "$built" "$1"
}

# with_cases NAME...: the program t has these cases of programs/cases.c, whatever its entry says.
with_cases() {
    compile cases
    program t "exec ./cases$(printf " '%s'" "$@")"
}

drive_real() {
    drive "$1" -mpiexec="$MPIEXEC_REAL" --no-rerun "${@:2}"
}
