#!/usr/bin/env bats
# shellcheck disable=SC2016
# The web page, in headless Chromium.

load helpers
load browser

teardown() {
    stop_browser
}

# record NAME RUN [FILTER]: a record of page.jq, with each line changed by the filter.
record() {
    need jq
    jq -nc -f "$BATS_TEST_DIRNAME/page.jq" --arg run "$2" | jq -c "${3:-.}" >"$1"
}

# page RECORD...
page() {
    exits 0 "$RUNTESTS" report --exit-zero -o r.html "$@"
    visit r.html
}

# section NUMBER: searches for it, and leaves its result and counts in $VALUE.
section() {
    search "$1"
    js "all('#standard .section > .line').filter(e => e.querySelector('.number').textContent == '$1')
        .flatMap(e => [...e.querySelectorAll('.badge, .cell:not(:empty)')])
        .map(e => e.textContent.replace(/^[^\\w]/, '')).join(', ')"
}

@test "the page opens on the answer, and a failure opens to all that is known of it" {
    record a old
    page a
    shows h1 'Mock 1 does not conform to MPI 4.0'
    shows .lead '5 entries: 2 new failures, 1 known defect.'
    texts '.answer, #set-up'
    has "$VALUE" 'Claims MPI 3.1, held to MPI 4.0' 'MPIR_CVAR_X=on' 'A=1,2'
    shows '.tiles li:not(:last-child)' \
        '7 rules checked | 4 passed | 2 failed | 1 advised against | 1 cases skipped'
    shows 'h2:first-child' \
        'Failures | The standardSections are numbered as in MPI 5.0. | Entries | Set-up'
    shows '#new .id, #known .title, #known .ticket' \
        'rma/put 2 A=1 | coll/scan 2 | It forgets a rank. | BUG-12'
    click '#new summary' rma/put
    shows '#new .expected, #new .got, #new .rule' \
        'MPI-3.1 11.3.1: a put copies the data · Put | 0x2a | 0x29'
    click '#new summary' coll/scan
    texts '#new .details'
    has "$VALUE" 'failed 4 of 4 runs (100%)' 'SettingA=1' 'rank 1 · put.c:7' 'what the test printed' \
        'mpiexec -n 2 ./rma/put' "runtests repro 'rma/put 2 A=1'" 'Stacksrank 0: #0 MPI_Scan'
    page_was_quiet
}

@test "each section says what this run showed of it, and no more" {
    record a old
    page a
    local row
    for row in '3.5=pass, 1 checked, 1 passed' '3.6=pass, 1 checked, 1 passed' \
        '12.3.1=fail, 1 checked, 1 failed' '7.3.1=known, 1 checked, 1 failed' \
        '6.11.1=fail, 1 checked, 1 passed' '8.5.2=advisory, 1 checked, 1 advised' \
        '8.8.1=skipped, 1 skipped' '9.6=not run' '6.4=no result' '19.1.2=not tested' \
        '3.2.6=indirect' '1.1=nothing to test'; do
        section "${row%%=*}"
        is "${row%%=*}=$VALUE" "$row"
    done
    search ''
    texts '#standard .depth0 > .line'
    has "$VALUE" '3 Point-to-Point Communicationpass, with gaps2 checked'
    click '#standard .chip' Skipped
    click '#standard summary' 8.8.1
    shows '#standard .own .what' 'MPI_Neighbor_allgather_init needs MPI 4.0'
    click '#standard .chip' Failed
    shows '#standard .number' '6.11.1 | 7.3.1 | 12.3.1'
    page_was_quiet
}

@test "search and filters narrow the lists" {
    record a old
    page a
    click '#entries .chip' pass
    shows '#entries .id' 'pt2pt/order 2 | topo/dims 2'
    click '#entries .chip' All
    search 'OVERTAKE fence'
    shows .id 'rma/put 2 A=1 | rma/put 2 A=1'
    search bug-12
    shows '.id, .title' 'It forgets a rank. | group/ranks 2'
    search 'no such words'
    shows .empty 'No failure matches. | No section matches. | No entry matches.'
    search ''
    js 'folder.value = "coll"; folder.dispatchEvent(new Event("change"))'
    shows '.id, #standard .checked:not(:empty)' 'coll/scan 2 | 1 checked | coll/scan 2'
    page_was_quiet
}

