#!/usr/bin/env bats
# shellcheck disable=SC2016
# From one run to the next: compare, --rerun-failed and --bisect.

load helpers

# recorded NAME [OPTION...]: a run, whatever its verdict, as NAME.jsonl.
recorded() {
    drive 0 --exit-zero --record "$1.jsonl" "${@:2}"
}

compares() {
    exits "$1" "$RUNTESTS" compare old.jsonl new.jsonl "${@:2}"
}

# edit NAME FILTER: changes the results of a record.
edit() {
    jq -c "if .id then $2 else . end" "$1.jsonl" >edited && mv edited "$1.jsonl"
}

@test "two runs with the same failure are equal" {
    passing a
    program b "$FAIL"
    list a b
    recorded old
    recorded new
    compares 0
    has "$OUT" "The verdicts are equal; entries that go wrong in both runs: 1"
}

@test "new failures, fixes, new skips and vanished entries are listed, and a failure exits 1" {
    passing breaks skips goes
    program heals "$FAIL"
    list breaks heals skips goes
    recorded old
    passing heals comes
    program breaks "$FAIL"
    program skips 'echo "Test Skipped"'
    list breaks heals skips comes
    recorded new
    compares 1
    has "$OUT" $'New failures (1)\n  breaks' $'Fixed (1)\n  heals' $'New skips (1)\n  skips' \
        $'Vanished (1)\n  goes' $'New entries (1)\n  comes'
}

@test "a new skip or a vanished entry is a regression only with --strict" {
    passing a b
    list a b
    recorded old
    recorded new a
    compares 0
    compares 1 --strict
}

@test "a case that breaks beside one that already failed is a new failure" {
    list 't 1 ranks:1+'
    with_cases wrong-a wrong-b fine
    recorded old
    with_cases fine wrong-a wrong-c
    recorded new
    compares 1
    has "$OUT" $'New failures (1)\n  t 1: [wrong-c]'
    lacks "$OUT" wrong-a
}

@test "a known defect that a release without marks still has is nothing new" {
    mock_library '[defect]' 'versions = 1.2' 'test = t' 'case = wrong' 'outcome = wrong' \
        'rule = r' 'what = It is broken.' 'passes = p'
    list 't 1 ranks:1+'
    with_cases wrong
    recorded old "$LIBRARIES"
    MOCK_VERSION='Mock MPI 1.3' recorded new "$LIBRARIES"
    RECORD=new.jsonl verdicts fail
    compares 0
    has "$OUT" "Old: Mock 1.2" "New: Mock 1.3" "verdicts are equal"
}

@test "a known defect is fixed only if its case ran, and an intermittent one is no change" {
    passing t
    list t
    recorded old
    cp old.jsonl new.jsonl
    edit old '.status = "known" | .known = [{case: "c", outcome: "wrong", what: "It is broken."}]'
    compares 0
    has "$OUT" $'Fixed (1)\n  t: [c] It is broken.'
    edit old '.known[0].intermittent = true'
    exits 0 "$RUNTESTS" compare new.jsonl old.jsonl
    has "$OUT" "verdicts are equal" "Intermittent"
    edit old '.known[0].intermittent = false'
    exits 1 "$RUNTESTS" compare new.jsonl old.jsonl
    edit new '.skipped_cases = [{case: "c", text: "no such thing"}]'
    compares 0
    lacks "$OUT" "Fixed"
    has "$OUT" "New skips"
}

@test "a new run that was cut short is no pass" {
    passing a b
    list a b
    recorded old
    head -c -20 old.jsonl >new.jsonl
    compares 1
    has "$OUT" $'Not run (1)\n  b'
    has "$ERR" "new.jsonl has 1 torn"
}

@test "only a large change in time is listed, and it is no regression" {
    passing a b
    list a b
    recorded old
    cp old.jsonl new.jsonl
    edit old '.seconds = 4'
    edit new '.seconds = if .id == "a" then 13 else 11 end'
    compares 0
    has "$OUT" $'Slower (1)\n  a: 13.0 s, was 4.0 s'
}

@test "records that cannot be compared get no verdict, and control bytes stay text" {
    passing a b
    list a b
    recorded old a
    recorded new b
    compares 2
    has "$ERR" "no entry in common"
    recorded new a --case x
    compares 2
    lines new.jsonl '{"format": 2}'
    compares 2
    has "$ERR" "newer"
    cp old.jsonl new.jsonl
    edit new '.status = "fail" | .reason = "\u001b[2J\nFixed"'
    compares 1
    has "$OUT" '\x1b[2J Fixed'
}

@test "--rerun-failed runs what failed, with the last run's options, and leaves its record whole" {
    passing a
    program b "$TRACE" 'echo "$MPITEST_SEED $COLOUR" >"$NOTES/saw"' "$FAIL"
    list a b
    drive 1 --seed 7 --env COLOUR=red -np 3
    cp summary.jsonl before
    rm "$NOTES"/{trace,saw,launches}
    exits 1 "$RUNTESTS" --rerun-failed
    traced b
    launched '[-n][3][./b]'
    is "$(<"$NOTES/saw")" "7 red"
    passing b
    exits 0 "$RUNTESTS" --rerun-failed --env COLOUR=blue
    RECORD=summary.rerun.jsonl verdicts pass
    cmp before summary.jsonl
}

@test "--rerun-failed says so if there is no record, nothing failed or an entry is gone" {
    passing a b
    list a b
    drive 2 --rerun-failed
    has "$ERR" summary.jsonl
    drive 0
    drive 0 --rerun-failed
    has "$OUT" "Nothing failed"
    program b "$FAIL"
    drive 1
    list a
    drive 2 --rerun-failed
    has "$ERR" "no longer have the entry b"
}

@test "--rerun-failed takes the seed at which a soak failed" {
    program t 'echo "$MPITEST_SEED" >"$NOTES/seed"' "[ \"\$MPITEST_SEED\" != 3 ] || { $FAIL; }" "$PASS"
    list 't 1 ranks:1+ seeded'
    drive 1 --soak 10m
    rm "$NOTES/seed"
    drive 1 --rerun-failed
    is "$(<"$NOTES/seed")" 3
}

@test "--bisect exits 0 if good, 1 if bad, 125 if it cannot tell and 255 on a mistake" {
    passing good
    program bad "$FAIL"
    program skipped 'echo "Test Skipped"'
    list good bad skipped unbuildable 'bad 3 xfail=t1'
    drive 0 --bisect good
    drive 1 --bisect --only bad
    drive 1 --bisect -runxfail 'bad 3'
    drive 125 --bisect unbuildable
    drive 125 --bisect skipped
    drive 125 --bisect good -mpiexec=/no/such/launcher
    drive 255 --bisect misspelt
}
