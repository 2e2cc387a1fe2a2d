#!/usr/bin/env bats
# shellcheck disable=SC2016
# Parallel runs and the other speed aids, which must never change a verdict.

load helpers

# `meet A B` and `meet B A` end only if they run at the same time. `solo` fails in company; its
# pause only widens the window for a faulty driver.
cast() {
    program meet "$AWAIT" ': >"$NOTES/$1"; await "$2"' "$PASS"
    program solo 'echo "$1" >>"$NOTES/trace"' \
        'mkdir "$NOTES/busy" && sleep 0.2 && rmdir "$NOTES/busy"' "$PASS"
}

# Entries for these programs, as our own tests have them.
MEET=('meet 1 ranks:1+ arg=a arg=b' 'meet 1 ranks:1+ arg=b arg=a')
SOLO=('solo 1 ranks:1+ arg=a' 'solo 1 ranks:1+ arg=b')

# together KEYS OPTION... and apart KEYS OPTION...: two entries with these keys.
together() {
    cast
    rm -f "$NOTES"/[ab]
    list "${MEET[0]} $1" "${MEET[1]} $1"
    exits 0 "$RUNTESTS" -mpiexec="$MOCK" --no-rerun "${@:2}"
}

apart() {
    cast
    list "${SOLO[0]} $1" "${SOLO[1]} $1"
    exits 0 "$RUNTESTS" -mpiexec="$MOCK" --no-rerun "${@:2}"
}

aided_library() {
    mock_library '[launch]' 'quick-env = QUICK=1' 'parallel-env = PARALLEL=1' \
        'crowded-env = CROWDED=1' 'preload-yield = yes' 'ranks-per-core = 3'
}

@test "entries run together as far as cores, or -j, allow" {
    together '' --cores 2
    together '' --cores 1 -j 2
    apart '' --cores 1
    apart '' --cores 8 -j 1
}

@test "reports keep testlist order, whichever entry ends first" {
    program slow 'until grep -q "\"id\": *\"quick" summary.jsonl; do sleep 0.05; done' "$PASS"
    passing quick
    list 'slow 1 ranks:1' 'quick 1 ranks:1'
    drive 0 -j 2
    is "$(field .name)" $'quick\nslow'
    has "$(<r.tap)" 'ok 1 - ./slow' 'ok 2 - ./quick'
    is "$(xpath r.xml 'string(//NAME)') $(xpath r.junit 'string(//testcase/@name)')" 'slow ./slow 1'
}

@test "the outputs of parallel entries do not mix" {
    program t "$AWAIT" 'printf "$1"; : >"$NOTES/$1"; await "$2"; echo "$1"'
    list 't 1 ranks:1 arg=a arg=b' 't 1 ranks:1 arg=b arg=a'
    drive 1 -j 2 --no-rerun
    is "$(field '[.args[0], .output]' | sort)" '["a","aa\n"]'$'\n''["b","bb\n"]'
}

@test "entries with the same lock run apart, and those with lock=shared together" {
    unique_name
    apart "lock=$UNIQUE" -j 2
    together lock=shared -j 2
}

@test "a lock keeps out other programs, and is held only while its entry runs" {
    need flock
    unique_name
    program t "flock -n /tmp/runtests-$UNIQUE.lock true" 'echo $? >>"$NOTES/trace"' "$PASS"
    list "t 2 lock=$UNIQUE" t
    drive 0
    traced 1 0
}

@test "an entry waits for a lock that another program holds, and the others go ahead" {
    need flock
    unique_name
    passing locked free
    list "locked 1 ranks:1 lock=$UNIQUE" 'free 1 ranks:1'
    exec 8>"/tmp/runtests-$UNIQUE.lock"
    flock 8
    start -j 2
    eventually traced free
    flock -u 8
    finish 0
    traced free locked
}

