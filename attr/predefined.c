/* The attributes that MPI itself puts on MPI_COMM_WORLD. */
#include "model.h"

#include <limits.h>

/* No attribute may have this value. */
enum { ABSENT = INT_MIN };

static const Calls *calls;

static const int *address_of(MPI_Comm comm, int key)
{
    static const char rule[] = "MPI-5.0 9.1.2: a predefined attribute is a pointer to an int";
    void *value = NULL;
    int flag = 0;
    MTEST_CALL(calls->get(comm_handle(comm), key, &value, &flag));
    if (flag)
        return MTEST_CHECK(value != NULL, rule) ? value : NULL;
    flag = 1;
    MTEST_CALL(calls->get(comm_handle(comm), key, &value, &flag));
    MTEST_CHECK_INT(flag, 0, "MPI-5.0 7.7.2: a key without an attribute gives a false flag");
    return NULL;
}

static int value_on(MPI_Comm comm, int key)
{
    const int *address = address_of(comm, key);
    return address ? *address : ABSENT;
}

static int value_of(int key)
{
    return value_on(MPI_COMM_WORLD, key);
}

static int *gather(int value)
{
    int *all = MTest_Zeroed(MTest_Size(), sizeof *all);
    MTEST_CALL(MPI_Allgather(&value, 1, MPI_INT, all, 1, MPI_INT, MPI_COMM_WORLD));
    return all;
}

static bool check_agreed(int value, const char *rule)
{
    int *all = gather(value);
    bool agreed = true;
    for (int rank = 0; rank < MTest_Size(); rank++)
        if (all[rank] != value) {
            MTEST_FAIL(rule, "expected %d on rank %d as well, got %d", value, rank, all[rank]);
            agreed = false;
        }
    free(all);
    return agreed;
}

static void tag_bound(void)
{
    static const char rule[] = "MPI-5.0 9.1.2: tags range from 0 to MPI_TAG_UB, at least 32767";
    int bound = value_of(MPI_TAG_UB), rank = MTest_Rank(), size = MTest_Size();
    int previous = (rank + size - 1) % size, received = -1;
    MPI_Status status = {.MPI_TAG = -1};
    if (!check_agreed(bound, "MPI-5.0 9.1.2: MPI_TAG_UB is the same on all processes") ||
        !MTEST_CHECK_RANGE(bound, 32767, INT_MAX, rule))
        return;
    MTEST_CALL(MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % size, bound, &received, 1, MPI_INT,
                            previous, MPI_ANY_TAG, MPI_COMM_WORLD, &status));
    MTEST_CHECK_INT(status.MPI_TAG, bound, rule);
    MTEST_CHECK_INT(received, previous, rule);
}

static void host(void)
{
    int value = value_of(MPI_HOST);
    check_agreed(value, "MPI-5.0 16.4: MPI_HOST is the same on all processes");
    if (value != MPI_PROC_NULL)
        MTEST_CHECK_RANGE(value, 0, MTest_Size() - 1,
                          "MPI-5.0 16.4: MPI_HOST is a rank or MPI_PROC_NULL");
}

static bool can_use_files(void)
{
    FILE *file = tmpfile();
    if (!file)
        return false;
    bool works = fputc('x', file) == 'x' && fseek(file, 0, SEEK_SET) == 0 && fgetc(file) == 'x';
    return fclose(file) == 0 && works;
}

static void io_rank(void)
{
    static const char rule[] = "MPI-5.0 9.1.2: MPI_IO names all processes if all can do I/O, else "
                               "the caller if it can, else one that can, else none";
    int value = value_of(MPI_IO), *all = gather(value);
    if (value == MPI_ANY_SOURCE || value == MPI_PROC_NULL)
        MTEST_CHECK_INT(all[(MTest_Rank() + 1) % MTest_Size()], value, rule);
    else if (MTEST_CHECK_RANGE(value, 0, MTest_Size() - 1, rule))
        MTEST_CHECK_INT(all[value], value, rule);
    if (value != MPI_ANY_SOURCE && can_use_files())
        MTEST_CHECK_INT(value, MTest_Rank(), rule);

    int naming_themselves = 0;
    for (int rank = 0; rank < MTest_Size(); rank++)
        naming_themselves += all[rank] == rank;
    MTEST_CHECK(naming_themselves < MTest_Size(), rule);
    free(all);
}

static void global_clock(void)
{
    static const char rule[] = "MPI-5.0 9.1.2: MPI_WTIME_IS_GLOBAL is 1 on all processes if their "
                               "clocks are synchronized, and otherwise 0 or absent";
    int value = value_of(MPI_WTIME_IS_GLOBAL);
    if (value != ABSENT)
        MTEST_CHECK_RANGE(value, 0, 1, rule);
    if (!check_agreed(value == 1, rule) || value != 1)
        return;

    /* The standard only expects that no message arrives before it is sent. But clocks a second
     * apart are in no sense synchronized; in a single round, the system clock may have been set. */
    enum { ROUNDS = 20 };
    int far_apart = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double before = MPI_Wtime(), latest;
        MTEST_CALL(MPI_Allreduce(&before, &latest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD));
        double early = latest - MPI_Wtime() - MPI_Wtick();
        far_apart += early > 1;
        if (early > 0)
            MTEST_ADVISE(rule, "a message arrived %g s before it was sent", early);
    }
    if (far_apart > ROUNDS / 2)
        MTEST_FAIL(rule, "expected clocks within 1 s of each other, got more in %d of %d rounds",
                   far_apart, ROUNDS);
}

