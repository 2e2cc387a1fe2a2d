/* Commit, dup and free change no other type, and no communication that is under way. */
#include "families.h"

static const char rule[] = "MPI-5.0 5.1.9: communication that uses a freed type completes normally";

static MTestType *draw(MTestRandom *random, MTestConstructor constructor, size_t entries)
{
    MTestTypeOptions options = {{MTest_Basic(MPI_INT)},
                                constructor,
                                .features = MTEST_DISORDER | MTEST_MARKERS,
                                .entries = entries};
    return draw_nested(random, options);
}

/* New types take over whatever the library released too early. */
enum { DECOYS = 8 };

static void make_decoys(MPI_Datatype decoys[DECOYS])
{
    for (int i = 0; i < DECOYS; i++) {
        MTEST_CALL(MPI_Type_vector(2 + i, 1, 3, MPI_CHAR, &decoys[i]));
        decoys[i] = committed(decoys[i]);
    }
}

static void free_decoys(const MPI_Datatype decoys[DECOYS])
{
    for (int i = 0; i < DECOYS; i++)
        release(decoys[i]);
}

static void check_usable(MPI_Datatype handle, const MTestType *type)
{
    MPI_Datatype decoys[DECOYS];
    make_decoys(decoys);
    check_measures(handle, type);
    check_packing(handle, type, 2, PLAIN, MPI_COMM_WORLD, 1);
    free_decoys(decoys);
}

typedef enum { OLD_FREED_FIRST, OLD_FREED_AFTER_COMMIT, NEW_FREED_FIRST, ORDERS } Order;

static void check_nesting(const MTestType *type, Order order, bool commit_old, Form form)
{
    MTestType *const *inner = type->recipe.inner;
    MPI_Datatype old[MTEST_MAX_BLOCKS];
    MPI_Count numbers[MAX_NUMBERS];
    Call call = call_of(&type->recipe, numbers);
    int count = 0;
    for (; count < MTEST_MAX_BLOCKS && inner[count]; count++)
        old[count] = commit_old ? committed(build(inner[count], form)) : build(inner[count], form);
    call.types = old;
    MPI_Datatype made = construct(&call, form);

    if (order != OLD_FREED_FIRST)
        made = committed(made);
    if (order == NEW_FREED_FIRST)
        release(made);
    for (int i = 0; i < count; i++) {
        if (order == NEW_FREED_FIRST)
            check_usable(commit_old ? old[i] : committed(old[i]), inner[i]);
        MTest_ReleaseType(inner[i], &old[i]);
    }
    if (order != NEW_FREED_FIRST) {
        check_usable(order == OLD_FREED_FIRST ? committed(made) : made, type);
        release(made);
    }
}

static void check_orders(Order order)
{
    MTestRandom random = MTest_Random(order);
    for (MTestConstructor how = MTEST_DUP; how < MTEST_CONSTRUCTORS; how++) {
        for (int round = 0; round < 8; round++) {
            MTestType *type = draw(&random, how, 0);
            show_type(type, round / 2 % FORMS);
            check_nesting(type, order, round % 2, round / 2 % FORMS);
            MTest_FreeType(type);
        }
    }
}

static void commit_again(MPI_Datatype handle, const MTestType *type)
{
    for (int i = 0; i < 3; i++) {
        MTEST_CHECK(committed(handle) == handle, "MPI-5.0 5.1.9: committing again does nothing");
        check_usable(handle, type);
    }
    MTest_ReleaseType(type, &handle);
}

/* No duplicate is committed itself, and each outlives the one before. */
static void dup_committed(MPI_Datatype handle, const MTestType *type)
{
    for (int i = 0; i < 3; i++) {
        MPI_Datatype copy = construct(&(Call){MTEST_DUP, (MPI_Count[]){0}, &handle}, PLAIN);
        if (i > 0 || type->recipe.constructor != MTEST_NAMED)
            release(handle);
        check_usable(handle = copy, type);
    }
    release(handle);
}

static void for_committed_types(void (*check)(MPI_Datatype, const MTestType *))
{
    MTestRandom random = MTest_Random(10);
    for (MTestConstructor how = MTEST_NAMED; how < MTEST_CONSTRUCTORS; how++) {
        for (size_t round = 0; round < 4; round++) {
            MTestType *type = how == MTEST_NAMED ? MTest_NamedType(MTest_BasicAt(7 * round))
                                                 : draw(&random, how, 0);
            show_type(type, PLAIN);
            check(MTest_CommitType(type), type);
            MTest_FreeType(type);
        }
    }
}

