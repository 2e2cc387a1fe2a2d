#!/usr/bin/env bats
# shellcheck disable=SC2016
# A vendor's own known defects.

load helpers

waives() {
    exits "$1" "$RUNTESTS" waive -o ours.conf "${@:2}"
}

@test "waivers written from a record make the same failures known, and no others" {
    with_cases wrong-a crash fine
    program whole "$FAIL"
    list 't 1 ranks:1+' whole
    drive 1
    waives 0 --ticket '#12' --reason 'We know.'
    has "$OUT" "3 waivers added, 0 stale"
    drive 0 --waivers ours.conf
    verdicts known known
    is "$(field '.known[0] | [.case, .what, .ticket]' 't 1')" '["wrong-a","We know.","#12"]'
    drive 1 --waivers ours.conf --fail-on-known
    with_cases wrong-a crash wrong-b
    drive 1 --waivers ours.conf
    is "$(field .failed_cases 't 1')" '["wrong-b"]'
}

@test "an update keeps what the file had, in any encoding, and adds each failure once" {
    program a "$FAIL"
    program b "$FAIL"
    list a b
    printf '# ours \xc3\xa9\r\n[Waiver]\r\ntest = a\r\noutcome = wrong\r\nreason = r\r\nticket = T1' |
        iconv -f UTF-8 -t UTF-16 >ours.conf
    drive 1
    waives 0 --ticket T2
    has "$OUT" "1 waivers added"
    has "$(<ours.conf)" $'# ours \xc3\xa9' 'ticket = T1'
    cp ours.conf before
    waives 0
    cmp before ours.conf
    drive 0 --waivers ours.conf
}

@test "stale waivers are reported with their lines, by a run and by waive" {
    program a "$FAIL"
    program b "$FAIL"
    list a b
    drive 1
    waives 0 --ticket T1
    passing a
    list a
    drive 0 --waivers ours.conf
    verdicts unexpected-pass
    has "$OUT" "ours.conf:3 did not show"
    has "$ERR" "ours.conf:10: warning: stale"
    waives 0
    has "$OUT" "ours.conf:3: stale" "1 stale"
}

@test "a waiver without its ticket draws a warning, and one with a mistake stops everything" {
    program a "$FAIL"
    list a
    drive 1
    waives 0
    drive 0 --waivers ours.conf
    has "$ERR" "ours.conf:3: warning: the waiver has no ticket yet"
    lines ours.conf '[waiver]' 'outcome = wrong' 'reason = r' '[defect]'
    cp ours.conf before
    waives 2
    has "$ERR" "ours.conf:1: error: [waiver] lacks the key ticket" "lacks the key test or entry" \
        "ours.conf:4: error: expected [waiver]"
    cmp before ours.conf
    drive 2 --waivers ours.conf
    drive 2 --waivers missing.conf
}

@test "signs in ids and reasons stay text" {
    program t "[ \"\$1\" = ab ] || { $FAIL; }" "$PASS"
    # shellcheck disable=SC1003 # the backslashes are the subject
    list 't 1 arg=a*' 't 1 arg=ab' 't 1 arg=[x]\\' 't 1 arg=[x]\\'
    drive 1
    waives 0 --ticket T --reason $'one # two\n[waiver]\ntest = *'
    drive 0 --waivers ours.conf --fail-on-unexpected-pass
    verdicts known pass known known
}

@test "a flaky entry is waived as intermittent, and a sweep by its setting" {
    program t '[ -e "$NOTES/once$A" ] || [ "$A" = 2 ] || { : >"$NOTES/once$A"; exit 1; }' "$PASS"
    list t
    drive 1 --retries 1 --env A=1,2
    waives 0 --ticket T
    has "$(<ours.conf)" 'entry = t with A=1' 'intermittent = yes'
    rm "$NOTES/once1"
    drive 0 --waivers ours.conf --env A=1,2
    verdicts known pass
}
