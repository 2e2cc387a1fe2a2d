#!/usr/bin/env bats
# shellcheck disable=SC2016
# The launch command and its environment.

load helpers

@test "row 50: a launcher that refuses to start the program never gives a pass" {
    judged launch-error resultTest=TestErrFatal \
        'echo "There are not enough slots available in the system"; exit 1'
    valid_reports 1 FAIL
}

@test "row 50: Open MPI's launcher starts more ranks than there are cores" {
    need mpiexec.openmpi
    local ranks=$(($(getconf _NPROCESSORS_ONLN) + 2))
    program t 'echo rank >>"$NOTES/ranks"'
    list "t $ranks resultTest=TestErrFatal"
    drive 1 -mpiexec=mpiexec.openmpi --no-rerun
    verdicts fail
    (($(wc -l <"$NOTES/ranks") == ranks))
}

@test "a program that cannot be run is a launch error under any rule" {
    lines t '#!/no/such/interpreter'
    chmod +x t
    list 't 1 resultTest=TestErrFatal'
    drive 1
    verdicts launch-error
    drive 1 --singleton
    verdicts launch-error
}

@test "row 51: a TestStatus entry that dies of SIGSEGV passes, and the signal is recorded" {
    judged pass resultTest=TestStatus 'ulimit -c 0; kill -SEGV $$'
    is "$(field .signal)" 11
}

@test "row 52: a missing launcher is one clear error before any test" {
    passing t
    list t t t
    drive 2 -mpiexec=nosuch-mpiexec
    matches "$ERR" '^runtests: the launcher nosuch-mpiexec does not exist[^'$'\n'']*.$'
    [ ! -e summary.jsonl ]
    drive 2 -mpiexec=
    has "$ERR" 'the launcher is empty'
}

@test "row 53: a launcher is taken whole if it names a program, and else split into words" {
    passing sub/t
    list sub/t
    mkdir 'my mpi'
    cp "$MOCK" 'my mpi/run it'
    drive 0 -mpiexec='my mpi/run it'
    drive 0 -mpiexec="'my mpi/run it' -x 'a b'"
    launched '[-n][2][./t]' '[-x][a b][-n][2][./t]'
}

@test "row 54: site-wide launcher arguments come before the entry's" {
    passing t
    list 't 2 mpiexecarg=-own mpiexecarg=1' t
    MPITEST_MPIEXECARG='-site x' drive 0
    launched '[-n][2][-site][x][-own][1][./t]' '[-n][2][-site][x][./t]'
}

@test "row 55: formats become separate words, and seconds are rounded up" {
    passing t
    list 't 2' 't 8'
    MPITEST_TIMEOUT_MULTIPLIER=0.33 drive 0 -ppnarg='-ppn %d' -ppn=4 -timeoutarg='-t <SEC>'
    launched '[-n][2][-ppn][2][-t][60][./t]' '[-n][8][-ppn][4][-t][60][./t]'
}

@test "row 56: -maxnp lowers the count, and both numbers are shown" {
    passing t
    list 't 8' 't 1'
    drive 0 -maxnp=2
    launched '[-n][2][./t]' '[-n][1][./t]'
    has "$OUT" '2 processes, lowered from 8'
    is "$(field '[.np, .asked_np]' 't 8')" '[2,8]'
    is "$(xpath r.xml 'string(//NP)')" 2
}

@test "row 57: a singleton run skips the entries that need a launcher" {
    passing t
    list 't 1' 't 2' 't 1 mpiexecarg=-x'
    MPITEST_SINGLETON=1 drive 0 -mpiexec=nosuch
    verdicts pass skip skip
    [ ! -e "$NOTES/launches" ]
    MPITEST_SINGLETON=0 drive 0
    verdicts pass pass pass
}

@test "W18: an entry with a flag that the launcher lacks is skipped" {
    passing t
    list 't 2 mpiexecarg=-disable-auto-cleanup'
    MOCK_VERSION='mpiexec (OpenRTE) 4.1.4' drive 0
    verdicts skip
    has "$(field .reason)" -disable-auto-cleanup
    MOCK_VERSION=$'HYDRA build details:\n Version: 4.0.2' drive 0
    verdicts pass
    is "$(header '[.library.name, .library.version]')" '["MPICH","4.0.2"]'
}

@test "W26: the count flag can be changed, and launcher arguments repeated" {
    passing t
    list 't 3'
    drive 0 -np-flag=-np -execarg=-a -execarg='-b c' -mpiexecarg=-d
    launched '[-np][3][-a][-b][c][-d][./t]'
}

