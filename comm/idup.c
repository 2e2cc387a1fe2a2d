/* MPI_Comm_idup and MPI_Comm_idup_with_info are nonblocking collectives. */
#include "parents.h"

static const char rule[] = "MPI-5.0 7.4.2: once the request completes, the duplicate is there";

typedef struct {
    Comm made;
    MPI_Request request;
} Pending;

static bool with_info;

static void start(const Comm *parent, Pending *pending)
{
    *pending = (Pending){{UNSET_COMM, parent->local, parent->remote}, MPI_REQUEST_NULL};
    if (!with_info)
        MTEST_CALL(MPI_Comm_idup(parent->comm, &pending->made.comm, &pending->request));
#ifdef HAVE_MPI_COMM_IDUP_WITH_INFO
    else
        MTEST_CALL(MPI_Comm_idup_with_info(parent->comm, MPI_INFO_NULL, &pending->made.comm,
                                           &pending->request));
#endif
}

static void finish(Pending *pending)
{
    MTEST_CALL(MPI_Wait(&pending->request, MPI_STATUS_IGNORE));
    MTEST_CHECK(pending->request == MPI_REQUEST_NULL,
                "MPI-5.0 3.7.3: completion sets the request to MPI_REQUEST_NULL");
}

static void finish_and_check(Pending *pending)
{
    finish(pending);
    check_and_free(pending->made, rule);
}

/* Each rank starts only after the one before it has returned from the call. */
static void returns_at_once(const Comm *parent)
{
    Pending pending;
    await_turn();
    start(parent, &pending);
    pass_turn();
    finish_and_check(&pending);
}

static void completed_by_testing(const Comm *parent)
{
    Pending pending;
    start(parent, &pending);
    for (int done = 0; !done;)
        MTEST_CALL(MPI_Test(&pending.request, &done, MPI_STATUS_IGNORE));
    finish_and_check(&pending);
}

/* Each rank is blocked in a receive until the one before it has its duplicate. */
static void progresses_in_other_calls(const Comm *parent)
{
    Pending pending;
    start(parent, &pending);
    await_turn();
    finish(&pending);
    pass_turn();
    check_and_free(pending.made, rule);
}

static void parent_stays_usable(const Comm *parent)
{
    Pending pending;
    start(parent, &pending);
    MTEST_CHECK_COMM(parent->comm, parent->local, parent->remote,
                     "MPI-5.0 6.12: other operations may run during a nonblocking one");
    finish_and_check(&pending);
}

/* Ranks complete them in different orders, and must still agree on which is which. */
static void several_at_once(const Comm *parent)
{
    enum { SEVERAL = 4 };
    Pending pending[SEVERAL];
    for (int i = 0; i < SEVERAL; i++)
        start(parent, &pending[i]);
    for (int i = 0; i < SEVERAL; i++)
        finish(&pending[(i + MTest_Rank()) % SEVERAL]);
    for (int i = 0; i < SEVERAL; i++)
        check_and_free(pending[i].made, rule);
}

static void around_a_blocking_one(const Comm *parent)
{
    Pending pending;
    Comm blocking = *parent;
    start(parent, &pending);
    MTEST_CALL(MPI_Comm_dup(parent->comm, &blocking.comm));
    finish(&pending);
    check_and_free(blocking, rule);
    check_and_free(pending.made, rule);
}

/* Only the calls on one communicator have to come in the same order everywhere. */
static void two_parents_in_either_order(const Comm *parent)
{
    Comm parents[] = {*parent, *parent};
    Pending pending[2];
    MTEST_CALL(MPI_Comm_dup(parent->comm, &parents[1].comm));
    for (int i = 0; i < 2; i++)
        start(&parents[(i + MTest_Rank()) % 2], &pending[(i + MTest_Rank()) % 2]);
    for (int i = 0; i < 2; i++)
        finish(&pending[i]);
    for (int i = 0; i < 2; i++)
        check_and_free(pending[i].made, rule);
    MTest_FreeComm(&parents[1].comm);
}

static void parent_freed_meanwhile(const Comm *parent)
{
    Comm copy = *parent;
    Pending pending;
    MTEST_CALL(MPI_Comm_dup(parent->comm, &copy.comm));
    start(&copy, &pending);
    MTest_FreeComm(&copy.comm);
    finish_and_check(&pending);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*check)(const Comm *parent);
    } cases[] = {
        {"returns at once", returns_at_once},
        {"completed by testing", completed_by_testing},
        {"progresses in other calls", progresses_in_other_calls},
        {"the parent stays usable", parent_stays_usable},
        {"several at once", several_at_once},
        {"around a blocking one", around_a_blocking_one},
        {"two parents in either order", two_parents_in_either_order},
        {"the parent is freed meanwhile", parent_freed_meanwhile},
    };
    static const Parent parents[] = {SHUFFLED, INTER_EVEN_AND_ODD};
    MTest_Init(&argc, &argv);
    for (int form = 0; form < 2; form++)
        for (size_t p = 0; p < MTEST_COUNT(parents); p++)
            for (size_t c = 0; c < MTEST_COUNT(cases); c++) {
                const MTestCommKind *how = MTest_CommKind(form ? "idup with info" : "idup");
                if (!MTest_Case("%s, %s, %s", how->name, p ? "inter" : "intra", cases[c].name) ||
                    !MTest_NeedComm(how) || !need_parent(parents[p]))
                    continue;
                Comm parent = make_parent(parents[p]);
                with_info = form;
                cases[c].check(&parent);
                MTest_FreeComm(&parent.comm);
            }
    return MTest_Done();
}
