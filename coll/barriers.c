/* A barrier holds: each member in turn comes late, and nobody who must wait for it gets through. */
#include "survey.h"

#include <time.h>

enum { ARRIVING = 1, LEFT = 2, POLLS = 4, NAP_NANOSECONDS = 300000 };

static void tell(const Party *party, int member, int tag)
{
    MTEST_CALL(MPI_Send(NULL, 0, MPI_BYTE, party->world_ranks[member], tag, MPI_COMM_WORLD));
}

static void hear_from_peers(const Party *party, int tag)
{
    for (int member = 0; member < party->members; member++)
        if (is_peer(party, member) && member != party->me)
            MTEST_CALL(MPI_Recv(NULL, 0, MPI_BYTE, party->world_ranks[member], tag, MPI_COMM_WORLD,
                                MPI_STATUS_IGNORE));
}

/* Only gives a faulty barrier the time to show; a correct one passes however long this takes. */
static void nap(void)
{
    nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
}

static void come_late(Trial *trial, const Party *party)
{
    int somebody_left = 0;
    hear_from_peers(party, ARRIVING);
    for (int poll = 0; poll < POLLS && !somebody_left; poll++) {
        nap();
        MTEST_CALL(
            MPI_Iprobe(MPI_ANY_SOURCE, LEFT, MPI_COMM_WORLD, &somebody_left, MPI_STATUS_IGNORE));
    }
    MTEST_CHECK(!somebody_left, kind_rule(BARRIER));
    trial_start(trial);
    trial_finish(trial);
    hear_from_peers(party, LEFT);
}

/* The late member does not enter before it has heard from this one, so no test can succeed. */
static void wait_for_late(Trial *trial, const Party *party, int late)
{
    bool blocking = trial->model.spec.function.form == BLOCKING;
    int complete = 0;
    if (blocking)
        tell(party, late, ARRIVING);
    trial_start(trial);
    for (int poll = 0; !blocking && poll < POLLS && !complete; poll++)
        MTEST_CALL(MPI_Test(&trial->request, &complete, MPI_STATUS_IGNORE));
    MTEST_CHECK(!complete, "MPI-5.0 6.12.1: a barrier completes only after the others started it");
    if (!blocking)
        tell(party, late, ARRIVING);
    trial_finish(trial);
    tell(party, late, LEFT);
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
        if (party->me == late) {
            come_late(trial, party);
        } else if (is_peer(party, late)) {
            wait_for_late(trial, party, late);
        } else {
            trial_start(trial);
            trial_finish(trial);
        }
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
