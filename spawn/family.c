/* Parents and children find each other, and can do together all that one world can. */
#include "support.h"

enum { CHILDREN = 2 };

static const char use_rule[] = "MPI-5.0 11.8.2: spawning establishes communication";

static void check_no_parent(const char *rule)
{
    MPI_Comm parent = MPI_COMM_WORLD;
    MTEST_CALL(MPI_Comm_get_parent(&parent));
    MTEST_CHECK(parent == MPI_COMM_NULL, rule);
}

static void check_not_spawned(void)
{
    check_no_parent("MPI-5.0 11.8.2: a process that was not spawned has no parent");
}

static void check_parent(MPI_Comm inter)
{
    static const char rule[] =
        "MPI-5.0 11.8.2: MPI_Comm_get_parent gives the one parent communicator";
    if (!is_child()) {
        check_not_spawned();
        return;
    }
    MPI_Comm parent = MPI_COMM_NULL;
    char name[MPI_MAX_OBJECT_NAME] = "?";
    int relation = UNSET, length = UNSET;
    MTEST_CALL(MPI_Comm_get_parent(&parent));
    if (!MTEST_CHECK(parent != MPI_COMM_NULL, rule))
        return;
    MTEST_CALL(MPI_Comm_compare(parent, inter, &relation));
    MTEST_CHECK_INT(relation, MPI_IDENT, rule);
    MTEST_CALL(MPI_Comm_get_name(parent, name, &length));
    MTEST_CHECK_STR(name, "MPI_COMM_PARENT", "MPI-5.0 7.8: the parent communicator has a name");
}

/* A duplicate outlives the parent communicator, and is not taken for it. */
static void check_release(int (*release)(MPI_Comm *))
{
    MPI_Comm inter = meet_family(CHILDREN), copies[2];
    if (inter == MPI_COMM_NULL)
        return;
    int remote_size = remote_size_of(inter);
    check_parent(inter);
    for (int i = 0; i < 2; i++)
        MTEST_CALL(MPI_Comm_dup(inter, &copies[i]));
    MTEST_CALL(release(&copies[0]));
    check_parent(inter);
    MTEST_CALL(release(&inter));
    MTEST_CHECK(inter == MPI_COMM_NULL, "MPI-5.0 11.10.4: the handle is set to null");
    check_no_parent("MPI-5.0 11.8.2: once freed or disconnected, the parent communicator is null");
    check_bridge(copies[1], MPI_COMM_WORLD, remote_size, is_child(), use_rule);
    part(&copies[1]);
}

static void check_disconnected_parent(void)
{
    check_release(MPI_Comm_disconnect);
}

/* The children stay connected, so their MPI_Finalize may wait for that of the parents. */
static void check_freed_parent(void)
{
    check_release(MPI_Comm_free);
}

static void check_constructors(void)
{
    MPI_Comm inter = meet_family(CHILDREN), made, reversed;
    if (inter == MPI_COMM_NULL)
        return;
    MPI_Request request;
    MTEST_CALL(MPI_Comm_idup(inter, &made, &request));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    check_bridge(made, MPI_COMM_WORLD, remote_size_of(inter), is_child(), use_rule);
    disconnect(&made);

    MTEST_CALL(MPI_Comm_split(MPI_COMM_WORLD, 0, -MTest_Rank(), &reversed));
    MTEST_CALL(MPI_Comm_split(inter, 0, -MTest_Rank(), &made));
    check_bridge(made, reversed, remote_size_of(inter), is_child(), use_rule);
    disconnect(&made);
    MTEST_CALL(MPI_Comm_free(&reversed));

    for (int children_first = 0; children_first < 2; children_first++) {
        MPI_Comm merged = merge_checked(inter, is_child() != children_first), own;
        int relation = UNSET;
        MTEST_CALL(MPI_Comm_split(merged, is_child(), 0, &own));
        MTEST_CALL(MPI_Comm_compare(own, MPI_COMM_WORLD, &relation));
        MTEST_CHECK_INT(relation, MPI_CONGRUENT, "MPI-5.0 11.8.2: children have their own world");
        MTEST_CALL(MPI_Comm_free(&own));
        MTEST_CALL(MPI_Comm_free(&merged));
    }
    part(&inter);
}

/* Other cases free what they have merged, and so stay connected to their children until the end. */
static void check_disconnected_merger(void)
{
    MPI_Comm inter = meet_family(CHILDREN);
    if (inter == MPI_COMM_NULL)
        return;
    MPI_Comm merged = merge_checked(inter, is_child());
    disconnect(&merged);
    part(&inter);
}

static void check_any_message(void)
{
    MPI_Comm inter = meet_family(CHILDREN);
    if (inter == MPI_COMM_NULL)
        return;
    check_wildcards(inter, is_child());
    part(&inter);
}

