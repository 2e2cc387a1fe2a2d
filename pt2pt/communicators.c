/* Ranks in calls and statuses are those of the communicator, or of its remote group. */
#include "transfer.h"

#include "model/mtest_comms.h"

static const char *const kinds[] = {"world",
                                    "self",
                                    "dup",
                                    "reversed",
                                    "even and odd",
                                    "split without first",
                                    "rotated",
                                    "cartesian",
                                    "inter",
                                    "inter reversed",
                                    "inter first and rest",
                                    "merged"};

/* Entry sender * size + receiver says whether that sender can reach that receiver. */
static char *gather_routes(MPI_Comm comm)
{
    const int size = MTest_Size();
    char *routes = MTest_Zeroed(size, size);
    for (int rank = 0; rank < size; rank++)
        routes[MTest_Rank() * size + rank] = (char)(rank_in(comm, rank) != MPI_UNDEFINED);
    MTEST_CALL(PMPI_Allgather(MPI_IN_PLACE, 0, MPI_CHAR, routes, size, MPI_CHAR, MPI_COMM_WORLD));
    return routes;
}

static void sweep_calls(MPI_Comm comm, uint64_t stream)
{
    const int size = MTest_Size();
    MTestRandom random = MTest_Random(stream);
    char *routes = gather_routes(comm);
    int route = MTest_RandomInt(&random, 0, size * size - 1);
    for (int turn = 0; turn < 6 * SEND_CALLS; turn++) {
        do
            route = (route + 1) % (size * size);
        while (!routes[route]);
        Transfer transfer = {.comm = comm,
                             .sender = route / size,
                             .receiver = route % size,
                             .send = &send_calls[turn / 6],
                             .receive = &receive_calls[turn % RECEIVE_CALLS],
                             .send_form = turn % FORMS_HERE,
                             .receive_form = turn % FORMS_HERE,
                             .completer = any_completer(turn + (int)stream),
                             .basic = MPI_INT,
                             .elements = turn % 7 ? 1 + turn : 20000,
                             .tag = turn,
                             .has_decoys = true};
        transfer.any_source = turn / (2 * RECEIVE_CALLS) % 2;
        transfer.any_tag = MTest_RandomInt(&random, 0, 1);
        transfer.receive_first = MTest_RandomInt(&random, 0, 1);
        transfer.send_layout = turn % 5 ? DENSE : MTest_RandomInt(&random, SPACED, ABSOLUTE);
        transfer.receive_layout = turn % 4 ? DENSE : MTest_RandomInt(&random, SPACED, ABSOLUTE);
        if (!transfer_is_safe(&transfer)) {
            transfer.receive = &receive_calls[NONBLOCKING];
            transfer.receive_first = true;
        }
        transfer_run(&transfer);
    }
    free(routes);
}

int main(int argc, char **argv)
{
    fixture_init(&argc, &argv);
    for (size_t i = 0; i < MTEST_COUNT(kinds); i++)
        if (MTest_Case("%s", kinds[i]) && MTest_NeedComm(MTest_CommKind(kinds[i]))) {
            MPI_Comm comm = MTest_MakeComm(MTest_CommKind(kinds[i]));
            sweep_calls(comm, i);
            MTest_FreeComm(&comm);
        }
    return fixture_done();
}
