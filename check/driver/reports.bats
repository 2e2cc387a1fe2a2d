#!/usr/bin/env bats
# shellcheck disable=SC2016
# The shapes of the reports and of the console's output.

load helpers

demo() {
    passing demo/good demo/later
    program demo/bad 'echo "rank 1: 3 < 4"' "$FAIL"
    list demo
    lines demo/testlist 'good 2 arg=-n=5 env=A=1' 'bad 4' 'later 2 xfail=issue12'
    drive 1 "$@"
}

on_terminal() {
    script --version 2>/dev/null | grep -q util-linux || skip "util-linux's script is not installed"
    passing good
    program bad "$FAIL"
    list good bad 'good 3'
    SHELL=/bin/sh exits 1 script -qec "'$RUNTESTS' -mpiexec='$MOCK' -j 1" /dev/null </dev/null
}

@test "the closing lines are MPICH's, and failures go to stderr" {
    demo
    matches "$OUT" $'\n''1 tests failed out of 2 \(total runtime: [0-9]+ min [0-9]+ sec\)'
    has "$OUT" $'\n'"Details in $PWD/r.xml"$'\n'"TAP formatted results in $PWD/r.tap"$'\n' \
        $'\n'"JUNIT formatted results in $PWD/r.junit"$'\n'
    has "$ERR" 'Unexpected output in bad:' 'rank 1: 3 < 4'
    lacks "$OUT" 'rank 1'
    drive 0 good
    lacks "$OUT" Details
}

@test "without options only the record is written" {
    passing t
    list t
    exits 0 "$RUNTESTS" -mpiexec="$MOCK"
    is "$(echo *)" 'summary.jsonl t testlist'
    lacks "$OUT" 'formatted results'
}

@test "summary.xml has MPICH's shape" {
    demo
    has "$(<r.xml)" $'<?xml version=\'1.0\' ?>\r\n<?xml-stylesheet href="TestResults.xsl" type=' \
        $'<MPITEST>\r\n<NAME>good</NAME>\r\n<ARGS>-n=5</ARGS>\r\n<NP>2</NP>\r\n' \
        $'<WORKDIR>./demo</WORKDIR>\r\n<STATUS>pass</STATUS>\r\n<TIME>' \
        $'<TESTDIFF>\r\nrank 1: 3 &lt; 4'
    matches "$(xpath r.xml 'string(/MPITESTRESULTS/DATE)')" '^[0-9]{4}(-[0-9]{2}){4}$'
    is "$(xpath r.xml 'concat(//MPITEST[2]/STATUS, " ", //MPITEST[3]/STATUS)')" 'fail skip'
}

@test "-noxmlclose and NOXMLCLOSE leave summary.xml open for more" {
    demo -noxmlclose
    echo '</MPITESTRESULTS>' >>r.xml
    xmllint --noout r.xml
    NOXMLCLOSE=YES drive 1
    lacks "$(<r.xml)" '</MPITESTRESULTS>'
}

@test "TAP has MPICH's shape" {
    demo
    is "$(sed -E 's/time=[0-9.]+$/time=T/; s/date [0-9-]{16}$/date D/; s/Date: ".{24}"/Date: D/
        /^  (Status|Reason): |^## repeat: /d' r.tap)" "TAP version 13
# MPICH test suite results (TAP format)
# date D
ok 1 - ./demo/good 2 arg=-n=5 env=A=1 # time=T
not ok 2 - ./demo/bad 4 # time=T
  ---
  Directory: ./demo
  File: bad
  Num-procs: 4
  Timeout: 180
  Date: D
  ...
## Test output (expected 'No Errors'):
## rank 1: 3 < 4
##  Found 1 errors
ok 3 - ./demo/later 2  # SKIP xfail tests disabled: issue12
1..3"
}

@test "JUnit has MPICH's shape" {
    demo
    matches "$(<r.junit)" '^<\?xml version="1.0" encoding="UTF-8"\?>.<testsuites>'
    has "$(<r.junit)" '<testsuite failures="1" errors="0" skipped="1" tests="3" ' \
        'name="summary_junit_xml"' '<testcase classname="demo" name="./demo/bad 4" time="' \
        '<failure type="TestFailed" message="' '<skipped type="TodoTestSkipped" message="'
    matches "$(xpath r.junit 'string(//@timestamp)')" '^[0-9-]{10}T[0-9]{2}(:[0-9]{2}){2}$'
}