@test "W23: entries run together only while their memory fits" {
    together mem=2 -j 2 --memory 4
    apart mem=2.5 -j 2 --memory 4
    MPITEST_MEMORY_MULTIPLIER=3 apart mem=2 -j 2 --memory 4
}

@test "alone entries and benchmarks have the machine to themselves" {
    cast
    list "${SOLO[0]}" "${SOLO[1]} alone" 'solo 1 ranks:1 arg=c resultTest=TestBench'
    drive 0 -j 3 --no-rerun
    lacks "$(field .output)" mkdir
}

@test "the entries that took longest last time start first" {
    passing short long middle
    list {short,long,middle}' 2 ranks:2'
    drive 0
    jq -c 'if .id then .seconds = {short: 1, middle: 2, long: 3}[.name] else . end' \
        summary.jsonl >timed
    mv timed summary.jsonl
    exits 0 "$RUNTESTS" -mpiexec="$MOCK" --cores 1
    traced short long middle long middle short
}

@test "without a record, entries with known crashes or hangs start first" {
    passing plain wrong crashing
    list {plain,wrong,crashing}' 2 ranks:2'
    local known=('[defect]' 'versions = *' 'rule = MPI-5.0 1.1: a rule' 'what = It is broken.'
        'passes = all others' 'case = some')
    mock_library "${known[@]}" 'test = wrong' 'outcome = wrong' \
        "${known[@]}" 'test = crashing' 'outcome = crash'
    exits 0 "$RUNTESTS" -mpiexec="$MOCK" "$LIBRARIES" --cores 1
    traced crashing plain wrong
}

@test "other people's tests run together while they write nothing in their folder" {
    need_linux
    cast
    list 'meet 1 arg=a arg=b' 'meet 1 arg=b arg=a'
    drive 0 -j 2
}

@test "other people's tests that share a file name all pass" {
    program t 'sleep 0.3; echo $1 >data; sleep 0.1; [ "$(cat data)" = $1 ] || exit' "$PASS"
    list 't 1 arg='{1,2,3}
    drive 0 -j 3
    verdicts pass pass pass
}

@test "other people's tests may read what an earlier entry wrote" {
    program writer 'sleep 0.5; echo " No Errors" >data; cat data'
    program reader 'cat data'
    list writer reader
    drive 0 -j 2
    verdicts pass pass
    rm data
    drive 0 -j 2
    verdicts pass pass
}

@test "a failure with aids is confirmed without them" {
    aided_library
    program t 'echo "$QUICK,$PARALLEL,$CROWDED,${LD_PRELOAD##*/}" >>"$NOTES/trace"' "$FAIL"
    list t
    LD_PRELOAD='' drive 1 "$LIBRARIES" -j 2 --cores 1
    matches "$(<"$NOTES/trace")" '^1,1,1,(yield.so)?.,,,$'
    verdicts fail
    is "$(field '[.aids, .with_aids.aids]')" '[null,["parallel","yield","quick-launch"]]'
    lacks "$(field .command)" QUICK
}

@test "a failure that shows only with aids is flaky, and fails the run" {
    aided_library
    program t '[ -z "$QUICK" ] || echo hurried' "$PASS"
    list t
    drive 1 "$LIBRARIES"
    verdicts flaky
    every_report_has hurried
    valid_reports 1 FAIL
    drive 1 "$LIBRARIES" --no-rerun
    verdicts fail
}

@test "a failure in company is confirmed alone" {
    cast
    program once "$AWAIT" "[ -e \"\$NOTES/b\" ] || { await a; : >\"\$NOTES/b\"; $FAIL; }" \
        'exec ./solo'
    program other './meet a b >/dev/null' 'exec ./solo'
    list {once,other}' 1 ranks:1'
    drive 1 -j 2
    verdicts flaky pass
}

@test "a failure without aids is not run twice" {
    judged fail '' "$TRACE" "$FAIL"
    drive 1 -j 2
    traced t t
}

