/* A barrier holds: each member in turn comes late, and nobody who must wait for it gets through. */
#include "survey.h"

#include <time.h>

enum { ARRIVING = 1, LEFT = 2, GO_ON = 3, POLLS = 4, NAP_NANOSECONDS = 300000 };

static void tell(const Party *party, int member, int tag)
{
    MTEST_CALL(MPI_Send(NULL, 0, MPI_BYTE, party->world_ranks[member], tag, MPI_COMM_WORLD));
}

static void hear(const Party *party, int member, int tag)
{
    MTEST_CALL(MPI_Recv(NULL, 0, MPI_BYTE, party->world_ranks[member], tag, MPI_COMM_WORLD,
                        MPI_STATUS_IGNORE));
}

static void with_others(const Party *party, void (*act)(const Party *, int, int), int tag)
{
    for (int member = 0; member < party->members; member++)
        if (member != party->me)
            act(party, member, tag);
}

/* Only gives a faulty barrier the time to show; a correct one passes however long this takes. */
static void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
}

static void see_nobody_leave(void)
{
    int somebody_left = 0;
    for (int poll = 0; poll < POLLS && !somebody_left; poll++) {
        nap();
        MTEST_CALL(
            MPI_Iprobe(MPI_ANY_SOURCE, LEFT, MPI_COMM_WORLD, &somebody_left, MPI_STATUS_IGNORE));
    }
    MTEST_CHECK(!somebody_left, kind_rule(BARRIER));
}

static void block_with_one_late(Trial *trial, const Party *party, int late)
{
    if (party->me == late) {
        with_others(party, hear, ARRIVING);
        see_nobody_leave();
    } else {
        tell(party, late, ARRIVING);
    }
    trial_start(trial);
    trial_finish(trial);
    if (party->me != late && is_peer(party, late))
        tell(party, late, LEFT);
    for (int member = 0; party->me == late && member < party->members; member++)
        if (member != late && is_peer(party, member))
            hear(party, member, LEFT);
}

/* The others test in rounds, so that all of them make progress however they are scheduled. The
 * late member does not start before it has heard from the last round. */
static void test_with_one_late(Trial *trial, const Party *party, int late)
{
    int complete = 0;
    if (party->me == late) {
        for (int poll = 0; poll < POLLS; poll++) {
            with_others(party, hear, ARRIVING);
            with_others(party, tell, GO_ON);
        }
        with_others(party, hear, ARRIVING);
        trial_start(trial);
    } else {
        trial_start(trial);
        for (int poll = 0; poll < POLLS; poll++) {
            tell(party, late, ARRIVING);
            hear(party, late, GO_ON);
            if (!complete)
                MTEST_CALL(MPI_Test(&trial->request, &complete, MPI_STATUS_IGNORE));
        }
        if (is_peer(party, late))
            MTEST_CHECK(!complete,
                        "MPI-5.0 6.12.1: a barrier completes only after the others started it");
        tell(party, late, ARRIVING);
    }
    trial_finish(trial);
}

/* A persistent barrier is one request throughout. */
static void check_party(Function function, const Party *party)
{
    MTestRandom random = function_random(function, party->members);
    Spec spec = draw_spec(function, APART, &random);
    spec.party = party;
    spec.leaves = 0;
    Trial *trial = trial_new(&spec);
    for (int turn = 0; turn <= party->members; turn++) {
        int late = party->members - 1 - turn % party->members;
        snprintf(trial->text, sizeof trial->text, "member %d of %d is late", late, party->members);
        (function.form == BLOCKING ? block_with_one_late : test_with_one_late)(trial, party, late);
    }
    trial_free(trial);
}

int main(int argc, char **argv)
{
    survey_begin(&argc, &argv);
    for (Form form = 0; form < FORMS; form++)
        for (int inter = 0; inter < 2 && stock_count(inter) > 0; inter++) {
            Function function = {BARRIER, form, false};
            if (MTest_Case("%s, %s", function_name(function), inter ? "inter" : "intra") &&
                function_needed(function))
                for (int cut = 0; cut < stock_count(inter); cut++)
                    check_party(function, stock(inter, cut));
        }
    return survey_end();
}
