#!/usr/bin/env bats
# The test folders agree with their lists, and the harness's own MPI programs pass.

setup() {
    unset "${!MPITEST_@}" MPIEXEC V VERBOSE
    RUNTESTS=${BUILD_TREE:?}/driver/runtests
    mapfile -t FOLDERS <"${SOURCE_TREE:?}/testlist"
}

programs_of() {
    # shellcheck disable=SC2016 # make expands this
    printf 'print-programs:\n\t@echo programs: $(noinst_PROGRAMS)\n' |
        MAKEFLAGS='' make -s -C "$BUILD_TREE/$1" -f Makefile -f - print-programs |
        sed -n 's/^programs: //p' | tr -s ' ' '\n' | sort -u
}

@test "every program is in its folder's testlist, and the reverse" {
    for folder in "${FOLDERS[@]}"; do
        cd "$BUILD_TREE/$folder"
        diff <(programs_of "$folder") <("$RUNTESTS" --tier all --list | cut -d ' ' -f 1 | sort -u)
    done
}

@test "every source with a main is a program" {
    for folder in "${FOLDERS[@]}"; do
        cd "$SOURCE_TREE/$folder"
        diff <(grep -l '^int main(' ./*.c | sed 's|^\./||; s|\.c$||' | sort) <(programs_of "$folder")
    done
}

@test "the lists and the library files draw no warning" {
    cd "$BUILD_TREE"
    "$RUNTESTS" --check
}

@test "every entry says which process counts it is written for" {
    for folder in "${FOLDERS[@]}"; do
        [ -z "$(sed '/^#/d; /^$/d; / ranks:/d' "$SOURCE_TREE/$folder/testlist")" ]
    done
}

@test "every known defect names a test that exists" {
    cd "$BUILD_TREE"
    sed -n 's/^test = //p' "$SOURCE_TREE"/libraries/*.conf | sort -u | xargs -d '\n' "$RUNTESTS" --tier all --list
}

@test "no known defect says that its own library passes" {
    awk -F ' = ' '
        $1 == "versions" { split($2, versions, " ") }
        $1 == "passes" {
            if ($2 !~ /[0-9]\.[0-9]|known/) bad = bad FILENAME ":" FNR " names no library\n"
            for (i in versions)
                if (index($2 " ", " " versions[i] " ") || index($2, " " versions[i] ","))
                    bad = bad FILENAME ":" FNR " names " versions[i] "\n"
        }
        END { printf "%s", bad; exit bad != "" }' "$SOURCE_TREE"/libraries/*.conf
}

@test "the page of defects is that of libraries/; make defects writes it" {
    MAKEFLAGS='' make -s -C "$BUILD_TREE" defects DEFECTS_PAGE="$BATS_TEST_TMPDIR/page"
    diff "$SOURCE_TREE/docs/defects.md" "$BATS_TEST_TMPDIR/page"
}

@test "the smoke tier has an entry of every folder" {
    cd "$BUILD_TREE"
    diff <(printf '%s\n' "${FOLDERS[@]}") <("$RUNTESTS" --tier smoke --list | cut -d / -f 1 | uniq)
}

@test "the library does what tests written for MPICH rely on" {
    cd "$BUILD_TREE/check/compat"
    "$RUNTESTS" --record "$BATS_TEST_TMPDIR/record"
}

@test "the models give the values that were worked out for them" {
    cd "$BUILD_TREE/check/model"
    "$RUNTESTS" --record "$BATS_TEST_TMPDIR/record"
}

@test "configure takes the launcher that lies beside the wrapper and has its suffix" {
    [ ! -f "$SOURCE_TREE/config.status" ] || skip "the source tree is configured in place"
    cd "$BATS_TEST_TMPDIR"
    for tool in mpicc.vendor mpiexec.vendor mpiexec; do
        printf '#!/bin/sh\nexec %s "$@"\n' "$MPICC" >"$tool"
        chmod +x "$tool"
    done
    "$SOURCE_TREE/configure" --quiet "MPICC=$PWD/mpicc.vendor" | grep -F "$PWD/mpiexec.vendor"
}

# `make calls` shows that the calls are reached; this takes no run.
@test "the tests call every entry point that the library has, and name all others" {
    [ -f "$BUILD_TREE/faults/entry_points.so" ] || skip "this needs Linux"
    export LC_ALL=C
    cd "$BATS_TEST_TMPDIR"
    for folder in "${FOLDERS[@]}"; do
        [ "$folder" != perf ] || continue
        (cd "$BUILD_TREE/$folder" && programs_of "$folder" | xargs nm -u) >>linked
        cat "$SOURCE_TREE/$folder"/*.[ch] >>sources
    done
    env LD_PRELOAD="$BUILD_TREE/faults/entry_points.so" MPITEST_FAULT_LIST=1 true |
        cut -f 1 | sed 's|.*/||' | sort -u >offered
    [ "$(wc -l <offered)" -gt 300 ]
    diff /dev/null <(grep -o 'MPI_[[:alnum:]_]*' linked | sort -u | comm -13 - offered)
    # abi/handles.c pastes the names of the conversions together.
    grep -o '^MPI_[[:alnum:]_]*' "$SOURCE_TREE/util/functions.tsv" |
        grep -vE '_(c2f|f2c|toint|fromint)$' | sort | comm -23 - offered >lacking
    diff /dev/null <(grep -o 'MPI_[[:alnum:]_]*' sources | sort -u | comm -13 - lacking)
}
