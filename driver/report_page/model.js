/* From the records to runs, tests, their cases, and how each case fared in each run. */

const FAILING = new Set(['fail', 'crash', 'timeout', 'flaky', 'known']);
const UNJUDGED = new Set(['build-error', 'launch-error', 'not-run']);
/* The case that stands for all that lies outside the named ones. */
const WHOLE = '', ENDING = 'MPI_Finalize';

/* A record may have been edited, so a member of the wrong type counts as missing. */
const textOf = value => typeof value === 'string' ? value : '';
const countOf = value => Number.isFinite(value) ? value : 0;
const listOf = value => Array.isArray(value) ? value : [];
const isObject = value => typeof value === 'object' && value !== null;
const wordsOf = value => listOf(value).filter(word => typeof word === 'string');

function tidied(raw, texts, counts = []) {
    const tidy = isObject(raw) ? raw : {};
    for (const key of texts) tidy[key] = textOf(tidy[key]);
    for (const key of counts) tidy[key] = countOf(tidy[key]);
    return tidy;
}

function tidyEntry(raw) {
    const entry = tidied(raw, ['id', 'status', 'reason', 'folder', 'name', 'setting', 'command',
        'output', 'hang'], ['np', 'seconds', 'cases', 'runs', 'failed_runs']);
    entry.status = entry.status.toLowerCase();
    for (const key of ['checks', 'advisories', 'known', 'skipped_cases', 'notes'])
        entry[key] = listOf(entry[key]).map(item => tidied(item,
            ['case', 'rule', 'text', 'file', 'what', 'outcome', 'passes', 'ticket'], ['line']));
    entry.with_aids = isObject(entry.with_aids) ? tidyEntry(entry.with_aids) : null;
    return entry;
}

const newOutcome = (status, more) =>
    ({status, held: [], broken: [], advised: [], reason: '', died: false, ...more});
const hasDied = status => status === 'crash' || status === 'timeout';

/* Cases that fared alike share one outcome, so a change makes a copy. */
function amend(outcomes, name, change) {
    const old = outcomes.get(name) ?? newOutcome('pass');
    outcomes.set(name, {...old, ...change(old)});
}

const withRule = (rules, text) => text ? [...new Set([...rules, ruleOf(text)])] : rules;

function recordedOutcomes(entry) {
    const outcomes = new Map(), rules = listOf(entry.rules).map(text => ruleOf(textOf(text)));
    const numbered = numbers => listOf(numbers).map(n => rules[countOf(n)]).filter(Boolean);
    for (const group of listOf(entry.by_case).filter(isObject)) {
        const outcome = newOutcome(textOf(group.status), {
            held: numbered(group.held), broken: numbered(group.broken), died: hasDied(group.status)});
        for (const name of wordsOf(group.cases))
            if (!FAILING.has(outcomes.get(name)?.status)) outcomes.set(name, outcome);
    }
    const failed = old => ({status: FAILING.has(old.status) ? old.status : 'fail'});
    for (const skip of entry.skipped_cases)
        amend(outcomes, skip.case, old =>
            FAILING.has(old.status) ? {} : {status: 'skip', reason: skip.text});
    for (const name of wordsOf(entry.failed_cases)) amend(outcomes, name, failed);
    for (const check of entry.checks)
        amend(outcomes, check.case, old => ({...failed(old), broken: withRule(old.broken, check.rule)}));
    for (const advice of entry.advisories)
        amend(outcomes, outcomes.has(advice.case) || !entry.by_case ? advice.case : WHOLE,
            old => ({advised: withRule(old.advised, advice.rule)}));
    return outcomes;
}

function outcomesOf(entry) {
    const {status, reason} = entry;
    if (UNJUDGED.has(status)) return new Map([[WHOLE, newOutcome(status, {reason})]]);
    const outcomes = recordedOutcomes(status === 'flaky' && entry.with_aids || entry);
    for (const known of entry.known)
        amend(outcomes, known.case, old => ({status: 'known', broken: withRule(old.broken, known.rule),
            died: known.outcome !== 'wrong'}));
    const isNew = outcome => FAILING.has(outcome.status) && outcome.status !== 'known';
    if (status === 'flaky' || status === 'known')
        for (const [name, outcome] of outcomes)
            if (isNew(outcome)) amend(outcomes, name, () => ({status}));
    const explains = outcome => outcome.status === status || isNew(outcome);

    if (status === 'skip') {
        outcomes.delete(ENDING);
        if (![...outcomes.values()].some(outcome => outcome.status === 'skip'))
            amend(outcomes, WHOLE, () => ({status, reason}));
        for (const [name, outcome] of outcomes)
            if (outcome.status !== 'skip') outcomes.delete(name);
    } else if (FAILING.has(status) && ![...outcomes.values()].some(explains)) {
        amend(outcomes, WHOLE, () => ({status, reason, died: hasDied(status)}));
    } else if (outcomes.get(WHOLE)?.status === 'skip' || !outcomes.size) {
        /* A launch that starts past the last case skips, and says nothing about the entry. */
        amend(outcomes, WHOLE, () => ({status: 'pass', reason: ''}));
    }
    for (const name of [ENDING, WHOLE]) {
        const outcome = outcomes.get(name);
        if (outcomes.size > 1 && outcome?.status === 'pass' &&
            outcome.held.length + outcome.advised.length === 0) outcomes.delete(name);
    }
    return outcomes;
}

