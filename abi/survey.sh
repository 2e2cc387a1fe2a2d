#!/bin/sh
# Finds out which of the standard's functions, constants and types a program can use, and prints
# the tables of survey.h as C. Whatever mpi.h lacks, the tables compile. No MPI program is run.
#
#   survey.sh FUNCTIONS.tsv CONSTANTS.tsv TYPES.tsv 'COMPILER AND FLAGS' 'LIBRARIES'
set -eu
functions=$1 constants=$2 types=$3 compiler=$4 libraries=$5
work=survey.$$.d
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
mkdir "$work"

# Warnings must not fail a probe, and the optimizer must not drop or fold one.
compile() {
    eval "$compiler -w -O0 $*" >"$work/log" 2>&1
}

give_up() {
    cat "$work/log" >&2
    echo "survey.sh: cannot build a program that only includes mpi.h" >&2
    exit 1
}

# One row for each name: kind, name, edition, who must have it, type or definition, ABI value.
awk -F '\t' -v OFS='\t' -v functions="$functions" -v constants="$constants" '
    function twins(name, edition) {
        need = "always"
        if (name ~ /_(c2f|f2c)$/ || $4 == "16.1") need = "native"
        if (name ~ /f08/) need = "fortran"
        print "function", name, edition, need
        print "function", "P" name, edition, need
    }
    /^#/ { next }
    FILENAME == functions {
        twins($1, $2)
        # MPI 4.0 forgot one large-count form, which came as an erratum.
        if ($3 == "yes") twins($1 "_c", $1 == "MPI_Status_set_elements" ? "4.1" : $2 < 4 ? "4.0" : $2)
        next
    }
    { print FILENAME == constants ? "constant" : "type", $0 }
' "$functions" "$constants" "$types" >"$work/names"

# One run of the preprocessor settles the many names that mpi.h does not mention at all.
awk -F '\t' 'BEGIN { print "#include <mpi.h>" } { print "#ifdef " $2 "\nmacro_" $2 "\n#endif" }' \
    "$work/names" >"$work/words.c"
compile "-E $work/words.c" || give_up
tr -cs 'A-Za-z0-9_' '\n' <"$work/log" | sort -u >"$work/words"

# One row for each question: name, property, and a statement that builds if the name has it.
awk -F '\t' -v OFS='\t' '
    NR == FNR { word[$0]; next }
    !($2 in word) && !(("macro_" $2) in word) { next }
    $1 == "function" && $2 in word { print $2, "USABLE", "sink = (intptr_t)" $2 ";" }
    $1 == "type" { print $2, "USABLE", "sink = sizeof(" $2 " *);" }
    $1 == "type" && $5 != "-" { print $2, "COMPARABLE", "{ typedef " $5 "; }" }
    $1 == "constant" { print $2, "USABLE", "sink = (intptr_t)(" $2 ");" }
    $1 == "constant" && $5 != "-" {
        print $2, "COMPARABLE", "sink = _Generic((" $2 "), " $5 ": 1, default: 0);"
        if ($5 == "int" || $5 == "MPI_Offset") print $2, "FIXED", "switch (sink) { case " $2 ":; }"
        else print $2, "FIXED", "{ static " $5 " const fixed = " $2 "; sink = !fixed; }"
    }
' "$work/words" "$work/names" >"$work/all"

builds() {
    {
        printf '#include <%s.h>\n' stddef stdint mpi
        echo 'volatile intptr_t sink; int main(void) {'
        cut -f 3 "$1"
        echo 'return 0; }'
    } >"$work/probe.c"
    compile "-o $work/probe $work/probe.c $libraries"
}

# Adds the questions in a file that build to `good`. A set that fails is split: into the names that
# the compiler complains of and the others, or failing that into halves.
sift() {
    if builds "$1"; then
        cat "$1" >>"$work/good"
    elif [ "$(wc -l <"$1")" -gt 1 ]; then
        { echo failed && cat "$work/log"; } | tr -cs 'A-Za-z0-9_' '\n' | awk -F '\t' -v set="$1" '
            NR == FNR { blamed[$0]; next }
            { row[++count] = $0; suspects += suspect[count] = $1 in blamed }
            END {
                for (i = 1; i <= count; i++)
                    print row[i] >(set (suspects % count ? suspect[i] : i > count / 2))
            }' - "$1"
        sift "${1}0"
        sift "${1}1"
    fi
}

: >"$work/good"
builds "$work/good" || give_up
sift "$work/all"

awk -F '\t' -v words="$work/words" -v good="$work/good" '
    FILENAME == words { word[$0]; next }
    FILENAME == good { has[$1] = has[$1] " | " $2; next }
    {
        name = $2; split($3, edition, "."); need = toupper($4); sub(/,/, " | ", need)
        found = (name in word ? "DECLARED" : "0") (("macro_" name) in word ? " | MACRO" : "") has[name]
        type = $5 == "-" ? "" : $5; matches = 0
        if (found ~ /USABLE/ && found ~ /COMPARABLE/ && $1 == "constant")
            matches = "_Generic((" name "), " type ": 1, default: 0)"
        if (found ~ /USABLE/ && found ~ /COMPARABLE/ && $1 == "type") {
            definition = type; sub(/T$/, "*", definition); sub(/T\(/, "(*)(", definition)
            matches = "_Generic((" name " *)0, " definition ": 1, default: 0)"
        }
        if (found ~ /USABLE/ && $1 == "constant")
            values = values "    (next++)->value = (intptr_t)(" name ");\n"
        else if ($1 == "constant")
            values = values "    next++;\n"
        rows[$1] = rows[$1] sprintf("    {\"%s\", %d, %d, %s, %s, \"%s\", %s, %s, 0},\n", name,
            edition[1], edition[2], need, found, type, matches, $6 ~ /[0-9]/ ? $6 : "NO_VALUE")
    }
    END {
        print "/* Made by survey.sh. */\n#include \"survey.h\""
        print "#pragma GCC diagnostic ignored \"-Wdeprecated-declarations\""
        print "#pragma GCC diagnostic ignored \"-Wpedantic\""
        split("function constant type", kinds, " ")
        for (i = 1; i <= 3; i++)
            print "Name surveyed_" kinds[i] "s[] = {\n" rows[kinds[i]] "    {0}};"
        print "void read_constants(void)\n{\n    Name *next = surveyed_constants;\n" values "}"
    }
' "$work/words" "$work/good" "$work/names"
