/* What a session says about its process sets and about itself. */
#include "support.h"

#ifdef HAVE_MPI_SESSION_INIT
static const char length_rule[] = "MPI-5.0 11.3.3: on return, pset_len is the size needed";
static const char kinds_key[] = "mpi_memory_alloc_kinds";

typedef struct {
    char text[MPI_MAX_PSET_NAME_LEN + 1];
} Name;

static int count_psets(MPI_Info info)
{
    int count = UNSET;
    MTEST_CALL(MPI_Session_get_num_psets(session, info, &count));
    MTEST_CHECK(count >= 2, "MPI-5.0 11.3.2: two process sets are mandated");
    return count;
}

static Name name_at(int n, MPI_Info info)
{
    Name name;
    int length = sizeof name.text;
    MTest_Poison(name.text, sizeof name.text);
    MTEST_CALL(MPI_Session_get_nth_pset(session, info, n, &length, name.text));
    if (!MTEST_CHECK(memchr(name.text, 0, sizeof name.text), "MPI-5.0 11.3.3: it ends in a null"))
        name.text[0] = '\0';
    return name;
}

static int place_of(const char *name)
{
    for (int n = 0, count = count_psets(MPI_INFO_NULL); n < count; n++)
        if (strcmp(name_at(n, MPI_INFO_NULL).text, name) == 0)
            return n;
    return MPI_UNDEFINED;
}

static MTestSet members_of_pset(const char *name)
{
    MPI_Group group = MPI_GROUP_NULL;
    MTEST_CALL(MPI_Group_from_session_pset(session, name, &group));
    if (!MTEST_CHECK(group != MPI_GROUP_NULL, "MPI-5.0 7.3.2: a listed name is valid"))
        return MTest_EmptySet();
    const MTestSet members = members_of(session, group);
    MTEST_CALL(MPI_Group_free(&group));
    return members;
}

static void check_mandated(void)
{
    static const char rule[] = "MPI-5.0 11.3.2: mpi://WORLD and mpi://SELF are mandated";
    MTEST_CHECK(place_of("mpi://WORLD") != MPI_UNDEFINED, rule);
    MTEST_CHECK(place_of("mpi://SELF") != MPI_UNDEFINED, rule);
    MTEST_CHECK_SET(members_of_pset("mpi://SELF"), just(me), rule);
    /* The standard suggests this only by the name. */
    if (everyone != MTest_Size())
        MTEST_ADVISE("MPI-5.0 11.1, 11.3.2: mpi://WORLD is the initial set of processes",
                     "it has %d members, and MPI_COMM_WORLD has %d", everyone, MTest_Size());
    MTEST_CHECK(MPI_MAX_PSET_NAME_LEN >= 63, "MPI-5.0 11.3.3: MPI_MAX_PSET_NAME_LEN is 63 or more");
}

static void check_names(void)
{
    static const char rule[] = "MPI-5.0 11.3.3: a name keeps its index, and is never deleted";
    const int count = count_psets(MPI_INFO_NULL);
    MPI_Info info = info_with("mpitest_unknown_hint", "true");
    for (int n = count - 1; n >= 0; n--) {
        const Name name = name_at(n, MPI_INFO_NULL);
        MTest_Detail("set %d, %.100s", n, name.text);
        MTEST_CHECK(strchr(name.text, ':'), "MPI-5.0 11.3.2: names have the format of a URI");
        MPI_Session other = open_session();
        close_session(&other);
        members_of_pset(name.text);
        const Name again = name_at(n, info);
        MTEST_CHECK_STR(again.text, name.text, rule);
        MTEST_CHECK(count_psets(info) >= count, rule);
    }
    MTEST_CALL(MPI_Info_free(&info));
}

/* Returns pset_len. */
static int check_room(int n, const char *name, int room)
{
    static const char rule[] = "MPI-5.0 11.3.3: the name is cut to its room, and ends in a null";
    Name expected;
    char *got = MTest_Buffer((size_t)room, 1);
    int length = room;
    MTest_Detail("%.100s with room for %d", name, room);
    MTEST_CALL(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, n, &length, got));
    if (room > 0) {
        snprintf(expected.text, sizeof expected.text, "%.*s", room - 1, name);
        MTEST_CHECK_BYTES(got, expected.text, strlen(expected.text) + 1, rule);
    }
    MTEST_FREE_BUFFER(got, rule);
    return length;
}

/* The sentence on pset_len can be read as meant for a length of 0 only, and all libraries do so. */
static void check_lengths(void)
{
    for (int n = 0, count = count_psets(MPI_INFO_NULL); n < count; n++) {
        const Name name = name_at(n, MPI_INFO_NULL);
        const int needed = (int)strlen(name.text) + 1;
        for (int room = 0; room <= needed + 2; room++) {
            const int length = check_room(n, name.text, room);
            if (room == 0 || room == needed)
                MTEST_CHECK_INT(length, needed, length_rule);
            else if (length != needed)
                MTEST_ADVISE(length_rule, "pset_len: expected %d, got %d", needed, length);
        }
    }
}