/* More than a library keeps ready. Half are replaced, so that old and new handles mingle. */
static void check_many(void)
{
    enum { TYPES = 5000 };
    MPI_Datatype *handles = MTest_Zeroed(TYPES, sizeof *handles);
    char name[32];
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < TYPES; i += 1 + pass) {
            if (pass)
                release(handles[i]);
            MTEST_CALL(MPI_Type_vector(2, 1 + pass, i + 2, MPI_CHAR, &handles[i]));
            handles[i] = committed(handles[i]);
            snprintf(name, sizeof name, "%d.%d", i, pass);
            MTEST_CALL(MPI_Type_set_name(handles[i], name));
        }
    }
    for (int i = 0; i < TYPES; i++) {
        char got[MPI_MAX_OBJECT_NAME] = "";
        snprintf(name, sizeof name, "%d.%d", i, 1 - i % 2);
        MTEST_CALL(MPI_Type_get_name(handles[i], got, &(int){0}));
        MTEST_CHECK_STR(got, name, "MPI-5.0 7.8: a datatype's name is the one last set");
        check_size(handles[i], 2 * (2 - i % 2));
        check_bounds(handles[i], 0, i + 4 - i % 2);
        release(handles[i]);
    }
    free(handles);
}

typedef enum { RECEIVE, SEND, SYNCHRONOUS_SEND, PERSISTENT, BROADCAST, USES } Use;

/* The type is freed before the other side has started, so the transfer cannot be over. */
static void check_pending(Use use, const MTestType *type, int count, int round)
{
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Datatype doomed = MTest_CommitType(type), kept = MTest_CommitType(type), decoys[DECOYS];
    MTestData own = drawn_data(type, count, MTest_Rank(), round), got = MTest_Data(type, count);
    MTestData sent = drawn_data(type, count, use == BROADCAST ? 0 : left_rank(), round);
    MPI_Request request;
    bool receives = use == RECEIVE || (use == PERSISTENT && round % 2),
         late = use == BROADCAST && MTest_Rank() == 0;
    if (use == PERSISTENT) {
        MTEST_CALL(
            receives ? MPI_Recv_init(got.address, count, doomed, left_rank(), 0, world, &request)
                     : MPI_Send_init(own.address, count, doomed, right_rank(), 0, world, &request));
        MTEST_CALL(MPI_Start(&request));
    } else if (receives) {
        MTEST_CALL(MPI_Irecv(got.address, count, doomed, left_rank(), 0, world, &request));
    } else if (use != BROADCAST) {
        MTEST_CALL((use == SEND ? MPI_Isend : MPI_Issend)(own.address, count, doomed, right_rank(),
                                                          0, world, &request));
    } else if (!late) {
        MTEST_CALL(MPI_Ibcast(got.address, count, doomed, 0, world, &request));
    }
    release(doomed);
    make_decoys(decoys);
    /* Not a barrier, since the root has yet to start its broadcast. */
    for (int i = 1; i < MTest_Size() && (i == 1 || use == BROADCAST); i++)
        MTEST_CALL(MPI_Sendrecv(NULL, 0, MPI_INT, receives ? left_rank() : right_rank(), 1, NULL, 0,
                                MPI_INT, receives ? right_rank() : left_rank(), 1, world,
                                MPI_STATUS_IGNORE));

    if (late)
        MTEST_CALL(MPI_Ibcast(own.address, count, kept, 0, world, &request));
    else if (receives)
        MTEST_CALL(MPI_Send(own.address, count, kept, right_rank(), 0, world));
    else if (use != BROADCAST)
        MTEST_CALL(MPI_Recv(got.address, count, kept, left_rank(), 0, world, MPI_STATUS_IGNORE));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    if (use == PERSISTENT)
        MTEST_CALL(MPI_Request_free(&request));
    check_arrived(&got, &sent, late ? 0 : entries_in(&sent), rule);
    free_decoys(decoys);
    release(kept);
    free_data(&sent);
    free_data(&own);
}

static void check_use(Use use)
{
    MTestRandom random = MTest_Random(20 + use);
    for (int round = 0; round < 14; round++) {
        size_t entries = round < 12 ? 72 : 21600;
        MTestType *type = draw(&random, round < 12 ? MTEST_DUP + round : MTEST_VECTOR, entries);
        show_type(type, PLAIN);
        check_pending(use, type, (int)(entries / type->entries), round);
        MTest_FreeType(type);
    }
}

int main(int argc, char **argv)
{
    const char *const orders[ORDERS] = {"old types freed at once",
                                        "old types freed after the commit", "new type freed first"};
    const char *const uses[USES] = {"receive", "send", "synchronous send", "persistent operation",
                                    "broadcast"};
    MTest_Init(&argc, &argv);
    for (Order order = 0; order < ORDERS; order++)
        if (MTest_Case("%s", orders[order]))
            check_orders(order);
    if (MTest_Case("committed again"))
        for_committed_types(commit_again);
    if (MTest_Case("dup of a committed type"))
        for_committed_types(dup_committed);
    if (MTest_Case("thousands at once"))
        check_many();
    for (Use use = 0; use < USES; use++)
        if (MTest_Case("freed during a %s", uses[use]))
            check_use(use);
    return MTest_Done();
}