@test "the keyboard reaches the search and the rows, and opens them" {
    record a old
    page a
    press / l o c k ArrowDown Enter
    shows ':focus .id, #new .got' 'rma/put 2 A=1 | 0x29'
    press / Escape
    press Tab Tab j j k
    shows ':focus .id' 'coll/scan 2'
    page_was_quiet
}

@test "hostile output stays text, wherever it is shown" {
    local hostile='</div></noscript></script><!--<img src=x onerror=alert(1)>"'\''&amp;'
    program t 'printf "%s\033[1m\n" "$1"' "$FAIL"
    list 't 2 arg=hello'
    drive 1
    record a old
    jq -c --arg hostile "$hostile" 'walk(if type == "string" and
        (test("^(pass|fail|timeout|crash|skip|known|wrong)$") | not)
        then . + $hostile + "\u001b\u202e" else . end)' a >b
    page b summary.jsonl
    local open_all='for (let i = 0; i < 7; i++) all("details:not([open]) > summary").forEach(e => e.click());'
    js "$open_all all('.card')[0].click(); $open_all
        [document.querySelectorAll('img').length, document.scripts.length].join()"
    is "$VALUE" 0,1
    shows '#new .got' "0x29$hostile"'\x1b\u202e'
    texts h1
    has "$VALUE" "Mock$hostile"
    click .chip 'All records'
    click .card unknown
    click '#new summary'
    texts '#new pre'
    has "$VALUE" 'hello\x1b[1m'
    page_was_quiet
}

@test "members of the wrong type, a record cut short and one of an earlier release all open" {
    record odd old 'if .id then map_values(if type == "array" then [null, 7, {cases: 1, held: [9]}] + .
        elif type == "number" then {} else . end) else .library = 3 | .machine = [null] end'
    record earlier old 'del(.rules, .by_case)'
    record new new
    head -n 3 new >short
    page odd earlier short
    texts .caveat
    has "$VALUE" 'Mock 1: The record is from a release that did not note' \
        'Mock 2: The record is cut short: 3 of 5 entries'
    click .chip 'By test'
    search 'put fence'
    shows '.leaf .cell' 'pass | no failure | pass'
    click .card 'Mock 2'
    shows h1 'Mock 2 has no verdict: some tests were not judged'
    page_was_quiet
}

@test "the matrix has sections and cases, and shows where the records disagree" {
    record a old
    record b new
    page a b
    shows h1 '2 runs side by side, disagreeing on 2 of 10 cases'
    shows '.head .cell' 'Mock 1 | Mock 2'
    shows '.depth0 > .line .cell' \
        '4/4 | 4/4 | 1/2 | 3/3 | 0/1 | 0/1 | 1/11 skipped | 1/11 skipped | 1/2 | 2/2'
    click .chip 'By test'
    search scan
    shows '.leaf .what, .leaf .cell' \
        'first | pass | pass | stuck | timeout | pass | after | not run | pass'
    search ''
    click .chip Disagreements
    shows '.leaf .what' 'lock | stuck'
    click '.leaf summary' lock
    click '.leaf .entry summary' 'Mock 1'
    shows .got 0x29
    page_was_quiet
}

@test "at the width of a phone nothing sticks out" {
    record a old
    local records
    for records in a 'a a a a a'; do
        # shellcheck disable=SC2086 # a list of records
        page $records
        visit r.html 360 700
        js 'for (let i = 0; i < 3; i++) all("details:not([open]) > summary").forEach(e => e.click());
            all("#page *").filter(e => e.getBoundingClientRect().right > 360).length'
        is "$VALUE" 0
    done
}

@test "without scripts the page still has the verdict and the failures" {
    record a old
    start_browser
    tell Emulation.setScriptExecutionDisabled '{"value": true}'
    page a
    shows 'h1, summary b' 'Mock 1 does not conform to MPI 4.0 | fail | timeout | known'
}

@test "of 20,000 entries only a page is drawn, and the search finds any" {
    record a old
    jq -sc '.[1:] as $some | [range(20000) as $i | $some[$i % 5] | .id += " n=\($i)."] as $all
        | .[0] + {selected: [$all[].id]}, $all[]' a >many
    page many
    shows .lead '20,000 entries: 8,000 new failures, 1 known defect.'
    js 'document.querySelectorAll("*").length'
    ((VALUE < 3000))
    click '#entries .more'
    js 'all("#entries .id").length'
    is "$VALUE" 220
    search n=19999.
    shows .id 'topo/dims 2 n=19999.'
    page_was_quiet
}
