#!/bin/sh
# Prints the parts of the web page as C arrays. Usage: embed.sh SOURCE-TREE
set -eu
export LC_ALL=C
cd "$1"
page=driver/report_page

# array NAME TEXT
array() {
    echo "static const unsigned char $1[] = {"
    printf '%s\n' "$2" | od -An -v -tu1 | sed 's/\([0-9][0-9]*\)/\1,/g'
    echo '};'
}

# Lines of "cites", a test's source and a citation; and of "calls", a folder and an MPI name;
# and of "defines", such a name and a section.
citations() {
    set -- util/model/*.c
    for list in */testlist; do
        for source in "${list%/*}"/*.[ch]; do
            [ ! -f "$source" ] || set -- "$@" "$source"
        done
    done
    awk -F '\t' -v OFS='\t' '
        function once(line) { if (!seen[line]++) print line }
        FILENAME ~ /tsv$/ {
            name = NR == FNR ? $1 : $5
            if (name ~ /^MPI_/) { known[name]; print "defines", name, (NR == FNR ? $4 : $1) }
            next
        }
        /^ *(\/\*|\* )/ { next }
        {
            folder = FILENAME
            sub(/\/[^\/]*$/, "", folder)
            for (rest = $0; match(rest, /"MPI-[0-9]\.[0-9] [0-9][0-9., to]*:|MPI_[A-Za-z0-9_]+/);) {
                word = substr(rest, RSTART, RLENGTH)
                rest = substr(rest, RSTART + RLENGTH)
                if (word ~ /^"/) once("cites" OFS FILENAME OFS substr(word, 2))
                sub(/_c$/, "", word)
                if (word in known) once("calls" OFS folder OFS word)
                # A macro pastes the names of the persistent collectives together.
                if (/\(MPI_[A-Za-z_]+, MPI_I[a-z_]+,/ && (word "_init") in known)
                    once("calls" OFS folder OFS word "_init")
            }
        }' util/functions.tsv $page/sections.tsv "$@"
}

# An assignment stops the script if its command fails; an argument would not.
style=$(cat $page/style.css)
script=$(cd $page && cat standard.js model.js widgets.js entry.js chapters.js single.js matrix.js \
    main.js)
sections=$(sed '/^#/d' $page/sections.tsv)
cited=$(citations)
array page_style "$style"
array page_script "$script"
array standard_sections "$sections"
array suite_citations "$cited"
