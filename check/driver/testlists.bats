#!/usr/bin/env bats
# shellcheck disable=SC2016
# The syntax of testlists.

load helpers

# reads_as BYTES LAUNCH...: a list saved as these bytes, in printf's notation, gives these launches.
reads_as() {
    passing t
    printf '%b' "$1" >testlist
    drive 0
    launched "${@:2}"
}

# rejects LINE CAUSE: only that entry is not run.
rejects() {
    passing t
    list 't 5' "$1" 't 6'
    drive 1
    verdicts pass not-run pass
    has "$ERR" 'testlist:2: error: '
    has "$(field 'select(.status == "not-run").reason')" testlist:2: "$2"
}

# named NAME: a program of this name runs and is reported under it.
named() {
    passing "$1"
    list "$1 2"
    drive 0
    traced "$1"
    is "$(xpath r.xml 'string(//NAME)')" "$1"
    valid_reports 1 PASS
}

# argument WRITTEN MEANT
argument() {
    reads_as "t 2 arg=$1\n" "[-n][2][./t][$2]"
    is "$(xpath r.xml 'string(//ARGS)')" "$2"
    has "$(xpath r.junit 'string(//testcase/@name)')" "$2"
    valid_reports 1 PASS
}

@test "row 58: CRLF line ends are accepted" {
    reads_as 't 3\r\n\r\nt 4 arg=a\r\n' '[-n][3][./t]' '[-n][4][./t][a]'
}

@test "row 59: tabs and leading blanks are accepted" {
    reads_as '  \tt\t3 \t arg=a\t\n' '[-n][3][./t][a]'
}

@test "row 60: a trailing comment is accepted" {
    reads_as "# first\nt 3 # it's arg=a\n" '[-n][3][./t]'
    is "$ERR" ""
}

@test "row 61: the last line needs no newline" {
    reads_as 't 3' '[-n][3][./t]'
}

@test "row 62: a UTF-8 byte-order mark is ignored" {
    reads_as '\xef\xbb\xbft 3\n' '[-n][3][./t]'
}

@test "row 63: a # inside a word starts a comment, and the checker warns" {
    reads_as 't 2 arg=a#b timeLimit=5\n' '[-n][2][./t][a]'
    is "$(field .limit)" 180
    drive 1 --check
    has "$ERR" 'testlist:1: warning: #'
}

@test "row 64: a key in another letter case is honoured, with a warning that spells it" {
    judged pass TIMELIMIT=500 "$PASS"
    has "$ERR" 'testlist:1: warning: ' timeLimit
    is "$(field .limit)" 500
}

@test "row 65: an unknown key is warned about, and the entry runs" {
    judged pass foo=1 "$PASS"
    has "$ERR" 'testlist:1: warning: Unrecognized key foo'
}

@test "row 66: a word without = is warned about, and the entry runs" {
    judged pass xfail "$PASS"
    has "$ERR" 'testlist:1: warning: ' xfail
}

@test "row 67: a count of 0 or -1 is an error with file and line" {
    rejects 't 0' 'count 0'
    rejects 't -1' 'count -1'
}

@test "row 68: a count that is no number is an error with file and line" {
    rejects 't two' 'count two'
}

@test "row 69: a key in the count's place is honoured, at the default count" {
    reads_as 't timeLimit=500\n' '[-n][2][./t]'
    is "$(field .limit)" 500
}

@test "row 70: a time limit that is no whole number is diagnosed" {
    rejects 't 2 timeLimit=5m' timeLimit=5m
}

@test "row 71: an unknown rule is diagnosed on loading, and costs only its entry" {
    rejects 't 2 resultTest=Nope' resultTest=Nope
    valid_reports 3 FAIL
    drive 2 --check
}

@test "row 72: TestTimeout passes exactly when the limit expires" {
    judged pass 'resultTest=TestTimeout timeLimit=1' "$HANG"
    none_survive
    judged fail resultTest=TestTimeout 'echo timeout; exit 1'
    judged fail resultTest=TestTimeout "$PASS"
}

@test "row 73: init=InitQuickTimeout means a limit of 10 seconds" {
    passing t
    list 't 2 init=InitQuickTimeout'
    drive 0 --dry-run
    has "$OUT" 'MPIEXEC_TIMEOUT=10 '
    drive 0 -timeout-multiplier=20
    is "$(field .limit)" 200
}

