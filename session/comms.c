/* Groups and communicators that are made from the process sets of sessions. */
#include "support.h"

#ifdef HAVE_MPI_SESSION_INIT
static const char intra_rule[] = "MPI-5.0 7.4.2: the communicator has the group given";
static const char inter_rule[] = "MPI-5.0 7.6.2: the intercommunicator has the groups given";
static const char handler_rule[] = "MPI-5.0 7.4.2, 7.6.2, 9.3: the handler given is attached";

static void check_group_algebra(void)
{
    static const struct {
        int (*call)(MPI_Group, MPI_Group, MPI_Group *);
        MTestSet (*model)(MTestSet, MTestSet);
    } operations[] = {{MPI_Group_union, MTest_Union},
                      {MPI_Group_intersection, MTest_Intersection},
                      {MPI_Group_difference, MTest_Difference}};
    MTestRandom random = MTest_Random(1);
    for (int round = 0; round < 30; round++) {
        const MTestSet first = MTest_RandomSubset(MTest_WorldSet(), &random);
        const MTestSet second = MTest_RandomSubset(MTest_WorldSet(), &random);
        const MTestSet expected = operations[round % 3].model(first, second);
        MPI_Group one = group_of(session, first), other = group_of(session, second), result;
        MTest_Detail("operation %d on %s and %s", round % 3, MTest_ShowSet(first).text,
                     MTest_ShowSet(second).text);
        MTEST_CALL(operations[round % 3].call(one, other, &result));
        MTEST_CHECK_SET(members_of(session, result), expected,
                        "MPI-5.0 7.3.2: the groups of a session combine like any others");
        if (holds_me(expected)) {
            MPI_Comm comm = MPI_COMM_NULL;
            MTEST_CALL(MPI_Comm_create_from_group(result, numbered_tag(round).text, MPI_INFO_NULL,
                                                  MPI_ERRORS_ARE_FATAL, &comm));
            check_and_free(session, comm, expected, intra_rule);
        }
        MTest_FreeGroup(&one);
        MTest_FreeGroup(&other);
        MTest_FreeGroup(&result);
    }
}

static void check_empty_group(void)
{
    MPI_Comm comm = whole;
    if (me != 0)
        return;
    MTEST_CALL(MPI_Comm_create_from_group(MPI_GROUP_EMPTY, "mpitest.empty", MPI_INFO_NULL,
                                          MPI_ERRORS_ARE_FATAL, &comm));
    MTEST_CHECK(comm == MPI_COMM_NULL, "MPI-5.0 7.4.2: an empty group locally gives MPI_COMM_NULL");
}

/* Rank 0 calls alone. A group that is not empty holds one process. */
static void check_empty_side(bool has_local, bool has_remote)
{
    MPI_Comm inter = whole;
    if (me != 0)
        return;
    MPI_Group local = has_local ? group_of(session, just(0)) : MPI_GROUP_EMPTY;
    MPI_Group remote = has_remote ? group_of(session, just(everyone - 1)) : MPI_GROUP_EMPTY;
    MTEST_CALL(MPI_Intercomm_create_from_groups(local, 0, remote, 0, "mpitest.empty", MPI_INFO_NULL,
                                                MPI_ERRORS_ARE_FATAL, &inter));
    MTEST_CHECK(inter == MPI_COMM_NULL,
                "MPI-5.0 7.6.2: an empty group locally gives MPI_COMM_NULL");
    MTest_FreeGroup(&local);
    MTest_FreeGroup(&remote);
}

static void check_empty_local(void)
{
    check_empty_side(false, true);
    check_empty_side(false, false);
}

static void check_empty_remote(void)
{
    check_empty_side(true, false);
}

/* Two disjoint sets in any order, neither empty if there are two processes. */
typedef struct {
    MTestSet local, remote;
} Sides;

