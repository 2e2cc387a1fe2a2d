/* How a process begins and ends with sessions. It does so once, so the argument names one case. */
#include "support.h"

#include <time.h>

#ifdef HAVE_MPI_SESSION_INIT
enum { LONG = 300000 };

static const char first_rule[] = "MPI-5.0 7.4.2: only the members of the group take part";
static const char again_rule[] = "MPI-5.0 11.3: MPI can be initialized again and again";
static const char both_rule[] = "MPI-5.0 11.1: a program may use both models";

static void use_whole(const char *rule)
{
    whole = comm_of_pset(session, "mpi://WORLD");
    check_ring(whole, LONG, rule);
    check_and_free(session, whole, MTest_WorldSet(), rule);
}

static void use_one_session(const char *rule)
{
    session = open_session();
    use_whole(rule);
    close_session(&session);
}

static void use_world(void)
{
    MTEST_CALL(MPI_Init(NULL, NULL));
    check_ring(MPI_COMM_WORLD, LONG, both_rule);
    MTest_Stop();
}

static void self_first(void)
{
    session = open_session();
    check_and_free(session, comm_of_pset(session, "mpi://SELF"), just(me), first_rule);
    use_whole(first_rule);
    close_session(&session);
}

static void use_only(MTestSet set)
{
    if (holds_me(set))
        check_and_free(session, comm_of(session, set, "mpitest.first"), set, first_rule);
    close_session(&session);
}

static void one_process_only(void)
{
    session = open_session();
    use_only(just(everyone - 1));
}

static void reversed_only(void)
{
    session = open_session();
    use_only(MTest_Reversed(MTest_WorldSet()));
}

static void subset_only(void)
{
    session = open_session();
    if (everyone < 3)
        MTest_Skip("needs 3 ranks");
    use_only(everyone < 3 ? MTest_EmptySet() : (MTestSet){2, {everyone - 1, 0}});
}

static void intercomm_only(void)
{
    session = open_session();
    const MTestSet rest = MTest_Difference(MTest_WorldSet(), just(0));
    const MTestSet local = me == 0 ? just(0) : rest, remote = me == 0 ? rest : just(0);
    if (everyone < 2) {
        MTest_Skip("needs 2 ranks");
    } else {
        MPI_Comm inter = intercomm_of(session, local, remote, "mpitest.first");
        check_comm(session, inter, local, remote, "MPI-5.0 7.6.2: two groups are all it takes");
        MTEST_CALL(MPI_Comm_free(&inter));
    }
    close_session(&session);
}

static void again(void)
{
    for (int round = 0; round < 3; round++) {
        MTest_Detail("session %d", round);
        use_one_session(again_rule);
    }
}

/* Opening is local, and without a communicator finalizing has nobody to wait for. */
static void again_unevenly(void)
{
    for (int round = 0; round < (me == 0 ? 2 : 1); round++) {
        session = open_session();
        close_session(&session);
    }
    use_one_session(again_rule);
}

static void before_world(void)
{
    use_one_session(both_rule);
    use_world();
}

static void after_world(void)
{
    use_world();
    use_one_session(both_rule);
}

/* A message of the session is under way during both MPI_Init and MPI_Finalize. */
static void around_world(void)
{
    MPI_Request request;
    void *out = MTest_Buffer(LONG, 0), *in = MTest_Buffer(LONG, 0);
    session = open_session();
    whole = comm_of_pset(session, "mpi://WORLD");
    const int previous = (me + everyone - 1) % everyone;
    MTest_Fill(out, LONG, me, 0);
    MTEST_CALL(MPI_Isend(out, LONG, MPI_BYTE, (me + 1) % everyone, TAG, whole, &request));
    use_world();
    MTEST_CALL(MPI_Recv(in, LONG, MPI_BYTE, previous, TAG, whole, MPI_STATUS_IGNORE));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MTEST_CHECK_FILLED(in, LONG, previous, 0, "MPI-5.0 11.2.2: MPI_Finalize leaves sessions alone");
    MTEST_FREE_BUFFER(out, both_rule);
    MTEST_FREE_BUFFER(in, both_rule);
    check_and_free(session, whole, MTest_WorldSet(), both_rule);
    close_session(&session);
}

static void lasting_type(void)
{
    static const char rule[] = "MPI-5.0 11.3.1: a datatype outlasts its session";
    MPI_Datatype type;
    session = open_session();
    if (!MTest_Needs("a datatype that outlasts its session", 4, 1)) {
        close_session(&session);
        return;
    }
    MTEST_CALL(MPI_Type_vector(2, 1, 2, MPI_INT, &type));
    MTEST_CALL(MPI_Type_commit(&type));
    close_session(&session);

    session = open_session();
    whole = comm_of_pset(session, "mpi://WORLD");
    const int out[] = {1, 2, 3}, expected[] = {1, UNSET, 3};
    int in[] = {UNSET, UNSET, UNSET};
    MTEST_CALL(MPI_Sendrecv(out, 1, type, me, TAG, in, 1, type, me, TAG, whole, MPI_STATUS_IGNORE));
    MTEST_CHECK_BYTES(in, expected, sizeof in, rule);
    MTEST_CALL(MPI_Type_free(&type));
    MTEST_CALL(MPI_Comm_free(&whole));
    close_session(&session);
}

