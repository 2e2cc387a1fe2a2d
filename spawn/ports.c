/* Opening ports, and making and breaking connections. */
#include "support.h"

static const char name_rule[] = "MPI-5.0 11.9.2: a port name is a string within MPI_MAX_PORT_NAME";

char *open_port(MPI_Comm comm)
{
    char *port = MTest_Buffer(MPI_MAX_PORT_NAME, 1);
    /* MPI 3.1 raises the errors of such calls on the first of these, and later editions on the
     * second. */
    MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN));
    if (!is_supported("MPI_Open_port", MPI_Open_port(MPI_INFO_NULL, port), comm)) {
        MTEST_FREE_BUFFER(port, name_rule);
        return NULL;
    }
    if (!MTEST_CHECK(memchr(port, '\0', MPI_MAX_PORT_NAME), name_rule))
        MPI_Abort(MPI_COMM_WORLD, 1);
    return port;
}

void close_port(char *port)
{
    MTEST_CALL(MPI_Close_port(port));
    MTEST_FREE_BUFFER(port, name_rule);
}

MPI_Comm accept_at(const char *port, int root, MPI_Comm comm)
{
    MPI_Comm inter = MPI_COMM_NULL;
    MTEST_CALL(
        MPI_Comm_accept(rank_in(comm) == root ? port : NULL, MPI_INFO_NULL, root, comm, &inter));
    return inter;
}

/* MPI-5.0 11.9.3 lets an attempt time out, however soon, until the server has come to accept. */
MPI_Comm connect_to(const char *port, int root, MPI_Comm comm)
{
    enum { ATTEMPTS = 1000 };
    MPI_Comm inter = MPI_COMM_NULL;
    int error, attempts = 0;
    MTEST_CALL(MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN));
    do
        error = MPI_Comm_connect(rank_in(comm) == root ? port : NULL, MPI_INFO_NULL, root, comm,
                                 &inter);
    while (class_of(error) == MPI_ERR_PORT && ++attempts < ATTEMPTS);
    mtest_call(MTEST_HERE, "MPI_Comm_connect", error);
    return inter;
}

void disconnect(MPI_Comm *comm)
{
    MTEST_CALL(MPI_Comm_disconnect(comm));
    MTEST_CHECK(*comm == MPI_COMM_NULL, "MPI-5.0 11.10.4: disconnecting sets the handle to null");
}