@test "W4: JUnit meets a schema, whatever the verdicts" {
    need xmllint
    passing good
    program bad "$FAIL"
    program stop ': >.stopfile; exit 127'
    list good bad missing 'good 3 xfail=t1' 'bad 3 xfail=t2' 'good 4 hasgpu=any' stop 'good 5'
    drive 1 -runxfail
    verdicts pass fail build-error unexpected-pass known skip launch-error not-run
    xmllint --noout --schema "$BATS_TEST_DIRNAME/junit.xsd" r.junit
    valid_reports 8 FAIL
}

@test "the web page has the verdict and every entry" {
    demo
    has "$(<r.html)" '<!DOCTYPE html>' '3 entries, 1 pass, 1 fail, 1 skip' demo/{good,bad,later}
}

@test "the record describes the run and each result" {
    demo --seed 7
    is "$(header '[.format, .seed, .machine.cores > 0, .options[-1], has("aids")]')" \
        '[1,7,true,"7",true]'
    [ "$(header '.launcher[0]')" -ef "$MOCK" ]
    is "$(field '[.np, .status, (.seconds | type), .exit_status, .checks, .output]' 'demo/bad 4')" \
        '[4,"fail","number",1,[],"rank 1: 3 < 4\n Found 1 errors\n"]'
    has "$(field .command 'demo/bad 4')" "cd $PWD/demo " '-n 4 ./bad'
}

@test "a report may go to a pipe, or through a link" {
    passing t
    list t
    ln -s target r.xml
    "$RUNTESTS" -mpiexec="$MOCK" -tapfile=/dev/stdout -xmlfile=r.xml | cat >piped
    is "$(grep -c '^TAP version' piped)" 1
    [ -L r.xml ]
    [ -s target ]
}

@test "a report on a redirected stdout is not overwritten by the console's lines" {
    passing t
    list t
    drive 0 -tapfile=/dev/stdout
    has "$OUT" 'Running 1 entry' $'\nTAP version 13\n' $'\n1..1\n' ' All 1 tests passed!'
}

@test "row 106: 0 and empty turn a verbosity variable off, anything else on" {
    passing t
    list t
    V=0 VERBOSE='' RUNTESTS_VERBOSE=0 RUNTESTS_SHOWPROGRESS=0 drive 0
    lacks "$OUT" ./t $'\n.\n'
    for setting in V=1 VERBOSE=yes RUNTESTS_VERBOSE=anything; do
        exits 0 env V=0 "$setting" "$RUNTESTS" -mpiexec="$MOCK"
        has "$OUT" ./t
    done
}

@test "-verbose shows builds, commands, output and times" {
    passing t.in
    lines Makefile 't:' $'\tcp t.in t'
    list t
    drive 0 -verbose
    has "$OUT" 'cp t.in t' '-n 2 ./t' $'\n No Errors\n' ' s)'
}

@test "-showprogress and RUNTESTS_SHOWPROGRESS print a dot for each launch" {
    passing t
    list t t 't 2 xfail=t1' t
    drive 0 -showprogress
    has "$OUT" $'\n...\n'
    RUNTESTS_SHOWPROGRESS=1 drive 0
    has "$OUT" $'\n...\n'
}

@test "a log has one plain line for each entry" {
    demo
    matches "$OUT" $'\n''pass +demo/good 2'
    matches "$OUT" $'\n''skip +demo/later 2'
    matches "$ERR" '^fail +demo/bad 4'
    lacks "$OUT$ERR" $'\033' $'\r'
}

@test "a terminal has a live line with counts and time left, and colour" {
    TERM=xterm on_terminal
    has "$OUT" $'\r[0/3] 0 ok, 0 failed, 1 running' $'\033[1;31mfail'
    matches "$OUT" '\[2/3\] 1 ok, 1 failed, 1 running, about [0-9]+:[0-9]{2} left'
}

