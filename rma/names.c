/* A window's name is a local copy of the last string set. */
#include "fixture.h"

static const char rule[] = "MPI-5.0 7.8: a window's name is the one last set, with its length";

/* Checks what holds for any name: a terminator at the length returned, and no write past the end.
 */
static void get_name(MPI_Win win, char name[MPI_MAX_OBJECT_NAME])
{
    char *buffer = MTest_Buffer(MPI_MAX_OBJECT_NAME, 0);
    int length = -1;
    MTEST_CALL(MPI_Win_get_name(win, buffer, &length));
    if (MTEST_CHECK_RANGE(length, 0, MPI_MAX_OBJECT_NAME - 1, rule))
        MTEST_CHECK_INT(strnlen(buffer, MPI_MAX_OBJECT_NAME), length, rule);
    snprintf(name, MPI_MAX_OBJECT_NAME, "%.*s", MPI_MAX_OBJECT_NAME - 1, buffer);
    MTEST_FREE_BUFFER(buffer, rule);
}

static void check_name(MPI_Win win, const char *expected)
{
    char name[MPI_MAX_OBJECT_NAME];
    get_name(win, name);
    MTEST_CHECK_STR(name, expected, rule);
}

static void check_replacing(const Window *w)
{
    const char *const names[] = {
        "first",       "a much longer second name", "x", "  leading blanks", "", "MiXed %s\tcase",
        "MPI_WIN_NULL"};
    for (size_t i = 0; i < MTEST_COUNT(names); i++) {
        char *copy = MTest_Zeroed(strlen(names[i]) + 1, 1);
        MTEST_CALL(MPI_Win_set_name(w->win, memcpy(copy, names[i], strlen(names[i]))));
        memset(copy, '#', strlen(names[i]));
        check_name(w->win, names[i]);
        free(copy);
        check_name(w->win, names[i]);
    }
}

static void check_lengths(const Window *w)
{
    char name[2 * MPI_MAX_OBJECT_NAME + 1];
    MTEST_CHECK(MPI_MAX_OBJECT_NAME >= 64, "MPI-5.0 7.8: MPI_MAX_OBJECT_NAME is at least 64");
    for (int length = 1; length < (int)sizeof name; length++) {
        for (int i = 0; i < length; i++)
            name[i] = (char)('a' + (i + length) % 26);
        name[length] = '\0';
        MTest_Detail("length %d", length);
        MTEST_CALL(MPI_Win_set_name(w->win, name));
        name[MPI_MAX_OBJECT_NAME - 1] = '\0';
        check_name(w->win, name);
    }
}

/* The ranks take turns, so a call that waited for the others would hang. */
static void check_local(const Window *w)
{
    char own[MPI_MAX_OBJECT_NAME], comm_name[MPI_MAX_OBJECT_NAME];
    int length;
    Window other;
    if (!window_make(&other, w->kind, w->comm, 8, 1))
        return;
    snprintf(own, sizeof own, "on rank %d", w->rank);
    if (w->rank > 0)
        await(w, w->rank - 1);
    MTEST_CALL(MPI_Win_set_name(w->win, own));
    MTEST_CALL(MPI_Win_set_name(other.win, "another window"));
    if (w->rank + 1 < w->ranks)
        notify(w, w->rank + 1);
    epoch_open(&other, SYNC_FENCE);
    epoch_close(&other);
    check_name(other.win, "another window");
    window_free(&other);
    check_name(w->win, own);
    MTEST_CALL(MPI_Comm_get_name(w->comm, comm_name, &length));
    MTEST_CHECK_STR(comm_name, "MPI_COMM_WORLD", rule);
}

/* The standard spells these two rules out for communicators only. */
static void check_like_communicators(const Window *w)
{
    char name[MPI_MAX_OBJECT_NAME];
    get_name(w->win, name);
    if (*name)
        MTEST_ADVISE("MPI-5.0 7.8: a communicator that was not named has the empty name",
                     "a new window is named \"%s\"", name);
    MTEST_CALL(MPI_Win_set_name(w->win, "blanks  "));
    get_name(w->win, name);
    if (strcmp(name, "blanks  ") != 0)
        MTEST_CHECK_STR(name, "blanks", rule);
}

static void check_not_inherited(const Window *w)
{
    char name[MPI_MAX_OBJECT_NAME];
    Window old, fresh;
    if (!window_make(&old, w->kind, w->comm, 8, 1))
        return;
    MTEST_CALL(MPI_Win_set_name(old.win, "left over"));
    window_free(&old);
    if (!window_make(&fresh, w->kind, w->comm, 8, 1))
        return;
    get_name(fresh.win, name);
    MTEST_CHECK(strcmp(name, "left over") != 0, rule);
    window_free(&fresh);
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        void (*run)(const Window *);
    } checks[] = {{"replacing", check_replacing},
                  {"every length", check_lengths},
                  {"local to rank and window", check_local},
                  {"no name, trailing blanks", check_like_communicators},
                  {"not taken from a freed window", check_not_inherited}};
    MTest_Init(&argc, &argv);
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++) {
        for (size_t i = 0; i < MTEST_COUNT(checks); i++) {
            Window w;
            if (MTest_Case("%s, %s", window_kind_name(kind), checks[i].name) &&
                window_make(&w, kind, MPI_COMM_WORLD, 8, 1)) {
                checks[i].run(&w);
                window_free(&w);
            }
        }
    }
    if (MTest_Case("MPI_WIN_NULL")) {
        if (MTest_Claims(4, 1))
            check_name(MPI_WIN_NULL, "MPI_WIN_NULL");
        else
            MTest_Skip("the null window has a name since MPI 4.1");
    }
    return MTest_Done();
}
