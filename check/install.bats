#!/usr/bin/env bats
# The installation, staged with DESTDIR and made read-only.

load driver/helpers

variable() {
    # shellcheck disable=SC2016 # make expands it
    printf 'print:\n\t@echo $(%s)\n' "$1" | MAKEFLAGS='' make -s -C "$BUILD_TREE" -f Makefile -f - print
}

setup_file() {
    export STAGE=$BATS_FILE_TMPDIR/stage
    MAKEFLAGS='' make -s -C "$BUILD_TREE" install DESTDIR="$STAGE" >"$BATS_FILE_TMPDIR/log" 2>&1 ||
        { cat "$BATS_FILE_TMPDIR/log" && false; }
    chmod -R a-w "$STAGE"
    INSTALLED=$STAGE$(variable bindir)/runtests
    export INSTALLED
}

teardown_file() {
    chmod -R u+w "$STAGE"
}

@test "without a testlist it runs the installed suite, and writes only where it was started" {
    : >"$NOTES/before"
    exits 0 "$INSTALLED" attr/delete group/accessors --mpiexec "$MPIEXEC_REAL" --verbose
    is "$(header .library.found_by)" probe
    has "$(field .command)" "$STAGE"
    lacks "$OUT" "$BUILD_TREE/attr" " make "
    is "$(find "$STAGE" -newer "$NOTES/before")" ""
    diff <("$INSTALLED" --tier all --list) <(cd "$BUILD_TREE" && "$RUNTESTS" --tier all --list)
}

@test "a private test builds with mpicc and pkg-config, and runs from its own list" {
    need pkg-config
    local flags
    awk '/^```/ { inside = /^```c/; next } inside' "$SOURCE_TREE/docs/writing-a-test.md" >found.c
    read -ra flags < <(PKG_CONFIG_SYSROOT_DIR=$STAGE PKG_CONFIG_PATH=$STAGE$(variable libdir)/pkgconfig \
        pkg-config --cflags --libs mpitest)
    # shellcheck disable=SC2086 # lists of words
    $MPICC $CFLAGS $LDFLAGS found.c "${flags[@]}" -o found
    for header in "$STAGE$(variable includedir)"/mpitest/{,*/}mtest_*.h; do
        printf '#include <mpitest.h>\n#include "%s"\n' "$header"
    done | $MPICC "${flags[0]}" -fsyntax-only -x c -
    list 'found 2 ranks:1+'
    LD_LIBRARY_PATH=$STAGE$(variable libdir) exits 0 "$INSTALLED" --mpiexec "$MPIEXEC_REAL"
    verdicts pass
}

@test "checktests is installed too" {
    exits 0 "${INSTALLED%/*}/checktests" --help
    has "$OUT" checktests
}

@test "the man page has the options of --help; make man-page writes them" {
    MAKEFLAGS='' make -s -C "$BUILD_TREE/packaging" man-page MAN_PAGE="$PWD/page"
    diff page "$STAGE$(variable mandir)/man1/runtests.1"
}

@test "completion offers commands, options, values, folders and programs" {
    # shellcheck source=/dev/null
    source "$STAGE$(variable datadir)/bash-completion/completions/runtests"
    offers() {
        COMP_WORDS=(runtests "${@:2}") COMP_CWORD=$(($# - 1)) COMPREPLY=()
        _runtests "$INSTALLED" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        is "${COMPREPLY[*]}" "$1"
    }
    offers "coll comm compare" co
    offers "--pristine" --pri
    offers smoke --tier s
    offers group/life_cycle --pristine group/l
    offers "" --record co
}

@test "uninstall leaves no file" {
    cp -RP "$STAGE" copy
    chmod -R u+w copy
    MAKEFLAGS='' make -s -C "$BUILD_TREE" uninstall DESTDIR="$PWD/copy" >/dev/null
    is "$(find copy ! -type d)" ""
}
