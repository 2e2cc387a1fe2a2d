/* What the tests of sessions share. */
#include "support.h"

Setting setting_in(int argc, char **argv)
{
    return argc > 1 && strcmp(argv[1], "beside") == 0 ? BESIDE : ALONE;
}

#ifdef HAVE_MPI_SESSION_INIT
MPI_Session session = MPI_SESSION_NULL;
MPI_Comm whole = MPI_COMM_NULL;
int me = -1, everyone;
const char *thread_level;

static const char *setting_name;
/* Lasts for the whole program, and keeps the ranks in one case. */
static MPI_Comm home;

bool has_sessions(void)
{
    if (MTest_Claims(4, 0))
        return true;
    MTest_Init(NULL, NULL);
    return MTest_Needs("sessions", 4, 0);
}

int run_program(Setting setting, void (*run)(void))
{
    setting_name = setting == ALONE ? "alone" : setting == BESIDE ? "beside" : "again";
    if (!has_sessions())
        return MTest_Done();
    if (setting == BESIDE)
        MTest_Init(NULL, NULL);
    if (setting == AGAIN) {
        session = open_session();
        whole = comm_of_pset(session, "mpi://WORLD");
        check_and_free(session, whole, MTest_WorldSet(), "MPI-5.0 11.3: a session communicates");
        close_session(&session);
    }
    MPI_Session first = open_session();
    home = comm_of_pset(first, "mpi://WORLD");
    run();
    MTest_SumErrors(home);
    MTest_Case("%s: finalizing the last session", setting_name);
    MTEST_CALL(MPI_Comm_free(&home));
    close_session(&first);
    return MTest_Done();
}

void run_cases(const Case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        MTEST_CALL(PMPI_Barrier(home));
        if (!MTest_Case("%s: %s", setting_name, cases[i].name))
            continue;
        session = open_session();
        whole = comm_of_pset(session, "mpi://WORLD");
        cases[i].check();
        MTEST_CALL(MPI_Comm_free(&whole));
        close_session(&session);
    }
}

static MPI_Group group_of_pset(MPI_Session from, const char *pset)
{
    MPI_Group group = MPI_GROUP_NULL;
    MTEST_CALL(MPI_Group_from_session_pset(from, pset, &group));
    return group;
}

MPI_Session open_session_with(const char *key, const char *value)
{
    MPI_Session opened = MPI_SESSION_NULL;
    /* Never MPI_INFO_NULL, which has a case of its own. */
    MPI_Info info = value ? info_with(key, value) : info_with("mpitest_unknown", "ignored");
    MTEST_CALL(MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &opened));
    MTEST_CHECK(opened != MPI_SESSION_NULL, "MPI-5.0 11.3.1: the call returns a new session");
    MTEST_CALL(MPI_Info_free(&info));
    if (me < 0) {
        MPI_Group world = group_of_pset(opened, "mpi://WORLD");
        MTEST_CALL(MPI_Group_rank(world, &me));
        MTEST_CALL(MPI_Group_size(world, &everyone));
        MTEST_CALL(MPI_Group_free(&world));
        MTest_SetRank(me, everyone);
    }
    return opened;
}

MPI_Session open_session(void)
{
    return open_session_with("thread_level", thread_level);
}

void close_session(MPI_Session *closed)
{
    MTEST_CALL(MPI_Session_finalize(closed));
    MTEST_CHECK(*closed == MPI_SESSION_NULL, "MPI-5.0 11.3.1: finalizing nulls the handle");
}

MPI_Info info_with(const char *key, const char *value)
{
    MPI_Info info;
    MTEST_CALL(MPI_Info_create(&info));
    MTEST_CALL(MPI_Info_set(info, key, value));
    return info;
}

const char *take_value(MPI_Info info, const char *key)
{
    static _Thread_local char value[MPI_MAX_INFO_VAL + 1];
    int length = sizeof value, found = 0;
    if (!MTEST_CHECK(info != MPI_INFO_NULL, "MPI-5.0 11.3.3: a new info object is returned"))
        return NULL;
    MTEST_CALL(MPI_Info_get_string(info, key, &length, value, &found));
    MTEST_CALL(MPI_Info_free(&info));
    return found ? value : NULL;
}

const char *const thread_levels[4] = {"MPI_THREAD_SINGLE", "MPI_THREAD_FUNNELED",
                                      "MPI_THREAD_SERIALIZED", "MPI_THREAD_MULTIPLE"};

void check_thread_level(MPI_Session of, const char *asked)
{
    static const char rule[] = "MPI-5.0 11.3.1: MPI_Session_get_info gives the level provided";
    MPI_Info info = MPI_INFO_NULL;
    MTEST_CALL(MPI_Session_get_info(of, &info));
    const char *provided = take_value(info, "thread_level");
    MTEST_CHECKED(rule);
    for (size_t i = 0; provided && i < MTEST_COUNT(thread_levels); i++)
        if (strcmp(provided, thread_levels[i]) == 0)
            return;
    MTEST_FAIL(rule, "thread_level after asking for %s: expected a level, got %s", asked,
               provided ? provided : "no such key");
}

MTestSet just(int member)
{
    return (MTestSet){1, {member}};
}

