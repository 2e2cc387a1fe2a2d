/* A window has the group and the ranks of its communicator, whatever kind that is. */
#include "exchange.h"
#include "model/mtest_comms.h"

static const char rule[] = "MPI-5.0 12.2.6: a window's group is a duplicate of its communicator's";

/* Asked twice, because freeing the answer must not take the window's own group. */
static void check_group(const Window *w)
{
    MPI_Group expected;
    MTEST_CALL(MPI_Comm_group(w->comm, &expected));
    for (int i = 0; i < 2; i++) {
        MPI_Group group = MPI_GROUP_NULL;
        int comparison = MPI_UNEQUAL;
        MTEST_CALL(MPI_Win_get_group(w->win, &group));
        if (!MTEST_CHECK(group != MPI_GROUP_NULL, rule))
            break;
        MTEST_CALL(MPI_Group_compare(group, expected, &comparison));
        MTEST_CHECK_INT(comparison, MPI_IDENT, rule);
        MTEST_CALL(MPI_Group_free(&group));
    }
    MTEST_CALL(MPI_Group_free(&expected));
}

static void check_window(WindowKind kind, MPI_Comm comm)
{
    Window w;
    Exchange x = {.calls = calls_all(true), .count = 2};
    MPI_Group survivor;
    int rank = -1;
    if (!window_make(&w, kind, comm, exchange_size(&x, MTest_Size()), 1))
        return;
    check_group(&w);
    exchange_run(&x, &w, SYNC_LOCK_SHARED);
    x.calls = calls_all(false);
    exchange_run(&x, &w, SYNC_POST_WAIT);
    exchange_run(&x, &w, SYNC_FENCE);
    MTEST_CALL(MPI_Win_get_group(w.win, &survivor));
    window_free(&w);
    MTEST_CALL(MPI_Group_rank(survivor, &rank));
    MTEST_CHECK_INT(rank, w.rank, rule);
    MTEST_CALL(MPI_Group_free(&survivor));
}

/* The rank in MPI_COMM_WORLD of the communicator's rank 0. */
static int leader_of(MPI_Comm comm)
{
    int leader = comm == MPI_COMM_NULL ? -1 : MTest_Rank();
    if (comm != MPI_COMM_NULL)
        MTEST_CALL(MPI_Bcast(&leader, 1, MPI_INT, 0, comm));
    return leader;
}

/* Disjoint communicators take turns here. Making their windows at once is a case of its own. */
static void check_in_turns(WindowKind kind, const MTestCommKind *source)
{
    MPI_Comm comm = MTest_MakeComm(source);
    for (int turn = 0, leader = leader_of(comm); turn < MTest_Size(); turn++) {
        if (turn == leader)
            check_window(kind, comm);
        MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
    }
    MTest_FreeComm(&comm);
}

/* Several rounds, since the halves must meet within a few steps of the constructor. */
static void check_at_once(void)
{
    enum { ROUNDS = 24 };
    MPI_Comm half;
    MTEST_CALL(MPI_Comm_split(MPI_COMM_WORLD, MTest_Rank() % 2, 0, &half));
    for (int i = 0; i < ROUNDS * WINDOW_KINDS; i++) {
        WindowKind kind = i % WINDOW_KINDS;
        MTest_Detail("%s, round %d", window_kind_name(kind), i / WINDOW_KINDS);
        MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
        check_window(kind, half);
    }
    MTEST_CALL(MPI_Comm_free(&half));
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    for (const MTestCommKind *source = MTest_CommKinds(); source->name; source++) {
        if (source->traits & (MTEST_COMM_INTER | MTEST_COMM_DUPLICATE | MTEST_COMM_TOPOLOGY))
            continue;
        for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++)
            if (MTest_Case("%s, %s", window_kind_name(kind), source->name) &&
                MTest_NeedComm(source))
                check_in_turns(kind, source);
    }
    if (MTest_Case("two halves at once"))
        check_at_once();
    return MTest_Done();
}