static void universe_size(void)
{
    int value = value_of(MPI_UNIVERSE_SIZE);
    check_agreed(value, "MPI-5.0 11.10.1: MPI_UNIVERSE_SIZE is the same on all processes");
    if (value != ABSENT)
        MTEST_CHECK_RANGE(value, 1, INT_MAX,
                          "MPI-5.0 11.10.1: MPI_UNIVERSE_SIZE is a number of processes");
}

static void application_number(void)
{
    int value = value_of(MPI_APPNUM);
    if (value != ABSENT)
        MTEST_CHECK_INT(value, 0, "MPI-5.0 11.10.3: the only command of a launch has number 0");
}

static void last_used_code(void)
{
    static const char rule[] = "MPI-5.0 9.5.1: MPI_LASTUSEDCODE is the largest error class, and at "
                               "least MPI_ERR_LASTCODE";
    int largest = value_of(MPI_LASTUSEDCODE);
    MTEST_CHECK_RANGE(largest, MPI_ERR_LASTCODE, INT_MAX, rule);
    for (int i = 0; i < 2 + MTest_Rank(); i++) {
        int class = -1;
        MTEST_CALL(MPI_Add_error_class(&class));
        largest = class > largest ? class : largest;
        MTEST_CHECK_INT(value_of(MPI_LASTUSEDCODE), largest, rule);
    }
}

/* The addresses are kept, as a program may do; the second reading is through the other calls. */
static void constant(void)
{
    static const char rule[] = "MPI-5.0 9.1.2: the predefined attributes do not change";
#define NAMED(constant) .name = #constant, .key = (constant)
    struct {
        const char *name;
        int key, value;
        const int *address;
    } seen[] = {{NAMED(MPI_TAG_UB)},          {NAMED(MPI_HOST)},          {NAMED(MPI_IO)},
                {NAMED(MPI_WTIME_IS_GLOBAL)}, {NAMED(MPI_UNIVERSE_SIZE)}, {NAMED(MPI_APPNUM)}};
    for (size_t i = 0; i < MTEST_COUNT(seen); i++) {
        seen[i].address = address_of(MPI_COMM_WORLD, seen[i].key);
        seen[i].value = seen[i].address ? *seen[i].address : ABSENT;
    }

    Object *world = adopt("world", comm_handle(MPI_COMM_WORLD), true);
    set_assorted_attributes(world);
    duplicate(world, DUP);
    clean_up();

    calls = &comm_calls[calls == &comm_calls[CURRENT] ? OLDEST_CALLS : CURRENT];
    for (size_t i = 0; i < MTEST_COUNT(seen); i++) {
        MTest_Detail("%s", seen[i].name);
        if (seen[i].address)
            MTEST_CHECK_INT(*seen[i].address, seen[i].value, rule);
        MTEST_CHECK_INT(value_of(seen[i].key), seen[i].value, rule);
    }
}

static void tag_bound_in_session(void)
{
#if defined HAVE_MPI_SESSION_INIT && defined HAVE_MPI_COMM_CREATE_FROM_GROUP
    static const char rule[] = "MPI-5.0 9.1.2: a communicator made from a group has MPI_TAG_UB, "
                               "the same on all its processes";
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    if (!MTest_Claims(4, 0)) {
        MTest_Skip("this rule came with MPI 4.0");
        return;
    }
    MTEST_CALL(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session));
    MTEST_CALL(MPI_Group_from_session_pset(session, "mpi://WORLD", &group));
    MTEST_CALL(MPI_Comm_create_from_group(group, "mpitest.tag_ub", MPI_INFO_NULL,
                                          MPI_ERRORS_ARE_FATAL, &comm));
    int bound = value_on(comm, MPI_TAG_UB);
    MTEST_CHECK_RANGE(bound, 32767, INT_MAX, rule);
    check_agreed(bound, rule);
    MTEST_CALL(MPI_Comm_free(&comm));
    MTEST_CALL(MPI_Group_free(&group));
    MTEST_CALL(MPI_Session_finalize(&session));
#else
    MTest_Missing("MPI_Session_init", 4, 0);
#endif
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        void (*check)(void);
    } cases[] = {
        {"constant", constant},
        {"MPI_TAG_UB", tag_bound},
        {"MPI_HOST", host},
        {"MPI_IO", io_rank},
        {"MPI_WTIME_IS_GLOBAL", global_clock},
        {"MPI_UNIVERSE_SIZE", universe_size},
        {"MPI_APPNUM", application_number},
        {"MPI_LASTUSEDCODE", last_used_code},
    };
    MTest_Init(&argc, &argv);
    for (size_t i = 0; i < MTEST_COUNT(cases); i++)
        for (int generation = CURRENT; generation <= OLDEST_CALLS; generation++) {
            calls = &comm_calls[generation];
            if (MTest_Case("%s: %s calls", cases[i].name, calls->name))
                cases[i].check();
        }
    calls = &comm_calls[CURRENT];
    if (MTest_Case("MPI_TAG_UB in a session"))
        tag_bound_in_session();
    return MTest_Done();
}
