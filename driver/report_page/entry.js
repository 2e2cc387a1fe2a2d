/* One entry: its line in a list, and all that the record knows of it. */

const caseName = name => name === WHOLE ? '(the program as a whole)' : name;
const shellWord = word => /^[\w+=:,./@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) kept(groups, keyOf(item), () => []).push(item);
    return groups;
}

function ruleLine(text) {
    const titles = ruleOf(text).sections.filter(section => section !== elsewhere);
    return h('p.rule', text,
        titles.length > 0 && h('span.faint', ` · ${titles.slice(0, 3).map(s => s.title).join(', ')}`));
}

/* "what: expected X, got Y" */
function comparison(text) {
    const from = text.lastIndexOf('expected ', text.lastIndexOf(', got ')), to = text.indexOf(', got ', from);
    if (from < 0 || to < 0) return h('p.mono', text);
    return [from > 0 && h('p.mono', text.slice(0, from).replace(/: $/, '')), h('dl.versus',
        h('dt', 'expected'), h('dd.expected', text.slice(from + 'expected '.length, to)),
        h('dt', 'got'), h('dd.got', text.slice(to + ', got '.length)))];
}

function checkCard(check) {
    const place = [Number.isInteger(check.rank) && `rank ${check.rank}`,
        check.file && `${check.file}:${check.line}`].filter(Boolean).join(' · ');
    return h('.check', check.rule && ruleLine(check.rule), comparison(check.text), h('p.faint', place));
}

function checksByCase(title, checks, notes = []) {
    return checks.length > 0 && [h('h3', title),
        paged([...groupBy(checks, check => check.case)], ([name, items]) => {
            const steps = notes.filter(note => note.case === name).map(note => note.text);
            return h('.case', h('h4', caseName(name)), paged(items, checkCard, 1),
                steps.length > 0 && block(steps.join('\n')));
        }, 2)];
}

function block(text) {
    return set(h('pre', text), {tabindex: 0});
}

function command(text) {
    const code = block(text);
    const copy = button('.copy', 'Copy', async () => {
        getSelection().selectAllChildren(code);
        try {
            await navigator.clipboard.writeText(code.textContent);
            copy.textContent = 'Copied';
        } catch {
            copy.textContent = 'Selected';
        }
    });
    return h('.command', code, copy);
}

function defectCard(items) {
    const [known] = items, names = items.map(item => `${caseName(item.case)} (${item.outcome})`);
    return h('.check', known.rule && ruleLine(known.rule), h('p', known.what), facts([
        ['Ticket', known.ticket], ['Passes on', known.passes],
        [names.length > 1 ? 'Cases' : 'Case', names.slice(0, 6).join('; ') +
            (names.length > 6 ? `; and ${names.length - 6} more` : '')]]));
}

const defectKey = known => `${known.rule}\n${known.what}\n${known.ticket}`;

function failureRate({runs, failed_runs: failed}) {
    return runs > 0 && `failed ${figure(failed)} of ${counted(runs, 'run')} ` +
        `(${Number((100 * failed / runs).toPrecision(3))}%)`;
}

function caseList(entry) {
    const cases = [];
    eachOutcome(entry, (outcome, name) => name !== WHOLE && cases.push([name, outcome]));
    return cases.length > 0 && fold('.inner', counted(cases.length, 'case'), () =>
        paged(cases, ([name, outcome]) => h('.pair', badge(outcome.status),
            h('span', name, outcome.reason && h('span.faint', ` · ${outcome.reason}`)))));
}

/* `wanted` picks the checks and defects that bear on the row that this opens from. */
function launchDetails(entry, wanted) {
    const defects = [...groupBy(entry.known.filter(wanted), defectKey).values()];
    const telling = entry.output.trim() && (entry.output.trim() !== 'No Errors' || entry.status !== 'known');
    return [
        defects.length > 0 && [h('h3', 'Known defect'), defects.map(defectCard)],
        checksByCase('Failed checks', entry.checks.filter(wanted), entry.notes),
        checksByCase('Advised against', entry.advisories.filter(wanted)),
        telling && [h('h3', 'Output'), block(entry.output)],
        entry.hang && [h('h3', 'Stacks'), block(entry.hang)],
        entry.command && [h('h3', 'Command'), command(entry.command)],
    ];
}

function entryDetails(entry, wanted = () => true) {
    const aided = entry.with_aids, ended = countOf(entry.signal) ? `signal ${entry.signal}` :
        countOf(entry.exit_status) && `exit status ${entry.exit_status}`;
    return h('.details',
        facts([['Failure rate', failureRate(entry)], ['Setting', entry.setting],
            ['Launch', entry.command && [counted(entry.np, 'process', 'processes'),
                `${entry.seconds.toFixed(2)} s`, countOf(entry.seed) && `seed ${entry.seed}`, ended]
                .filter(Boolean).join(', ')]]),
        launchDetails(entry, wanted),
        FAILING.has(entry.status) && command(`runtests repro ${shellWord(entry.id)}`),
        aided && aided.status !== entry.status && fold('.inner',
            [`With speed aids (${wordsOf(aided.aids).join(', ')}): ${aided.status}`],
            () => [h('p', aided.reason), launchDetails(aided, wanted)], entry.status === 'flaky'),
        caseList(entry));
}

function entryRow(entry, wanted, open) {
    return fold('.entry', [badge(entry.status), h('span.what', h('span.id', entry.id),
        entry.status !== 'pass' && h('span.why', entry.reason)),
    h('span.aside', failureRate(entry) || (entry.command && `${entry.seconds.toFixed(2)} s`))],
    () => entryDetails(entry, wanted), open);
}

function entryRows(entries, wanted) {
    return paged(entries, entry => entryRow(entry, wanted, entries.length === 1), 10);
}

function searchText(entry) {
    const items = [entry.checks, entry.advisories, entry.known, entry.skipped_cases].flat();
    return entry.searchText ??= [entry.id, entry.status, entry.reason, entry.output, entry.hang,
        wordsOf(entry.rules), listOf(entry.by_case).map(group => wordsOf(group?.cases)),
        items.map(item => [item.case, item.rule, item.text, item.what, item.ticket]),
    ].flat(2).join('\n').toLowerCase();
}