/* Each process puts its rank into the window of the next. */
static void check_window_on(MPI_Comm comm, bool shared)
{
    int rank = rank_in(comm), size = size_of(comm), *cell;
    MPI_Win win;
    if (shared)
        MTEST_CALL(MPI_Win_allocate_shared(sizeof *cell, 1, MPI_INFO_NULL, comm, &cell, &win));
    else
        MTEST_CALL(MPI_Win_allocate(sizeof *cell, 1, MPI_INFO_NULL, comm, &cell, &win));
    *cell = UNSET;
    MTEST_CALL(MPI_Win_fence(0, win));
    MTEST_CALL(MPI_Put(&rank, 1, MPI_INT, (rank + 1) % size, 0, 1, MPI_INT, win));
    MTEST_CALL(MPI_Win_fence(0, win));
    MTEST_CHECK_INT(*cell, (rank + size - 1) % size, "MPI-5.0 12.3.1: a put reaches its target");
    MTEST_CALL(MPI_Win_free(&win));
}

static void check_window(bool shared)
{
    MPI_Comm inter = meet_family(CHILDREN), node;
    if (inter == MPI_COMM_NULL)
        return;
    MPI_Comm merged = merge_checked(inter, is_child());
    MTEST_CALL(MPI_Comm_split_type(merged, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    check_window_on(shared ? node : merged, shared);
    MTEST_CALL(MPI_Comm_free(&node));
    MTEST_CALL(MPI_Comm_free(&merged));
    part(&inter);
}

static void check_plain_window(void)
{
    check_window(false);
}

static void check_shared_window(void)
{
    check_window(true);
}

/* The first child spawns the second, together with the parents. */
static void check_growth(void)
{
    MPI_Comm inter = meet_family(1), later = MPI_COMM_NULL;
    if (inter == MPI_COMM_NULL)
        return;
    int generation = 1;
    MTEST_CALL(MPI_Bcast(&generation, 1, MPI_INT,
                         is_child()     ? 0
                         : MTest_Rank() ? MPI_PROC_NULL
                                        : MPI_ROOT,
                         inter));
    MPI_Comm merged = merge_checked(inter, is_child());
    if (generation == 1)
        later = spawn_children(1, merged);
    if (later != MPI_COMM_NULL) {
        generation++;
        MTEST_CALL(
            MPI_Bcast(&generation, 1, MPI_INT, rank_in(later) ? MPI_PROC_NULL : MPI_ROOT, later));
        MPI_Comm all = merge_checked(later, false);
        MTEST_CALL(MPI_Comm_free(&all));
        MTEST_CALL(MPI_Comm_free(&merged));
        check_parent(inter);
        part(&later);
    } else {
        MTEST_CALL(MPI_Comm_free(&merged));
    }
    part(&inter);
}

/* The children of two calls have never met. The parents, merged with the elder ones, introduce
 * them to the younger. */
static void check_siblings(void)
{
    MPI_Comm inter = meet_family(1), younger = MPI_COMM_NULL, side = MPI_COMM_WORLD, across;
    if (inter == MPI_COMM_NULL)
        return;
    if (!is_child())
        younger = spawn_children(CHILDREN, MPI_COMM_WORLD);
    bool is_younger = is_child() && MTest_Size() == CHILDREN;
    int possible = younger != MPI_COMM_NULL, remote_possible = UNSET;
    if (!is_younger) {
        MTEST_CALL(MPI_Allreduce(&possible, &remote_possible, 1, MPI_INT, MPI_MAX, inter));
        if (!possible && !remote_possible) {
            part(&inter);
            return;
        }
        side = merge_checked(inter, is_child());
    }
    /* The leaders' peer communicator matters only to them. */
    MPI_Comm peers = is_younger   ? merge_checked(inter, true)
                     : is_child() ? MPI_COMM_NULL
                                  : merge_checked(younger, false);
    MTEST_CALL(
        MPI_Intercomm_create(side, 0, peers, is_younger ? 0 : size_of(side) - 1, 5, &across));
    check_bridge(across, side, is_younger ? remote_size_of(inter) + 1 : CHILDREN, is_younger,
                 "MPI-5.0 7.6.2: MPI_Intercomm_create joins groups whose leaders can communicate");
    MPI_Comm all = merge_checked(across, is_younger);
    MTEST_CALL(MPI_Comm_free(&all));
    MTEST_CALL(MPI_Comm_free(&across));
    if (peers != MPI_COMM_NULL)
        MTEST_CALL(MPI_Comm_free(&peers));
    if (!is_younger)
        MTEST_CALL(MPI_Comm_free(&side));
    if (!is_child())
        part(&younger);
    part(&inter);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *entry, *name;
        void (*check)(void);
    } cases[] = {
        {"parent", "a process that was not spawned", check_not_spawned},
        {"parent", "the parent communicator is disconnected", check_disconnected_parent},
        {"children", "a merged communicator is disconnected", check_disconnected_merger},
        {"children", "wildcard receives", check_any_message},
        {"children", "constructors and merging", check_constructors},
        {"windows", "a window of parents and children", check_plain_window},
        {"windows", "a shared window of parents and children", check_shared_window},
        {"children", "the parent communicator is freed", check_freed_parent},
        {"generations", "spawning from a merged communicator", check_growth},
        {"generations", "children of two calls meet", check_siblings},
    };
    const char *entry = start_family(&argc, &argv);
    for (size_t i = 0; i < MTEST_COUNT(cases); i++)
        if (strcmp(cases[i].entry, entry) == 0 && family_case(cases[i].name))
            cases[i].check();
    return end_family();
}
