#!/usr/bin/env bats
# runtests compare, and the reports of a bench.json, on files that are made up.
# shellcheck disable=SC2016

load helpers

# results FILE FIGURES [FILTER]: FIGURES is an object of titles and their times, one a launch. The
# filter changes the file.
results() {
    need jq
    jq -n 'def near($time): [range(10) | $time * (1 + . / 1000)];
        def steady($count): [range($count) | {"still: \(.)": near(50)}] | add;
        {format: 1, context: {complete: true, launches: 10, host_name: "h", time: 0.005},
         benchmarks: [('"$2"') | to_entries[] | .key as $title | .value | to_entries[] |
            {program: "p", title: $title, unit: "bytes", size: 8, ranks: 2, bytes: 8,
             time_unit: "ns", repetition_index: .key, samples: [.value * (0.5, 1, 9)]}]}
        | '"${3:-.}" >"$1"
}

compares() {
    exits "$1" "$RUNTESTS" compare "${@:2}" old.json new.json
}

reports() {
    exits "$1" "$RUNTESTS" bench --from new.json
}

@test "a regression among hundreds of figures is named, alone, and exits 1" {
    results old.json 'steady(500) + {put: near(100), get: near(100)}'
    results new.json 'steady(500) + {put: near(120), get: near(50)}'
    compares 1
    matches "$(grep ^slower <<<"$OUT")" '^slower +\+20\.0% +100 ns -> +121 ns +p 0\.0027 +p/put/bytes:8/ranks:2$'
    has "$OUT" "faster  -50.0%" "502 figures compared: 1 slower and 1 faster" "not interleaved"
}

@test "an improvement, and a change below the threshold, exit 0" {
    results old.json '{put: near(100), get: near(100)}'
    results new.json '{put: near(108), get: near(50)}'
    compares 0
    compares 1 --threshold 5
}

@test "a large change that the launches disagree about is no regression" {
    results old.json '{put: [range(10) | if . < 6 then 100 + . else 300 + . end]}'
    results new.json '{put: [range(10) | if . < 4 then 100 + . else 300 + . end]}'
    compares 0
}

@test "what is significant alone is not so among many" {
    local old='{put: [range(10) | 100 + 10 * .]}' new='{put: [range(10) | 141 + 10 * .]}'
    results old.json "$old"
    results new.json "$new"
    compares 1
    compares 0 --alpha 0.001
    results old.json "steady(100) + $old"
    results new.json "steady(100) + $new"
    compares 0
}

@test "too few launches, crowded ranks, an unfinished run and nothing in common give no verdict" {
    results old.json '{put: [100, 101]}'
    results new.json '{put: [200, 201]}'
    compares 2
    has "$ERR" "no verdict: with so few launches"
    results old.json '{put: near(100)}'
    results new.json '{put: near(200)}' '.benchmarks[].crowded = true'
    compares 2
    has "$ERR" "ranks outnumbered cores"
    lacks "$OUT" "+100"
    results new.json '{put: near(100)}' '.context.complete = false'
    compares 2
    has "$ERR" "did not finish"
    results new.json '{get: near(100)}'
    compares 2
    has "$ERR" "no figure in common"
}

@test "missing figures are named, and a benchmark that failed in the new run exits 1" {
    results old.json '{put: near(100), get: near(100)}'
    results new.json '{put: near(100)}'
    compares 0
    has "$OUT" "missing p/get/" "1 figures only in the old"
    results new.json '{put: near(100)}' '.failures = [{id: "p 2", reason: "wrong data"}]'
    compares 1
    has "$OUT" "failed p 2: wrong data"
}

@test "an interleaved run is judged in pairs, by its second look alone" {
    local paired='.context.pairing = "x"' drifting='[range(30) | 100 * (1 + . % 7)]'
    results old.json "{put: $drifting}" "$paired"
    results new.json "{put: $drifting | map(. * 1.2)}" "$paired"
    compares 1
    has "$OUT" "+20.0%" "interleaved, 1 of them again"
    results new.json "{put: $drifting | map(. * 1.2)}" '.context.pairing = "another"'
    compares 0
    results new.json "{put: ($drifting | (.[:10] | map(. * 2)) + .[10:])}" "$paired"
    compares 0
}