static Sides divide(MTestSet all, MTestRandom *random)
{
    const int cut = all.size > 1 ? MTest_RandomInt(random, 1, all.size - 1) : 1;
    const MTestSet first = MTest_Slice(all, 0, 1, cut), second = MTest_Difference(all, first);
    MTest_Detail("%s and %s", MTest_ShowSet(first).text, MTest_ShowSet(second).text);
    return holds_me(first) ? (Sides){first, second} : (Sides){second, first};
}

static Sides draw_sides(MTestRandom *random)
{
    return divide(MTest_Shuffled(MTest_WorldSet(), random), random);
}

static void check_disjoint_groups(void)
{
    MTestRandom random = MTest_Random(2);
    for (int round = 0; round < 10; round++) {
        const MTestSet ours = draw_sides(&random).local;
        const StringTag tag = numbered_tag(round * everyone + ours.members[0]);
        check_and_free(session, comm_of(session, ours, tag.text), ours, intra_rule);
    }
}

static bool has_two(void)
{
    if (everyone < 2)
        MTest_Skip("needs 2 ranks");
    return everyone >= 2;
}

static void check_tags(void)
{
    char longest[MPI_MAX_STRINGTAG_LEN] = "";
    const char *const tags[] = {"x", "org.example/a b=c;d\t\xc3\xa9", "x", longest};
    const MTestSet reversed = MTest_Reversed(MTest_WorldSet());
    MTestRandom random = MTest_Random(3);
    MTEST_CHECK(MPI_MAX_STRINGTAG_LEN >= 63, "MPI-5.0 7.4.2: MPI_MAX_STRINGTAG_LEN is 63 or more");
    memset(longest, 'z', sizeof longest - 1);
    for (size_t i = 0; i < MTEST_COUNT(tags); i++) {
        const Sides sides = draw_sides(&random);
        MTest_Detail("a tag of %zu characters", strlen(tags[i]));
        check_and_free(session, comm_of(session, reversed, tags[i]), reversed, intra_rule);
        if (everyone < 2)
            continue;
        MPI_Comm inter = intercomm_of(session, sides.local, sides.remote, tags[i]);
        check_comm(session, inter, sides.local, sides.remote, inter_rule);
        MTEST_CALL(MPI_Comm_free(&inter));
    }
}

/* What the processes other than the leader give as the remote group. By MPI-5.0 2.3 it may be
 * anything, since it is not significant there. */
typedef enum { TRUE_REMOTE, OTHER_REMOTE, NULL_REMOTE } Bystanders;

static void check_intercomm(Sides sides, int round, Bystanders bystanders)
{
    const int leader = round % sides.local.size;
    const bool knows = bystanders == TRUE_REMOTE || sides.local.members[leader] == me;
    MPI_Group local = group_of(session, sides.local), remote = group_of(session, sides.remote);
    MPI_Group stand_in = bystanders == NULL_REMOTE ? MPI_GROUP_NULL : local;
    MPI_Comm inter = MPI_COMM_NULL, merged = MPI_COMM_NULL;
    MTEST_CALL(MPI_Intercomm_create_from_groups(
        local, leader, knows ? remote : stand_in, knows ? round % sides.remote.size : 0,
        numbered_tag(round).text, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &inter));
    MTest_FreeGroup(&local);
    MTest_FreeGroup(&remote);
    check_comm(session, inter, sides.local, sides.remote, inter_rule);

    const bool high = sides.local.members[0] < sides.remote.members[0];
    MTEST_CALL(MPI_Intercomm_merge(inter, high, &merged));
    check_and_free(session, merged,
                   high ? MTest_Union(sides.remote, sides.local)
                        : MTest_Union(sides.local, sides.remote),
                   "MPI-5.0 7.6.2: merging puts the low group first");
    MTEST_CALL(MPI_Comm_free(&inter));
}

/* Every third one is made without one of the processes. */
static void check_intercomms(Bystanders bystanders)
{
    MTestRandom random = MTest_Random(4);
    for (int round = 0; round < 12 && has_two(); round++) {
        const int size = everyone - (everyone > 2 && round % 3 == 2);
        const MTestSet all = MTest_Slice(MTest_Shuffled(MTest_WorldSet(), &random), 0, 1, size);
        const Sides sides = divide(all, &random);
        if (holds_me(all))
            check_intercomm(sides, round, bystanders);
    }
}

