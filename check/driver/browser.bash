# shellcheck shell=bash
# Drives headless Chromium over its DevTools pipe: JSON messages, each ended by a NUL.

start_browser() {
    need jq
    local chromium flags=(--headless --remote-debugging-pipe --disable-gpu --no-first-run
        --hide-scrollbars --disable-background-networking --disable-component-update
        --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$NOTES/profile")
    chromium=$(command -v chromium || command -v chromium-browser) || skip "chromium is not installed"
    # Chromium cannot use its sandbox as root.
    ((EUID != 0)) || flags+=(--no-sandbox)
    mkfifo "$NOTES/to-browser" "$NOTES/from-browser"
    # Its socket lies in TMPDIR, and the path of a socket must be short.
    HOME=$NOTES TMPDIR=/tmp "$chromium" "${flags[@]}" about:blank 3<"$NOTES/to-browser" \
        4>"$NOTES/from-browser" >"$NOTES/browser.log" 2>&1 &
    BROWSER_PID=$! MESSAGES=0 SESSION=''
    exec {TO_BROWSER}>"$NOTES/to-browser" {FROM_BROWSER}<"$NOTES/from-browser"
    tell Target.createTarget '{"url": "about:blank"}'
    tell Target.attachToTarget "$(jq -c '.result + {flatten: true}' <<<"$ANSWER")"
    SESSION=$(jq -r .result.sessionId <<<"$ANSWER")
    local domain
    for domain in Page Runtime Log Network; do tell "$domain.enable"; done
}

# Closing the pipe makes it exit.
stop_browser() {
    [[ -n ${BROWSER_PID:-} ]] || return 0
    exec {TO_BROWSER}>&- {FROM_BROWSER}<&-
    wait "$BROWSER_PID" || true
    BROWSER_PID=
}

# hear PREFIX: reads up to the message that starts so, into $ANSWER. Events go to $NOTES/events.
hear() {
    while IFS= read -rd '' -t 100 -u "$FROM_BROWSER" ANSWER; do
        [[ $ANSWER != '{"method"'* ]] || printf '%s\n' "$ANSWER" >>"$NOTES/events"
        [[ $ANSWER != "$1"* ]] || return 0
    done
    fail "the browser did not answer" "$(tail -n 5 "$NOTES/browser.log")"
}

send() {
    printf '{"id":%d,"method":"%s","params":%s%s}\0' $((++MESSAGES)) "$1" "${2:-"{}"}" \
        "${SESSION:+,\"sessionId\":\"$SESSION\"}" >&"$TO_BROWSER"
}

# tell METHOD [PARAMETERS]
tell() {
    send "$@"
    hear "{\"id\":$MESSAGES,"
}

# visit FILE [WIDTH [HEIGHT]]
visit() {
    [[ -n ${BROWSER_PID:-} ]] || start_browser
    tell Emulation.setDeviceMetricsOverride \
        "{\"width\": ${2:-1280}, \"height\": ${3:-900}, \"deviceScaleFactor\": 1, \"mobile\": false}"
    : >"$NOTES/events"
    tell Page.navigate "$(jq -nc --arg url "file://$PWD/$1" '{$url}')"
    eventually is_loaded
}

is_loaded() {
    tell Runtime.evaluate '{"expression": "location.protocol + document.readyState"}'
    [[ $ANSWER == *'"file:complete"'* ]]
}

# js EXPRESSION: leaves its value in $VALUE. all(SELECTOR) gives the elements that can be seen.
js() {
    local prelude='var all = s => [...document.querySelectorAll(s)].filter(e => e.checkVisibility());'
    tell Runtime.evaluate "$(jq -nc --arg expression "$prelude $1" \
        '{$expression, returnByValue: true, awaitPromise: true}')"
    [[ $ANSWER != *'"exceptionDetails":'* ]] || fail "$1" "${ANSWER:0:600}" || return
    VALUE=$(jq -r .result.result.value <<<"$ANSWER")
}

quoted() {
    jq -n --arg text "$1" '$text'
}

# texts SELECTOR: the text of each match, without signs, joined by " | ".
texts() {
    js "all($(quoted "$1")).map(e => { const copy = e.cloneNode(true);
        copy.querySelectorAll('.sign, .unseen').forEach(sign => sign.remove());
        return copy.textContent.trim() }).join(' | ')"
}

# shows SELECTOR TEXT
shows() {
    texts "$1"
    is "$VALUE" "$2"
}

# click SELECTOR [TEXT]: on the first match that holds the text.
click() {
    js "all($(quoted "$1")).find(e => e.textContent.includes($(quoted "${2:-}"))).click()"
}

# press KEY...: real key strokes, after which the page has time to react.
press() {
    local key event
    # Keys can get lost before the first frame.
    js 'new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))'
    for key; do
        event=$(jq -nc --arg key "$key" '{$key, text: ({Enter: "\r"}[$key] // if ($key | length) == 1
            then $key else "" end), windowsVirtualKeyCode: ({Enter: 13, Tab: 9, Escape: 27}[$key] // 0)}')
        tell Input.dispatchKeyEvent "{\"type\":\"keyDown\",${event:1}"
        tell Input.dispatchKeyEvent "{\"type\":\"keyUp\",${event:1}"
    done
    js 'new Promise(done => setTimeout(done, 150))'
}

search() {
    js "document.getElementById('search').select()"
    press Escape
    tell Input.insertText "{\"text\": $(quoted "$1")}"
    press
}

# No message on the console, no exception, no dialog, and no request but for the page itself.
page_was_quiet() {
    js 0
    is "$(jq -c 'select(.method | test("consoleAPICalled|exceptionThrown|entryAdded|DialogOpening"))' \
        "$NOTES/events")" ''
    is "$(jq -r 'select(.method == "Network.requestWillBeSent").params.request.url' "$NOTES/events" |
        grep -vc '^data:')" 1
}
