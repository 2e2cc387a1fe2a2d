/* The report on one run: the answer, the failures, the standard, every entry and the set-up. */

const VERDICT_SIGNS = {pass: ['good', '✓'], fail: ['bad', '✗'], open: ['warn', '?']};
const isNewFailure = entry => UNJUDGED.has(entry.status) ||
    (FAILING.has(entry.status) && entry.status !== 'known');
const dateOf = run => run.header.started.slice(0, 16).replace('T', ' ');

function editionOf({library}) {
    return [library.standard ? `claims MPI ${library.standard}` : 'claimed edition unknown',
        library.held_to && `held to MPI ${library.held_to}`].filter(Boolean).join(', ');
}

/* Each known defect once, with the entries that show it. An xfail= mark counts as one. */
function defectsOf(entries) {
    const defects = new Map();
    for (const entry of entries) {
        const marked = entry.status === 'known' && !entry.known.length;
        for (const known of marked ? [{what: entry.reason, rule: '', ticket: textOf(entry.xfail)}] : entry.known)
            kept(defects, defectKey(known), () => ({known, entries: new Set()})).entries.add(entry);
    }
    return [...defects.values()];
}

function findings(run) {
    const fresh = run.entries.filter(entry => FAILING.has(entry.status) && entry.status !== 'known');
    const unjudged = run.entries.filter(entry => UNJUDGED.has(entry.status));
    const defects = defectsOf(run.entries);
    return [fresh.length ? counted(fresh.length, 'new failure') : 'No new failure',
        defects.length && counted(defects.length, 'known defect'),
        unjudged.length && `${counted(unjudged.length, 'entry', 'entries')} not judged`,
    ].filter(Boolean).join(', ');
}

function caveats(run, lead = '') {
    return [
        run.unfinished && `The record is cut short: ${figure(run.unfinished)} of ` +
            `${figure(run.entries.length)} entries have no result, and count as not run.`,
        run.damaged && `${counted(run.damaged, 'line')} of the record could not be read.`,
        run.header.only_case && `Only the cases that match “${run.header.only_case}” were run.`,
        !run.namesCases && 'The record is from a release that did not note ' +
            'which rules held or which cases passed, so only failures and skips are counted.',
    ].filter(Boolean).map(text => h('p.caveat', lead, text));
}

function answer(run, judged, back) {
    const [tone, mark] = VERDICT_SIGNS[run.kind], counts = ruleCounts(judged.root);
    const untested = judged.all.filter(SECTION_FILTERS.get('Not tested')).length;
    return h(`header.answer.${tone}`,
        h('p.kicker', back && button('.chip', '← All records', back), 'mpitest conformance report'),
        h('h1', sign(mark), h('span', h('b', run.name), ' ', run.verdict)),
        h('p.lead', `${counted(run.entries.length, 'entry', 'entries')}: ${findings(run).toLowerCase()}.`),
        h('p.faint', [editionOf(run), dateOf(run), textOf(run.header.machine?.host)]
            .filter(Boolean).join(' · ').replace(/^c/, 'C')),
        caveats(run),
        tiles([[counts.checked, 'rules checked'], [counts.passed, 'passed', 'good'],
            [counts.failed, 'failed', 'bad'], [counts.advised, 'advised against', 'warn'],
            [counts.skipped, 'cases skipped'], [untested, 'sections not tested']]));
}

function defectRow({known, entries}) {
    const bears = entry => item => item.what ? defectKey(item) === defectKey(known) : entry.known.some(
        other => defectKey(other) === defectKey(known) && [WHOLE, item.case].includes(other.case));
    return fold('.entry', [badge('known'), h('span.what', h('span.title', known.what),
        h('span.why', known.rule)), h('span.aside', known.ticket && h('span.ticket', known.ticket),
        entries.size === 1 ? [...entries][0].id : counted(entries.size, 'entry', 'entries'))],
    () => entries.size === 1 ? entryDetails([...entries][0], bears([...entries][0])) :
        paged([...entries], entry => entryRow(entry, bears(entry)), 10));
}

