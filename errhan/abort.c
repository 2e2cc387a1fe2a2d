/* MPI_ERRORS_ABORT ends the processes of its object, whose kind the argument names. */
#include "ending.h"

int main(int argc, char **argv)
{
    const Kind kind = argc > 1 ? choose(argv[1], kind_names, KINDS, "abort") : COMMUNICATOR;
    start(&argc, &argv);
    MPI_Errhandler handler = need_errors_abort();
    if (handler == MPI_ERRHANDLER_NULL || !need_kind(kind))
        return MTest_Done();

    Object object = make_object(kind, MPI_COMM_WORLD);
    attach_function(object, 0);
    set_handler(object, handler);
    /* On a session it ends only the caller. */
    return expect_end("attached", object, kind == SESSION);
}
