#!/usr/bin/env bats
# Files as people save them, and the stated limits.

load helpers

CLEAN='# a comment\nt 3 arg=\xc3\xa9\nu 4\n'
RULES='# a comment\n* * * * * /^u 4/ xfail=t1 testlist\n'

# saved_by FILTER...: a list and an overlay that went through it mean what the clean ones do.
saved_by() {
    passing t u
    printf '%b' "$CLEAN" | "$@" >testlist
    printf '%b' "$RULES" | "$@" >rules
    drive 0 --overlay rules
    is "$(field '[.id, .status]' | sort)" $'["t 3 arg=\'é\'","pass"]\n["u 4","skip"]'
}

with_mark() {
    { printf '\xef\xbb\xbf' && cat; } | iconv -f UTF-8 -t "$1"
}

refused() {
    drive 2 --list
    has "$ERR" "$@"
}

@test "line ends may be CR or CRLF" {
    saved_by tr '\n' '\r'
    saved_by sed $'s/$/\r/'
}

@test "UTF-8, UTF-16 and UTF-32 are read by their byte-order marks" {
    for encoding in UTF-8 UTF-16LE UTF-16BE UTF-32LE UTF-32BE; do
        saved_by with_mark "$encoding"
    done
}

@test "no-break spaces are blanks, and zero-width marks are nothing" {
    saved_by sed $'s/ /\xc2\xa0/g; s/^/\xe2\x80\x8b/'
}

@test "keys may be in capitals" {
    saved_by sed 's/arg=/ARG=/; s/xfail=/XFail=/'
}

@test "UTF-16 without a mark is refused, with file, line and cause" {
    printf '%b' "$CLEAN" | iconv -f UTF-8 -t UTF-16LE >testlist
    refused testlist:1: 'save it as UTF-8'
}

@test "Latin-1 is refused with file, line and cause, except in a comment" {
    list $'# caf\xe9' $'t 2 # caf\xe9'
    drive 0 --list
    list t $'t 2 arg=caf\xe9'
    refused testlist:2: 0xe9 UTF-8
}

@test "curly quotes are refused" {
    list 't 2 arg='$'\xe2\x80\x9ca b\xe2\x80\x9d'
    drive 2 --check
    has "$ERR" testlist:1: 'curly quote'
}

@test "errors count lines alike under any line end" {
    printf 't\r\n\r\nt\rt\nt 0\n' >testlist
    drive 2 --check
    has "$ERR" testlist:5:
}

@test "a list that is a folder or a program is refused" {
    mkdir testlist
    refused 'testlist: error: cannot be read'
    rmdir testlist
    cp "$RUNTESTS" testlist
    refused testlist:1: 'no text file'
}

@test "a line may have 65536 bytes, and no more" {
    printf 't 2 arg=%065528d\n' 0 >testlist
    drive 0 --list
    printf 't 2 arg=%065529d\n' 0 >testlist
    refused testlist:1: 65536
}

@test "lists may nest 64 deep, and no deeper" {
    local path=. depth
    mkdir -p "$(printf 'd/%.0s' {1..64})"
    for ((depth = 1; depth < 64; depth++)); do
        echo d >"$path/testlist"
        path+=/d
    done
    echo t >"$path/testlist"
    drive 0 --list
    echo d >"$path/testlist"
    echo t >"$path/d/testlist"
    refused testlist:1: 'more than 64 deep'
}

@test "a count may be a million, and no more" {
    list 't 1000000'
    drive 0 --check
    list 't 1000001' 't 99999999999999999999'
    drive 2 --check
    has "$ERR" testlist:1: testlist:2: 1000000
}

@test "more than a million entries are refused" {
    yes t | head -n 1000001 >testlist
    refused testlist:1000001: 'more than 1000000 entries'
}

@test "lists that multiply each other are refused" {
    mkdir -p d/d/d
    : >d/d/d/testlist
    yes d | head -n 100 | tee d/testlist d/d/testlist >testlist
    refused 'more than 100000 lists'
}

@test "a flood of errors is capped" {
    yes 't 0' | head -n 5000 >testlist
    drive 2 --check
    has "$ERR" 'further errors are not shown'
    lacks "$ERR" testlist:300:
}

@test "a mistake in launcher data names file and line" {
    list t
    mock_library '[defect]' 'outcome = odd' 'colour = red'
    drive 2 "$LIBRARIES"
    has "$ERR" 'mock.conf:5: error: [defect] lacks' mock.conf:6: mock.conf:7:
    drive 2 --libraries nosuch
    has "$ERR" nosuch
}
