/* Ports, MPI_Comm_accept and MPI_Comm_connect, between parts of one job. */
#include "support.h"

#include <time.h>

static const char rule[] =
    "MPI-5.0 11.9: the groups of a connection are those of the server and the client";

/* Every process has two open ports, and knows the names of all. */
enum { PORTS = 2 };
static char (*names)[PORTS][MPI_MAX_PORT_NAME];

static void check_names(void)
{
    for (int i = 0; i < PORTS * MTest_Size(); i++)
        for (int j = 0; j < i; j++)
            MTEST_CHECK(strcmp(names[i / PORTS][i % PORTS], names[j / PORTS][j % PORTS]) != 0,
                        "MPI-5.0 11.9.2: the name of an open port is unique");
}

/* The first `servers` ranks accept and the others connect, both in reverse order. */
static MPI_Comm join_parts(int servers, bool last_is_root, MPI_Comm *local)
{
    bool client = MTest_Rank() >= servers;
    MTEST_CALL(MPI_Comm_split(MPI_COMM_WORLD, client, -MTest_Rank(), local));
    MTEST_CALL(MPI_Comm_set_errhandler(*local, MPI_ERRORS_RETURN));
    const char *port = names[last_is_root ? 0 : servers - 1][0];
    return (client ? connect_to : accept_at)(port, last_is_root ? size_of(*local) - 1 : 0, *local);
}

static void check_groups(bool last_is_root)
{
    for (int servers = 1; servers < MTest_Size(); servers++) {
        MPI_Comm local, inter = join_parts(servers, last_is_root, &local);
        bool client = MTest_Rank() >= servers;
        MTest_Detail("%d servers", servers);
        check_bridge(inter, local, client ? servers : MTest_Size() - servers, client, rule);
        /* The connection does not depend on the communicator that it was made over. */
        MTEST_CALL(MPI_Comm_free(&local));
        MPI_Comm merged = merge_checked(inter, client == last_is_root);
        disconnect(&merged);
        disconnect(&inter);
    }
}

static void check_first_roots(void)
{
    check_groups(false);
}

static void check_last_roots(void)
{
    check_groups(true);
}

static void check_handler(void)
{
    MPI_Comm local, inter = join_parts(1, false, &local);
    check_returns_errors(inter);
    disconnect(&inter);
    MTEST_CALL(MPI_Comm_free(&local));
}

static void check_any_message(void)
{
    MPI_Comm local, inter = join_parts(1, false, &local);
    check_wildcards(inter, MTest_Rank() > 0);
    disconnect(&inter);
    MTEST_CALL(MPI_Comm_free(&local));
}

/* Swaps a number with the one remote process. */
static int swap(MPI_Comm inter, int number)
{
    MTEST_CALL(MPI_Sendrecv_replace(&number, 1, MPI_INT, 0, 0, 0, 0, inter, MPI_STATUS_IGNORE));
    return number;
}

/* The clients stay connected until the last is served. They come one by one, since a library need
 * not queue attempts. */
static void check_clients(void)
{
    int rank = MTest_Rank(), size = MTest_Size();
    MPI_Comm *inters = MTest_Zeroed(size, sizeof *inters);
    for (int client = 1; client < size; client++) {
        if (rank == 0 || rank == client)
            inters[client] = (rank ? connect_to : accept_at)(names[0][0], 0, MPI_COMM_SELF);
        MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
    }
    for (int client = size - 1; client > 0; client--)
        if (rank == 0 || rank == client) {
            MTEST_CHECK_INT(swap(inters[client], client), client, rule);
            disconnect(&inters[client]);
        }
    free(inters);
}

/* Ranks 1 and 2 each try a port of their own. Rank 1 has a head start, and is served last. */
static void check_two_ports(void)
{
    static const char port_rule[] = "MPI-5.0 11.9.3: a client reaches the port that it names";
    int rank = MTest_Rank();
    if (rank == 2)
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    for (int client = MTest_Size() > 2 ? 2 : 1; client > 0; client--)
        if (rank == 0 || rank == client) {
            MPI_Comm inter =
                (rank ? connect_to : accept_at)(names[0][client - 1], 0, MPI_COMM_SELF);
            MTEST_CHECK_INT(swap(inter, client), client, port_rule);
            disconnect(&inter);
        }
}

