/* The buffers of a call may lie anywhere, as long as none that is written overlaps another. */
#include "call.h"
#include "fixture.h"

enum { COUNT = 6, OLD = 100 };

/* Read-only memory, where the system has any. */
static const int operands[COUNT] = {11, 12, 13, 14, 15, 16}, compared[] = {OLD, OLD + 1};

typedef enum {
    IN_WINDOW,
    IN_OTHER_WINDOW,
    READ_ONLY,
    INTERLEAVED,
    COMPARED_ITSELF,
    WIDE_BOUNDS,
    PLACES
} Place;
static const char *const place_names[PLACES] = {
    "in the window", "in another window",      "read-only",
    "interleaved",   "the origin is compared", "bounds outside the window"};

/* The buffers touch each other. */
typedef struct {
    int target[COUNT], local[2 * COUNT], compare;
} Cells;

static bool suits(Place place, const Call *call)
{
    if (place == INTERLEAVED)
        return call->verb == VERB_GET_ACCUMULATE;
    if (place == WIDE_BOUNDS)
        return !call_is_scalar(call);
    return place != COMPARED_ITSELF || call->verb == VERB_COMPARE_AND_SWAP;
}

static void lay_out(Arguments *a, Place place, const Call *call, Cells *cells, bool result_first)
{
    int stride = place == INTERLEAVED ? 2 : 1, apart = place == INTERLEAVED ? 1 : COUNT;
    int *origin = cells->local + result_first * apart;
    MTest_Poison(cells->local, sizeof cells->local);
    for (int i = 0; i < COUNT; i++)
        origin[i * stride] = operands[i];
    cells->compare = compared[call->effect == EFFECT_KEEP];
    a->origin = place == READ_ONLY ? operands : place == COMPARED_ITSELF ? &cells->compare : origin;
    a->compare = place == READ_ONLY ? &compared[call->effect == EFFECT_KEEP] : &cells->compare;
    a->result = cells->local + !result_first * apart;
}

static void try_call(Window *w, Place place, const Call *call, Cells *cells, Arguments a)
{
    const SyncKind syncs[] = {SYNC_FENCE, SYNC_POST_WAIT, SYNC_LOCK_ALL};
    SyncKind sync = call->request ? SYNC_LOCK_SHARED : syncs[w->round % MTEST_COUNT(syncs)];
    int *target = ((Cells *)w->memory)->target, stride = place == INTERLEAVED ? 2 : 1;
    MTest_Detail("%s to rank %d, %s", call->name, a.target, sync_name(sync));
    lay_out(&a, place, call, cells, w->round++ / 2 % 2);
    for (int i = 0; i < COUNT; i++)
        target[i] = OLD + i;
    epoch_open(w, sync);
    MPI_Request request = call_issue(call, &a, w->win);
    epoch_close(w);
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    for (int i = 0; i < COUNT; i++) {
        bool reached = i == 0 || !call_is_scalar(call);
        int operand = place == COMPARED_ITSELF ? OLD : operands[i], expected = OLD + i;
        if (reached && call->effect != EFFECT_KEEP)
            expected = operand + (call->effect == EFFECT_COMBINE ? expected : 0);
        MTEST_CHECK_INT(target[i], expected, call->rule);
        if (reached && call_fetches(call))
            MTEST_CHECK_INT(((int *)a.result)[i * stride], OLD + i, call->rule);
        if (place != COMPARED_ITSELF)
            MTEST_CHECK_INT(((const int *)a.origin)[i * stride], operand,
                            "MPI-5.0 2.3: a call does not change its input arguments");
    }
}

/* Only the entries of a target type need lie in the window, not its lower and upper bound. */
static MPI_Datatype make_type(Place place)
{
    MPI_Datatype vector, type;
    MTEST_CALL(MPI_Type_vector(COUNT, 1, place == INTERLEAVED ? 2 : 1, MPI_INT, &vector));
    if (place == WIDE_BOUNDS) {
        MTEST_CALL(MPI_Type_create_resized(vector, -65536, 4 * 65536, &type));
        MTEST_CALL(MPI_Type_free(&vector));
    } else {
        type = vector;
    }
    MTEST_CALL(MPI_Type_commit(&type));
    return type;
}

static void try_calls(Window *w, Place place, Cells *cells)
{
    CallList calls = calls_all(true);
    MPI_Datatype type = make_type(place);
    for (int i = 0; i < 2 * calls.count; i++) {
        int target = (w->rank + i % 2) % w->ranks;
        Arguments a = call_arguments(COUNT, MPI_INT, target, window_disp(w, target, 0));
        if (place == INTERLEAVED) {
            a.origin_count = a.result_count = 1;
            a.origin_type = a.result_type = type;
        } else if (place == WIDE_BOUNDS) {
            a.target_count = 1;
            a.target_type = type;
        }
        if (suits(place, &calls.first[i / 2]))
            try_call(w, place, &calls.first[i / 2], cells, a);
    }
    MTEST_CALL(MPI_Type_free(&type));
}

static void check(WindowKind kind, Place place)
{
    Cells own;
    Window w, other;
    if (!window_make(&w, kind, MPI_COMM_WORLD, sizeof own, 1))
        return;
    if (place == IN_WINDOW && !window_is_unified(&w)) {
        MTest_Skip("in the separate model, a window is not stored to while it is updated");
    } else if (place != IN_OTHER_WINDOW) {
        try_calls(&w, place, place == IN_WINDOW ? (Cells *)w.memory : &own);
    } else if (window_make(&other, kind, MPI_COMM_WORLD, sizeof own, 1)) {
        try_calls(&w, place, (Cells *)other.memory);
        window_free(&other);
    }
    window_free(&w);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++)
        for (Place place = 0; place < PLACES; place++)
            if (MTest_Case("%s, %s", window_kind_name(kind), place_names[place]))
                check(kind, place);
    return MTest_Done();
}
