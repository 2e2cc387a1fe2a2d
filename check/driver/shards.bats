#!/usr/bin/env bats
# shellcheck disable=SC2016
# Shards, merging, and job arrays under a mock of Slurm.

load helpers

five_entries() {
    passing a b c e
    program d "$FAIL"
    list a b c d e
}

shard() {
    drive 0 --exit-zero --shard "$1" --record "${1%/*}.jsonl" "${@:2}"
}

merges() {
    exits "$1" "$RUNTESTS" merge "${@:2}"
}

# sbatch runs the tasks of the array at once, but for those in $LOSE.
mock_slurm() {
    program "$NOTES/bin/sbatch" 'echo "$*" >>"$NOTES/sbatch"' \
        'for word; do case $word in --array=*) array=${word#*=} ;; esac; done' \
        'for range in $(echo "$array" | tr , " "); do' \
        '  for task in $(seq "${range%-*}" "${range#*-}"); do' \
        '    [ "$task" = "$LOSE" ] || SLURM_ARRAY_TASK_ID=$task sh "$word" >/dev/null 2>&1' \
        'done; done; echo "41;cluster"'
    program "$NOTES/bin/squeue" '[ ! -e "$NOTES/queued" ] || echo PENDING'
    program "$NOTES/bin/scancel" 'echo "$*" >"$NOTES/cancelled"'
    export PATH=$NOTES/bin:$PATH
}

submits() {
    exits "$1" "$RUNTESTS" submit --mpiexec "$MOCK" "${REPORTS[@]}" "${@:2}"
}

@test "shards merge to the verdicts of one run, in testlist order" {
    five_entries
    for k in 1 2 3; do shard $k/3; done
    merges 1 3.jsonl 1.jsonl 2.jsonl "${REPORTS[@]}"
    verdicts pass pass pass fail pass
    valid_reports 5 FAIL
    is "$(sort "$NOTES/trace" | paste -sd ' ' -)" "a b c e"
}

@test "recorded times balance the shards" {
    five_entries
    drive 1
    jq -c 'if .id then .seconds = (if .id == "b" then 40 else 10 end) else . end' summary.jsonl >before
    drive 0 --list --shard 1/2 --times before
    is "$OUT" $'b\n'
    drive 0 --list --shard 2/2 --times before
    is "$OUT" $'a\nc\nd\ne\n'
    for bad in 0/2 3/2 1 a/b; do drive 2 --shard $bad; done
    drive 2 --shard 1/2 --times missing
}

@test "more shards than entries leave empty ones, which merge too" {
    passing a
    list a
    shard 1/2
    shard 2/2
    merges 0 1.jsonl 2.jsonl
    verdicts pass
}

@test "merge refuses gaps, overlaps, other runs and mixed libraries, and writes nothing" {
    five_entries
    mock_library
    for k in 1 2 3; do shard $k/3 "$LIBRARIES"; done
    merges 2 1.jsonl 3.jsonl
    has "$ERR" "of 3 shards, 1 are missing: 2"
    merges 2 1.jsonl 2.jsonl 2.jsonl 3.jsonl
    has "$ERR" overlap
    merges 2 -o 1.jsonl 1.jsonl 2.jsonl 3.jsonl
    has "$ERR" "is one of the shards"
    MOCK_VERSION='Mock MPI 1.3' shard 2/3 "$LIBRARIES"
    merges 2 1.jsonl 2.jsonl 3.jsonl
    has "$ERR" "Mock 1.2 and Mock 1.3"
    shard 2/3 "$LIBRARIES" -np 3
    merges 2 1.jsonl 2.jsonl 3.jsonl
    has "$ERR" "different runs"
    drive 1 --record whole
    merges 2 whole
    has "$ERR" "whole:1: this is not the record of a run with --shard"
    jq -c 'if .id then .seconds = (if .id == "b" then 40 else 10 end) else . end' whole >before
    shard 2/3 "$LIBRARIES" --times before
    merges 2 1.jsonl 2.jsonl 3.jsonl
    has "$ERR" "the same --times"
    [ ! -e summary.jsonl ]
}

@test "submit passes on partition, account and time limit, and merges the array" {
    mock_slurm
    five_entries
    submits 1 --shards 2 --partition 'a b' --account acct --time-limit 1:00 --env 'X=$(id) '\'
    has "$(<"$NOTES/sbatch")" '--partition=a b --account=acct --time=1:00 --array=1-2'
    verdicts pass pass pass fail pass
    valid_reports 5 FAIL
    has "$(field .command a)" 'X=$(id) '
}

@test "a lost shard is not-run, and --resume submits only that one" {
    mock_slurm
    passing a b c
    list a b c
    LOSE=2 submits 1 --shards 3 --time-limit 5
    verdicts pass not-run pass
    has "$ERR" "shards 2 did not finish"
    submits 0 --resume --time-limit 9
    has "$(tail -n 1 "$NOTES/sbatch")" '--time=5 --time=9 --array=2 '
    traced a c b
    submits 0 --resume
    is "$(wc -l <"$NOTES/sbatch")" 2
}

@test "a refusal is passed on in Slurm's words" {
    mock_slurm
    program "$NOTES/bin/sbatch" 'echo "sbatch: error: invalid partition specified: x" >&2; exit 1'
    five_entries
    submits 2 --partition x
    has "$ERR" "sbatch: error: invalid partition specified: x"
    drive 2 --partition x
    has "$ERR" "option of runtests submit"
}

@test "--no-wait returns; a job in the queue is not replaced; an interrupt cancels it" {
    mock_slurm
    five_entries
    : >"$NOTES/queued"
    submits 0 --no-wait
    submits 2
    has "$ERR" "Slurm job 41 still writes"
    program "$NOTES/bin/squeue" 'echo >>"$NOTES/polls"; echo RUNNING'
    "$RUNTESTS" submit --resume >"$NOTES/out" 2>"$NOTES/err" 3>&- &
    DRIVER=$!
    eventually test -e "$NOTES/polls"
    kill -TERM "$DRIVER"
    finish 143
    is "$(<"$NOTES/cancelled")" 41
    verdicts pass pass pass fail pass
}
