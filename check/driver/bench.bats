#!/usr/bin/env bats
# runtests bench, with programs that only claim their times.
# shellcheck disable=SC2016

load helpers

# benchmark PATH TIME [LINE...]: it has the cases "steady" and "timed".
benchmark() {
    program "$1" 'for word; do case $word in --output=*) file=${word#*=} ;; esac; done' \
        'echo "${PWD##*/}${0#.}${MPITEST_CASE:+:$MPITEST_CASE}" >>"$NOTES/trace"' \
        'figure() { echo "{\"title\":\"$1\",\"case\":\"$1\",\"ranks\":2,\"node_ranks\":2,\"samples\":[$2]}" >>"$file"; }' \
        '[ "${MPITEST_CASE:-}" = timed ] || figure steady 10' "figure timed $2" "${@:3}" "$PASS"
}

bench() {
    exits "$1" "$RUNTESTS" bench -mpiexec="$MOCK" --cores 2 "${@:2}"
}

member() {
    need jq
    jq -rc "$1" "${2:-bench.json}"
}

@test "programs are launched in rounds, and the files are in Google Benchmark's layout" {
    benchmark a 100,300,200
    benchmark b 5
    list "a 2" "b 2"
    bench 0 --launches 2 --time 0.5 --sizes 1-8 --output out
    traced work/a work/b work/a work/b
    has "$(<"$NOTES/launches")" "[./a][--time=0.5][--sizes=1-8][--output="
    is "$(member '[.format, .context.num_cpus, .context.complete]' out/bench.json)" "[1,2,true]"
    is "$(member '.benchmarks[3:6][] | [.name, .run_type, .real_time, .time_unit, .samples]' out/bench.json)" \
        '["a/timed/ranks:2","iteration",200,"ns",[100,300,200]]
["a/timed/ranks:2","iteration",200,"ns",[100,300,200]]
["a/timed/ranks:2_median","aggregate",200,"ns",null]'
    is "$(echo out/*)" "out/bench.csv out/bench.html out/bench.json"
    exits 0 "$RUNTESTS" bench --from out/bench.json
    cmp bench.csv out/bench.csv
    cmp bench.html out/bench.html
}

@test "without a pattern it takes the folder perf, and tests named like a command stay selectable" {
    benchmark perf/a 1
    lines perf/testlist "a 2"
    passing bench compare
    list perf "bench 2" "compare 2"
    bench 0 --launches 1
    drive 0 bench
    exits 0 "$RUNTESTS" ./compare -mpiexec="$MOCK"
    traced perf/a bench compare
}

@test "a failed benchmark exits 1, is recorded and is not launched again" {
    benchmark a 1 "$FAIL"
    benchmark b 1
    benchmark c '"soon"'
    list "a 2" "b 2" "c 2"
    bench 1 --launches 2
    traced work/a work/b work/c work/b
    is "$(member '[.failures[].id]')" '["a 2","c 2"]'
    has "$ERR" "Found 1 errors" "samples are malformed"
}

@test "when ranks outnumber cores it says so, uses no aid and stops after one round" {
    benchmark a 1 'echo "${AID:-none}" >"$NOTES/aid"'
    list "a 2"
    mock_library '[launch]' 'crowded-env = AID=yield' 'quick-env = AID=quick'
    bench 0 --cores 1 "$LIBRARIES"
    traced work/a
    has "$OUT" "Ranks outnumber cores"
    is "$(<"$NOTES/aid")" none
}

@test "a baseline runs in turn, and only suspect cases get a second look" {
    benchmark a 120
    benchmark ../old/a 100
    list "a 2"
    cp testlist ../old
    bench 1 --baseline ../old --launches 3
    local again=(old/a:timed work/a:timed work/a:timed old/a:timed)
    traced work/a old/a old/a work/a work/a old/a "${again[@]}" "${again[@]}" "${again[@]}" \
        "${again[@]}" "${again[@]:0:2}"
    has "$OUT" "+20.0%" "a/timed/" "2 figures compared interleaved, 1 of them again"
    exits 1 "$RUNTESTS" compare baseline.json bench.json
}

@test "each side has its own wrapper" {
    benchmark a '$COST'
    list "a 2"
    bench 0 --baseline . --launches 6 --wrapper "$(command -v env) COST=100" \
        --baseline-wrapper "$(command -v env) COST=200"
    has "$OUT" "faster  -50.0%"
}

@test "an interrupted run leaves whole files that give no verdict, and no scratch files" {
    benchmark a 1 'for word; do case $word in --dir=*) : >"${word#*=}/data" ;; esac; done' "$HANG"
    list "a 2"
    mkdir scratch
    "$RUNTESTS" bench -mpiexec="$MOCK" --cores 2 --dir scratch >"$NOTES/out" 2>"$NOTES/err" 3>&- &
    DRIVER=$!
    eventually test -e "$NOTES/hanging"
    kill -TERM "$DRIVER"
    finish 143
    none_survive
    is_empty scratch
    exits 2 "$RUNTESTS" compare bench.json bench.json
    has "$ERR" "did not finish"
}

@test "bad options exit 2 before any launch" {
    benchmark a 1
    list "a 2"
    for option in --sizes=8,x --time=0 --time=1e9 --launches=0 --launches=5000 --alpha=2 --dir=nowhere \
        --baseline=nowhere --output=testlist/x --resume; do
        bench 2 "$option"
        matches "$ERR" "${option%%=*}|-(time|launches)=0|testlist/x"
    done
    bench 2 --baseline-wrapper env
    drive 2 --launches 3
    has "$ERR" "an option of runtests bench"
    traced
}

@test "a run that measures nothing exits 2" {
    passing a
    list "a 2"
    bench 2
    has "$ERR" "nothing was measured"
    traced a
}