static void check_leaders(void)
{
    check_intercomms(TRUE_REMOTE);
}

static void check_other_remote(void)
{
    check_intercomms(OTHER_REMOTE);
}

static void check_null_remote(void)
{
    check_intercomms(NULL_REMOTE);
}

static void check_tag_bound_of(MPI_Comm comm)
{
    static const char rule[] = "MPI-5.0 9.1.2: a communicator made from groups has MPI_TAG_UB";
    int *bound = NULL, found = 0, got = UNSET, least = UNSET;
    MTEST_CALL(MPI_Comm_get_attr(comm, MPI_TAG_UB, &bound, &found));
    const int ours = MTEST_CHECK(found && bound, rule) ? *bound : 32767;
    MTEST_CHECK(ours >= 32767, "MPI-5.0 9.1.2: MPI_TAG_UB is at least 32767");
    MTEST_CALL(MPI_Allreduce(&ours, &least, 1, MPI_INT, MPI_MIN, whole));
    MTEST_CHECK_INT(ours, least, "MPI-5.0 9.1.2: MPI_TAG_UB is the same on all processes");
    MTEST_CALL(MPI_Sendrecv(&me, 1, MPI_INT, me, least, &got, 1, MPI_INT, me, least, whole,
                            MPI_STATUS_IGNORE));
    MTEST_CHECK_INT(got, me, "MPI-5.0 3.2.3: MPI_TAG_UB is a valid tag");
}

static void check_tag_bound(void)
{
    MTestRandom random = MTest_Random(5);
    check_tag_bound_of(whole);
    if (everyone < 2)
        return;
    const Sides sides = draw_sides(&random);
    MPI_Comm inter = intercomm_of(session, sides.local, sides.remote, "mpitest.bound");
    check_tag_bound_of(inter);
    MTEST_CALL(MPI_Comm_free(&inter));
}

static int handler_calls;

static void count_comm_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    handler_calls += *code == MPI_ERR_OTHER;
}

static void count_session_error(MPI_Session *source, int *code, ...)
{
    (void)source;
    handler_calls += *code == MPI_ERR_OTHER;
}

static MPI_Comm comm_with(bool inter, MPI_Info info, MPI_Errhandler handler)
{
    MTestRandom random = MTest_Random(6);
    const Sides sides = draw_sides(&random);
    MPI_Group local = group_of(session, sides.local), remote = group_of(session, sides.remote);
    MPI_Comm comm = MPI_COMM_NULL;
    MTEST_CALL(inter ? MPI_Intercomm_create_from_groups(local, 0, remote, 0, "mpitest", info,
                                                        handler, &comm)
                     : MPI_Comm_create_from_group(local, numbered_tag(sides.local.members[0]).text,
                                                  info, handler, &comm));
    MTest_FreeGroup(&local);
    MTest_FreeGroup(&remote);
    return comm;
}

/* The object keeps the program's own handler alive. */
static void check_comm_handlers(bool inter)
{
    MPI_Errhandler handlers[] = {MPI_ERRORS_RETURN, MPI_ERRORS_ARE_FATAL, MPI_ERRHANDLER_NULL}, got;
    MTEST_CALL(MPI_Comm_create_errhandler(count_comm_error, &handlers[2]));
    for (size_t i = 0; i < MTEST_COUNT(handlers); i++) {
        MPI_Comm comm = comm_with(inter, MPI_INFO_NULL, handlers[i]);
        MTEST_CALL(MPI_Comm_get_errhandler(comm, &got));
        const bool attached = MTEST_CHECK(got == handlers[i], handler_rule);
        MTEST_CALL(MPI_Errhandler_free(&got));
        if (i == 2)
            MTEST_CALL(MPI_Errhandler_free(&handlers[i]));
        if (i == 2 && attached) {
            handler_calls = 0;
            MPI_Comm_call_errhandler(comm, MPI_ERR_OTHER);
            MTEST_CHECK_INT(handler_calls, 1, handler_rule);
        }
        MTEST_CALL(MPI_Comm_free(&comm));
    }
}

