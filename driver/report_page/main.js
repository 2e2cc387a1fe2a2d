/* Chooses the view, and handles the keys. */

const records = readRecords(), page = document.getElementById('page');
let matrix;

function showRun(run) {
    refill(page, singleReport(run, records, matrix && showMatrix));
    scrollTo(0, 0);
    if (matrix) page.querySelector('button').focus();
}

function showMatrix() {
    const returning = Boolean(matrix);
    refill(page, matrix ??= matrixReport(records, showRun));
    document.title = records.runs.map(run => run.label).join(', ');
    if (returning) page.querySelector('button').focus();
}

function moveAmongRows(step) {
    const rows = [...page.querySelectorAll('summary')].filter(row =>
        !row.parentNode.parentNode.closest('details:not([open])'));
    const at = rows.indexOf(document.activeElement);
    const next = at >= 0 ? rows[at + step] : rows.find(row =>
        document.activeElement.compareDocumentPosition(row) & Node.DOCUMENT_POSITION_FOLLOWING);
    next?.focus();
}

addEventListener('keydown', event => {
    const search = document.getElementById('search'), {key, target} = event;
    const typing = target.matches?.('input, select'), onRow = target.matches?.('summary');
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === '/' && !typing) search.focus();
    else if ((key === 'j' && !typing) || (key === 'ArrowDown' && (onRow || target === search)))
        moveAmongRows(1);
    else if ((key === 'k' && !typing) || (key === 'ArrowUp' && onRow)) moveAmongRows(-1);
    else return;
    event.preventDefault();
});

if (records.runs.length > 1) showMatrix();
else showRun(records.runs[0]);
