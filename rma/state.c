/* What can be asked of a window changes only through the call that sets it. */
#include "state.h"

static const char fixed_rule[] = "MPI-5.0 12.2.6: a window's attributes tell how it was made";
static const char handler_rule[] = "MPI-5.0 9.3.2: a window has the error handler last set on it";

enum { ASIDE_TAG = 31000 };

static struct {
    int handler, code;
    MPI_Win win;
} raised;

static void note_error(int handler, const MPI_Win *win, const int *code)
{
    raised.handler += handler;
    raised.win = *win;
    raised.code = *code;
}

static void first_handler(MPI_Win *win, int *code, ...)
{
    note_error(1, win, code);
}

static void second_handler(MPI_Win *win, int *code, ...)
{
    note_error(2, win, code);
}

const char *aside_name(Aside aside)
{
    static const char *const names[ASIDES] = {"set the name",          "set or delete an attribute",
                                              "set the error handler", "use some other memory",
                                              "set an unknown hint",   "exchange messages"};
    return names[aside];
}

/* Null if there is none. */
static void *attribute(const Window *w, int key)
{
    void *value = NULL;
    int found = 0;
    MTEST_CALL(MPI_Win_get_attr(w->win, key, &value, &found));
    return found ? value : NULL;
}

static int int_attribute(const Window *w, int key)
{
    const int *value = attribute(w, key);
    return value ? *value : -1;
}

static int next_of(const Window *w)
{
    return (w->rank + 1) % w->ranks;
}

static struct Fixed ask_fixed(const Window *w)
{
    const MPI_Aint *size = attribute(w, MPI_WIN_SIZE);
    struct Fixed fixed = {.size = size ? *size : -1};
    MPI_Info info;
    int found;
    fixed.base = attribute(w, MPI_WIN_BASE);
    fixed.unit = int_attribute(w, MPI_WIN_DISP_UNIT);
    fixed.flavor = int_attribute(w, MPI_WIN_CREATE_FLAVOR);
    fixed.model = int_attribute(w, MPI_WIN_MODEL);
    if (w->kind == WINDOW_SHARED) {
        MTEST_CALL(MPI_Win_shared_query(w->win, w->rank, &fixed.segment_size, &fixed.segment_unit,
                                        &fixed.segment));
        MTEST_CHECK_PTR(fixed.segment, w->memory, fixed_rule);
        MTEST_CALL(MPI_Win_shared_query(w->win, next_of(w), &fixed.segment_size,
                                        &fixed.segment_unit, &fixed.segment));
    }
    MTEST_CALL(MPI_Win_get_info(w->win, &info));
    MTEST_CALL(MPI_Info_get(info, "accumulate_ordering", sizeof fixed.ordering - 1, fixed.ordering,
                            &found));
    MTEST_CALL(MPI_Info_free(&info));
    return fixed;
}

void state_begin(WindowState *state, const Window *w)
{
    static int windows;
    int length;
    *state = (WindowState){.w = w, .serial = ++windows, .fixed = ask_fixed(w)};
    if (w->kind != WINDOW_DYNAMIC)
        MTEST_CHECK_INT(state->fixed.unit, w->parts[w->rank].unit, fixed_rule);
    if (w->kind == WINDOW_SHARED)
        MTEST_CHECK_INT(state->fixed.segment_unit, w->parts[next_of(w)].unit, fixed_rule);
    MTEST_CALL(MPI_Win_get_name(w->win, state->name, &length));
    MTEST_CALL(MPI_Win_create_keyval(MPI_WIN_DUP_FN, MPI_WIN_NULL_DELETE_FN, &state->key, NULL));
}

void state_end(WindowState *state)
{
    state_check(state);
    MTEST_CALL(MPI_Win_free_keyval(&state->key));
}

static void change_attribute(WindowState *state)
{
    if (state->attribute && state->changes % 3 == 0) {
        state->attribute = NULL;
        MTEST_CALL(MPI_Win_delete_attr(state->w->win, state->key));
    } else {
        state->attribute = &state->name[state->changes % MPI_MAX_OBJECT_NAME];
        MTEST_CALL(MPI_Win_set_attr(state->w->win, state->key, state->attribute));
    }
}

/* The window keeps a handler whose handle is freed. */
static void change_handler(WindowState *state)
{
    MPI_Errhandler handler = MPI_ERRORS_ARE_FATAL;
    state->handler = (state->handler + 1 + state->changes % 2) % 3;
    if (state->handler)
        MTEST_CALL(MPI_Win_create_errhandler(state->handler == 1 ? first_handler : second_handler,
                                             &handler));
    MTEST_CALL(MPI_Win_set_errhandler(state->w->win, handler));
    if (state->handler)
        MTEST_CALL(MPI_Errhandler_free(&handler));
}

static void use_other_memory(const Window *w)
{
    enum { SIZE = 256 };
    void *memory = NULL;
    MTEST_CALL(MPI_Alloc_mem(SIZE, MPI_INFO_NULL, &memory));
    MTest_Poison(memory, SIZE);
    if (w->kind == WINDOW_DYNAMIC) {
        MTEST_CALL(MPI_Win_attach(w->win, memory, SIZE));
        MTEST_CALL(MPI_Win_detach(w->win, memory));
    }
    MTEST_CALL(MPI_Free_mem(memory));
}

