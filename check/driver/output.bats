#!/usr/bin/env bats
# shellcheck disable=SC2016
# What tests print, and the verdict rules.

load helpers

# floods COMMAND: the output is 50 MB, and the driver may take 32.
floods() {
    need ps
    program t 'echo the-head' "$1 | head -c 50000000" 'echo; echo the-tail' \
        'driver=$(ps -o ppid= -p $PPID); ps -o rss= -p $driver >"$NOTES/kilobytes"' "$PASS"
    list t
    drive 1
    [[ ${CFLAGS:-} == *-fsanitize* ]] || (($(<"$NOTES/kilobytes") < 32768))
    every_report_has the-head the-tail 'bytes dropped'
    (($(field .dropped_bytes) > 49000000))
    (($(cat r.* summary.jsonl | wc -c) < 500000 && ${#OUT} + ${#ERR} < 20000))
    valid_reports 1 FAIL
}

@test "row 28: a flood of short lines takes constant memory, and keeps head and tail" {
    floods 'yes "a line of forty bytes, or thereabouts"'
}

@test "row 28: the verdict uses the part of the output that is dropped" {
    local noise='yes "FORTRAN STOP" | head -n 20000'
    judged pass '' "$noise" "$PASS" "$noise"
    judged fail '' "$PASS" "$noise" 'echo needle' "$noise"
    has "$(field .reason)" needle
}

@test "row 29: a flood without a newline is capped" {
    floods 'tr "\0" x </dev/zero'
}

# prints FORMAT TEXT: the output fails the test, and valid reports show it as TEXT.
prints() {
    judged fail '' "printf '$1\\n'" "$PASS"
    valid_reports 1 FAIL
    has "$(xpath r.xml 'string(//TESTDIFF)')" "$2"
    has "$(xpath r.junit 'string(//failure)')" "$2"
    has "$(<r.tap)" "## $2"
}

@test "row 30: a NUL byte is shown as an escape" {
    prints 'a\000b' 'a\x00b'
}

@test "a verdict line with more behind a NUL byte is no verdict" {
    judged fail '' "printf ' No Errors\\000 at all\\n'"
}

@test "row 31: invalid UTF-8 is escaped, and valid UTF-8 kept" {
    prints 'caf\303\251 \377\300\200\355\240\200\357\277\277' \
        'café \xff\xc0\x80\xed\xa0\x80\xef\xbf\xbf'
    cat r.* summary.jsonl "$NOTES/err" | iconv -f UTF-8 -t UTF-8 >/dev/null
}

@test "row 32: colour codes are escaped" {
    prints '\033[31mred\033[0m\007' '\x1b[31mred\x1b[0m\x07'
    lacks "$ERR" $'\033'
}

@test "row 33: the end of a CDATA section is preserved" {
    prints 'a]]>b' 'a]]>b'
}

@test "row 34: markup is escaped" {
    prints '<a> & b' '<a> & b'
    has "$(<r.html)" '&lt;a&gt; &amp; b'
    lacks "$(<r.html)" '<a>'
}

@test "row 35: lines that look like TAP are commented out" {
    prints 'ok 7\nBail out!\n1..9\rok 8' 'Bail out!'
    lacks "$(<r.tap)" $'\nok' $'\r'
}

@test "row 36: No Errors and then status 3 fails, with the status in every report" {
    judged fail '' "$PASS" 'exit 3'
    every_report_has 'status 3'
    has "$ERR" 'Program t exited with non-zero status 3'
}

@test "row 37: No Errors and then SIGSEGV is a crash, with the signal in every report" {
    judged crash '' "$PASS" 'ulimit -c 0; kill -SEGV $$'
    every_report_has 'signal 11'
    has "$ERR" 'Program t exited with signal 11'
}

@test "row 38: two verdict lines fail, with a hint at singletons" {
    judged fail '' "$PASS" "$PASS"
    has "$ERR" singletons
}

@test "row 39: no output fails" {
    judged fail '' true
    has "$ERR" 'Program t exited without No Errors'
}

@test "row 40: an empty line fails, unless a filter removes it" {
    judged fail '' "$PASS" echo
    has "$ERR" 'Unexpected output in t:'
    drive 0 --harmless ''
}

@test "row 41: the verdict needs no newline" {
    judged pass '' "printf ' No Errors'"
}

@test "row 42: the verdict may end in CRLF" {
    judged pass '' "printf ' No Errors\\r\\n'"
}

@test "row 43: the verdict may go to stderr" {
    judged pass '' "$PASS >&2"
}

@test "row 44: Test Passed is tolerated, but is no verdict" {
    judged pass '' "$PASS" 'echo "Test Passed"'
    judged fail '' 'echo "Test Passed"'
}

@test "row 45: a warning line fails" {
    judged fail '' "$PASS" 'echo "WARNING: x"'
}

@test "row 46: TestAllowWarnings allows warning lines, and no others" {
    judged pass resultTest=TestAllowWarnings "$PASS" 'echo "WARNING: x"; echo "MPICH: y"' \
        'echo "application called MPI_Abort"; echo "Abort(1): application called MPI_Abort(1)"'
    judged fail resultTest=TestAllowWarnings "$PASS" 'echo "Abort, retry?"'
}

@test "row 47: Test Skipped is a skip, and the totals agree in every report" {
    judged skip '' 'echo " Test Skipped"'
    is "$(field .reason)" 'missing feature'
    is "$(xpath r.xml 'string(//STATUS)')" skip
    valid_reports 1 PASS
}

@test "a skip line hides no failure" {
    judged fail '' 'echo "Test Skipped"; exit 1'
    judged fail '' 'echo "Test Skipped"; echo stray'
    judged skip '' 'echo "Test Skipped: no such thing"' "$PASS"
    is "$(field .reason)" 'no such thing'
}

@test "row 48: status 77 without output fails" {
    judged fail '' 'exit 77'
}

@test "row 49: a line that reports errors fails even when output is ignored" {
    MPITEST_IGNORE_OUTPUT=1 judged fail '' "$PASS" 'echo " Found 3 errors"'
    drive 1 --harmless '*'
}

@test "MPITEST_IGNORE_OUTPUT forgives stray lines, but not warnings or a missing verdict" {
    MPITEST_IGNORE_OUTPUT=1 judged pass '' "$PASS" 'echo stray'
    MPITEST_IGNORE_OUTPUT=0 drive 1
    drive 0 --ignore-output
    MPITEST_IGNORE_OUTPUT=1 judged fail '' "$PASS" 'echo "WARNING: x"'
    MPITEST_IGNORE_OUTPUT=1 judged fail '' 'echo stray'
}

@test "W2: both the text and the status are checked" {
    judged fail '' 'echo " Found 2 errors"'
    judged fail '' "$PASS" 'exit 1'
}

@test "W7: lines that match a --harmless pattern fail nothing and stay in the record" {
    judged fail '' 'echo "libfabric:12:info"; echo "WARNING: slow"' "$PASS"
    drive 1 --harmless 'libfabric:*'
    drive 0 --harmless 'libfabric:*' --harmless '*slow'
    has "$(field .output)" libfabric:12:info 'WARNING: slow'
}

@test "W17: status 0 alone never passes" {
    judged fail '' 'echo "srun: Job step aborted"'
}

@test "events are left out of the output however it is cut, and other lines are not" {
    program t "printf @mpi; sleep 0.1" "printf 'test\\tcase\\t0\\t1\\tone\\t\\t\\t\\n@mpi'" \
        "sleep 0.1; printf 'ch\\n No Errors\\n@mp'"
    list t
    drive 1
    is "$(field '[.cases, .output]')" '[1,"@mpich\n No Errors\n@mp\n"]'
}

@test "the verdict may have a small e and blanks around it, but no other text" {
    judged pass '' "printf '\\t No errors  \\n'"
    judged fail '' 'echo "rank 0: No Errors"'
}

@test "the lines that MPICH's driver ignores are ignored" {
    judged pass '' "$PASS" 'echo "FORTRAN STOP"; echo "[0] requesting checkpoint"' \
        'echo "[0] checkpoint completed"' \
        'echo "srun: error: n1: signal: Communication connection failure"' \
        'echo "n1: psm3_sockets_tcp_recvhdrq_progress: First PKT received is not PSM pkt"'
}

@test "TestStatus and TestErrFatal demand a non-zero status, with any output" {
    program t 'echo anything; exit $1'
    list 't 2 resultTest='{TestStatus,TestErrFatal}' arg='{3,0}
    drive 1
    verdicts pass fail pass fail
}

@test "a line that reports errors fails even where an error status is expected" {
    judged fail resultTest=TestErrFatal "$FAIL"
}

@test "TestStatusNoErrors demands a non-zero status, the verdict and no stray line" {
    program t 'printf "$2"; exit $1'
    local rule='t 2 resultTest=TestStatusNoErrors'
    list "$rule arg=1 arg=' No Errors'" "$rule arg=0 arg=' No Errors'" "$rule arg=1 arg=''" \
        "$rule arg=1 arg=' No Errors\nstray'" "$rule arg=1 arg=' No Errors\nWARNING: x'"
    drive 1
    verdicts pass fail fail fail pass
}

@test "TestBench demands status 0, and copies the output to stdout" {
    judged pass resultTest=TestBench 'echo "latency 1.5"'
    has "$OUT" $'\nlatency 1.5\n'
    judged fail resultTest=TestBench 'exit 1'
}

@test "status:N demands exactly that status" {
    program t 'exit $1'
    list 't 2 status:7 arg='{7,6,0}
    drive 1
    verdicts pass fail fail
}