/* Rank 0 has done its part once the request is freed, and finalizes while rank 1 is yet to ask. */
static void freed_send(void)
{
    static const char rule[] = "MPI-5.0 2.9, 11.3.1: finalizing completes what was sent";
    static unsigned char data[LONG];
    MPI_Request request;
    session = open_session();
    whole = comm_of_pset(session, "mpi://WORLD");
    if (me == 0 && everyone > 1) {
        MTest_Fill(data, LONG, 0, 0);
        MTEST_CALL(MPI_Isend(data, LONG, MPI_BYTE, 1, TAG, whole, &request));
        MTEST_CALL(MPI_Request_free(&request));
    } else if (me == 1) {
        /* Only so that a fault is likelier to show. */
        nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL);
        MTEST_CALL(MPI_Recv(data, LONG, MPI_BYTE, 0, TAG, whole, MPI_STATUS_IGNORE));
        MTEST_CHECK_FILLED(data, LONG, 0, 0, rule);
    }
    MTEST_CALL(MPI_Comm_free(&whole));
    close_session(&session);
    if (me == 0)
        MTest_Poison(data, LONG);
}

/* Freeing the objects of a session is only recommended. */
static void objects_left(void)
{
    MPI_Request request;
    MPI_Session other = open_session();
    session = open_session();
    whole = comm_of_pset(session, "mpi://WORLD");
    check_ring(whole, 100, again_rule);
    MTEST_CALL(MPI_Send_init(&me, 1, MPI_INT, me, TAG, whole, &request));
    group_of(session, just(me));
    close_session(&session);
    session = other;
    use_whole("MPI-5.0 11.3.1: finalizing a session leaves the others alone");
    close_session(&session);
}

/* Without MPI, only the launcher can tell neighbours apart for certain. */
static long process_number(void)
{
    const char *rank = getenv("PMI_RANK") ? getenv("PMI_RANK") : getenv("PMIX_RANK");
    return rank ? strtol(rank, NULL, 10) : getpid();
}

/* A library that forgets to choose a level then finds different ones in different processes. */
static void leave_levels_on_stack(void)
{
    volatile int levels[4096];
    const int level = process_number() % 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    for (size_t i = 0; i < MTEST_COUNT(levels); i++)
        levels[i] = level;
}

/* Libraries change to other algorithms once a communicator has seen a few collectives. */
static void no_hints(void)
{
    /* Through pointers, so that neither inlining nor the dynamic linker changes the stack. */
    void (*volatile prepare)(void) = leave_levels_on_stack;
    int (*volatile init)(MPI_Info, MPI_Errhandler, MPI_Session *) = MPI_Session_init;
    prepare();
    MTEST_CALL(init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session));
    MPI_Session other = open_session();
    check_thread_level(session, "nothing");
    whole = comm_of_pset(session, "mpi://WORLD");
    for (int i = 0; i < 12; i++)
        MTEST_CALL(MPI_Barrier(whole));
    check_and_free(session, whole, MTest_WorldSet(), "MPI-5.0 11.3.1: a session needs no hints");
    close_session(&other);
    close_session(&session);
}

static void run(const char *name)
{
    static const Case cases[] = {
        {"self_first", self_first},         {"one_process_only", one_process_only},
        {"reversed_only", reversed_only},   {"subset_only", subset_only},
        {"intercomm_only", intercomm_only}, {"again", again},
        {"again_unevenly", again_unevenly}, {"before_world", before_world},
        {"after_world", after_world},       {"around_world", around_world},
        {"lasting_type", lasting_type},     {"freed_send", freed_send},
        {"objects_left", objects_left},     {"no_hints", no_hints},
    };
    size_t i = 0;
    while (i < MTEST_COUNT(cases) && strcmp(cases[i].name, name) != 0)
        i++;
    if (i == MTEST_COUNT(cases)) {
        fprintf(stderr, "life: no case is named %s\n", name);
        exit(2);
    }
    if (MTest_Case("%s", name))
        cases[i].check();
    else /* The verdict still needs a rank 0. */
        MTest_Init(NULL, NULL);
}
#else
#define run(name) (void)(name)
#endif

int main(int argc, char **argv)
{
    if (has_sessions())
        run(argc > 1 ? argv[1] : "self_first");
    return MTest_Done();
}