@test "--pristine turns every aid off" {
    aided_library
    apart '' "$LIBRARIES" --pristine -j 2 --cores 1
    is "$(header .aids)" '[]'
    lacks "$(field '[.aids, .command]')" QUICK PARALLEL CROWDED yield parallel
}

@test "the user's LD_PRELOAD is kept in front of the yield aid" {
    [[ -e $BUILD_TREE/driver/yield.so ]] || skip "this system cannot preload"
    aided_library
    program t 'echo "${LD_PRELOAD%%:*},${LD_PRELOAD##*/}" >>"$NOTES/trace"' "$PASS"
    list t 't 2 env=LD_PRELOAD=libdl.so.2'
    ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=libm.so.6 drive 0 "$LIBRARIES" --cores 1
    traced libm.so.6,yield.so libdl.so.2,yield.so
}

@test "an entry that computes gets no new company, unlike one that sleeps or is known to hang" {
    need_linux
    [[ -e /proc/$$/task/$$/children ]] || skip "this kernel does not list children"
    mock_library '[launch]' 'crowded-env = CROWDED=1' 'ranks-per-core = 2'
    cast
    # It spins until it has used a second, and then gives a faulty driver time to start the third.
    program busy 'until [ "$(cut -d " " -f 14 /proc/$$/stat)" -gt 100 ]; do' \
        'i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done; done' \
        ': >"$NOTES/b"; sleep 0.5; echo busy >>"$NOTES/trace"' "$PASS"
    passing third
    list 'busy 1 ranks:1' "${MEET[0]}" 'third 1 ranks:1'
    exits 0 "$RUNTESTS" -mpiexec="$MOCK" "$LIBRARIES" --cores 1
    traced busy third

    rm "$NOTES"/{[ab],trace} summary.jsonl
    mock_library '[launch]' 'crowded-env = CROWDED=1' 'ranks-per-core = 2' '[defect]' \
        'versions = *' 'test = busy' 'outcome = hang' 'intermittent = yes' \
        'rule = MPI-5.0 1.1: a rule' 'what = It spins.' 'passes = all others'
    sed -i 's/sleep 0.5;/until [ -s "$NOTES\/trace" ]; do sleep 0.1; done;/' busy
    exits 0 "$RUNTESTS" -mpiexec="$MOCK" "$LIBRARIES" --cores 1
    traced third busy

    rm "$NOTES"/[ab] summary.jsonl
    program nap 'sleep 1' "$PASS"
    list "${MEET[0]}" 'nap 1 ranks:1' "${MEET[1]}"
    exits 0 "$RUNTESTS" -mpiexec="$MOCK" "$LIBRARIES" --cores 1 --no-rerun
}

@test "jobs share one reading of the topology, unless the user steers hwloc" {
    need_linux
    unset "${!HWLOC_@}"
    mock_library '[launch]' 'share-topology = yes'
    program "$NOTES/bin/hwloc-ls" 'for last; do :; done' \
        'echo "<topology version=\"${FORMAT:-2.0}\"></topology>" >"$last"'
    program t 'cat "${HWLOC_XMLFILE:-/dev/null}" >>"$NOTES/seen"' "$PASS"
    list t t
    PATH=$NOTES/bin:$PATH
    drive 0 "$LIBRARIES" --pristine
    HWLOC_COMPONENTS=-x86 drive 0 "$LIBRARIES"
    FORMAT=3.0 drive 0 "$LIBRARIES"
    is "$(<"$NOTES/seen")" ''
    drive 0 "$LIBRARIES"
    is "$(grep -c topology "$NOTES/seen")" 2
    lacks "$(field .command)" HWLOC
}

@test "an interruption ends all parallel jobs" {
    program t ': >"$NOTES/$1"' "$HANG"
    list 't 1 ranks:1 arg='{a,b,c}
    start -j 2
    eventually test -e "$NOTES/a" -a -e "$NOTES/b"
    kill -TERM "$DRIVER"
    finish 143
    none_survive
    verdicts not-run not-run not-run
}
