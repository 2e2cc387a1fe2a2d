/* Neighbourhood collectives among other work: they keep to themselves, start without waiting,
 * overlap, and survive the freeing of their types and communicator. */
#include "exchange.h"

static Exchange *prepare(Function function, const Neighborhood *neighborhood)
{
    const Setting setting = {12, MPI_INT, {STRIDED, SWAPPED}, {GAPPED, BACKWARDS}, 1};
    MTest_Detail("%s", function_name(function));
    return prepare_exchange(function, neighborhood, setting);
}

static void finish(Exchange *exchange)
{
    finish_exchange(exchange, false);
    free_exchange(exchange);
}

static void amid_messages(Function function, const Neighborhood *neighborhood)
{
    static const char rule[] = "MPI-5.0 7.2.2: collectives do not interfere with other messages";
    const int size = MTest_Size(), rank = neighborhood->rank;
    int stolen[64];
    MPI_Request request;
    MPI_Status status;
    MTEST_CALL(MPI_Irecv(stolen, sizeof stolen, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG,
                         neighborhood->comm, &request));
    Exchange *exchange = prepare(function, neighborhood);
    start_exchange(exchange, 0);
    finish(exchange);
    MTEST_CALL(MPI_Send(NULL, 0, MPI_BYTE, (rank + 1) % size, 77, neighborhood->comm));
    MTEST_CALL(MPI_Wait(&request, &status));
    MTEST_CHECK_INT(status.MPI_TAG, 77, rule);
}

/* Each rank starts only after the one before it has returned from its start. */
static void returns_at_once(Function function, const Neighborhood *neighborhood)
{
    const int rank = MTest_Rank();
    Exchange *exchange = prepare(function, neighborhood);
    if (rank > 0)
        MTEST_CALL(MPI_Recv(NULL, 0, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    start_exchange(exchange, 0);
    if (rank + 1 < MTest_Size())
        MTEST_CALL(MPI_Send(NULL, 0, MPI_INT, rank + 1, 0, MPI_COMM_WORLD));
    finish(exchange);
}

/* Two of the function with a blocking call between them, completed in either order. */
static void several_at_once(Function function, const Neighborhood *neighborhood)
{
    const Function blocking = {function.operation, BLOCKING, function.large};
    Exchange *both[] = {prepare(function, neighborhood), NULL};
    Exchange *between = prepare(blocking, neighborhood);
    both[1] = prepare(function, neighborhood);
    start_exchange(both[0], 0);
    start_exchange(between, 1);
    finish(between);
    start_exchange(both[1], 2);
    finish(both[MTest_Rank() % 2]);
    finish(both[1 - MTest_Rank() % 2]);
}

/* Persistent operations match by the order of their making, not of their starts. */
static void started_in_any_order(Function function, const Neighborhood *neighborhood)
{
    Exchange *both[2];
    for (int i = 0; i < 2; i++)
        both[i] = prepare(function, neighborhood);
    for (int i = 0; i < 2; i++)
        start_exchange(both[(i + MTest_Rank()) % 2], (i + MTest_Rank()) % 2);
    for (int i = 0; i < 2; i++)
        finish(both[i]);
}

/* New types take the place of any that was released too early. */
static void types_freed(Function function, const Neighborhood *neighborhood)
{
    MPI_Datatype others[SHAPES];
    Exchange *exchange = prepare(function, neighborhood);
    start_exchange(exchange, 0);
    free_exchange_types(exchange);
    for (int i = 0; i < SHAPES; i++) {
        MTEST_CALL(MPI_Type_contiguous(1, MPI_CHAR, &others[i]));
        MTEST_CALL(MPI_Type_commit(&others[i]));
    }
    finish(exchange);
    for (int i = 0; i < SHAPES; i++)
        MTEST_CALL(MPI_Type_free(&others[i]));
}

static void communicator_freed(Function function, const Neighborhood *neighborhood)
{
    Neighborhood copy = *neighborhood;
    MTEST_CALL(MPI_Comm_dup(neighborhood->comm, &copy.comm));
    Exchange *exchange = prepare(function, &copy);
    start_exchange(exchange, 0);
    MTEST_CALL(MPI_Comm_free(&copy.comm));
    finish(exchange);
}

int main(int argc, char **argv)
{
    static const char *const modes[] = {"blocking", "nonblocking", "persistent"};
    static const struct {
        const char *name;
        Mode first_mode;
        void (*check)(Function function, const Neighborhood *neighborhood);
    } cases[] = {
        {"amid other messages", BLOCKING, amid_messages},
        {"returns at once", NONBLOCKING, returns_at_once},
        {"several at once", NONBLOCKING, several_at_once},
        {"started in any order", PERSISTENT, started_in_any_order},
        {"types freed meanwhile", NONBLOCKING, types_freed},
        {"communicator freed meanwhile", NONBLOCKING, communicator_freed},
    };
    const Neighborhood *members;
    MTest_Init(&argc, &argv);
    for (size_t c = 0; c < MTEST_COUNT(cases); c++)
        for (int first = 0; first < FUNCTIONS; first += OPERATIONS) {
            const Function form = function_at(first);
            if (form.mode < cases[c].first_mode ||
                !MTest_Case("%s, %s%s", cases[c].name, modes[form.mode], form.large ? " _c" : "") ||
                !need_function(form))
                continue;
            neighborhoods(SIMPLE, &members);
            for (int i = first; i < first + OPERATIONS; i++)
                cases[c].check(function_at(i), &members[0]);
        }
    free_neighborhoods();
    return MTest_Done();
}