bool holds_me(MTestSet set)
{
    return MTest_Position(set, me) != MPI_UNDEFINED;
}

MPI_Group group_of(MPI_Session from, MTestSet set)
{
    MPI_Group world = group_of_pset(from, "mpi://WORLD"), group = MPI_GROUP_NULL;
    MTEST_CALL(MPI_Group_incl(world, set.size, set.members, &group));
    MTEST_CALL(MPI_Group_free(&world));
    return group;
}

MTestSet members_of(MPI_Session from, MPI_Group group)
{
    MTestSet set = {0};
    MPI_Group world = group_of_pset(from, "mpi://WORLD");
    int size = 0;
    MTEST_CALL(MPI_Group_size(group, &size));
    for (int rank = 0; rank < size && rank < MTEST_MAX_MEMBERS; rank++) {
        int member = UNSET;
        MTEST_CALL(MPI_Group_translate_ranks(group, 1, &rank, world, &member));
        MTest_Append(&set, member);
    }
    MTEST_CALL(MPI_Group_free(&world));
    return set;
}

StringTag numbered_tag(int number)
{
    StringTag tag;
    snprintf(tag.text, sizeof tag.text, "mpitest.%d", number);
    return tag;
}

static MPI_Comm comm_taking(MPI_Group group, const char *tag)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MTEST_CALL(MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm));
    MTEST_CALL(MPI_Group_free(&group));
    return comm;
}

MPI_Comm comm_of_pset(MPI_Session from, const char *pset)
{
    const bool own = strcmp(pset, "mpi://SELF") == 0;
    return comm_taking(group_of_pset(from, pset), numbered_tag(own ? me + 1 : 0).text);
}

MPI_Comm comm_of(MPI_Session from, MTestSet set, const char *tag)
{
    return comm_taking(group_of(from, set), tag);
}

MPI_Comm intercomm_of(MPI_Session from, MTestSet local, MTestSet remote, const char *tag)
{
    MPI_Group ours = group_of(from, local), theirs = group_of(from, remote);
    MPI_Comm comm = MPI_COMM_NULL;
    MTEST_CALL(MPI_Intercomm_create_from_groups(ours, 0, theirs, 0, tag, MPI_INFO_NULL,
                                                MPI_ERRORS_ARE_FATAL, &comm));
    MTEST_CALL(MPI_Group_free(&ours));
    MTEST_CALL(MPI_Group_free(&theirs));
    return comm;
}

static MTestSet members_by(int (*get)(MPI_Comm, MPI_Group *), MPI_Session from, MPI_Comm comm)
{
    MPI_Group group = MPI_GROUP_NULL;
    MTEST_CALL(get(comm, &group));
    const MTestSet set = members_of(from, group);
    MTEST_CALL(MPI_Group_free(&group));
    return set;
}

void check_comm(MPI_Session from, MPI_Comm comm, MTestSet local, MTestSet remote, const char *rule)
{
    int rank = UNSET, inter = UNSET;
    if (!MTEST_CHECK(comm != MPI_COMM_NULL, rule))
        return;
    MTEST_CALL(MPI_Comm_rank(comm, &rank));
    MTEST_CALL(MPI_Comm_test_inter(comm, &inter));
    MTEST_CHECK_INT(rank, MTest_Position(local, me), rule);
    MTEST_CHECK_SET(members_by(MPI_Comm_group, from, comm), local, rule);
    if (MTEST_CHECK_INT(!!inter, remote.size > 0, rule) && inter)
        MTEST_CHECK_SET(members_by(MPI_Comm_remote_group, from, comm), remote, rule);
    MTEST_CHECK_REACH(comm, remote.size > 0 ? remote : local, rule);
}

void check_and_free(MPI_Session from, MPI_Comm comm, MTestSet members, const char *rule)
{
    check_comm(from, comm, members, MTest_EmptySet(), rule);
    if (comm != MPI_COMM_NULL)
        MTEST_CALL(MPI_Comm_free(&comm));
}

void check_ring(MPI_Comm comm, int size, const char *rule)
{
    int rank, ranks;
    void *out = MTest_Buffer((size_t)size, 0), *in = MTest_Buffer((size_t)size, 1);
    MTEST_CALL(MPI_Comm_rank(comm, &rank));
    MTEST_CALL(MPI_Comm_size(comm, &ranks));
    const int previous = (rank + ranks - 1) % ranks;
    MTest_Fill(out, (size_t)size, rank, size);
    MTEST_CALL(MPI_Sendrecv(out, size, MPI_BYTE, (rank + 1) % ranks, TAG, in, size, MPI_BYTE,
                            previous, TAG, comm, MPI_STATUS_IGNORE));
    MTEST_CHECK_FILLED(in, (size_t)size, previous, size, rule);
    MTEST_FREE_BUFFER(out, rule);
    MTEST_FREE_BUFFER(in, rule);
}
#else
bool has_sessions(void)
{
    MTest_Init(NULL, NULL);
    MTest_Missing("MPI_Session_init", 4, 0);
    return false;
}

int run_program(Setting setting, void (*run)(void))
{
    (void)setting, (void)run;
    has_sessions();
    return MTest_Done();
}
#endif