@test "the words of a launch come in MPICH's order" {
    program wrap 'shift; exec "$@"'
    passing t
    list 't 4 arg=a=1 mpiexecarg=-x arg=b timeLimit=70'
    MPITEST_PPNARG='-ppn %d' MPITEST_PPNMAX=3 MPITEST_TIMELIMITARG=-l=%d \
        MPITEST_PROGRAM_WRAPPER='./wrap -q' drive 0 -timeoutarg='-t <SEC>'
    launched '[-n][4][-ppn][3][-t][70][-l=70][-x][./wrap][-q][./t][a=1][b]'
}

@test "-ppn and -ppnarg do nothing without each other" {
    passing t
    list t
    drive 0 -ppn=2
    drive 0 -ppnarg='-ppn %d'
    launched '[-n][2][./t]' '[-n][2][./t]'
}

@test "options override the environment" {
    passing t
    list t
    MPIEXEC=nosuch MPITEST_TIMEOUT=50 MPITEST_TIMELIMITARG=-a MPITEST_PROGRAM_WRAPPER=./nosuch \
        drive 0 -timeout=90 -timelimitarg=-b%d -wrapper=/nosuch -wrapper=/bin/sh
    launched '[-n][2][-b90][/bin/sh][./t]'
}

@test "the launcher is MPIEXEC, or else mpiexec on PATH" {
    passing t
    list t
    MPIEXEC="$MOCK -x" exits 0 "$RUNTESTS"
    ln -s "$MOCK" "$NOTES/mpiexec"
    PATH=$NOTES:$PATH exits 0 "$RUNTESTS"
    launched '[-x][-n][2][./t]' '[-n][2][./t]'
}

@test "tests inherit the environment, and env= keys win for their entry alone" {
    program t 'echo "$A,$B" >>"$NOTES/trace"' "$PASS"
    list 't 2 env=A=1 env=B=x=y env=A=2' t
    A=outer B=kept drive 0
    traced 2,x=y outer,kept
}

@test "MPIEXEC_TIMEOUT holds the limit, and the multiplier scales every limit" {
    program t 'echo "$MPIEXEC_TIMEOUT" >>"$NOTES/trace"' "$PASS"
    list t 't 2 timeLimit=100' 't 2 env=MPIEXEC_TIMEOUT=77'
    MPIEXEC_TIMEOUT=5 drive 0
    MPITEST_TIMEOUT=200 MPITEST_TIMEOUT_MULTIPLIER=1.1 drive 0
    traced 180 100 77 220 110 77
}

@test "a limit set with env=MPIEXEC_TIMEOUT also holds for the driver's clock" {
    judged pass 'env=MPIEXEC_TIMEOUT=900' "$PASS"
    is "$(field .limit)" 900
}

@test "a test's input is empty" {
    program t cat "$PASS"
    list t
    drive 0 <<<'meant for the caller'
}

@test "a test starts with default signal handling" {
    judged crash '' 'kill -PIPE $$' "$PASS"
}

@test "launcher data adds flags, variables and harmless lines, by version" {
    mock_library '[launch]' 'arg = --wide' 'env = A=data' 'env = B=data' \
        '[launch]' 'versions = 1.*' 'harmless = chatter *' '[launch]' 'versions = 2.*' 'arg = --new'
    program t 'echo "chatter $A $B"' "$PASS"
    list t
    B=user drive 0 "$LIBRARIES"
    launched '[--wide][-n][2][./t]'
    has "$(field .output)" 'chatter data user'
    MOCK_VERSION='Mock MPI 2.0' drive 1 "$LIBRARIES"
}

@test "--dry-run prints the commands, and builds and runs nothing" {
    lines Makefile 't:' $'\ttouch t'
    list "t 3 arg='a b' env=A=1" 't 2 xfail=t1'
    drive 0 --dry-run
    has "$OUT" "A=1 " " -n 3 ./t 'a b'" '# skip t 2: '
    is "$(echo *)" 'Makefile testlist'
}

# outrun VERDICT LINE...: the first launch runs the lines and dies of SIGPIPE, and a later one passes.
outrun() {
    program t '[ -e "$NOTES/died" ] || {' ': >"$NOTES/died"' "${@:2}" 'kill -PIPE $$; }' "$PASS"
    rm -f "$NOTES/died"
    drive "$([[ $1 == pass ]] && echo 0 || echo 1)" "$LIBRARIES" --no-rerun
    verdicts "$1"
}

@test "a launcher that its job has outrun costs no verdict, and hides none" {
    list 't 1'
    mock_library '[launch]' 'dies-if-outrun = yes'
    outrun pass
    has "$(field .output)" 'launched again'
    outrun crash 'echo " Found 1 errors"'
    outrun fail 'printf "@mpitest\\tfail\\t0\\t7\\tone\\tt.c\\trule\\twrong\\n" >"$MPITEST_EVENTS"'
    program t 'kill -PIPE $$'
    drive 1 "$LIBRARIES" --no-rerun
    verdicts crash
    mock_library
    outrun crash
}
