#include "calls.h"

Function function_at(int index)
{
    return (Function){index % OPERATIONS, index / OPERATIONS % MODES, index >= FUNCTIONS / 2};
}

const char *function_name(Function function)
{
    static const char *const operations[] = {"allgather", "allgatherv", "alltoall", "alltoallv",
                                             "alltoallw"};
    static char name[48];
    snprintf(name, sizeof name, "MPI_%s_%s%s%s",
             function.mode == NONBLOCKING ? "Ineighbor" : "Neighbor",
             operations[function.operation], function.mode == PERSISTENT ? "_init" : "",
             function.large ? "_c" : "");
    return name;
}

void set_block(Arguments *arguments, int index, MPI_Count count, MPI_Aint displacement,
               MPI_Datatype type)
{
    arguments->counts[index] = count;
    arguments->displacements[index] = displacement;
    arguments->types[index] = type;
    arguments->small_counts[index] = (int)count;
    arguments->small_displacements[index] = (int)displacement;
}

typedef int Caller(Operation operation, const Arguments *s, const Arguments *r, MPI_Comm comm,
                   MPI_Request *request);

/* The six forms differ only in their names, in the width of the arrays, and in how they end. */
#define CALLER(name, prefix, suffix, COUNTS, DISPLACEMENTS, ...)                                   \
    static int name(Operation operation, const Arguments *s, const Arguments *r, MPI_Comm comm,    \
                    MPI_Request *request)                                                          \
    {                                                                                              \
        (void)request;                                                                             \
        switch (operation) {                                                                       \
        case ALLGATHER:                                                                            \
            return prefix##allgather##suffix(s->buffer, s->COUNTS[0], s->types[0], r->buffer,      \
                                             r->COUNTS[0], r->types[0], __VA_ARGS__);              \
        case ALLGATHERV:                                                                           \
            return prefix##allgatherv##suffix(s->buffer, s->COUNTS[0], s->types[0], r->buffer,     \
                                              r->COUNTS, r->DISPLACEMENTS, r->types[0],            \
                                              __VA_ARGS__);                                        \
        case ALLTOALL:                                                                             \
            return prefix##alltoall##suffix(s->buffer, s->COUNTS[0], s->types[0], r->buffer,       \
                                            r->COUNTS[0], r->types[0], __VA_ARGS__);               \
        case ALLTOALLV:                                                                            \
            return prefix##alltoallv##suffix(s->buffer, s->COUNTS, s->DISPLACEMENTS, s->types[0],  \
                                             r->buffer, r->COUNTS, r->DISPLACEMENTS, r->types[0],  \
                                             __VA_ARGS__);                                         \
        default:                                                                                   \
            return prefix##alltoallw##suffix(s->buffer, s->COUNTS, s->displacements, s->types,     \
                                             r->buffer, r->COUNTS, r->displacements, r->types,     \
                                             __VA_ARGS__);                                         \
        }                                                                                          \
    }

CALLER(blocking, MPI_Neighbor_, , small_counts, small_displacements, comm)
CALLER(nonblocking, MPI_Ineighbor_, , small_counts, small_displacements, comm, request)

#ifdef HAVE_MPI_NEIGHBOR_ALLTOALL_INIT
CALLER(persistent, MPI_Neighbor_, _init, small_counts, small_displacements, comm, MPI_INFO_NULL,
       request)
#else
#define persistent NULL
#endif

#ifdef HAVE_MPI_NEIGHBOR_ALLTOALL_C
CALLER(blocking_c, MPI_Neighbor_, _c, counts, displacements, comm)
CALLER(nonblocking_c, MPI_Ineighbor_, _c, counts, displacements, comm, request)
CALLER(persistent_c, MPI_Neighbor_, _init_c, counts, displacements, comm, MPI_INFO_NULL, request)
#else
#define blocking_c NULL
#define nonblocking_c NULL
#define persistent_c NULL
#endif

static Caller *const callers[2][MODES] = {{blocking, nonblocking, persistent},
                                          {blocking_c, nonblocking_c, persistent_c}};

bool has_function(Function function)
{
    return callers[function.large][function.mode] != NULL;
}

bool need_function(Function function)
{
    if (!has_function(function))
        MTest_Missing(function_name(function), 4, 0);
    return has_function(function);
}

MPI_Request call(Function function, const Arguments *send, const Arguments *receive, MPI_Comm comm)
{
    MPI_Request request = MPI_REQUEST_NULL;
    Caller *neighborhood_collective = callers[function.large][function.mode];
    MTEST_CALL(neighborhood_collective(function.operation, send, receive, comm, &request));
    return request;
}
