/* Parts of the page. Strings only ever become text nodes, never markup. */

/* Control characters and those that reorder text are shown by number. */
const visible = text => text.replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    c => `\\${c < '\u0100' ? 'x' : 'u'}${c.charCodeAt(0).toString(16).padStart(2, '0')}`);

function fill(element, ...children) {
    for (const child of children.flat(Infinity))
        if (child) element.append(child instanceof Node ? child : visible(String(child)));
    return element;
}

/* h('p.note', 'text', child). Children that are false, 0 or empty are left out. */
function h(selector, ...children) {
    const [tag, ...classes] = selector.split('.');
    const element = document.createElement(tag || 'div');
    if (classes.length) element.className = classes.join(' ');
    return fill(element, children);
}

function set(element, attributes) {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
}

function refill(element, ...children) {
    element.replaceChildren();
    return fill(element, children);
}

const button = (selector, label, onclick) =>
    Object.assign(h(`button${selector}`, label), {type: 'button', onclick});
const figure = count => count.toLocaleString('en');
const counted = (count, one, many = `${one}s`) => `${figure(count)} ${count === 1 ? one : many}`;
const forReaders = text => h('span.unseen', text);

/* Tone, sign and words. Each state has all three, so that none rests on colour. */
const STATES = new Map(Object.entries({
    'fail': ['bad', '✗', 'fail'],
    'crash': ['bad', '✗', 'crash'],
    'timeout': ['bad', '✗', 'timeout'],
    'flaky': ['bad', '~', 'flaky'],
    'build-error': ['bad', '!', 'build error'],
    'launch-error': ['bad', '!', 'launch error'],
    'known': ['known', '✗', 'known'],
    'unexpected-pass': ['warn', '✓', 'unexpected pass'],
    'advised': ['warn', '△', 'advisory'],
    'not-run': ['idle', '○', 'not run'],
    'skip': ['idle', '–', 'skipped'],
    'pass': ['good', '✓', 'pass'],
    'partial': ['soft', '✓', 'pass, with gaps'],
    'indirect': ['idle', '◇', 'indirect'],
    'silent': ['idle', '?', 'no result'],
    'untested': ['none', '∅', 'not tested'],
    'prose': ['void', '', 'nothing to test'],
    'absent': ['void', '○', 'not run'],
    'clear': ['soft', '◇', 'no failure'],
    'unchecked': ['void', '○', 'not checked'],
    'elsewhere': ['void', '↗', 'fails elsewhere'],
}));
const stateOf = status => STATES.get(status) ?? ['idle', '?', status];
const sign = text => set(h('span.sign', text), {'aria-hidden': true});

function badge(status) {
    const [tone, mark, words] = stateOf(status);
    return h(`span.badge.${tone}`, sign(mark), words);
}

/* A row whose body is made when it first opens. Without a body it is a plain line. */
function fold(selector, line, makeBody, open) {
    if (!makeBody) return h(`${selector}.fold`, h('.line', line));
    const element = h(`details${selector}.fold`, h('summary.line', line));
    const grow = () => element.children.length > 1 || fill(element, h('.body', makeBody()));
    element.firstChild.addEventListener('click', grow);
    element.addEventListener('toggle', grow);
    if (open) {
        grow();
        element.open = true;
    }
    return element;
}

/* Draws a few items and more on demand, so that a long list costs nothing. */
function paged(items, draw, first = 50, step = 200) {
    const list = h('.list');
    let shown = 0;
    function extend(count) {
        const rows = items.slice(shown, shown += count).map(item => draw(item));
        const left = items.length - shown;
        const more = left > 0 && button('.more',
            left > step ? `Show ${step} more of ${figure(left)}` : `Show ${figure(left)} more`, () => {
                more.remove();
                extend(step)[0].querySelector('summary')?.focus();
            });
        fill(list, rows, more);
        return rows;
    }
    extend(first);
    return list;
}

/* One of several buttons is pressed. A choice is [value, label, count]. */
function chooser(name, choices, chosen, onchange) {
    const buttons = choices.map(([value, label, count]) => set(
        button('.chip', [label, count !== undefined && h('span.count', figure(count))], event => {
            for (const other of buttons)
                other.setAttribute('aria-pressed', other === event.currentTarget);
            onchange(value);
        }), {'aria-pressed': value === chosen, 'data-value': value}));
    return set(h('.chips', buttons), {role: 'group', 'aria-label': name});
}

function facts(pairs) {
    return h('dl.facts', pairs.filter(([, value]) => value)
        .map(([name, value]) => [h('dt', name), h('dd', value)]));
}

function tiles(items) {
    return h('ul.tiles', items.map(([count, label, tone]) =>
        h(`li.${count && tone || 'plain'}`, h('b', figure(count)), ' ', h('span', label))));
}

function part(id, title, ...children) {
    return set(h('section', h('h2', title), children), {id});
}

const nothing = text => set(h('p.empty', text), {role: 'status'});

/* Links to the parts, the search and the choice of folder. `onchange` gets a filter. */
function toolbar(links, tests, onchange) {
    const search = set(h('input'), {type: 'search', id: 'search', 'aria-label': 'Search',
        placeholder: 'Search  ( / )', autocomplete: 'off', spellcheck: false});
    const folders = [...new Set(tests.map(test => test.folder))];
    const select = set(h('select', h('option', 'All folders'), folders.map(name => h('option', name))),
        {id: 'folder', 'aria-label': 'Folder'});
    let timer;
    function apply() {
        timer = clearTimeout(timer);
        const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
        const folder = folders[select.selectedIndex - 1];
        onchange({
            searching: words.length > 0,
            inFolder: test => folder === undefined || test.folder === folder,
            matches: (...texts) => words.every(word => texts.some(text => text.includes(word))),
        });
    }
    search.oninput = () => {
        clearTimeout(timer);
        timer = setTimeout(apply, 80);
    };
    /* A late redraw would take away the row that the key moves to. */
    search.onkeydown = ({key}) => {
        if (timer && ['ArrowDown', 'Tab', 'Enter'].includes(key)) apply();
    };
    select.onchange = apply;
    apply();
    return h('nav.toolbar', h('.links', links.map(([id, label]) =>
        set(h('a', label), {href: `#${id}`}))), h('.finders', search, select));
}
