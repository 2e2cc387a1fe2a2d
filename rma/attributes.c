/* The predefined attributes of a window describe it, for as long as it lives. Its first error
 * handler is fixed too. */
#include "fixture.h"

static const char rule[] = "MPI-5.0 12.2.6: a window's attributes tell how it was made";
static const char constant_rule[] = "MPI-5.0 12.2.6: a predefined attribute never changes";

typedef struct {
    void *base;
    MPI_Aint size;
    int unit, flavor, model;
} Attributes;

/* Returns whether the attribute is there. */
static bool get(MPI_Win win, int key, void **value)
{
    void *const unset = &key;
    int found = 0;
    *value = unset;
    MTEST_CALL(MPI_Win_get_attr(win, key, value, &found));
    return MTEST_CHECK(found, rule) && MTEST_CHECK(*value != unset, rule);
}

static int get_int(MPI_Win win, int key)
{
    void *value;
    return get(win, key, &value) ? *(int *)value : -1;
}

static Attributes get_all(MPI_Win win)
{
    Attributes a = {.unit = get_int(win, MPI_WIN_DISP_UNIT),
                    .flavor = get_int(win, MPI_WIN_CREATE_FLAVOR),
                    .model = get_int(win, MPI_WIN_MODEL)};
    void *size;
    get(win, MPI_WIN_BASE, &a.base);
    a.size = get(win, MPI_WIN_SIZE, &size) ? *(MPI_Aint *)size : -1;
    return a;
}

static Attributes check_window(const Window *w, const WindowPlan *plan)
{
    const int flavors[] = {[WINDOW_CREATE] = MPI_WIN_FLAVOR_CREATE,
                           [WINDOW_ALLOCATE] = MPI_WIN_FLAVOR_ALLOCATE,
                           [WINDOW_SHARED] = MPI_WIN_FLAVOR_SHARED,
                           [WINDOW_DYNAMIC] = MPI_WIN_FLAVOR_DYNAMIC};
    bool dynamic = plan->kind == WINDOW_DYNAMIC;
    Attributes a = get_all(w->win);
    MTest_Detail("size %zu, unit %d", plan->size, plan->unit);
    MTEST_CHECK_INT(a.flavor, flavors[plan->kind], rule);
    MTEST_CHECK(a.model == MPI_WIN_UNIFIED || a.model == MPI_WIN_SEPARATE, rule);
    MTEST_CHECK_INT(a.unit, dynamic ? 1 : plan->unit, rule);
    /* Odd bases have a test of their own. */
    if (dynamic || (plan->size > 0 && (uintptr_t)w->memory % 16 == 0))
        MTEST_CHECK_PTR(a.base, dynamic ? MPI_BOTTOM : w->memory, rule);
    if (dynamic || plan->kind == WINDOW_CREATE)
        MTEST_CHECK_INT(a.size, dynamic ? 0 : plan->size, rule);
    else if (MTEST_CHECK(a.size >= (MPI_Aint)plan->size, rule) && a.size > (MPI_Aint)plan->size)
        MTEST_ADVISE("MPI-5.0 12.2.2: a library might expose more memory than was asked for",
                     "MPI_WIN_SIZE is %jd", (intmax_t)a.size);
    return a;
}

static void check_unchanged(const Window *w, Attributes before)
{
    Attributes now = get_all(w->win);
    MTEST_CHECK_PTR(now.base, before.base, constant_rule);
    MTEST_CHECK_INT(now.size, before.size, constant_rule);
    MTEST_CHECK_INT(now.unit, before.unit, constant_rule);
    MTEST_CHECK_INT(now.flavor, before.flavor, constant_rule);
    MTEST_CHECK_INT(now.model, before.model, constant_rule);
}

/* The windows live at the same time, and differ in size and unit from each other and by rank. */
static void check_several(WindowPlan plan, const size_t *sizes, int count)
{
    const int units[] = {1, 4, 8, 3, 1000, 70000, 16};
    Window *windows = MTest_Zeroed(count, sizeof *windows);
    Attributes *first = MTest_Zeroed(count, sizeof *first);
    int made = 0;
    for (plan.exact = true; made < count; made++) {
        plan.size = sizes[(made + MTest_Rank()) % count];
        plan.unit = units[(made + 2 * MTest_Rank()) % MTEST_COUNT(units)];
        if (!window_make_planned(&windows[made], &plan))
            break;
        first[made] = check_window(&windows[made], &plan);
    }
    for (int i = 0; i < made; i++) {
        MTest_Detail("window %d, later", i);
        epoch_open(&windows[i], i % 2 ? SYNC_FENCE : SYNC_LOCK_ALL);
        check_unchanged(&windows[i], first[i]);
        epoch_close(&windows[i]);
        check_unchanged(&windows[i], first[i]);
        window_free(&windows[i]);
    }
    free(windows);
    free(first);
}

