#!/usr/bin/env bats
# shellcheck disable=SC2016
# Patterns, -np, seeds and soaking.

load helpers

# selects IDS PATTERN...
selects() {
    list attr rma
    lines attr/testlist 'dup 2' 'idup 2' 'idup 3' 'keys 1'
    lines rma/testlist 'put 2' 'sync/dup 2 arg=a' 'sync/dup 2 arg=b'
    drive 0 --list "${@:2}"
    is "${OUT//$'\n'/,}" "$1,"
}

SEEDS='echo "${MPITEST_SEED:-1}" >>"$NOTES/trace"'

@test "a pattern selects by folder" {
    selects 'rma/put 2,rma/sync/dup 2 arg=a,rma/sync/dup 2 arg=b' rma
    selects 'rma/sync/dup 2 arg=a,rma/sync/dup 2 arg=b' ./rma/sync/
}

@test "a pattern selects by name, in any folder or in one" {
    selects 'attr/dup 2,rma/sync/dup 2 arg=a,rma/sync/dup 2 arg=b' dup
    selects 'attr/dup 2' attr/dup
}

@test "a pattern selects by glob" {
    selects 'attr/dup 2,attr/idup 2,attr/idup 3' 'attr/*dup*'
    selects 'attr/keys 1' 'k*'
}

@test "a pattern selects by id, and so does --only" {
    selects 'attr/idup 3' 'attr/idup 3'
    selects 'rma/sync/dup 2 arg=b' '* arg=b'
    selects 'attr/idup 2' attr --only 'attr/idup 2'
}

@test "patterns add up, and each entry comes once, in testlist order" {
    selects 'attr/keys 1,rma/put 2' put keys -- attr/keys
}

@test "a pattern that matches nothing is an error" {
    passing t
    list t
    drive 2 t nosuch
    has "$ERR" nosuch
    drive 2 --only nosuch
    has "$ERR" nosuch
    traced
}

@test "-np is the count of entries that give none, and the summary says who kept their own" {
    passing t
    list t 't 4' 't 3'
    drive 0 -np 3
    launched '[-n][3][./t]' '[-n][4][./t]' '[-n][3][./t]'
    has "$OUT" '1 of 3 entries kept'
}

@test "-np runs an entry with ranks: once, if the count is in its range" {
    passing any few exact many
    list 'any 2 ranks:1+' 'any 4 ranks:1+' 'few 2 ranks:2-4' 'exact 3 ranks:3' 'many ranks:8+'
    drive 0 -np 7
    is "$(field '[.name, .np]')" $'["any",7]\n["few",2]\n["exact",3]\n["many",8]'
    has "$OUT" '3 of 4 entries kept'
}

@test "-np loses no entry that differs in more than its count" {
    program t "$PASS"
    list 't 2 ranks:1+ xfail=t1' 't 3 ranks:1+' 't 4 ranks:1+ resultTest=TestStatus'
    drive 1 -np 5
    verdicts skip pass fail
}

@test "-maxnp skips an entry that needs more" {
    passing t
    list 't 4 ranks:3+' 't 4 ranks:2+'
    drive 0 -maxnp 2
    verdicts skip pass
    launched '[-n][2][./t]'
}

@test "--seed and MPITEST_SEED reach the tests, the record and the command" {
    judged pass seeded "$SEEDS" "$PASS"
    MPITEST_SEED=5 drive 0
    MPITEST_SEED=5 drive 0 --seed 1
    drive 0 --seed 12345678901
    traced 1 5 1 12345678901
    is "$(header .seed) $(field .seed)" '12345678901 12345678901'
    has "$(field .command)" MPITEST_SEED=12345678901
}

@test "--soak draws new seeds for seeded entries until one fails, and keeps that seed" {
    program t "$SEEDS" "[ \$MPITEST_SEED != 13 ] || { $FAIL; }" "$PASS"
    passing plain
    list 't 2 seeded' plain
    drive 1 --soak 1h --seed 10
    traced 10 plain 11 12 13
    verdicts fail pass
    is "$(field '[.seed, .seeds_drawn]' 't 2')" '[13,4]'
    has "$ERR" MPITEST_SEED=13
}

@test "--soak ends when its time is up, with one result for each entry" {
    passing t
    list 't 2 seeded' 't 3 seeded'
    drive 0 --soak 0.3s
    verdicts pass pass
}

@test "the large tier runs only when it is asked for" {
    passing small big
    list 'small 2' 'big 2 tier:large'
    drive 0 --list
    is "$OUT" $'small 2\n'
    drive 0 --list --tier large
    is "$OUT" $'big 2\n'
    drive 0 --list --tier all
    is "$OUT" $'small 2\nbig 2\n'
    drive 0 --list --only 'big 2'
    is "$OUT" $'big 2\n'
    drive 2 big
    has "$ERR" '--tier all'
    drive 2 --tier huge
    has "$ERR" '--tier huge: expected'
}
