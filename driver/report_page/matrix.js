/* Several runs side by side: by section or by test, down to the case. */

const sectionSets = new WeakMap();

/* The sections of these rules, with all that contain them. Many cases share one list of rules. */
function reach(rules) {
    return kept(sectionSets, rules, () =>
        new Set(sectionsOfRules(rules).flatMap(section => section.lineage)));
}

/* A case with its outcome in each run, and the sections under which it is listed. */
function newLine(which, runs) {
    const outcomes = runs.map(run => outcomeIn(run, which)), places = new Set();
    for (const {status, held, broken} of outcomes)
        if (status !== 'skip')
            for (const rules of [held, broken])
                for (const rule of rules) for (const section of rule.sections) places.add(section);
    if (!places.size || outcomes.some(({status, broken}) =>
        status === 'skip' || (FAILING.has(status) && !broken.length)))
        for (const section of placesOf(which, runs)) places.add(section);
    return {...which, outcomes, places};
}

/* Under a section, a case answers only for the rules of that section. */
function statusUnder(section, line, outcome) {
    const {status, held, broken, died} = outcome;
    if (!section) return status;
    if (status === 'pass')
        return reach(held).has(section) || !line.outcomes.some(other =>
            other.status === 'pass' && reach(other.held).has(section)) ? status : 'unchecked';
    if (!FAILING.has(status) || !broken.length || reach(broken).has(section)) return status;
    return !died && reach(held).has(section) ? 'pass' : 'elsewhere';
}

const statusesUnder = (section, line) =>
    line.outcomes.map(outcome => statusUnder(section, line, outcome));
const anyFails = statuses => statuses.some(status => FAILING.has(status));
/* A skip is no opinion. */
const disagree = statuses =>
    anyFails(statuses) && statuses.some(status => status === 'pass' || status === 'clear');
const VIEWS = new Map([['All cases', () => true], ['Failures', anyFails], ['Disagreements', disagree]]);

function sumCell(run, lines, section) {
    const counts = new Map();
    for (const line of lines) {
        const status = statusUnder(section, line, line.outcomes[run.number]);
        const kind = FAILING.has(status) ? 'fail' : status;
        counts.set(kind, (counts.get(kind) ?? 0) + 1);
    }
    const [passed, failed, skipped] = ['pass', 'fail', 'skip'].map(kind => counts.get(kind) ?? 0);
    if (passed + failed === 0)
        return caseCell(run, counts.has('clear') ? 'clear' : skipped ? 'skip' :
            [...counts].sort((a, b) => b[1] - a[1])[0][0]);
    /* Without the cases that passed there is no share to show. */
    if (!run.namesCases)
        return failed ? h('span.cell.known', forReaders(`${run.label}: `),
            h('span.word', sign('✗'), `${failed} failed`)) : caseCell(run, 'clear');
    const share = failed / (passed + failed);
    const shade = !failed ? 'good' : share < 0.05 ? 'few' : share < 0.25 ? 'some' : 'most';
    const cell = h(`span.cell.${shade}`, forReaders(`${run.label}: `),
        h('span.score', sign(failed ? '✗' : '✓'), `${passed}`, h('span.of', `/${passed + failed}`)),
        skipped > 0 && h('small', forReaders(', '), `${skipped} skipped`));
    cell.title = `${run.label}: ${passed} passed, ${failed} failed, ${skipped} skipped`;
    return cell;
}

function caseCell(run, status) {
    const [tone, mark, words] = stateOf(status);
    return h(`span.cell.${tone}`, forReaders(`${run.label}: `), h('span.word', sign(mark), words));
}

function caseRow(line, section, runs) {
    const statuses = statusesUnder(section, line);
    return fold('.section.leaf', [h('span.what', caseName(line.name)),
        h('span.cells', runs.map(run => caseCell(run, statuses[run.number])))],
    () => h('.own', runs.map(run => {
        const entry = line.test.entries[run.number], outcome = line.outcomes[run.number];
        const why = entry?.known.find(known => known.case === line.name)?.what ??
            entry?.checks.find(check => check.case === line.name)?.text ??
            (FAILING.has(outcome.status) ? entry.reason : outcome.reason);
        return fold('.entry', [badge(outcome.status), h('span.what', h('span.title', run.label),
            h('span.why', why))], entry && (() =>
            entryDetails(entry, item => [line.name, WHOLE].includes(item.case))));
    })));
}

