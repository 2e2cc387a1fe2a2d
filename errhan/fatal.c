/* MPI_ERRORS_ARE_FATAL ends the job. The arguments name a way and a kind of object. */
#include "ending.h"

/* The handler is there by default, is attached, or is attached to MPI_FILE_NULL. */
typedef enum { BY_DEFAULT, ATTACHED, FAILED_OPEN, WAYS } Way;
static const char *const way_names[WAYS] = {"default", "attached", "open"};

int main(int argc, char **argv)
{
    static const char usage[] = "fatal default|attached|open";
    const Way way = argc > 1 ? choose(argv[1], way_names, WAYS, usage) : ATTACHED;
    const Kind kind = argc > 2 ? choose(argv[2], kind_names, KINDS, usage) : COMMUNICATOR;
    start(&argc, &argv);
    if (!need_kind(kind))
        return MTest_Done();

    /* The handler reaches beyond the object, to all connected processes. */
    MPI_Comm parent = way == ATTACHED && kind == COMMUNICATOR ? MPI_COMM_SELF : MPI_COMM_WORLD;
    Object object = way == FAILED_OPEN ? FILE_OBJECT(MPI_FILE_NULL) : make_object(kind, parent);
    if (way != BY_DEFAULT) {
        attach_function(object, 0);
        set_handler(object, MPI_ERRORS_ARE_FATAL);
    }
    return expect_end(way_names[way], object, false);
}
