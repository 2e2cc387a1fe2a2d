#!/usr/bin/env bats
# shellcheck disable=SC2016
# The run record: kills, torn lines, full disks, resuming, and drivers that share a folder.

load helpers

# Three entries, of which the second hangs the first time that it runs.
start_and_hang() {
    passing first third
    program second "$TRACE" "[ -e \"\$NOTES/hanging\" ] || { $HANG; }" "$PASS"
    list first second third
    start "$@"
    eventually test -e "$NOTES/hanging"
}

killed_run() {
    start_and_hang
    kill -KILL "$DRIVER"
    finish 137
}

# with_room BLOCKS OPTION...: no file may grow past that many blocks of 1024 bytes.
with_room() {
    set -o pipefail
    (ulimit -f "$1" && exec "$RUNTESTS" -mpiexec="$MOCK" -j 1 "${@:2}") 2>&1 | cat >&2
}

@test "row 27: after SIGKILL the record gives reports, and --resume runs only the rest" {
    killed_run
    exits 1 "$RUNTESTS" report "${REPORTS[@]}"
    has "$OUT" '1 pass, 2 not-run'
    valid_reports 3 FAIL
    drive 0 --resume
    traced first second second third
    verdicts pass pass pass
    valid_reports 3 PASS
}

@test "after SIGKILL the job and its scratch files go too" {
    killed_run
    eventually none_survive
    eventually is_empty "$TMPDIR"
}

@test "W4: after SIGKILL the reports on disk are valid, and not those of an earlier run" {
    judged pass '' "$PASS"
    killed_run
    valid_reports 3 FAIL
}

@test "a torn last line does no harm" {
    passing first second
    list first second
    drive 0
    local whole
    whole=$(<summary.jsonl)
    printf '%s' "${whole:0:${#whole}-20}" >summary.jsonl
    exits 1 "$RUNTESTS" report "${REPORTS[@]}"
    has "$ERR" torn
    valid_reports 2 FAIL
    drive 0 --resume
    traced first second second
    verdicts pass pass
}

@test "the zeros that a power cut leaves at the end do no harm" {
    judged pass '' "$TRACE" "$PASS"
    head -c 4096 /dev/zero >>summary.jsonl
    drive 0 --resume
    traced t
    verdicts pass
}

@test "--resume keeps failures, and starts afresh where there is no record" {
    program bad "$TRACE" "$FAIL"
    list bad
    drive 1 --resume
    drive 1 --resume
    traced bad
    verdicts fail
}

@test "--resume refuses the record of another kind of run, and leaves it alone" {
    passing t u
    list t u
    drive 0
    cp summary.jsonl before
    for option in -np=3 -seed=2 -case=x "-mpiexec=$MOCK -x" t; do
        drive 2 --resume "$option"
        has "$ERR" 'cannot resume'
    done
    cmp summary.jsonl before
}

@test "runtests report makes the same reports from the record alone" {
    passing good
    program bad "$FAIL"
    list good bad 'good 3 xfail=t1'
    drive 1 -record=night.jsonl
    mkdir elsewhere
    cd elsewhere
    exits 1 "$RUNTESTS" report "${REPORTS[@]}" ../night.jsonl
    for report in r.*; do cmp "$report" "../$report"; done
}

@test "runtests report refuses what is no record, or one of a newer format" {
    exits 2 "$RUNTESTS" report
    has "$ERR" summary.jsonl
    lines summary.jsonl 'some text'
    exits 2 "$RUNTESTS" report
    has "$ERR" summary.jsonl:1:
    lines summary.jsonl '{"format": 99, "selected": []}'
    exits 2 "$RUNTESTS" report
    has "$ERR" newer
}

@test "a full disk stops the run with an error, and --resume runs the rest" {
    program t 'echo "$1" >>"$NOTES/trace"' "$PASS"
    list 't 2 arg='{1..30}
    exits 2 with_room 4
    has "$ERR" 'cannot write the record'
    lacks "$ERR" All
    local before
    before=$(wc -l <"$NOTES/trace")
    ((before > 1 && before < 30))
    drive 0 --resume
    has "$OUT" ' All 30 tests passed!'
    (($(wc -l <"$NOTES/trace") <= 31))
}

@test "a disk that is full from the start keeps the earlier record and reports" {
    judged pass '' "$TRACE" "$PASS"
    exits 2 with_room 0 "${REPORTS[@]}"
    traced t
    verdicts pass
    valid_reports 1 PASS
    is "$(echo ./*.new)" './*.new'
}

@test "a report that cannot be written is an error, and costs no other" {
    [[ -c /dev/full ]] || skip "there is no /dev/full"
    passing t
    list t
    drive 2 -xmlfile=/dev/full --exit-zero
    has "$ERR" 'cannot write the report /dev/full'
    verdicts pass
    has "$(<r.tap)" $'\nok 1 '
}

@test "two drivers in one folder keep separate records" {
    start_and_hang
    exits 0 "$RUNTESTS" -mpiexec="$MOCK" third
    has "$OUT" "Run record in $PWD/summary.2.jsonl"
    kill -TERM "$DRIVER"
    finish 143
    verdicts pass not-run not-run
    RECORD=summary.2.jsonl verdicts pass
}

@test "a second driver may neither take a named record that is in use, nor resume it" {
    start_and_hang -record=named.jsonl
    drive 2 -record=named.jsonl
    has "$ERR" 'another runtests is writing named.jsonl'
    drive 2 -record=named.jsonl --resume
    kill -TERM "$DRIVER"
    finish 143
    RECORD=named.jsonl verdicts pass not-run not-run
}

@test "a driver does not remove a program that another one in the folder still needs" {
    program t.in "$AWAIT" ': >"$NOTES/began-$1"; await "go-$1"' "$PASS"
    lines Makefile 't:' $'\tcp t.in t'
    list 't 2 arg='{a,b,c}
    start 't 2 arg=a'
    local first=$DRIVER
    eventually test -e "$NOTES/began-a"
    start 't 2 arg=b' 't 2 arg=c'
    eventually test -e "$NOTES/began-b"
    touch "$NOTES"/go-{a,c}
    wait "$first"
    touch "$NOTES/go-b"
    finish 0
}