/* The value is a pointer, which must lead to this window's number after another was asked. */
static void check_pointers(WindowKind kind)
{
    Window w[2];
    void *unit[2], *size[2];
    for (int i = 0; i < 2; i++)
        if (!window_make(&w[i], kind, MPI_COMM_WORLD, 64 << 10 * i, 4 + i))
            return;
    MPI_Aint first_size = get_all(w[0].win).size;
    bool found = true;
    for (int i = 0; i < 2; i++)
        found = found && get(w[i].win, MPI_WIN_DISP_UNIT, &unit[i]) &&
                get(w[i].win, MPI_WIN_SIZE, &size[i]);
    if (found) {
        MTEST_CHECK_INT(*(int *)unit[0], kind == WINDOW_DYNAMIC ? 1 : 4, constant_rule);
        MTEST_CHECK_INT(*(MPI_Aint *)size[0], first_size, constant_rule);
    }
    window_free(&w[0]);
    window_free(&w[1]);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI dictates the type. */
static void ignore_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    (void)code;
}

static void check_first_handler(WindowPlan plan)
{
    const char *handler_rule = "MPI-5.0 12.6.1: a new window has MPI_ERRORS_ARE_FATAL";
    const char *const names[] = {"MPI_ERRORS_ARE_FATAL", "MPI_ERRORS_RETURN", "the user's handler"};
    MPI_Errhandler handlers[] = {MPI_ERRORS_ARE_FATAL, MPI_ERRORS_RETURN, MPI_ERRHANDLER_NULL};
    Window w;
    plan.size = 64;
    MTEST_CALL(MPI_Comm_create_errhandler(ignore_error, &handlers[2]));
    MTEST_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &plan.comm));
    for (size_t i = 0; i < MTEST_COUNT(handlers); i++) {
        MPI_Errhandler found = MPI_ERRHANDLER_NULL;
        MTest_Detail("the communicator has %s", names[i]);
        MTEST_CALL(MPI_Comm_set_errhandler(plan.comm, handlers[i]));
        if (!window_make_planned(&w, &plan))
            break;
        MTEST_CALL(MPI_Win_get_errhandler(w.win, &found));
        if (MTEST_CHECK(found == MPI_ERRORS_ARE_FATAL, handler_rule))
            MTEST_CALL(MPI_Errhandler_free(&found));
        MTEST_CALL(MPI_Comm_get_errhandler(plan.comm, &found));
        MTEST_CHECK(found == handlers[i], "MPI-5.0 9.3.1: a communicator keeps its error handler");
        MTEST_CALL(MPI_Errhandler_free(&found));
        /* Nor may the next window take over this one's. */
        MTEST_CALL(MPI_Win_set_errhandler(w.win, MPI_ERRORS_RETURN));
        window_free(&w);
    }
    MTEST_CALL(MPI_Comm_free(&plan.comm));
    MTEST_CALL(MPI_Errhandler_free(&handlers[2]));
}

int main(int argc, char **argv)
{
    const size_t round_sizes[] = {64, 4096, 320, 1 << 17, 16, 4112}, with_zero[] = {0, 128, 0};
    const size_t odd_sizes[] = {1, 7, 100, 4099};
    const WindowCheck checks[] = {{"pointers stay good", check_pointers}};
    MTest_Init(&argc, &argv);
    for (int form = 0; form < WINDOW_CONSTRUCTORS; form++) {
        WindowPlan plan = window_constructor_plan(form);
        if (MTest_Case("%s, round sizes", window_constructor_name(form)))
            check_several(plan, round_sizes, MTEST_COUNT(round_sizes));
        if (MTest_Case("%s, odd sizes", window_constructor_name(form)))
            check_several(plan, odd_sizes, MTEST_COUNT(odd_sizes));
        if (MTest_Case("%s, size 0", window_constructor_name(form)))
            check_several(plan, with_zero, MTEST_COUNT(with_zero));
        if (MTest_Case("%s, first error handler", window_constructor_name(form)))
            check_first_handler(plan);
    }
    window_run_checks(checks, MTEST_COUNT(checks));
    return MTest_Done();
}