@test "NO_COLOR keeps the live line and drops the colour" {
    TERM=xterm NO_COLOR=1 on_terminal
    has "$OUT" '[0/3]' fail
    lacks "$OUT" $'\033[0m' $'\033[1;31m'
}

@test "a dumb terminal gets plain lines" {
    TERM=dumb on_terminal
    lacks "$OUT" $'\033' '[0/3]'
}

@test "a reader that goes away does not cost the reports" {
    program t "$AWAIT" 'await gone' "$PASS"
    list t t
    "$RUNTESTS" -mpiexec="$MOCK" "${REPORTS[@]}" | { exec <&- && : >"$NOTES/gone"; }
    verdicts pass pass
    valid_reports 2 PASS
}

# answer STATUS LINE...: what Markdown says of a run of these lines of a testlist.
answer() {
    list "${@:2}"
    drive "$1" -runxfail -mdfile=r.md
    OUT=$(<r.md)
}

@test "the verdict holds known defects against the library, and needs every entry judged" {
    passing good
    program bad "$FAIL"
    answer 0 good 'good 3 hasgpu=any'
    has "$OUT" 'conforms to the MPI standard as far as tested' '2 entries, 1 pass, 1 skip.'
    answer 0 good 'bad 2 xfail=t1'
    has "$OUT" 'does not conform'
    drive 1 -runxfail --fail-on-known
    answer 1 good missing
    has "$OUT" 'no verdict: some tests were not judged' '- **build-error** `missing'
    answer 0 'good 3 hasgpu=any'
    has "$OUT" 'no verdict: nothing was tested'
}

@test "a known defect counts also beside one that did not show" {
    lines r.jsonl '{"format": 1, "selected": ["t"], "library": {"standard": "3.1", "held_to": "4.1"}}' \
        '{"id": "t", "status": "unexpected-pass", "known": [{"what": "Broken.", "ticket": "T-1"}]}'
    exits 1 "$RUNTESTS" report --fail-on-known -o r.md r.jsonl
    has "$(<r.md)" 'does not conform to MPI 4.1' '- `Broken.`, ticket `T-1`'
}

@test "Markdown stays short, and what a test printed stays in a code span" {
    program t 'printf "%s\033[1m\n" "\`\` <img src=x> [a](b) @all \`"' "$PASS"
    answer 1 't 2 arg='{1..23}
    has "$OUT" '### Failures (23)' $'\n- and 3 more' '`` <img src=x> [a](b) @all `\x1b[1m'
    is "$(grep -c '^- \*\*fail\*\* `t 2 arg=[0-9]*`: ``` .* ```$' r.md)" 20
}

@test "CSV has a row for each entry of each record, and no formula" {
    lines a.jsonl '{"format": 1, "selected": ["=1+1", "b"], "library": {"text": "@lib"}}' \
        '{"id": "=1+1", "np": 2, "status": "fail", "reason": " -2,\"x\"\u001b", "setting": "\t=A1",
          "runs": 4, "failed_runs": 1, "command": "+cmd", "checks": [{"rule": "r"}, {"rule": "r"}]}'
    jq -c . a.jsonl >b.jsonl
    exits 1 "$RUNTESTS" report -o r.csv b.jsonl b.jsonl
    is "$(sed -n '2p;3p' r.csv | tr -d '\r' | tr "'\t" '^T')" \
        '"^@lib","^=1+1","^T=A1","fail","^ -2,""x""\x1b","r","",2,0.000,0,4,1,"^+cmd"
"^@lib","b","","not-run","the run had not finished this entry","","",0,0.000,0,,,""'
    is "$(wc -l <r.csv)" 5
}

@test "several records give the worst status, and no report that holds one run only" {
    demo -record=bad.jsonl
    drive 0 -record=good.jsonl good
    exits 0 "$RUNTESTS" report -o m.html good.jsonl good.jsonl
    exits 1 "$RUNTESTS" report -o m.html good.jsonl bad.jsonl good.jsonl
    has "$OUT" 'bad.jsonl: unknown library does not conform'
    exits 2 "$RUNTESTS" report -tapfile=m.tap good.jsonl bad.jsonl
    has "$ERR" 'one record only'
    exits 2 "$RUNTESTS" report -o none.html good.jsonl missing.jsonl
    [ ! -e none.html ]
}