function sumRow(selector, label, lines, section, view, makeBody) {
    return fold(`.section${selector}`, [label, h('span.cells',
        view.runs.map(run => sumCell(run, lines, section)))], makeBody, view.open);
}

function testRows(lines, section, view) {
    return paged([...groupBy(lines, line => line.test)], ([test, own]) =>
        sumRow('.test', h('span.what', h('span.id', test.id)), own, section, view,
            () => paged(own, line => caseRow(line, section, view.runs))));
}

function folderRows(lines, view) {
    const shown = lines.filter(line =>
        view.wants(statusesUnder(null, line)) && view.finds(line, standard));
    view.open = shown.length <= 30;
    return [shown, [...groupBy(shown, line => line.test.folder)].map(([folder, own]) =>
        sumRow('.depth0', h('span.what', folder), own, null, view, () => testRows(own, null, view)))];
}

function chapterRows(lines, view) {
    const own = new Map(), below = new Map();
    for (const line of lines)
        for (const place of line.places) {
            if (!view.finds(line, place) || !view.wants(statusesUnder(place, line))) continue;
            kept(own, place, () => []).push(line);
            for (const section of place.lineage) {
                const list = kept(below, section, () => []);
                if (list.at(-1) !== line) list.push(line);
            }
        }
    const shown = below.get(standard) ?? [];
    view.open = shown.length <= 30;
    const rows = parent => parent.children.filter(section => below.has(section)).map(section =>
        sumRow(`.depth${section.lineage.length - 2}`, sectionName(section), below.get(section), section,
            view, () => [own.has(section) && testRows(own.get(section), section, view), rows(section)]));
    return [shown, rows(standard)];
}

function matrixTable(lines, runs, filter, state) {
    const sectionTexts = new Map();
    const finds = (line, section) => !filter.searching || filter.matches(
        line.searchText ??= `${line.test.id}\n${line.name}`.toLowerCase(),
        kept(sectionTexts, section, () => section.lineage.slice(0, -1)
            .map(({number, title}) => `${number} ${title}`).join('\n').toLowerCase()));
    const [shown, rows] = (state.grouping === 'By section' ? chapterRows : folderRows)(
        lines.filter(line => filter.inFolder(line.test)), {runs, finds, wants: VIEWS.get(state.view)});
    if (!shown.length) return nothing('No case matches.');
    const table = h('.table.matrix',
        set(h('.line.head', h('span.what', 'Cases passed, of those judged'),
            h('span.cells', runs.map(run => h('span.cell', run.label)))), {'aria-hidden': true}),
        rows, sumRow('.total', h('span.what', counted(shown.length, 'case')), shown, null, {runs}));
    table.style.setProperty('--columns', runs.length);
    return table;
}

function runCard(run, show) {
    const [tone, mark] = VERDICT_SIGNS[run.kind];
    return button(`.card.${tone}`, [h('b', run.label), h('span.verdict', sign(mark), run.verdict),
        h('span', findings(run)), h('span.faint', editionOf(run)), h('span.faint', dateOf(run))],
    () => show(run));
}

function matrixReport({runs, tests}, show) {
    const lines = tests.flatMap(test => casesOf(test).map(which => newLine(which, runs)));
    const counts = new Map([...VIEWS].map(([name, wants]) =>
        [name, lines.filter(line => wants(statusesUnder(null, line))).length]));
    const state = {grouping: 'By section', view: 'All cases'}, table = h('');
    const redraw = change => {
        Object.assign(state, change);
        refill(table, matrixTable(lines, runs, state.filter, state));
    };
    const bar = toolbar([], tests, filter => redraw({filter}));
    fill(bar.firstChild,
        chooser('Rows', ['By section', 'By test'].map(name => [name, name]), state.grouping,
            grouping => redraw({grouping})),
        chooser('Cases', [...counts].map(([name, count]) => [name, name, count]), state.view,
            view => redraw({view})));
    return [h('header.answer.many', h('p.kicker', 'mpitest conformance matrix'),
        h('h1', h('span', h('b', counted(runs.length, 'run')), ' side by side, disagreeing on ',
            `${figure(counts.get('Disagreements'))} of ${counted(lines.length, 'case')}`)),
        h('.cards', runs.map(run => runCard(run, show))),
        runs.map(run => caveats(run, `${run.label}: `))),
    bar, h('main', set(h('section', table), {id: 'matrix'}))];
}
