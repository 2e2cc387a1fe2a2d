/* What a new communicator takes from its parent, and what it must not. attr/ covers attributes,
 * topo/ covers topologies, and hints.c covers hints. */
#include "parents.h"

static const char *const duplications[] = {"dup", "dup with info", "idup", "idup with info"};

static MPI_Comm last_raised;

static void note_error(MPI_Comm *comm, int *code, ...)
{
    (void)code;
    last_raised = *comm;
}

/* Gives the communicator a name and an error handler, for a child to inherit or not. */
static void mark(MPI_Comm comm, MPI_Errhandler *handler)
{
    MTEST_CALL(MPI_Comm_create_errhandler(note_error, handler));
    MTEST_CALL(MPI_Comm_set_errhandler(comm, *handler));
    MTEST_CALL(MPI_Comm_set_name(comm, "the parent"));
}

static void unmark(MPI_Comm comm, MPI_Errhandler *handler)
{
    MTEST_CALL(MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL));
    MTEST_CALL(MPI_Errhandler_free(handler));
}

static bool has_handler(MPI_Comm comm, MPI_Errhandler expected)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MTEST_CALL(MPI_Comm_get_errhandler(comm, &handler));
    const bool same = handler == expected;
    MTEST_CALL(MPI_Errhandler_free(&handler));
    return same;
}

static void check_handler(MPI_Comm child, MPI_Errhandler handler, const char *rule)
{
    last_raised = MPI_COMM_NULL;
    if (!MTEST_CHECK(has_handler(child, handler), rule))
        return;
    MTEST_CALL(MPI_Comm_call_errhandler(child, MPI_ERR_OTHER));
    MTEST_CHECK(last_raised == child, rule);
}

static void check_no_name(MPI_Comm child)
{
    char name[MPI_MAX_OBJECT_NAME] = "unset";
    int length = UNSET;
    MTEST_CALL(MPI_Comm_get_name(child, name, &length));
    MTEST_CHECK_STR(name, "",
                    "MPI-5.0 7.8: a new communicator has no name; names do not propagate");
    MTEST_CHECK_INT(length, 0, "MPI-5.0 7.8: the length is that of the name");
}

static void check_duplicate(const Comm *parent, const MTestCommKind *how, MPI_Errhandler handler)
{
    static const char rule[] =
        "MPI-5.0 7.4.2: a duplicate has the same groups and error handler, and a new context";
    Comm child = *parent;
    int result = UNSET;
    MTest_Detail("%s", how->constructor);
    child.comm = how->derive(parent->comm);
    MTEST_CALL(MPI_Comm_compare(parent->comm, child.comm, &result));
    MTEST_CHECK_INT(result, MPI_CONGRUENT, rule);
    check_handler(child.comm, handler, rule);
    MTEST_CALL(MPI_Comm_set_errhandler(child.comm, MPI_ERRORS_ARE_FATAL));
    MTEST_CHECK(has_handler(parent->comm, handler), "MPI-5.0 9.3: a handler belongs to one object");
    check_and_free(child, rule);
}

static void duplicates(Parent kind, const MTestCommKind *how)
{
    Comm parent = make_parent(kind);
    MPI_Errhandler handler;
    mark(parent.comm, &handler);
    check_duplicate(&parent, how, handler);
    unmark(parent.comm, &handler);
    MTest_FreeComm(&parent.comm);
}

static void check_child(const MTestCommKind *kind, MPI_Comm child, MPI_Errhandler handler)
{
    int topology = UNSET;
    check_no_name(child);
    MTEST_CALL(MPI_Topo_test(child, &topology));
    MTEST_CHECK_INT(topology != MPI_UNDEFINED, !!(kind->traits & MTEST_COMM_TOPOLOGY),
                    "MPI-5.0 8.5.5: only a communicator with a topology reports one");
    if (strstr(kind->constructor, "_from_group"))
        return;
    if (strcmp(kind->constructor, "MPI_Intercomm_create") == 0)
        check_handler(child, handler,
                      "MPI-5.0 7.6.2: the error handler comes from the local communicator");
    else if (!has_handler(child, handler))
        MTEST_ADVISE("MPI-5.0 9.3.1: a new communicator inherits its parent's error handler",
                     "the result of %s has another", kind->constructor);
}

