/* Datatypes with more blocks or levels than a library describes in one packet, and what a library
 * remembers of a type: one is used several times, and then freed for another of the same size. */
#include "call.h"
#include "fixture.h"

typedef enum {
    VECTOR,
    HVECTOR,
    INDEXED,
    HINDEXED,
    INDEXED_BLOCK,
    STRUCT,
    SUBARRAY,
    DEEP,
    CONSTRUCTORS
} Constructor;

static const char *const names[CONSTRUCTORS] = {"vector",        "hvector", "indexed",  "hindexed",
                                                "indexed block", "struct",  "subarray", "deep"};

/* Ints in `blocks` runs of `length`, which begin `stride` apart. All have the same size in turn. */
typedef struct {
    int blocks, length, stride;
    /* Every third run begins one int late, in a type that lists its displacements. */
    bool uneven;
} Layout;

enum { INTS = 1200, MOST_BLOCKS = 66000, ROOM = 3 * MOST_BLOCKS, LEVELS = 20 };
static const Layout layouts[] = {
    {INTS, 1, 2, false}, {INTS, 1, 3, true}, {INTS / 8, 8, 9, false}, {2, INTS / 2, INTS, false}};
static const Layout longest = {MOST_BLOCKS, 1, 2, false};

enum { AT_TARGET = 1, AT_ORIGIN = 2 };

static MPI_Datatype wrap_deeply(MPI_Datatype type)
{
    for (int level = 0; level < LEVELS; level++) {
        MPI_Datatype inner = type;
        MTEST_CALL(level % 2 ? MPI_Type_contiguous(1, inner, &type)
                             : MPI_Type_create_hvector(1, 1, 0, inner, &type));
        MTEST_CALL(MPI_Type_free(&inner));
    }
    return type;
}

static int start_of(Layout layout, int block)
{
    return block * layout.stride + (layout.uneven && block % 3 == 2);
}

static MPI_Datatype make_type(Constructor constructor, Layout l)
{
    static int lengths[MOST_BLOCKS], starts[MOST_BLOCKS];
    static MPI_Aint bytes[MOST_BLOCKS];
    static MPI_Datatype types[MOST_BLOCKS];
    const int whole[] = {l.blocks, l.stride}, part[] = {l.blocks, l.length}, corner[] = {0, 0};
    const MPI_Aint unit = sizeof(int);
    MPI_Datatype type;
    for (int i = 0; i < l.blocks; i++) {
        lengths[i] = l.length;
        starts[i] = start_of(l, i);
        bytes[i] = starts[i] * unit;
        types[i] = MPI_INT;
    }
    /* Where blocks have lengths of their own, an empty one comes second. */
    int listed = l.blocks;
    if (l.length > 1 &&
        (constructor == INDEXED || constructor == HINDEXED || constructor == STRUCT)) {
        for (int i = listed++; i > 0; i--) {
            lengths[i] = i == 1 ? 0 : l.length;
            starts[i] = starts[i - 1];
            bytes[i] = bytes[i - 1];
            types[i] = MPI_INT;
        }
    }
    if (constructor == HVECTOR)
        MTEST_CALL(MPI_Type_create_hvector(l.blocks, l.length, l.stride * unit, MPI_INT, &type));
    else if (constructor == INDEXED)
        MTEST_CALL(MPI_Type_indexed(listed, lengths, starts, MPI_INT, &type));
    else if (constructor == HINDEXED)
        MTEST_CALL(MPI_Type_create_hindexed(listed, lengths, bytes, MPI_INT, &type));
    else if (constructor == INDEXED_BLOCK)
        MTEST_CALL(MPI_Type_create_indexed_block(l.blocks, l.length, starts, MPI_INT, &type));
    else if (constructor == STRUCT)
        MTEST_CALL(MPI_Type_create_struct(listed, lengths, bytes, types, &type));
    else if (constructor == SUBARRAY)
        MTEST_CALL(MPI_Type_create_subarray(2, whole, part, corner, MPI_ORDER_C, MPI_INT, &type));
    else
        MTEST_CALL(MPI_Type_vector(l.blocks, l.length, l.stride, MPI_INT, &type));
    if (constructor == DEEP)
        type = wrap_deeply(type);
    MTEST_CALL(MPI_Type_commit(&type));
    return type;
}

static int place(Layout layout, bool scattered, int element)
{
    return scattered ? start_of(layout, element / layout.length) + element % layout.length
                     : element;
}

static void fill(int *ints, int count, int rank, int round)
{
    for (int i = 0; i < count; i++)
        ints[i] = 7 * i + 1000003 * (rank % 16) + 1009 * (round % 512);
}

