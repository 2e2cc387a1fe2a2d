#!/usr/bin/env bats
# Skips, expected failures and overlay files.

load helpers

@test "row 88: an xfail entry is skipped, and its ticket shown" {
    judged skip xfail=ticket12 "$TRACE" "$PASS"
    traced
    has "$OUT" 'xfail tests disabled' ticket12
    every_report_has ticket12
}

@test "row 89: an xfail entry that passes is an unexpected pass, fatal on request" {
    passing t
    list 't 2 xfail=t1'
    drive 0 -runxfail
    verdicts unexpected-pass
    has "$OUT" 'unexpected pass'
    valid_reports 1 PASS
    drive 1 -runxfail --fail-on-unexpected-pass
}

@test "row 90: an xfail entry that fails is an expected failure everywhere" {
    program t "$FAIL"
    list 't 2 xfail=t1'
    drive 0 -runxfail
    verdicts known
    has "$OUT" 'expected failure'
    lacks "$OUT$ERR" 'tests failed'
    every_report_has 'expected failure'
    has "$(<r.tap)" 'not ok 1 - ./t 2 # TODO t1 # time='
    is "$(xpath r.xml 'string(//STATUS)')" xfail
    is "$(xpath r.junit 'concat(//@failures, " ", //skipped/@type)')" '0 TestFailed'
    valid_reports 1 PASS
}

@test "an xfail mark does not excuse a program that was never started" {
    list 'missing 2 xfail=t1'
    drive 1 -runxfail
    verdicts build-error
}

@test "an empty xfail= is warned about and marks nothing" {
    judged fail xfail= "$FAIL"
    has "$ERR" 'testlist:1: warning: xfail='
}

@test "row 91: skip keys on a folder apply to everything below" {
    passing sub/t sub/deep/t u
    lines sub/testlist t deep
    lines sub/deep/testlist t
    for key in xfail=t1 strict=false mpiversion=9.0 hasgpu=cuda mem=100000; do
        list "sub 1 $key" u
        drive 0 -strict
        verdicts skip skip pass
    done
}

@test "row 92: -strict skips strict=FALSE entries, and leaves xfail marks alone" {
    passing t
    list 't 2 strict=FALSE' 't 2 xfail=t1' 't 2 strict=true'
    drive 0 -strict
    verdicts skip skip pass
    is "$(field .reason 't 2')" 'non-strict test, strict MPI mode requested'
    drive 0
    verdicts pass skip pass
}

@test "row 93: an entry that needs a GPU library is skipped with a one-line reason" {
    judged skip 'hasgpu=cuda hasgpu=hip' "$PASS"
    has "$(<r.tap)" \
        $'# SKIP one of the following gpu libraries needed, but not provided: cuda, hip\n1..1'
    valid_reports 1 PASS
    drive 0 -hasgpu=ze
    verdicts skip
    drive 0 -hasgpu=hip -hasgpu=ze
    verdicts pass
    MPITEST_HASGPU=ze,cuda drive 0
    verdicts pass
}

@test "row 94: hasgpu=any needs some declared library" {
    judged skip hasgpu=any "$PASS"
    drive 0 -hasgpu=ze
    verdicts pass
}

@test "row 95: an entry that needs too much memory is skipped, and JUnit counts it" {
    passing t
    list 't 2 mem=100' t
    MPITEST_MEMORY_TOTAL=4 drive 0
    verdicts skip pass
    has "$(xpath r.junit 'string(//skipped/@message)')" 'xfail due to memory requirement'
    valid_reports 2 PASS
}

@test "W23: mem= is compared with the memory that the machine has" {
    passing t
    list 't 2 mem=0.001 lock=shared' 't 2 mem=1000000 lock=shared'
    drive 0
    verdicts pass skip
    local pages size
    pages=$(getconf _PHYS_PAGES) size=$(getconf PAGESIZE)
    (($(header .machine.memory_mb) <= pages * size / 1048576))
    drive 0 --memory 2000000
    verdicts pass pass
}

@test "row 96: ids are unique, and survive edits elsewhere in the list" {
    passing t
    list 't 2 arg=a' 't 2 arg=b' 't 2 arg=b'
    drive 0
    is "$(field .id)" $'t 2 arg=a\nt 2 arg=b\nt 2 arg=b #2'
    has "$(<r.tap)" '1 - ./t 2 arg=a # time' '2 - ./t 2 arg=b # time' '3 - ./t 2 arg=b \#2 # time'
    is "$(xpath r.junit 'string(//testcase[2]/@name)')" './t 2 arg=b'
    list 't 2 arg=b timeLimit=300'
    drive 0
    is "$(xpath r.junit 'string(//testcase[1]/@name)')" './t 2 arg=b'
}

@test "W8: overlays mark and skip entries with reasons, and leave the lists alone" {
    passing sub/a sub/b sub/c
    list sub
    lines sub/testlist 'a 2' 'b 2' 'c 2'
    lines marks '* * * * * /^a 2/ xfail=t1 test/mpi/sub/testlist'
    lines skips '* * * * * /^b/ skip="no such provider" sub/testlist'
    drive 0 --overlay marks --overlay skips
    verdicts skip skip pass
    has "$OUT" t1 'no such provider (skips:1)'
    drive 0 --overlay marks --overlay skips -runxfail
    verdicts unexpected-pass skip pass
    is "$(<sub/testlist)" $'a 2\nb 2\nc 2'
}

@test "W8: a rule holds where all five conditions match the start of the configuration" {
    passing t
    list t
    lines rules 'night (gnu|clang) debug ch4 q.* /t/ xfail=t1 testlist'
    local configuration=(--overlay rules --overlay-job nightly --overlay-compiler clang
        --overlay-config debug --overlay-netmod ch4:ofi --overlay-queue q1)
    drive 0 "${configuration[@]}"
    verdicts skip
    for other in job=midnight compiler=intel config=fast netmod=ch3 queue=-; do
        drive 0 "${configuration[@]}" "--overlay-$other"
        verdicts pass
    done
}

@test "the first overlay rule wins, and a list's own mark wins over all" {
    passing t
    list 't 2 arg=-n=12' 't 3 xfail=own' 't 4'
    lines rules '* * * * * /n=\d+$|t 3/ xfail=first testlist' '* * * * * /t/ xfail=second testlist'
    drive 0 --overlay rules
    is "$(field .xfail)" $'first\nown\nsecond'
}

@test "W10: stale marks and overlay rules that match nothing are reported" {
    passing t
    list t
    lines rules '* * * * * /^t/ xfail=t1 testlist' '* * * * * /^gone/ xfail=t2 testlist'
    drive 0 --overlay rules -runxfail
    verdicts unexpected-pass
    has "$ERR" 'rules:2: warning: this rule matches nothing'
    lacks "$ERR" rules:1
}

@test "a broken or missing overlay stops the run, with file and line" {
    passing t
    list t
    lines rules '* * * /t/ xfail=t1 testlist' '* * * * * /(/ xfail=t1 testlist'
    drive 2 --overlay rules
    has "$ERR" 'rules:1: error' 'rules:2: error'
    drive 2 --overlay nosuch
    has "$ERR" nosuch
    traced
}