static MPI_Info pset_info(const char *name)
{
    MPI_Info info = MPI_INFO_NULL;
    MTEST_CALL(MPI_Session_get_pset_info(session, name, &info));
    return info;
}

static void check_pset_info(void)
{
    for (int n = 0, count = count_psets(MPI_INFO_NULL); n < count; n++) {
        const Name name = name_at(n, MPI_INFO_NULL);
        MPI_Group group = MPI_GROUP_NULL;
        int size = UNSET, rank = MPI_UNDEFINED;
        MTest_Detail("%.100s", name.text);
        MTEST_CALL(MPI_Group_from_session_pset(session, name.text, &group));
        MTEST_CALL(MPI_Group_size(group, &size));
        MTEST_CALL(MPI_Group_rank(group, &rank));
        MTEST_CALL(MPI_Group_free(&group));
        MTEST_CHECK(rank != MPI_UNDEFINED, "MPI-5.0 11.3.3: the caller is in each set it is shown");

        MPI_Info spoiled = pset_info(name.text);
        MTEST_CALL(MPI_Info_set(spoiled, "mpi_size", "0"));
        const char *value = take_value(pset_info(name.text), "mpi_size");
        MTEST_CHECK_INT(value ? strtol(value, NULL, 10) : UNSET, size,
                        "MPI-5.0 11.3.3: mpi_size is the number of processes in the set");
        MTEST_CALL(MPI_Info_free(&spoiled));
    }
}

/* Each rank in turn shows its sets to the others. */
static void check_same_or_disjoint(void)
{
    for (int root = 0; root < everyone; root++) {
        int count = count_psets(MPI_INFO_NULL);
        MTEST_CALL(MPI_Bcast(&count, 1, MPI_INT, root, whole));
        for (int n = 0; n < count; n++) {
            struct {
                Name name;
                MTestSet members;
            } theirs = {0};
            if (me == root) {
                theirs.name = name_at(n, MPI_INFO_NULL);
                theirs.members = members_of_pset(theirs.name.text);
            }
            MTEST_CALL(MPI_Bcast(&theirs, sizeof theirs, MPI_BYTE, root, whole));
            if (place_of(theirs.name.text) == MPI_UNDEFINED)
                continue;
            const MTestSet ours = members_of_pset(theirs.name.text);
            MTest_Detail("%.100s of rank %d", theirs.name.text, root);
            /* Those beyond mpi://WORLD have no rank to compare. */
            if (MTest_Position(ours, MPI_UNDEFINED) == MPI_UNDEFINED)
                MTEST_CHECK(MTest_Intersection(ours, theirs.members).size == 0 ||
                                MTest_CompareSets(ours, theirs.members) != MPI_UNEQUAL,
                            "MPI-5.0 11.3.3: sets of one name are identical or disjoint");
        }
    }
}

/* Earlier editions also forbid such a name. Whether the call reports an error is left open. */
static void check_unknown_name(void)
{
    MPI_Group group = MPI_GROUP_EMPTY;
    if (!MTest_Needs("a name that the session has not listed", 5, 0))
        return;
    MTEST_CALL(MPI_Session_set_errhandler(session, MPI_ERRORS_RETURN));
    MPI_Group_from_session_pset(session, "mpitest://no-such-set", &group);
    MTEST_CHECK(group == MPI_GROUP_NULL, "MPI-5.0 7.3.2: an invalid name gives MPI_GROUP_NULL");
}

/* The others wait for rank 0 meanwhile. */
static void check_local(void)
{
    if (me == 0) {
        MPI_Session own = open_session();
        MPI_Group group = group_of(own, MTest_WorldSet());
        MTEST_CALL(MPI_Group_free(&group));
        check_and_free(own, comm_of_pset(own, "mpi://SELF"), just(me),
                       "MPI-5.0 11.3.1: a process may have more sessions than the others");
        close_session(&own);
    }
    MTEST_CALL(MPI_Barrier(whole));
}

static MPI_Info session_info(MPI_Session of)
{
    MPI_Info info = MPI_INFO_NULL;
    MTEST_CALL(MPI_Session_get_info(of, &info));
    return info;
}

static void check_session_info(void)
{
    static const char key[] = "mpitest_not_a_hint";
    MPI_Info spoiled = session_info(session);
    MTEST_CALL(MPI_Info_set(spoiled, key, "true"));
    MTEST_CHECK(!take_value(session_info(session), key), "MPI-5.0 11.3.3: the info object is new");
    MTEST_CALL(MPI_Info_free(&spoiled));

    MPI_Session hinted = open_session_with("mpitest_unknown_hint", "true");
    check_and_free(hinted, comm_of_pset(hinted, "mpi://WORLD"), MTest_WorldSet(),
                   "MPI-5.0 10: a hint that the library does not know is ignored");
    close_session(&hinted);
}

static void check_thread_levels(void)
{
    for (size_t i = 0; i < MTEST_COUNT(thread_levels); i++) {
        MPI_Session asking = open_session_with("thread_level", thread_levels[i]);
        check_thread_level(asking, thread_levels[i]);
        close_session(&asking);
    }
}

