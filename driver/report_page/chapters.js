/* One run set against the standard, by chapter and section. */

/* A section has the first of these that it or a part of it has. */
const SECTION_STATES = ['fail', 'known', 'partial', 'pass', 'advised', 'skip', 'not-run', 'silent',
    'indirect', 'untested', 'prose'];
const SHARED_CHECKS = 'util/model';
const GAPS = new Set(['skip', 'not-run', 'silent', 'untested']);

function combined(states) {
    const first = SECTION_STATES.find(state => states.includes(state));
    return first === 'pass' && states.some(state => GAPS.has(state)) ? 'partial' : first;
}

/* What the run shows of each rule, and per section the cases that ended without naming one. */
function gatherEvidence(run, runs, entries) {
    const rules = new Map(), bySection = new Map();
    const ofRule = rule => kept(rules, rule, () =>
        ({rule, held: 0, broken: new Set(), advised: new Set(), isNew: false}));
    const ofSection = section => kept(bySection, section, () => ({rules: [], skips: [], lost: []}));
    for (const entry of entries) {
        /* Cases that fared alike share an outcome, which is then counted once. */
        const shares = new Map();
        eachOutcome(entry, (outcome, name) => {
            const unnamed = outcome.status === 'skip' ? 'skips' :
                FAILING.has(outcome.status) && !outcome.broken.length && 'lost';
            if (unnamed) {
                const item = {entry, name, outcome};
                for (const section of placesOf({test: entry.test, name}, runs))
                    ofSection(section)[unnamed].push(item);
            }
            shares.set(outcome, (shares.get(outcome) ?? 0) + 1);
        });
        for (const [outcome, count] of shares) {
            if (outcome.status !== 'skip' && !outcome.died)
                for (const rule of outcome.held)
                    if (!outcome.broken.includes(rule)) ofRule(rule).held += count;
            for (const rule of outcome.advised) ofRule(rule).advised.add(entry);
            for (const rule of outcome.broken) {
                ofRule(rule).broken.add(entry);
                ofRule(rule).isNew ||= outcome.status !== 'known';
            }
        }
    }
    for (const seen of rules.values()) {
        seen.state = seen.isNew ? 'fail' : seen.broken.size ? 'known' :
            seen.advised.size ? 'advised' : 'pass';
        for (const section of seen.rule.sections) ofSection(section).rules.push(seen);
    }
    return ofSection;
}

/* The state of a section of which the run holds nothing, and why. */
function explainSilence(section, run, foldersRun) {
    const folders = [...section.citedIn.size ? section.citedIn : section.calledIn];
    const where = `Tests in ${folders.join(', ')}`;
    const edition = run.library.held_to || run.library.standard;
    if (section.kind === 'prose') return ['prose'];
    if (!folders.length && section.children.length) return ['prose'];
    if (!folders.length)
        return ['untested', section.kind === 'fortran' ? 'The suite has no tests in Fortran.' :
            'No test cites this section or uses what it defines.'];
    if (!folders.some(folder => foldersRun.has(folder)) && folders.join() !== SHARED_CHECKS)
        return ['not-run', `${where} cover this section; none of them ran.`];
    if (parseFloat(edition) < section.since)
        return ['skip', `MPI ${edition} does not have this section.`];
    return section.citedIn.size ?
        ['silent', `${where} cover this section, but reported no rule of it in this run.`] :
        ['indirect', `${where} use what it defines, and judge that by the rules of other sections.`];
}

/* The tree of sections, each with what it holds itself and the sums over its parts. */
function judgeStandard(run, runs, entries) {
    const evidenceOf = gatherEvidence(run, runs, entries), all = [];
    const foldersRun = new Set(entries.filter(entry => !UNJUDGED.has(entry.status))
        .map(entry => entry.folder));
    /* A run that starts in a test folder calls it ".". */
    if (foldersRun.has('.')) for (const entry of entries)
        for (const path of citedByPath.keys())
            if (path.endsWith(`/${entry.name}.c`)) foldersRun.add(path.split('/')[0]);
    function judge(section) {
        const own = evidenceOf(section), node = {section, own};
        all.push(node);
        node.parts = section.children.map(judge).filter(part =>
            part.section !== elsewhere || !part.why);
        const seen = combined([...own.rules.map(rule => rule.state), own.skips.length && 'skip',
            ...own.lost.map(({outcome}) => outcome.status === 'known' ? 'known' : 'fail')]);
        [node.ownState, node.why] = seen ? [seen] : explainSilence(section, run, foldersRun);
        node.state = combined([node.ownState, ...node.parts.map(part => part.state)]);
        for (const key of ['rules', 'skips'])
            node[key] = [...new Set(own[key].concat(...node.parts.map(part => part[key])))];
        return node;
    }
    const root = judge(standard);
    return {root, all: all.filter(node => node !== root && (node.section !== elsewhere || !node.why))};
}