@test "files that are missing, torn or of another kind exit 2" {
    results old.json '{put: near(100)}'
    compares 2
    has "$ERR" "new.json: No such file"
    mkdir new.json
    compares 2
    has "$ERR" "Is a directory"
    rmdir new.json
    for size in 0 1 200; do
        head -c "$size" old.json >new.json
        compares 2
        has "$ERR" "torn, or is not JSON"
    done
    cat old.json old.json >new.json
    compares 2
    for foreign in '[]' '{"context": {}, "benchmarks": [{"name": "BM_x", "real_time": 1}]}'; do
        lines new.json "$foreign"
        compares 2
        has "$ERR" "not a bench.json"
        reports 2
    done
    results new.json '{put: near(100)}' '.format = 2'
    compares 2
    has "$ERR" "format 2 needs a newer runtests"
    passing t
    list "t 2"
    drive 0 --record new.json
    compares 2
    has "$ERR" "new.json is a run record"
}

@test "malformed items are refused, not guessed at" {
    results old.json '{put: near(100)}'
    for damage in '.samples = []' '.samples = [-1]' '.samples = ["1"]' '.samples = [1e300]' \
        '.samples = 5' '.title = 1' '.ranks = 0' '.size = -1' '.time_unit = "us"' \
        '.repetition_index = 2' '.bytes = 1e300' '7'; do
        results new.json '{put: near(100)}' ".benchmarks[3] |= ($damage)"
        compares 2
        has "$ERR" "item 4 of benchmarks"
    done
    results new.json '{put: near(100)}' '.observations = [{name: "x", values: []}]'
    reports 2
}

@test "wrong usage exits 2" {
    results old.json '{put: near(100)}'
    cp old.json new.json
    exits 2 "$RUNTESTS" compare old.json
    compares 2 --alpha 1
    compares 2 --threshold -3
    compares 0
}

@test "times of zero give finite reports" {
    results new.json '{"a: put": near(0)}' '.benchmarks[] += {plot_bandwidth: true, size: 0}'
    cp new.json old.json
    compares 0
    reports 0
    lacks "$OUT$(cat bench.csv bench.html)" nan inf
}

@test "hostile text reaches neither the terminal nor the page nor a formula" {
    local text='=1+1 <script>\"&\u001b[2J\n%s: </svg>\r'
    results new.json "{\"$text\": near(200)}" "\"$text\" as \$t"' | .benchmarks[] += {program: $t, unit: $t}
        | .context += {host_name: $t, date: $t, library: {name: $t}}
        | .failures = [{id: $t, reason: $t}] | .observations = [{name: $t, unit: $t, values: [1]}]'
    jq '.benchmarks[].samples[] /= 2' new.json >old.json
    compares 1
    lacks "$OUT" $'\e' $'\r'
    reports 1
    lacks "$OUT$(cat bench.csv bench.html)" $'\e' $'\r'
    lacks "$(<bench.html)" '<script' ': </svg>'
    has "$(<bench.html)" '&lt;script&gt;&quot;&amp;'
    is "$(wc -l <bench.csv)" 2
    has "$(<bench.csv)" "\"'=1+1 <script>\"\"&"
}

@test "the reports give the median and interval over launches, and the tail over samples" {
    results new.json '{"a: put": [range(10) | 100 + 100 * .]}'
    reports 0
    is "$(tail -n 1 bench.csv)" '"p","a: put","bytes",8,2,10,550,200,900,50,8100,14.5,,0'
    matches "$OUT" 'put +8 +550 ns +200 ns to 900 ns +50\.0 ns +8\.10 us +14\.5'
    has "$(<bench.html)" '<svg class="plot"' '<td>200 ns to 900 ns'
    lacks "$(<bench.html)" 'src=' 'http'
}

@test "growth with the number of keys is put in words" {
    results new.json '{"get: first": near(10), "get: last": near(10)}' '.benchmarks |= map(
        (1, 16, 1024) as $keys | .unit = "keys" | .size = $keys
        | if .title == "get: first" then .samples[] *= $keys else . end)'
    reports 0
    has "$OUT" "first: linear, 1024.0x from 1 to 1024 keys" "last: constant"
}

@test "a broken guideline warns and fails nothing, and crowded ranks get no warning" {
    local figures='{call: near(150), composed: near(100), slow: near(300)}'
    local rules='.guidelines = [{program: "p", figure: "call", rival: ("composed", "slow", "gone")}]'
    results new.json "$figures" "$rules"
    reports 0
    has "$OUT" "[call] at 8 bytes takes 151 ns, 1.50 times the 100 ns of [composed]" "hold in 1 of 2"
    has "$(<bench.html)" "1 warnings in 2 comparisons"
    results new.json "$figures" "$rules | .benchmarks[].crowded = true"
    reports 0
    lacks "$OUT" "warning"
    has "$OUT" "Ranks outnumber cores"
    has "$(<bench.html)" "Ranks outnumber cores"
}