/* A message on each of two connections between the same processes, received in the other order. */
static void check_contexts(void)
{
    MPI_Comm inters[2];
    MPI_Request sends[2];
    int numbers[2] = {0, 1};
    if (MTest_Rank() > 1)
        return;
    for (int i = 0; i < 2; i++) {
        inters[i] = (MTest_Rank() == i ? accept_at : connect_to)(names[i][0], 0, MPI_COMM_SELF);
        MTEST_CALL(MPI_Isend(&numbers[i], 1, MPI_INT, 0, 0, inters[i], &sends[i]));
    }
    for (int i = 1; i >= 0; i--) {
        int got = UNSET;
        MTEST_CALL(MPI_Recv(&got, 1, MPI_INT, 0, 0, inters[i], MPI_STATUS_IGNORE));
        MTEST_CHECK_INT(got, i, "MPI-5.0 7.6: each intercommunicator has a context of its own");
    }
    for (int i = 0; i < 2; i++)
        MTEST_CALL(MPI_Wait(&sends[i], MPI_STATUS_IGNORE));
    for (int i = 0; i < 2; i++)
        disconnect(&inters[i]);
}

/* A connection outlives its port. Closing that port leaves the others open. */
static void check_closing(void)
{
    char *port = open_port(MPI_COMM_WORLD), name[MPI_MAX_PORT_NAME];
    if (!port)
        return;
    memcpy(name, port, sizeof name);
    MTEST_CALL(MPI_Bcast(name, sizeof name, MPI_CHAR, 0, MPI_COMM_WORLD));
    MPI_Comm inter = MPI_COMM_NULL;
    if (MTest_Rank() < 2)
        inter = (MTest_Rank() ? connect_to : accept_at)(name, 0, MPI_COMM_SELF);
    close_port(port);
    if (MTest_Rank() < 2) {
        check_bridge(inter, MPI_COMM_SELF, 1, MTest_Rank(), rule);
        disconnect(&inter);
    }
    check_contexts();
}

/* A library that kept closed ports would run out of them. */
static void check_reuse(void)
{
    for (int i = 0; i < 10000; i++) {
        char port[MPI_MAX_PORT_NAME];
        MTEST_CALL(MPI_Open_port(MPI_INFO_NULL, port));
        MTEST_CALL(MPI_Close_port(port));
    }
}

static void with_ports(void (*check)(void))
{
    char *ports[PORTS];
    int opened = 0;
    while (opened < PORTS && (ports[opened] = open_port(MPI_COMM_WORLD)))
        opened++;
    if (opened == PORTS) {
        for (int i = 0; i < PORTS; i++)
            memcpy(names[MTest_Rank()][i], ports[i], MPI_MAX_PORT_NAME);
        MTEST_CALL(MPI_Allgather(MPI_IN_PLACE, 0, MPI_CHAR, names, sizeof *names, MPI_CHAR,
                                 MPI_COMM_WORLD));
        check();
    }
    while (opened-- > 0)
        close_port(ports[opened]);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*check)(void);
    } cases[] = {
        {"port names are unique", check_names},
        {"groups with the first rank as root", check_first_roots},
        {"groups with the last rank as root", check_last_roots},
        {"the error handler is handed on", check_handler},
        {"wildcard receives", check_any_message},
        {"several clients at one port", check_clients},
        {"clients wait at two ports", check_two_ports},
        {"two connections between two processes", check_contexts},
        {"a port is closed", check_closing},
        {"thousands of ports in a row", check_reuse},
    };
    MTest_Init(&argc, &argv);
    names = MTest_Zeroed(MTest_Size(), sizeof *names);
    for (size_t i = 0; i < MTEST_COUNT(cases); i++) {
        if (!MTest_Case("%s", cases[i].name))
            continue;
        if (MTest_Size() < 2)
            MTest_Skip("a connection needs two processes");
        else
            with_ports(cases[i].check);
    }
    free(names);
    return MTest_Done();
}