static void constructed(const MTestCommKind *kind)
{
    MPI_Comm parent = MTest_MakeComm(MTest_CommKind(kind->parent));
    MPI_Errhandler handler;
    mark(parent, &handler);
    Comm child = adopt(kind->derive(parent));
    if (child.comm != MPI_COMM_NULL) {
        check_child(kind, child.comm, handler);
        MTEST_CALL(MPI_Comm_set_errhandler(child.comm, MPI_ERRORS_ARE_FATAL));
    }
    unmark(parent, &handler);
    MTest_FreeComm(&parent);
    check_and_free(child, "MPI-5.0 7.4.3: a communicator outlives its parent");
}

#ifdef HAVE_MPI_COMM_CREATE_FROM_GROUP
static MPI_Comm from_groups(const Comm *like, MPI_Errhandler handler)
{
    MPI_Comm comm = UNSET_COMM;
    MPI_Group local = MTest_MakeGroup(like->local), remote = MTest_MakeGroup(like->remote);
    if (like->remote.size > 0)
        MTEST_CALL(MPI_Intercomm_create_from_groups(local, 0, remote, 0, "mpitest.handler",
                                                    MPI_INFO_NULL, handler, &comm));
    else
        MTEST_CALL(
            MPI_Comm_create_from_group(local, "mpitest.handler", MPI_INFO_NULL, handler, &comm));
    MTest_FreeGroup(&remote);
    MTest_FreeGroup(&local);
    return comm;
}

/* The calls without a parent take the handler as an argument. */
static void handler_given(Parent kind)
{
    static const char rule[] = "MPI-5.0 7.4.2, 7.6.2: the error handler given is attached";
    Comm like = make_parent(kind);
    MPI_Errhandler own;
    MTEST_CALL(MPI_Comm_create_errhandler(note_error, &own));
    MPI_Comm comm = from_groups(&like, MPI_ERRORS_RETURN);
    MTEST_CHECK(has_handler(comm, MPI_ERRORS_RETURN), rule);
    MTest_FreeComm(&comm);
    comm = from_groups(&like, own);
    check_handler(comm, own, rule);
    MTest_FreeComm(&comm);
    MTEST_CALL(MPI_Errhandler_free(&own));
    MTest_FreeComm(&like.comm);
}
#else
static void handler_given(Parent kind)
{
    (void)kind;
    MTest_Missing("MPI_Comm_create_from_group", 4, 0);
}
#endif

int main(int argc, char **argv)
{
    static const Parent parents[] = {WORLD, SELF, SHUFFLED, HALVES, INTER_LAST_AND_REST};
    MTest_Init(&argc, &argv);
    for (size_t i = 0; i < MTEST_COUNT(duplications); i++)
        for (size_t j = 0; j < MTEST_COUNT(parents); j++) {
            const MTestCommKind *how = MTest_CommKind(duplications[i]);
            if (MTest_Case("%s of %s", how->name, parent_names[parents[j]]) &&
                MTest_NeedComm(how) && need_parent(parents[j]))
                duplicates(parents[j], how);
        }
    for (const MTestCommKind *kind = MTest_CommKinds(); kind->name; kind++)
        if (kind->parent && MTest_Case("new: %s", kind->name) && MTest_NeedComm(kind))
            constructed(kind);
    if (MTest_Case("handler given: from group"))
        handler_given(SHUFFLED);
    if (MTest_Case("handler given: inter from groups") && need_ranks(2))
        handler_given(INTER_HALVES);
    return MTest_Done();
}
