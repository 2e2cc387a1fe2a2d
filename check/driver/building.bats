#!/usr/bin/env bats
# shellcheck disable=SC2016
# Building on demand, the fused runner, housekeeping and scale.

load helpers

# A makefile that builds NAME from NAME.in, by way of NAME.o.
makefile_in() {
    lines "$1/Makefile" '%: %.in' $'\tcp $< $@.o && cp $< $@'
}

# Notes each call of make.
count_makes() {
    program "$NOTES/bin/make" 'echo "${PWD##*/} $*" >>"$NOTES/makes"' \
        "exec $(command -v make) \"\$@\""
    PATH=$NOTES/bin:$PATH
}

# A stand-in for MPICH's fused runner, which ends with the given line.
fused_runner() {
    program run_mpitests 'while read -r name args; do' 'echo "fused:$name$args" >>"$NOTES/trace"' \
        'case $name in *bad) echo "$name: 2" ;; *) echo "$name: 0" ;; esac; done' "${1:-}"
    lines maint/all_mpitests.txt '# fusable tests' coll/t coll/bad
    lines coll/Makefile 'all:'
    list coll
}

@test "row 3: when make fails, an older executable is never run" {
    passing t
    touch -t 202001010000 t
    lines t.c ''
    lines Makefile 't: t.c' $'\t@echo "t.c:1: it does not compile"; false'
    list t
    drive 1
    verdicts build-error
    traced
    has "$ERR" 'Failed to build t; ' 'it does not compile'
    every_report_has 'it does not compile'
    [ -x t ]
}

@test "row 4: no executable and no rule is a build failure, and the run goes on" {
    passing next
    list missing next
    drive 1
    verdicts build-error pass
    valid_reports 2 FAIL
}

@test "row 5: a source that does not compile costs only its own entries" {
    need cc
    lines bad.c '#error this is broken'
    lines good.c '#include <stdio.h>' 'int main(void) { return puts(" No Errors") < 0; }'
    list bad good
    drive 1
    verdicts build-error pass
    has "$(field .output bad)" 'this is broken'
}

@test "row 97: a fusable entry with 12 ranks runs" {
    fused_runner
    lines coll/testlist 't 12 arg=-x'
    drive 0
    traced fused:coll/t-x
    launched '[-n][12][./run_mpitests]'
}

@test "row 98: a fused runner that reports success and exits 9 fails" {
    fused_runner 'exit 9'
    lines coll/testlist t
    drive 1
    verdicts fail
    has "$ERR" 'status 9'
}

@test "a fused test fails by its count of errors, and one that the runner lacks is not built" {
    fused_runner
    lines coll/testlist bad other t
    drive 1
    verdicts fail build-error pass
}

@test "row 99: a fusable entry with mpiexecarg= and resultTest= runs on its own" {
    fused_runner
    makefile_in coll
    passing coll/t.in
    lines coll/testlist 't 2 mpiexecarg=-x resultTest=TestErrFatal'
    drive 1
    verdicts fail
    launched '[-n][2][-x][./t]'
}

@test "row 100: a missing launcher is one clear error in a fused run too" {
    fused_runner
    lines coll/testlist t
    drive 2 -mpiexec=nosuch
    has "$ERR" 'launcher nosuch'
    traced
}

@test "row 101: MPITEST_RUN_INDIVIDUAL keeps every entry from the fused runner" {
    fused_runner
    makefile_in coll
    passing coll/t.in
    lines coll/testlist t bad
    MPITEST_RUN_INDIVIDUAL=1 drive 1
    verdicts pass build-error
    traced t
}

@test "row 102: the list of fusable programs is optional" {
    fused_runner
    rm -r maint
    passing coll/built
    lines coll/testlist t built
    drive 0
    traced fused:coll/t built
}

@test "row 104: only what the driver created is removed" {
    makefile_in .
    passing t.in kept
    touch err out t.o
    list t kept
    drive 0
    is "$(echo [!r]*)" 'Makefile err kept out summary.jsonl t.in t.o testlist'
}

@test "row 105: a program built on demand is removed, however short its name" {
    makefile_in .
    passing b.in
    list b 'b 3'
    drive 0
    is "$(echo b*)" b.in
    MPITEST_CLEANUP=0 drive 0
    is "$(echo b*)" 'b b.in b.o'
}

@test "row 107: many prebuilt entries need no ps, and with --no-build no make" {
    program "$NOTES/bin/ps" 'echo ps >>"$NOTES/trace"'
    program "$NOTES/bin/make" 'echo make >>"$NOTES/trace"'
    lines Makefile 'all:'
    ln -s "$(type -P true)" t
    yes 't 1 resultTest=TestBench' | head -n 1000 >testlist
    PATH=$NOTES/bin:$PATH drive 0 --no-build --singleton
    has "$OUT" ' All 1000 tests passed!'
    traced
    valid_reports 1000 PASS
}

@test "--no-build reports a missing program" {
    makefile_in .
    passing t.in
    list t
    drive 1 --no-build
    verdicts build-error
}

@test "each folder costs one make, for what is selected and not skipped" {
    makefile_in a
    makefile_in b
    passing {a,b}/{t,u,v}.in
    list a/t b/t a/u 'a/t 3' 'a/v 2 xfail=t1' b/u b/v
    count_makes
    drive 0 -j 4 --cores 3 a b/t b/u
    is "$(<"$NOTES/makes")" $'a -k -j3 t u\nb -k -j3 t u'
}

@test "a stale program is built again" {
    makefile_in .
    program t "$FAIL"
    touch -t 202001010000 t
    passing t.in
    list t
    drive 0
    [ -x t ]
}

@test "a prebuild line runs make, beside the list or from the start folder" {
    lines sub/near/Makefile 'lib:' $'\t@echo near >>"$$NOTES/trace"'
    lines far/Makefile 'lib:' $'\t@echo far >>"$$NOTES/trace"; false'
    passing sub/t
    list sub
    lines sub/testlist '!near:lib' '!far:lib' t
    drive 0
    traced near far t
    has "$ERR" 'make lib failed'
}

@test "an outer make's variables reach the build" {
    lines Makefile 'WORD = inner' 't:' $'\t@echo $(WORD) >>"$$NOTES/trace"; cp t.in t'
    passing t.in
    list t
    lines outer.mk 'testing:' $'\t'"$RUNTESTS -mpiexec=$MOCK"
    exits 0 make -j2 -f outer.mk WORD=outer
    traced outer t
}

@test "make testing passes on its variables, and writes every report" {
    passing a/t b/u
    lines a/short 't 2 xfail=t1'
    lines b/short u
    lines Makefile "top_builddir = $BUILD_TREE" 'srcdir = .' "include $SOURCE_TREE/testing.mk"
    local variables=(MAKE=true MPIEXEC="$MOCK -x" TESTLIST=short TESTDIRS=a SUMMARY_BASENAME=night)
    exits 0 make testing "${variables[@]}" RUNTESTS_OPTS=-runxfail
    launched '[-x][-n][2][./t]'
    is "$(echo night*)" 'night.html night.jsonl night.junit.xml night.md night.tap night.xml'
    exits 2 make testing "${variables[@]}" RUNTESTS_OPTS='-runxfail --fail-on-unexpected-pass'
}