static void check_intra_handlers(void)
{
    check_comm_handlers(false);
}

static void check_inter_handlers(void)
{
    if (has_two())
        check_comm_handlers(true);
}

static void check_session_handlers(void)
{
    static const char rule[] = "MPI-5.0 9.3: MPI_Session_init attaches the handler given";
    MPI_Errhandler handlers[] = {MPI_ERRORS_RETURN, MPI_ERRORS_ARE_FATAL, MPI_ERRHANDLER_NULL}, got;
    MPI_Session sessions[MTEST_COUNT(handlers)];
    bool attached = false;
    MTEST_CALL(MPI_Session_create_errhandler(count_session_error, &handlers[2]));
    for (size_t i = 0; i < MTEST_COUNT(handlers); i++)
        MTEST_CALL(MPI_Session_init(MPI_INFO_NULL, handlers[i], &sessions[i]));
    for (size_t i = 0; i < MTEST_COUNT(handlers); i++) {
        MTEST_CALL(MPI_Session_get_errhandler(sessions[i], &got));
        attached = MTEST_CHECK(got == handlers[i], rule);
        MTEST_CALL(MPI_Errhandler_free(&got));
    }
    MTEST_CALL(MPI_Errhandler_free(&handlers[2]));
    if (attached) {
        handler_calls = 0;
        MPI_Session_call_errhandler(sessions[2], MPI_ERR_OTHER);
        MTEST_CHECK_INT(handler_calls, 1, rule);
    }
    for (size_t i = 0; i < MTEST_COUNT(handlers); i++)
        close_session(&sessions[i]);
}

/* A library may ignore the hint, but must not see what becomes of the info object later. */
static void check_hints(void)
{
    static const char key[] = "mpi_assert_no_any_tag";
    for (int inter = 0; inter < 2 && inter < everyone; inter++) {
        MPI_Info info = info_with(key, "false"), used = MPI_INFO_NULL;
        MPI_Comm comm = comm_with(inter, info, MPI_ERRORS_ARE_FATAL);
        MTEST_CALL(MPI_Info_set(info, key, "true"));
        MTEST_CALL(MPI_Comm_get_info(comm, &used));
        const char *value = take_value(used, key);
        MTEST_CHECK_STR(value ? value : "false", "false",
                        "MPI-5.0 10: an info argument is read before the call returns");
        MTEST_CALL(MPI_Info_free(&info));
        MTEST_CALL(MPI_Comm_free(&comm));
    }
}

/* All have one group and one string tag. The receives take anything, in the opposite order. */
static void check_contexts(void)
{
    enum { SESSIONS = 3, COMMS = 3 * SESSIONS };
    MPI_Session sessions[SESSIONS];
    MPI_Comm comms[COMMS + 1];
    MPI_Request requests[COMMS + 1];
    int numbers[COMMS + 1], count = COMMS, has_world = 0;
    for (int i = 0; i < SESSIONS; i++)
        sessions[i] = open_session();
    for (int i = 0; i < COMMS; i++)
        comms[i] = comm_of_pset(sessions[i % SESSIONS], "mpi://WORLD");
    MTEST_CALL(MPI_Initialized(&has_world));
    if (has_world)
        comms[count++] = MPI_COMM_WORLD;
    for (int i = 0; i < count; i++) {
        int rank;
        numbers[i] = i;
        MTEST_CALL(MPI_Comm_rank(comms[i], &rank));
        MTEST_CALL(
            MPI_Isend(&numbers[i], 1, MPI_INT, (rank + 1) % everyone, TAG, comms[i], &requests[i]));
    }
    for (int i = count - 1, got; i >= 0; i--) {
        MTEST_CALL(
            MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[i], MPI_STATUS_IGNORE));
        MTEST_CHECK_INT(got, i, "MPI-5.0 7.4.2, 11.3: each communicator has a context of its own");
    }
    for (int i = 0; i < count; i++)
        MTEST_CALL(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
    MTEST_CALL(MPI_Barrier(whole));
    /* The oldest goes first. */
    for (int i = 0; i < SESSIONS; i++) {
        for (int j = i; j < COMMS; j += SESSIONS)
            check_and_free(sessions[i], comms[j], MTest_WorldSet(),
                           "MPI-5.0 11.3.1: finalizing a session leaves the others alone");
        close_session(&sessions[i]);
    }
}