@test "a report never replaces a record" {
    demo -record=night
    cp night a.jsonl
    exits 2 "$RUNTESTS" report -o a.jsonl night
    exits 2 "$RUNTESTS" report -o ./night night
    has "$ERR" 'names a record'
    cmp night a.jsonl
}

refused() {
    exits 2 "$RUNTESTS" report -o r.html "$1"
    has "$ERR" "$1$2"
}

@test "a record that is empty, cut short, foreign or newer is named, with the cause" {
    demo
    : >empty
    refused empty ': the file is empty'
    head -c 40 summary.jsonl >short
    refused short ':1: the record is cut short within its header'
    refused r.tap ':1: this is not the header of a run record'
    lines newer '{"format": 2}'
    refused newer ':1: format 2 needs a newer runtests'
    refused demo ': Is a directory'
    refused <(cat summary.jsonl) ': a record is read more than once'
    { head -n 2 summary.jsonl && printf '{"id": "de'; } >torn
    exits 1 "$RUNTESTS" report torn
    has "$ERR" 'torn:3: warning: this line is torn' 'cut short: 2 of 3 entries have no result'
}

# by_case: each case of the one entry as "NAME STATUS HELD/BROKEN", with the sections of the rules.
by_case() {
    field '. as {$rules} | .by_case[] | def cited: map($rules[.] | capture(" (?<n>.*?):").n) | join(",");
        "\(.cases[]) \(.status) \(.held // [] | cited)/\(.broken // [] | cited)"' | sort
}

@test "the record has each case with the rules that held and broke, on any rank and past the caps" {
    compile rules
    list 'rules 2 ranks:2'
    drive_real 1
    is "$(by_case)" 'MPI_Finalize pass /
again pass 3.4,3.5/
compared by hand pass 5.2/
flood fail 3.5/3.4,6.4
in threads pass 6.3/
last rank only pass 3.4,3.5/
skipped skip /'
}

@test "ranks that cannot reach the driver's pipe name each rule once" {
    compile rules
    list 'rules 2 ranks:2 env=MPITEST_EVENTS=/on/another/node'
    drive_real 1
    has "$(by_case)" 'again pass /' 'last rank only pass 3.4,3.5/' 'flood fail /3.4,6.4'
    lacks "$ERR" @mpitest
}

@test "bootstrap matrix tests each library in a tree of its own, and draws those that it could" {
    cp "$SOURCE_TREE/bootstrap" .
    for library in one two broken; do program "$library/bin/mpicc"; done
    program configure 'case $* in *broken*) exit 1 ;; esac' 'echo "$*" >>"$NOTES/configured"' \
        "mkdir -p driver && ln -sf '$RUNTESTS' driver && echo all: >driver/Makefile" \
        "printf '%s\n' 'top_builddir = .' 'srcdir = .' 'MPIEXEC = $MOCK' \\" \
        "'include $SOURCE_TREE/testing.mk' >Makefile" 'echo t >testlist' \
        'case $* in *one/bin*) cp ../../bad t ;; *) cp ../../good t ;; esac'
    passing good
    program bad "$FAIL"
    # Nothing may be installed here, whatever this machine lacks.
    program tools/apt-get 'exit 1'
    program tools/sudo 'exit 1'
    for tool in autoreconf automake libtoolize cc; do program "tools/$tool"; done
    PATH=$PWD/tools:$PATH
    exits 1 ./bootstrap matrix one/bin/mpicc two CFLAGS=-O0
    is "$(<"$NOTES/configured")" "--quiet MPICC=$PWD/one/bin/mpicc CFLAGS=-O0
--quiet --with-mpi=$PWD/two CFLAGS=-O0"
    matches "$(<build-matrix/matrix.md)" 'does not conform.*conforms to'
    is "$(grep -c '<div hidden class="run">' build-matrix/matrix.html)" 2
    exits 2 ./bootstrap matrix broken two CFLAGS=-O0
    has "$ERR" 'broken could not be tested'
    is "$(grep -c '^##' build-matrix/matrix.md) $(wc -l <"$NOTES/configured")" '1 2'
    exits 2 ./bootstrap matrix two nowhere
    has "$ERR" 'nowhere is neither'
}