static void check_lists(const char *list, const char *kind, const char *rule)
{
    for (const char *at = list; at && *(at += strspn(at, ", ")); at += strcspn(at, ", "))
        if (strcspn(at, ", ") == strlen(kind) && strncmp(at, kind, strlen(kind)) == 0)
            return;
    MTEST_FAIL(rule, "%s: expected %s among them, got %s", kinds_key, kind, list ? list : "no key");
}

static void check_default_kinds(void)
{
    static const char rule[] = "MPI-5.0 11.4.3: the default kinds of memory are mpi and system";
    if (!MTest_Needs(kinds_key, 4, 1))
        return;
    const char *kinds = take_value(session_info(session), kinds_key);
    check_lists(kinds, "mpi", rule);
    check_lists(kinds, "system", rule);
}

static void check_requested_kinds(void)
{
    static const char *const requests[] = {"system", "mpitest_none,system", "system,mpi:alloc_mem"};
    if (!MTest_Needs(kinds_key, 4, 1))
        return;
    for (size_t i = 0; i < MTEST_COUNT(requests); i++) {
        MPI_Session asking = open_session_with(kinds_key, requests[i]);
        const char *kinds = take_value(session_info(asking), kinds_key);
        MTest_Detail("asking for %s", requests[i]);
        check_lists(kinds, "system", "MPI-5.0 11.4.3: system memory is provided on request");
        MTEST_CHECK(!kinds || !strstr(kinds, "mpitest"),
                    "MPI-5.0 11.4.3: the kinds returned are those supported");
        close_session(&asking);
    }
}

static void check_inherited_kinds(void)
{
    static const char rule[] = "MPI-5.0 11.4.3: an object has the memory kinds of its session";
    char kinds[MPI_MAX_INFO_VAL + 1];
    MPI_Comm comms[3];
    MPI_Info info = MPI_INFO_NULL;
    MPI_Win win;
    void *base;
    if (!MTest_Needs(kinds_key, 4, 1))
        return;
    MPI_Session asking = open_session_with(kinds_key, "system,mpi:alloc_mem");
    const char *value = take_value(session_info(asking), kinds_key);
    snprintf(kinds, sizeof kinds, "%s", value ? value : "");
    comms[0] = comm_of_pset(asking, "mpi://WORLD");
    MTEST_CALL(MPI_Comm_dup(comms[0], &comms[1]));
    MTEST_CALL(MPI_Comm_split(comms[0], 0, 0, &comms[2]));
    MTEST_CALL(MPI_Win_allocate(8, 1, MPI_INFO_NULL, comms[0], &base, &win));
    MTEST_CALL(MPI_Win_get_info(win, &info));
    MTest_Detail("window");
    MTEST_CHECK_STR(take_value(info, kinds_key), kinds, rule);
    MTEST_CALL(MPI_Win_free(&win));
    for (size_t i = 0; i < MTEST_COUNT(comms); i++) {
        MTest_Detail("%s", i == 0 ? "from a group" : i == 1 ? "duplicate" : "split");
        MTEST_CALL(MPI_Comm_get_info(comms[i], &info));
        MTEST_CHECK_STR(take_value(info, kinds_key), kinds, rule);
        MTEST_CALL(MPI_Comm_free(&comms[i]));
    }
    close_session(&asking);
}

static void check_split_by_pset(void)
{
#ifdef HAVE_MPI_GET_HW_RESOURCE_INFO
    static const char rule[] = "MPI-5.0 7.4.2: mpi_pset_name splits by a process set";
    if (!MTest_Needs("MPI_COMM_TYPE_RESOURCE_GUIDED", 4, 1))
        return;
    for (int self = 0; self < 2; self++) {
        MPI_Info info = info_with("mpi_pset_name", self ? "mpi://SELF" : "mpi://WORLD");
        MPI_Comm part = MPI_COMM_NULL;
        MTest_Detail("%s", self ? "mpi://SELF" : "mpi://WORLD");
        MTEST_CALL(MPI_Comm_split_type(whole, MPI_COMM_TYPE_RESOURCE_GUIDED, -me, info, &part));
        MTEST_CALL(MPI_Info_free(&info));
        if (part == MPI_COMM_NULL)
            MTEST_ADVISE(rule, "the library does not support the key, or does not know the set");
        else
            check_and_free(session, part, self ? just(me) : MTest_Reversed(MTest_WorldSet()), rule);
    }
#else
    MTest_Missing("MPI_Get_hw_resource_info", 4, 1);
#endif
}

static void run(void)
{
    static const Case cases[] = {
        {"mandated sets", check_mandated},
        {"names", check_names},
        {"lengths of names", check_lengths},
        {"info of each set", check_pset_info},
        {"sets of one name", check_same_or_disjoint},
        {"unknown name", check_unknown_name},
        {"a session of one process", check_local},
        {"info of a session", check_session_info},
        {"thread levels", check_thread_levels},
        {"default memory kinds", check_default_kinds},
        {"requested memory kinds", check_requested_kinds},
        {"memory kinds of derived objects", check_inherited_kinds},
        {"split by process set", check_split_by_pset},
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