/* Earlier releases named only the cases that failed or were skipped. */
const namesItsCases = entry => Boolean(entry.by_case) || !entry.cases;
const SILENT = Object.fromEntries(['absent', 'pass', 'clear', 'not-run'].map(s => [s, newOutcome(s)]));

/* How a case fared in a run, also where that run never names it. */
function outcomeIn(run, {test, name}) {
    const entry = test.entries[run.number];
    if (!entry) return SILENT.absent;
    const outcomes = entry.outcomes ??= outcomesOf(entry), whole = outcomes.get(WHOLE);
    if (outcomes.has(name)) return outcomes.get(name);
    if (entry.status === 'skip') return newOutcome('skip', {reason: entry.reason});
    if (UNJUDGED.has(entry.status)) return whole;
    if (name === WHOLE || (name === ENDING && wasNamed(entry, ENDING))) return SILENT.pass;
    const ranWhole = !FAILING.has(whole?.status) && entry.status !== 'timeout' && !run.header.only_case;
    return !namesItsCases(entry) && ranWhole ? SILENT.clear : SILENT['not-run'];
}

const wasNamed = (entry, name) =>
    listOf(entry.by_case).some(group => wordsOf(group?.cases).includes(name));

function eachOutcome(entry, visit) {
    (entry.outcomes ??= outcomesOf(entry)).forEach(visit);
}

/* The cases that any run names. */
function casesOf(test) {
    if (!test.cases) {
        const names = new Set();
        test.entries.forEach(entry => eachOutcome(entry, (_, name) => names.add(name)));
        const wholeMatters = entry => FAILING.has(entry.outcomes.get(WHOLE)?.status) ||
            entry.outcomes.get(WHOLE)?.held.length;
        if (names.size > 1 && !test.entries.some(wholeMatters)) names.delete(WHOLE);
        test.cases = [...names].map(name => ({test, name}));
    }
    return test.cases;
}

const sectionsOfRules = rules => rules.flatMap(rule => rule.sections);

/* The section that the test's cases check most. */
function subjectOf(test) {
    if (!test.subject) {
        const checked = [];
        test.entries.forEach(entry => eachOutcome(entry, outcome =>
            checked.push(...sectionsOfRules(outcome.held).filter(isSubject))));
        test.subject = checked.length ? commonest(checked) : sectionsOfProgram(test.folder, test.name);
    }
    return test.subject;
}

/* Where a case belongs that was skipped, or failed without naming a rule. */
function placesOf(which, runs) {
    const outcomes = runs.map(run => outcomeIn(run, which));
    const checked = outcomes.filter(outcome => outcome.status !== 'skip')
        .flatMap(outcome => sectionsOfRules([...outcome.held, ...outcome.broken])).filter(isSubject);
    const lacking = outcomes.filter(outcome => outcome.status === 'skip')
        .flatMap(outcome => sectionsOfFunctionsIn(outcome.reason));
    const own = [...checked, ...lacking];
    return new Set(own.length && which.name !== WHOLE ? own : [...own, ...subjectOf(which.test)]);
}

function readRecords() {
    const runs = [...document.querySelectorAll('.run')].map((element, number) => {
        const run = {...JSON.parse(element.textContent), number, entries: []};
        run.library = tidied(run.header.library, ['text', 'standard', 'held_to']);
        tidied(run.header, ['started', 'only_case', 'mpitest']);
        return run;
    });
    const tests = new Map();
    for (const line of linesOf('results')) {
        const [number, raw] = JSON.parse(line), entry = tidyEntry(raw);
        const {id, folder, name} = entry;
        entry.test = kept(tests, id, () => ({id, folder, name, entries: []}));
        entry.test.entries[number] = entry;
        runs[number].entries.push(entry);
    }
    for (const run of runs) {
        const twins = runs.filter(other => other.name === run.name);
        run.namesCases = run.entries.every(namesItsCases);
        run.label = twins.length > 1 ? `${run.name} (${twins.indexOf(run) + 1})` : run.name;
    }
    return {runs, tests: [...tests.values()]};
}