function ruleCounts(node) {
    const count = (...states) => node.rules.filter(rule => states.includes(rule.state)).length;
    return {checked: node.rules.length, passed: count('pass'), failed: count('fail', 'known'),
        advised: count('advised'), skipped: node.skips.length};
}

const sectionName = ({number, title}) =>
    h('span.what.numbered', h('span.number', number), ' ', h('span', title));

function ruleRow(seen) {
    const {rule, held, broken, advised} = seen, entries = [...new Set([...broken, ...advised])];
    const summary = [broken.size && `broken in ${counted(broken.size, 'entry', 'entries')}`,
        advised.size && `advised against in ${counted(advised.size, 'entry', 'entries')}`,
        held && !advised.size && `held in ${counted(held, 'case')}`].filter(Boolean).join(', ');
    const bears = entry => item => item.rule === rule.text ||
        entry.known.some(known => known.case === item.case && known.rule === rule.text) ||
        (item.what && entry.outcomes.get(item.case)?.broken.includes(rule));
    return fold('.entry', [badge(seen.state), h('span.what', rule.text.replace(/^MPI-5\.0 [\d.]+: /, '')),
        h('span.aside', summary)], entries.length > 0 && (() =>
        paged(entries, entry => entryRow(entry, bears(entry), entries.length === 1), 10)));
}

function skipRow([reason, skips]) {
    return fold('.entry', [badge('skip'), h('span.what', reason || 'no reason was recorded'),
        h('span.aside', counted(skips.length, 'case'))], () =>
        paged(skips, ({entry, name}) => h('p.mono', `${entry.id}: ${caseName(name)}`), 20));
}

function ownRows({own, why}) {
    const order = ['fail', 'known', 'advised', 'pass'];
    const rules = [...own.rules].sort((a, b) => order.indexOf(a.state) - order.indexOf(b.state));
    const rows = [
        why && h('p.faint', why),
        own.lost.length > 0 && entryRows([...new Set(own.lost.map(({entry}) => entry))]),
        rules.length > 0 && paged(rules, ruleRow),
        own.skips.length > 0 && paged([...groupBy(own.skips, skip => skip.outcome.reason)], skipRow, 10),
    ].filter(Boolean);
    return rows.length > 0 && h('.own', rows);
}

const COLUMNS = ['checked', 'passed', 'failed', 'advised', 'skipped'];

/* `alone` leaves out the parts, for a list of the sections that match a filter. */
function sectionRow(node, alone) {
    const counts = ruleCounts(alone ? node.own : node), depth = node.section.lineage.length - 2;
    const hasBody = node.ownState !== 'prose' || (!alone && node.parts.length > 0);
    return fold(`.section.depth${alone ? 'less' : depth}`, [sectionName(node.section),
        badge(alone ? node.ownState : node.state),
        h('span.cells', COLUMNS.map(key => h(`span.cell.${key}`, counts[key] > 0 &&
            [figure(counts[key]), h('span.unit', ` ${key}`)])))],
    hasBody && (() => [ownRows(node), !alone && node.parts.map(part => sectionRow(part))]));
}

const SECTION_FILTERS = new Map([
    ['Failed', node => FAILING.has(node.ownState)],
    ['Advised against', node => node.own.rules.some(rule => rule.advised.size)],
    ['Skipped', node => node.ownState === 'skip' || node.own.skips.length > 0],
    ['Not tested', node => node.ownState === 'untested'],
]);

function standardTable({root, all}, filter, choice) {
    const found = all.filter(node => (SECTION_FILTERS.get(choice)?.(node) ?? true) &&
        filter.matches([node.section.number, node.section.title, ...node.own.rules.map(
            seen => seen.rule.text)].join('\n').toLowerCase()));
    if (!found.length) return nothing('No section matches.');
    return h('.table', set(h('.line.head', h('span.what', 'Section'), h('span.badge', 'Result'),
        h('span.cells', COLUMNS.map(key => h('span.cell', key === 'skipped' ? 'Cases' : 'Rules',
            h('br'), key)))), {'aria-hidden': true}),
    filter.searching || choice ? paged(found, node => sectionRow(node, true), 25) :
        root.parts.map(node => sectionRow(node)));
}