function failureLists(entries, filter, narrowed) {
    const fresh = entries.filter(isNewFailure)
        .sort((a, b) => (a.status === 'not-run') - (b.status === 'not-run'));
    const defects = defectsOf(entries).filter(({known, entries: shownBy}) => [...shownBy].some(entry =>
        filter.matches(`${defectKey(known)}\n${entry.id}\nknown`.toLowerCase(), entry.known
            .filter(item => defectKey(item) === defectKey(known))
            .map(item => item.case.toLowerCase()).join('\n'))));
    if (!fresh.length && !defects.length)
        return nothing(narrowed ? 'No failure matches.' : 'Nothing failed.');
    return [
        fresh.length > 0 && set(h('', h('h3', 'New', h('span.count', figure(fresh.length))),
            h('.table', paged(fresh, entry => entryRow(entry), 20))), {id: 'new'}),
        defects.length > 0 && set(h('', h('h3', 'Known defects', h('span.count', figure(defects.length)),
            h('span.faint', 'They count against conformance, though a run may exit with 0.')),
        h('.table', paged(defects, defectRow, 6))), {id: 'known'}),
    ];
}

function entryList(entries, state) {
    const byStatus = groupBy(entries, entry => entry.status), list = h('');
    const order = [...STATES.keys()];
    function choose(status) {
        state.status = status;
        const shown = status ? byStatus.get(status) ?? [] : entries;
        refill(list, shown.length ? h('.table', paged(shown, entry => entryRow(entry), 20)) :
            nothing('No entry matches.'));
    }
    choose(state.status);
    const statuses = order.filter(status => byStatus.has(status) || status === state.status);
    return [chooser('Status', [['', 'All', entries.length], ...statuses.map(status =>
        [status, stateOf(status)[2], byStatus.get(status)?.length ?? 0])], state.status, choose), list];
}

function standardList(judged, filter, state) {
    const table = h('');
    const choose = choice => refill(table, standardTable(judged, filter, state.sections = choice));
    choose(state.sections);
    return [chooser('Sections', [['', 'All chapters'], ...[...SECTION_FILTERS].map(([name, test]) =>
        [name, name, judged.all.filter(test).length])], state.sections, choose), table];
}

/* Whatever shape a member of the header has. */
function spelled(value, separator = '\n') {
    if (Array.isArray(value)) return value.map(item => spelled(item, ' ')).join(separator);
    if (!isObject(value)) return String(value ?? '');
    return Object.entries(value).map(([key, item]) => `${key}=${spelled(item, ',')}`).join(separator);
}

function setUp(run) {
    const {header} = run, code = text => text && h('span.mono', text);
    const commandLine = words => code(wordsOf(words).map(shellWord).join(' '));
    return facts([['Library', run.library.text || run.name], ['Edition', editionOf(run)],
        ['Started', header.started], ['Machine', code(spelled(header.machine, ' '))],
        ['Launcher', commandLine(header.launcher)], ['Options', commandLine(header.options)],
        ['Seed', spelled(header.seed)], ['Speed aids', spelled(header.aids, ', ') || 'none'],
        ['Settings', code(spelled(header.settings))],
        ['Environment', code(spelled(header.environment))], ['mpitest', header.mpitest]]);
}

function singleReport(run, {runs}, back) {
    const whole = judgeStandard(run, runs, run.entries), state = {status: '', sections: ''};
    const failures = h(''), chapters = h(''), everything = h('');
    const bar = toolbar([['failures', 'Failures'], ['standard', 'Standard'], ['entries', 'Entries'],
        ['set-up', 'Set-up']], run.entries, filter => {
        const inFolder = run.entries.filter(filter.inFolder);
        const found = filter.searching ?
            inFolder.filter(entry => filter.matches(searchText(entry))) : inFolder;
        refill(failures, failureLists(found, filter, filter.searching || found.length < run.entries.length));
        refill(chapters, standardList(inFolder.length < run.entries.length ?
            judgeStandard(run, runs, inFolder) : whole, filter, state));
        refill(everything, entryList(found, state));
    });
    document.title = `${run.name} ${run.verdict}`;
    return [answer(run, whole, back), bar, h('main', part('failures', 'Failures', failures),
        part('standard', ['The standard', h('span.faint', 'Sections are numbered as in MPI 5.0.')], chapters),
        part('entries', 'Entries', everything), part('set-up', 'Set-up', setUp(run)))];
}