/* Each rank calls the next. Every int on both sides is checked, those in the gaps too. */
static void transfer(Window *w, const Call *call, Layout layout, MPI_Datatype type, int sides)
{
    static int origin[ROOM], result[ROOM], expected[ROOM], remote[ROOM];
    const SyncKind syncs[] = {SYNC_FENCE, SYNC_LOCK_ALL, SYNC_POST_WAIT};
    int next = (w->rank + 1) % w->ranks, previous = (w->rank + w->ranks - 1) % w->ranks;
    int count = layout.blocks * layout.length, span = layout.blocks * layout.stride + 1;
    int round = w->round += 3;
    Arguments a = call_arguments(count, MPI_INT, next, window_disp(w, next, 0));
    a.origin = origin;
    a.result = result;
    if (sides & AT_TARGET) {
        a.target_type = type;
        a.target_count = 1;
    }
    if (sides & AT_ORIGIN) {
        a.origin_type = a.result_type = type;
        a.origin_count = a.result_count = 1;
    }
    fill((int *)w->memory, span, w->rank, round);
    fill(origin, span, w->rank, round + 1);
    fill(result, span, w->rank, round + 2);
    epoch_open(w, call->request ? SYNC_LOCK_SHARED : syncs[round / 3 % MTEST_COUNT(syncs)]);
    MPI_Request request = call_issue(call, &a, w->win);
    epoch_close(w);
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));

    fill(expected, span, w->rank, round + 2);
    fill(remote, span, next, round);
    for (int i = 0; i < count && call_fetches(call); i++)
        expected[place(layout, sides & AT_ORIGIN, i)] = remote[place(layout, sides & AT_TARGET, i)];
    MTEST_CHECK_BYTES(result, expected, span * sizeof(int), call->rule);

    fill(expected, span, w->rank, round);
    fill(remote, span, previous, round + 1);
    for (int i = 0; i < count && call->effect != EFFECT_KEEP; i++) {
        int *cell = &expected[place(layout, sides & AT_TARGET, i)];
        *cell = remote[place(layout, sides & AT_ORIGIN, i)] +
                (call->effect == EFFECT_COMBINE ? *cell : 0);
    }
    MTEST_CHECK_BYTES(w->memory, expected, span * sizeof(int), call->rule);
}

static void use_type(Window *w, const Call *call, Constructor constructor, Layout layout,
                     int last_sides)
{
    layout.uneven &= constructor >= INDEXED && constructor <= STRUCT;
    MPI_Datatype type = make_type(constructor, layout);
    for (int sides = AT_TARGET; sides <= last_sides; sides++) {
        MTest_Detail("%s, %s of %d blocks of %d,%s%s", call->name, names[constructor],
                     layout.blocks, layout.length, sides & AT_TARGET ? " target" : "",
                     sides & AT_ORIGIN ? " origin" : "");
        transfer(w, call, layout, type, sides);
    }
    MTEST_CALL(MPI_Type_free(&type));
}

/* The plain call meets every constructor. Its other forms meet the vector and one more each. */
static void sweep(Window *w, Verb verb)
{
    CallList calls = calls_all(true);
    const Call *plain = calls_plain(verb).first;
    for (const Call *call = calls.first; call < calls.first + calls.count; call++) {
        if (call->verb != verb)
            continue;
        Constructor other = (Constructor)((call - calls.first + w->kind) % CONSTRUCTORS);
        for (Constructor constructor = 0; constructor < CONSTRUCTORS; constructor++) {
            bool thorough = constructor == VECTOR || (call == plain && w->kind == WINDOW_CREATE);
            size_t count = thorough ? MTEST_COUNT(layouts) : constructor == other || call == plain;
            for (size_t i = 0; i < count; i++)
                use_type(w, call, constructor, layouts[i],
                         i == 0 ? AT_TARGET | AT_ORIGIN : AT_TARGET + (call == plain));
        }
    }
    /* On other windows, some libraries pay for a transfer with each block. */
    if (w->kind == WINDOW_ALLOCATE)
        use_type(w, plain, verb % 2 ? INDEXED : VECTOR, longest, AT_ORIGIN);
}

int main(int argc, char **argv)
{
    const char *const verbs[] = {"put", "get", "accumulate", "get accumulate"};
    MTest_Init(&argc, &argv);
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++)
        for (Verb verb = VERB_PUT; verb <= VERB_GET_ACCUMULATE; verb++) {
            Window w;
            if (MTest_Case("%s, %s", window_kind_name(kind), verbs[verb]) &&
                window_make(&w, kind, MPI_COMM_WORLD, ROOM * sizeof(int), 1)) {
                sweep(&w, verb);
                window_free(&w);
            }
        }
    return MTest_Done();
}