/* Rank 0 waits in one session for what depends on its send in another. */
static void check_progress(void)
{
    enum { SIZE = 300000 };
    static const char rule[] = "MPI-5.0 2.9: progress does not depend on the session";
    if (!has_two())
        return;
    MPI_Session other = open_session();
    MPI_Comm comm = comm_of_pset(other, "mpi://WORLD");
    MPI_Request request = MPI_REQUEST_NULL;
    void *data = MTest_Buffer(SIZE, 0);
    if (me == 0) {
        MTest_Fill(data, SIZE, 0, 0);
        MTEST_CALL(MPI_Issend(data, SIZE, MPI_BYTE, 1, TAG, comm, &request));
    } else if (me == 1) {
        MTEST_CALL(MPI_Recv(data, SIZE, MPI_BYTE, 0, TAG, comm, MPI_STATUS_IGNORE));
        MTEST_CHECK_FILLED(data, SIZE, 0, 0, rule);
    }
    MTEST_CALL(MPI_Barrier(whole));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MTEST_FREE_BUFFER(data, rule);
    MTEST_CALL(MPI_Comm_free(&comm));
    close_session(&other);
}

/* As in the example of MPI-5.0 11.3.1, rank 0 has one session where the others have two. */
static void check_uneven_sessions(void)
{
    MPI_Session first = open_session(), second = me == 0 ? first : open_session();
    MPI_Comm one = comm_of_pset(first, "mpi://WORLD"), other = comm_of_pset(second, "mpi://WORLD");
    check_and_free(first, one, MTest_WorldSet(), intra_rule);
    check_and_free(second, other, MTest_WorldSet(), intra_rule);
    close_session(&first);
    if (me != 0)
        close_session(&second);
}

/* More than fit in a library's first block of handles. */
static void check_many_sessions(void)
{
    MPI_Session sessions[40];
    for (size_t i = 0; i < MTEST_COUNT(sessions); i++) {
        sessions[i] = open_session();
        for (size_t j = 0; j < i; j++)
            MTEST_CHECK(sessions[i] != sessions[j], "MPI-5.0 11.3.1: each session is a new one");
    }
    for (size_t i = 0; i < MTEST_COUNT(sessions); i++) {
        MPI_Session *next = &sessions[7 * i % MTEST_COUNT(sessions)];
        check_and_free(*next, comm_of_pset(*next, "mpi://SELF"), just(me), intra_rule);
        close_session(next);
    }
}

static void run(void)
{
    static const Case cases[] = {
        {"group algebra", check_group_algebra},
        {"empty group", check_empty_group},
        {"empty local group", check_empty_local},
        {"empty remote group", check_empty_remote},
        {"disjoint groups", check_disjoint_groups},
        {"string tags", check_tags},
        {"intercommunicators", check_leaders},
        {"another remote group except at the leader", check_other_remote},
        {"no remote group except at the leader", check_null_remote},
        {"MPI_TAG_UB", check_tag_bound},
        {"handler of a session", check_session_handlers},
        {"handler of an intracommunicator", check_intra_handlers},
        {"handler of an intercommunicator", check_inter_handlers},
        {"hints", check_hints},
        {"contexts", check_contexts},
        {"progress across sessions", check_progress},
        {"one session against two", check_uneven_sessions},
        {"many sessions", check_many_sessions},
    };
    run_cases(cases, MTEST_COUNT(cases));
}
#else
#define run NULL
#endif

int main(int argc, char **argv)
{
    return run_program(setting_in(argc, argv), run);
}