static void set_unknown_hint(const Window *w)
{
    MPI_Info info;
    MTEST_CALL(MPI_Info_create(&info));
    MTEST_CALL(MPI_Info_set(info, "mpitest_unknown", "true"));
    MTEST_CALL(MPI_Win_set_info(w->win, info));
    MTEST_CALL(MPI_Info_free(&info));
}

static void exchange_messages(const Window *w)
{
    const char *rule = "MPI-5.0 12.5.2: a window's traffic is hidden from its communicator";
    int previous = (w->rank + w->ranks - 1) % w->ranks, received = -1, highest = -1;
    MTEST_CALL(MPI_Sendrecv(&w->rank, 1, MPI_INT, next_of(w), ASIDE_TAG, &received, 1, MPI_INT,
                            previous, MPI_ANY_TAG, w->comm, MPI_STATUS_IGNORE));
    MTEST_CALL(MPI_Allreduce(&w->rank, &highest, 1, MPI_INT, MPI_MAX, w->comm));
    MTEST_CHECK_INT(received, previous, rule);
    MTEST_CHECK_INT(highest, w->ranks - 1, rule);
}

void state_change(WindowState *state, Aside aside)
{
    const Window *w = state->w;
    state->changes++;
    switch (aside) {
    case ASIDE_NAME:
        snprintf(state->name, sizeof state->name, "window %d on %d, %0*d", state->serial, w->rank,
                 state->changes * 7 % 20, state->changes);
        MTEST_CALL(MPI_Win_set_name(w->win, state->name));
        break;
    case ASIDE_ATTRIBUTE:
        change_attribute(state);
        break;
    case ASIDE_HANDLER:
        change_handler(state);
        break;
    case ASIDE_MEMORY:
        use_other_memory(w);
        break;
    case ASIDE_HINTS:
        set_unknown_hint(w);
        break;
    default:
        exchange_messages(w);
    }
}

static void check_fixed(const WindowState *state)
{
    const struct Fixed now = ask_fixed(state->w), *first = &state->fixed;
    MTEST_CHECK_PTR(now.base, first->base, fixed_rule);
    MTEST_CHECK_INT(now.size, first->size, fixed_rule);
    MTEST_CHECK_INT(now.unit, first->unit, fixed_rule);
    MTEST_CHECK_INT(now.flavor, first->flavor, fixed_rule);
    MTEST_CHECK_INT(now.model, first->model, fixed_rule);
    MTEST_CHECK_PTR(now.segment, first->segment, fixed_rule);
    MTEST_CHECK_INT(now.segment_size, first->segment_size, fixed_rule);
    MTEST_CHECK_INT(now.segment_unit, first->segment_unit, fixed_rule);
    if (MTest_Claims(4, 0))
        MTEST_CHECK_STR(now.ordering, first->ordering,
                        "MPI-5.0 12.2.7: hints that are not named stay as set");
}

static void check_group(const Window *w)
{
    const char *rule = "MPI-5.0 12.2.6: a window's group is a duplicate of its communicator's";
    MPI_Group group = MPI_GROUP_NULL;
    int rank = -1, ranks = -1;
    MTEST_CALL(MPI_Win_get_group(w->win, &group));
    MTEST_CALL(MPI_Group_rank(group, &rank));
    MTEST_CALL(MPI_Group_size(group, &ranks));
    MTEST_CALL(MPI_Group_free(&group));
    MTEST_CHECK_INT(rank, w->rank, rule);
    MTEST_CHECK_INT(ranks, w->ranks, rule);
}

static void check_handler(const WindowState *state)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    int code = state->changes % 2 ? MPI_ERR_OTHER : MPI_ERR_RMA_RANGE;
    MTEST_CALL(MPI_Win_get_errhandler(state->w->win, &handler));
    bool as_set = MTEST_CHECK_INT(handler == MPI_ERRORS_ARE_FATAL, !state->handler, handler_rule);
    MTEST_CALL(MPI_Errhandler_free(&handler));
    /* No call but the one below has reason to raise an error. */
    MTEST_CHECK_INT(raised.handler, 0, handler_rule);
    if (as_set && state->handler) {
        MTEST_CALL(MPI_Win_call_errhandler(state->w->win, code));
        MTEST_CHECK_INT(raised.handler, state->handler, handler_rule);
        MTEST_CHECK(raised.win == state->w->win && raised.code == code, handler_rule);
    }
    raised.handler = 0;
}

void state_check(const WindowState *state)
{
    const Window *w = state->w;
    char name[MPI_MAX_OBJECT_NAME] = "?";
    int length = -1;
    MTEST_CALL(MPI_Win_get_name(w->win, name, &length));
    MTEST_CHECK_STR(name, state->name, "MPI-5.0 7.8: a window's name is the one last set");
    MTEST_CHECK_PTR(attribute(w, state->key), state->attribute,
                    "MPI-5.0 7.7.3: a window holds the attribute last set on it");
#ifdef HAVE_MPI_COMM_C2F /* not in the standard ABI */
    MTEST_CHECK(MPI_Win_f2c(MPI_Win_c2f(w->win)) == w->win,
                "MPI-5.0 19.3.4: a handle that is converted there and back is the same");
#endif
    check_fixed(state);
    check_group(w);
    check_handler(state);
}
