#!/usr/bin/env bats
# shellcheck disable=SC2016
# Hangs, signals, and what jobs leave behind.

load helpers

hangs_under() {
    need "$1"
    program t "$HANG"
    list 't 2 timeLimit=2'
    drive 1 -mpiexec="$1" --pristine
    verdicts timeout
    none_survive
}

@test "row 17: a hang under MPICH's launcher is a timeout, and no rank survives" {
    hangs_under mpiexec.mpich
}

@test "row 18: a hang under Open MPI's launcher is a timeout, and no rank survives" {
    hangs_under mpiexec.openmpi
}

@test "row 19: the driver's own clock ends a job that ignores SIGTERM, and the run goes on" {
    program deaf "trap '' TERM" "$HANG"
    passing next
    list 'deaf 2 timeLimit=1' next
    drive 1
    verdicts timeout pass
    none_survive
    every_report_has 'timed out after 1 s'
}

@test "row 20: a timeout fails under every rule but TestTimeout" {
    program t "$PASS" "$HANG"
    for rule in ErrFatal Status StatusNoErrors AllowWarnings Timeout; do
        echo "t 2 timeLimit=1 resultTest=Test$rule ranks:2"
    done >testlist
    echo 't 2 timeLimit=1 resultTest=TestBench' >>testlist
    drive 1 -j 6 --no-rerun
    verdicts timeout timeout timeout timeout pass timeout
}

@test "a launcher that is the first to notice the limit still gives a timeout" {
    judged timeout resultTest=TestErrFatal 'echo "[mpiexec@host] APPLICATION TIMED OUT"; exit 255'
}

@test "row 21: a child that keeps the output open is ended, and the run goes on" {
    program t 'sleep 600 &' 'echo $! >>"$NOTES/pids"' "$PASS"
    passing next
    list t next
    drive 0
    verdicts pass pass
    none_survive
}

@test "row 22: a silent child is ended and noted in the result" {
    need_linux
    judged pass '' 'sleep 600 >/dev/null 2>&1 &' 'echo $! >>"$NOTES/pids"' "$PASS"
    none_survive
    is "$(field .leftovers)" 1
    has "$OUT" 'ended 1 leftover process'
}

# interrupted SIGNAL STATUS
interrupted() {
    local launcher=$MOCK
    if command -v mpiexec.mpich; then launcher=mpiexec.mpich; fi
    passing first third
    program second "$HANG"
    list 'first 1' 'second 2' 'third 1'
    start -mpiexec="$launcher"
    eventually test -e "$NOTES/hanging"
    kill "-$1" "$DRIVER"
    finish "$2"
    none_survive
    verdicts pass not-run not-run
    has "$(field .reason 'second 2')" interrupted 'while it ran'
    valid_reports 3 FAIL
    is_empty "$TMPDIR"
}

@test "row 23: SIGINT ends the job, and the reports hold every entry" {
    interrupted INT 130
}

@test "row 24: SIGTERM ends the job, and the reports hold every entry" {
    interrupted TERM 143
}

@test "row 25: SIGTERM during make ends the build too" {
    program slow-compiler "$HANG"
    lines Makefile 't:' $'\t./slow-compiler'
    list t
    start
    eventually test -e "$NOTES/hanging"
    kill -TERM "$DRIVER"
    finish 143
    none_survive
    verdicts not-run
    valid_reports 1 FAIL
}

@test "row 26: SIGHUP is treated as SIGTERM" {
    [[ -z $(trap -p HUP) ]] || skip "SIGHUP is ignored here, as under nohup"
    interrupted HUP 129
}

@test "under nohup, SIGHUP does not stop the run" {
    program t "$AWAIT" ': >"$NOTES/begun"' 'await go' "$PASS"
    list t
    trap '' HUP
    start
    eventually test -e "$NOTES/begun"
    kill -HUP "$DRIVER"
    : >"$NOTES/go"
    finish 0
}

@test "an interrupted run exits 128 + signal even with --exit-zero" {
    program t "$HANG"
    list t
    start --exit-zero
    eventually test -e "$NOTES/hanging"
    kill -TERM "$DRIVER"
    finish 143
}

