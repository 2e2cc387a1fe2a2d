# Writes docs/defects.md from the .conf files of this folder: make defects
# Sections that say the same under "what" are one defect.

function escaped(text) {
    gsub(/[\\|*<>`[]/, "\\\\&", text)
    return text
}

function add_once(list, item) {
    return index(", " list ", ", ", " item ", ") ? list : list (list == "" ? "" : ", ") item
}

function end_section(    count, version, i) {
    if (what == "")
        return
    if (!(what in number)) {
        number[what] = ++defects
        whats[defects] = what
        rules[defects] = rule
        tests[defects] = test
    }
    count = split(versions, version, /[ ,]+/)
    for (i = 1; i <= count; i++)
        seen[number[what]] = add_once(seen[number[what]], stem " " version[i])
    what = test = ""
}

function with_names(text,    stem) {
    for (stem in names)
        gsub(stem, names[stem], text)
    return text
}

BEGIN { FS = " = " }
FNR == 1 || /^\[/ { end_section() }
FNR == 1 { stem = FILENAME; sub(/.*\//, "", stem); sub(/\..*/, "", stem) }
{ value = substr($0, length($1) + 4) }
$1 == "name" { names[stem] = value }
$1 == "versions" { versions = value }
$1 == "test" && test == "" { test = value }
$1 == "rule" { rule = value }
$1 == "what" { what = value }

END {
    end_section()
    for (i = 1; i <= defects; i++) {
        folder = tests[i]
        sub(/\/.*/, "", folder)
        rows[folder] = rows[folder] sprintf("| %s | %s | %s | `%s` |\n", escaped(whats[i]),
            with_names(seen[i]), escaped(rules[i]), tests[i])
        count = split(with_names(seen[i]), library, ", ")
        for (j = 1; j <= count; j++)
            totals[library[j]]++
    }
    print "# Defects that the suite finds\n"
    print "`make defects` writes this page from [`libraries/`](../libraries), which also names the cases and"
    print "the libraries that pass them. Each defect is model-labelled, and not confirmed by the library's"
    print "maintainers. `runtests repro` makes [a report](repro.md) of one.\n"
    printf "There are %d, of which several libraries share some. One cause may show as several of them.\n\n| Library | Defects |\n|---|---|\n", defects
    fflush()
    for (name in totals)
        printf "| %s | %d |\n", name, totals[name] | "LC_ALL=C sort"
    close("LC_ALL=C sort")
    while ((getline folder <folders) > 0)
        if (folder in rows)
            printf "\n## `%s`\n\n| Defect | Seen in | Rule | Test |\n|---|---|---|---|\n%s", folder, rows[folder]
}