@test "row 74: an entry that needs a newer MPI is skipped" {
    judged skip mpiversion=9.0 "$PASS"
    is "$(field .reason)" 'requires MPI version 9.0'
    drive 0 -mpiversion=9.0
    verdicts pass
    MPITEST_MPIVERSION=10.0 drive 0
    verdicts pass
}

@test "row 75: an unfilled placeholder is an error that calls the list a template" {
    passing t
    list t @largetest@t
    drive 2
    has "$ERR" testlist:2: template
}

@test "row 76: a cycle of lists is an error with file and line" {
    passing t
    list t .
    drive 2
    has "$ERR" testlist:2: cycle
    list sub
    lines sub/testlist back
    ln -s .. sub/back
    drive 2
    has "$ERR" sub/testlist:1: cycle
    traced
}

@test "row 77: no folder name is special" {
    passing attr/attrs/t
    list attr
    lines attr/testlist attrs
    lines attr/attrs/testlist t
    drive 0
    is "$(field .id)" attr/attrs/t
}

@test "row 78: dir/prog runs inside dir" {
    program dir/prog 'echo "${PWD##*/}" >>"$NOTES/trace"' "$PASS"
    list 'dir/prog 2'
    drive 0
    traced dir
    launched '[-n][2][./prog]'
}

@test "row 79: the start folder may contain a space" {
    mkdir 'a b'
    cd 'a b'
    judged pass '' "$PASS"
    valid_reports 1 PASS
}

@test "row 80: quotes around an argument are removed" {
    argument '"f.dat"' f.dat
}

@test "row 81: quotes join words into one argument" {
    argument '"a b"' 'a b'
}

@test "row 82: markup in an argument is literal, and the reports are valid" {
    argument "'a<b&c\"'" 'a<b&c"'
}

@test "row 83: no shell reads an argument" {
    argument 'a;>made;$HOME`id`' 'a;>made;$HOME`id`'
    [ ! -e made ]
}

@test "row 84: a wildcard in an argument is literal" {
    : >match.xml
    argument '*.xml' '*.xml'
}

@test "row 85: percent signs in an argument are unchanged" {
    argument '100%s%d' '100%s%d'
    has "$(<r.tap)" '100%s%d'
}

@test "row 86: a program may be named c++" {
    named c++
}

@test "row 87: a program may have any name" {
    named 'a('
    for name in '-x' 'a=b' 'é&<' '[*]'; do
        rm "$NOTES/trace"
        named "$name"
    done
}

@test "a bad value of any key costs only its entry" {
    passing t
    list 't 2 '{env=A,init=Nope,mpiversion=x,mem=lots,lock=a/b,ranks:0,ranks:3+,status:0,'arg="a'} t
    drive 1
    verdicts not-run not-run not-run not-run not-run not-run not-run not-run not-run pass
    has "$ERR" testlist:{1..9}': error: '
}

@test "the last value of a key wins, and mpix= skips nothing" {
    judged pass 'timeLimit=300 timeLimit=400 mpix=true' "$PASS"
    is "$(field .limit) $ERR" '400 '
}

@test "lists are read depth first, each name in each folder that has it" {
    passing a sub/b sub/c d e
    list a sub d
    lines sub/testlist b
    lines sub/more c
    lines more e
    drive 0 -tests=testlist,more,testlist.dtp -testdirs=
    traced a b c d e
}

@test "-testdirs names the folders to start from" {
    passing a/t b/u c/v
    lines a/testlist t
    lines b/testlist u
    lines c/testlist v
    drive 0 -testdirs=c,a
    traced v t
}

@test "-srcdir gives the lists that the build tree lacks or has empty" {
    passing a/source b/built c/source
    lines ../source/testlist a b c
    for folder in a b c; do lines "../source/$folder/testlist" source; done
    lines b/testlist built
    : >c/testlist
    drive 0 -srcdir=../source
    traced source built source
}

@test "testlist.gpu among the names sets MPIR_CVAR_ENABLE_GPU for every entry" {
    program t 'echo "$MPIR_CVAR_ENABLE_GPU" >>"$NOTES/trace"' "$PASS"
    list t
    lines testlist.gpu t
    drive 0 -tests=testlist,testlist.gpu
    traced 0 1
}

@test "--check counts entries, exits by the worst problem, and runs nothing" {
    passing t
    list t 't 3'
    drive 0 --check
    has "$OUT" '2 entries' '0 errors, 0 warnings'
    list 't 2 foo=1'
    drive 1 --check
    list 't 0' 't 2 foo=1' '!broken'
    drive 2 --check
    has "$ERR" testlist:{1,2,3}:
    traced
}