@test "W11: only a job's own descendants are ended, whatever their names" {
    sleep 600 3>&- &
    local bystander=$!
    program sleep 'sleep 600 &' 'echo $! >>"$NOTES/pids"' "$PASS"
    passing next
    list sleep next
    drive 0
    kill "$bystander"
    none_survive
    is "$(field .leftovers next)" null
}

# Leaves a process that is deaf to SIGTERM, in a session of its own and without a parent.
ORPHAN='(setsid sh -c "trap \"\" TERM; ./hang" >/dev/null 2>&1 &); await hanging'

@test "W12: orphans in other sessions are ended before the next entry starts" {
    need setsid
    need_linux
    program hang "$HANG"
    program t "$AWAIT" "$ORPHAN" "$PASS"
    program next 'kill -0 $(cat "$NOTES/pids") 2>/dev/null && echo survived' "$PASS"
    list t next
    drive 0
    none_survive
}

@test "W13: survivors are looked for after an expected error too" {
    need setsid
    need_linux
    program hang "$HANG"
    judged pass resultTest=TestErrFatal "$AWAIT" "$ORPHAN" 'exit 1'
    none_survive
    has "$(field .reason)" leftover
}

@test "a stopped child is ended too" {
    judged pass '' 'sleep 600 &' 'echo $! >>"$NOTES/pids"; kill -STOP $!' "$PASS"
    none_survive
}

@test "each job has an empty TMPDIR, which goes with it" {
    program t 'ls -A "$TMPDIR"; mkdir "$TMPDIR/d"; : >"$TMPDIR/d/file"' "$PASS"
    list t t
    drive 0
    is_empty "$TMPDIR"
}

@test "a killed job's shared memory and scratch files go, and other files stay" {
    [[ -w /dev/shm ]] || skip "there is no /dev/shm"
    unique_name
    local shm=/dev/shm/$UNIQUE
    : >"$shm.older"
    program t "exec 7>$shm.own 8<$shm.older" ': >"$TMPDIR/scratch"' "$HANG"
    list t
    start
    eventually test -e "$NOTES/hanging"
    : >"$shm.other"
    kill -TERM "$DRIVER"
    finish 143
    is "$(echo "$shm".*)" "$shm.older $shm.other"
    is_empty "$TMPDIR"
}

@test "scratch folders that a power cut left are removed by the next run" {
    mkdir -p "$TMPDIR/mpitest-job.abcdef/tmp" "$TMPDIR/mine"
    touch -t 202001010000 "$TMPDIR"/*
    judged pass '' "$PASS"
    is "$(ls "$TMPDIR")" mine
}

# hang_shows LAUNCHER TEXT...
hang_shows() {
    drive 1 -timeout="$LIMIT" -mpiexec="$1" --no-rerun && verdicts timeout &&
        has "$(field .hang)" "${@:2}"
}

@test "W15: a timeout records the load, and whether each process spins or sleeps" {
    need_linux
    program spin 'while :; do :; done'
    program t './spin & sleep 600 & wait'
    list t
    with_growing_limit 1 hang_shows "$MOCK" 'load average' '(spin): spinning' '(sleep): asleep'
}

@test "W25: the log of a hang has its output, limit, state and command" {
    need_linux
    program t 'echo "last words"' "$HANG"
    list t
    with_growing_limit 1 hang_shows "$MOCK" '(sleep): asleep'
    has "$ERR" 'last words' "timed out after $LIMIT s" asleep 'repeat: cd '
    every_report_has 'last words' asleep
}

@test "a hang report groups the ranks and names the MPI call that each is in" {
    need_linux
    command -v eu-stack || need gdb
    [[ $EUID == 0 || $(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null) != [23] ]] ||
        skip "processes may not be traced here"
    compile deadlock
    list 'deadlock 4'
    with_growing_limit 3 hang_shows "$MPIEXEC_REAL" 'ranks 1, 2 ' ' in MPI_Recv' wait_for_ever \
        'rank 3 (deadlock): a thread is in MPI_Recv'
    lacks "$(field .hang)" MTest_PrepareScratch
    matches "$(field .hang)" 'ranks 1, 2 \(deadlock\): (spinning|asleep) in MPI_Recv'
    has "$(field .hang)" 'rank 0 (deadlock): asleep outside MPI' main
}
