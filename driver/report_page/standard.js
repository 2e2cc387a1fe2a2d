/* The standard's sections, and where a rule, a function or a test belongs among them. */
'use strict';

function linesOf(id) {
    return document.getElementById(id).textContent.split('\n').filter(Boolean);
}

/* The value under a key of a Map, made on first use. */
function kept(map, key, make) {
    let value = map.get(key);
    if (value === undefined) map.set(key, value = make(key));
    return value;
}

function commonest(items) {
    const counts = new Map();
    for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
    return [...counts].sort((a, b) => b[1] - a[1]).slice(0, 1).map(([item]) => item);
}

const parentNumber = number => number.replace(/\.?\d*$/, '');

function newSection(number, title, parent, more) {
    const section = {number, title, children: [], citedIn: new Set(), calledIn: new Set(), ...more};
    section.lineage = [section, ...parent?.lineage ?? []];
    parent?.children.push(section);
    return section;
}

const standard = newSection('', 'MPI 5.0');
const sections = [];
const numbering = new Map(['5.0', '4.1', '3.1'].map(edition => [edition, new Map()]));
numbering.set('4.0', numbering.get('4.1'));

for (const line of linesOf('sections')) {
    const [number, in41, in31, title, kind] = line.split('\t');
    const parent = numbering.get('5.0').get(parentNumber(number)) ?? standard;
    const section = newSection(number, title, parent, {kind, since: in31 ? 0 : in41 ? 4 : 5});
    sections.push(section);
    numbering.get('5.0').set(number, section);
    numbering.get('4.1').set(in41, section);
    numbering.get('3.1').set(in31, section);
}
const elsewhere = newSection('', 'Annexes, and tests that cite no section', standard);

function findSection(edition, number) {
    for (; number; number = parentNumber(number))
        if (numbering.get(edition)?.has(number)) return numbering.get(edition).get(number);
    return elsewhere;
}

/* "MPI-5.0 3.9, 7.7.2 to 7.7.4: ..." */
function citedSections(text) {
    const [, edition, numbers] = /^MPI-(\d\.\d) (\d+(?:\.\d+)*(?:(?:, | to )\d+(?:\.\d+)*)*)/
        .exec(text) ?? [];
    if (!edition) return [elsewhere];
    return [...new Set(numbers.split(', ').flatMap(range => {
        const [first, last = first] = range.split(' to ').map(n => findSection(edition, n));
        const between = sections.slice(sections.indexOf(first), sections.indexOf(last));
        return first === elsewhere || last === elsewhere ? [first] : [first, ...between, last];
    }))];
}

const ruleByText = new Map();
const ruleOf = text => kept(ruleByText, text, () => ({text, sections: citedSections(text)}));

const sectionsOfName = new Map(), citedByPath = new Map();
for (const line of linesOf('citations')) {
    const [verb, subject, object] = line.split('\t');
    const folder = subject.replace(/\/[^/]*$/, '');
    if (verb === 'defines') kept(sectionsOfName, subject, () => []).push(findSection('5.0', object));
    if (verb === 'calls') for (const {calledIn} of sectionsOfName.get(object)) calledIn.add(subject);
    if (verb !== 'cites') continue;
    for (const section of citedSections(object)) {
        section.citedIn.add(folder);
        for (const path of [subject, folder]) kept(citedByPath, path, () => []).push(section);
    }
}

function sectionsOfFunctionsIn(text) {
    return (text.match(/MPI_\w+/g) ?? []).slice(0, 1)
        .flatMap(name => sectionsOfName.get(name.replace(/_c$/, ''))?.[0] ?? []);
}

const chapterOf = section => section.lineage.at(-2);
/* Nearly every test checks a convention of chapter 2 on the side. */
const isSubject = section => chapterOf(section).number !== '2';

/* For a test that named no rule in the run: what its source cites, or its folder's chapter. */
function sectionsOfProgram(folder, name) {
    const own = (citedByPath.get(`${folder}/${name}.c`) ?? []).filter(isSubject);
    const chapter = commonest((citedByPath.get(folder) ?? []).filter(isSubject).map(chapterOf));
    return own.length ? own : chapter.length ? chapter : [elsewhere];
}
