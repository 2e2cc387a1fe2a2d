/* The table of collectives, and the one place that calls them. */
#include "calls.h"

#include <ctype.h>

enum { EXCHANGES = SENDS_EACH | RECEIVES_EACH };

static const struct {
    const char *name;
    unsigned traits;
    const char *rule;
} kinds[] = {
    {"bcast", FROM_ROOT, "MPI-5.0 6.4: the root's buffer is copied to the others"},
    {"gather", TO_ROOT | RECEIVES_EACH, "MPI-5.0 6.5: the root stores the blocks in rank order"},
    {"gatherv", TO_ROOT | RECEIVES_EACH | VARYING,
     "MPI-5.0 6.5: the root stores each block at its displacement"},
    {"scatter", FROM_ROOT | SENDS_EACH, "MPI-5.0 6.6: rank i gets block i of the root"},
    {"scatterv", FROM_ROOT | SENDS_EACH | VARYING,
     "MPI-5.0 6.6: rank i gets the block at displacement i of the root"},
    {"allgather", RECEIVES_EACH, "MPI-5.0 6.7: every process stores the blocks in rank order"},
    {"allgatherv", RECEIVES_EACH | VARYING,
     "MPI-5.0 6.7: every process stores each block at its displacement"},
    {"alltoall", EXCHANGES, "MPI-5.0 6.8: block j of rank i becomes block i of rank j"},
    {"alltoallv", EXCHANGES | VARYING,
     "MPI-5.0 6.8: blocks are exchanged, each with its own count and displacement"},
    {"alltoallw", EXCHANGES | VARYING,
     "MPI-5.0 6.8: blocks are exchanged, each with its own type and displacement in bytes"},
    {"reduce", REDUCES | TO_ROOT, "MPI-5.0 6.9.1: the root gets the inputs combined in rank order"},
    {"allreduce", REDUCES, "MPI-5.0 6.9.6: every process gets the inputs combined in rank order"},
    {"reduce_scatter_block", REDUCES | SHARES,
     "MPI-5.0 6.10.1: rank i gets block i of the combined inputs"},
    {"reduce_scatter", REDUCES | SHARES | VARYING,
     "MPI-5.0 6.10.2: rank i gets its count of the combined inputs"},
    {"scan", REDUCES | PREFIX, "MPI-5.0 6.11.1: rank i gets the inputs of ranks 0 to i combined"},
    {"exscan", REDUCES | PREFIX, "MPI-5.0 6.11.2: rank i gets the inputs of lower ranks combined"},
    {"barrier", 0, "MPI-5.0 6.3: nobody leaves a barrier before the others have entered"},
    {"reduce_local", REDUCES, "MPI-5.0 6.9.7: inoutbuf becomes inbuf op inoutbuf"},
};

bool kind_is(Kind kind, unsigned traits)
{
    return kinds[kind].traits & traits;
}

const char *kind_rule(Kind kind)
{
    return kinds[kind].rule;
}

const char *function_name(Function function)
{
    static char name[48];
    snprintf(name, sizeof name, "MPI_%s%s%s%s", function.form == NONBLOCKING ? "i" : "",
             kinds[function.kind].name, function.form == PERSISTENT ? "_init" : "",
             function.large ? "_c" : "");
    name[strlen("MPI_")] = (char)toupper(name[strlen("MPI_")]);
    return name;
}

#ifdef HAVE_MPI_BCAST_INIT
#define IF_PERSISTENT(with, without) (with)
#else
#define IF_PERSISTENT(with, without) (without)
#endif
#ifdef HAVE_MPI_BCAST_C
#define IF_LARGE(with, without) (with)
#else
#define IF_LARGE(with, without) (without)
#endif

static const bool has_persistent = IF_PERSISTENT(true, false), has_large = IF_LARGE(true, false);

bool function_exists(Function function)
{
    return (function.form != PERSISTENT || has_persistent) && (!function.large || has_large);
}

bool function_needed(Function function)
{
    if (!function_exists(function))
        MTest_Missing(function_name(function), 4, 0);
    return function_exists(function);
}

int variant_count(void)
{
    return IF_PERSISTENT(FORMS, PERSISTENT) * IF_LARGE(2, 1);
}

Function variant(Kind kind, int number)
{
    int forms = IF_PERSISTENT(FORMS, PERSISTENT);
    return (Function){kind, number % forms, kind != BARRIER && number % variant_count() >= forms};
}

/* Argument lists. C is empty, or _c for the large-count form. */
#define COUNT(side) ((int)a->side.count)
#define COUNT_c(side) (a->side.count)
#define BLOCK(side, C) a->side.buffer, COUNT##C(side), a->side.type
#define BLOCKS(side, C) a->side.buffer, a->side.counts##C, a->side.displs##C
#define ONE(C) BLOCK(receive, C)
#define REGULAR(C) BLOCK(send, C), BLOCK(receive, C)
#define RECEIVES_V(C) BLOCK(send, C), BLOCKS(receive, C), a->receive.type
#define SENDS_V(C) BLOCKS(send, C), a->send.type, BLOCK(receive, C)
#define BOTH_V(C) BLOCKS(send, C), a->send.type, BLOCKS(receive, C), a->receive.type
#define BOTH_W(C) BLOCKS(send, C), a->send.types, BLOCKS(receive, C), a->receive.types
#define REDUCTION(C) a->send.buffer, BLOCK(receive, C), a->op
#define REDUCTION_V(C)                                                                             \
    a->send.buffer, a->receive.buffer, a->receive.counts##C, a->receive.type, a->op

#define IN_FORM(Name, Iname, C, ...)                                                               \
    (function.form == BLOCKING ? Name##C(__VA_ARGS__)                                              \
     : function.form == NONBLOCKING                                                                \
         ? Iname##C(__VA_ARGS__, request)                                                          \
         : IF_PERSISTENT(Name##_init##C(__VA_ARGS__, a->info, request), MPI_ERR_OTHER))
#define CALL(Name, Iname, LIST, ...)                                                               \
    (function.large ? IF_LARGE(IN_FORM(Name, Iname, _c, LIST(_c), __VA_ARGS__), MPI_ERR_OTHER)     \
                    : IN_FORM(Name, Iname, , LIST(), __VA_ARGS__))

int invoke(Function function, const Arguments *a, MPI_Request *request)
{
    switch (function.kind) {
    case BCAST:
        return CALL(MPI_Bcast, MPI_Ibcast, ONE, a->root, a->comm);
    case GATHER:
        return CALL(MPI_Gather, MPI_Igather, REGULAR, a->root, a->comm);
    case GATHERV:
        return CALL(MPI_Gatherv, MPI_Igatherv, RECEIVES_V, a->root, a->comm);
    case SCATTER:
        return CALL(MPI_Scatter, MPI_Iscatter, REGULAR, a->root, a->comm);
    case SCATTERV:
        return CALL(MPI_Scatterv, MPI_Iscatterv, SENDS_V, a->root, a->comm);
    case ALLGATHER:
        return CALL(MPI_Allgather, MPI_Iallgather, REGULAR, a->comm);
    case ALLGATHERV:
        return CALL(MPI_Allgatherv, MPI_Iallgatherv, RECEIVES_V, a->comm);
    case ALLTOALL:
        return CALL(MPI_Alltoall, MPI_Ialltoall, REGULAR, a->comm);
    case ALLTOALLV:
        return CALL(MPI_Alltoallv, MPI_Ialltoallv, BOTH_V, a->comm);
    case ALLTOALLW:
        return CALL(MPI_Alltoallw, MPI_Ialltoallw, BOTH_W, a->comm);
    case REDUCE:
        return CALL(MPI_Reduce, MPI_Ireduce, REDUCTION, a->root, a->comm);
    case ALLREDUCE:
        return CALL(MPI_Allreduce, MPI_Iallreduce, REDUCTION, a->comm);
    case REDUCE_SCATTER_BLOCK:
        return CALL(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, REDUCTION, a->comm);
    case REDUCE_SCATTER:
        return CALL(MPI_Reduce_scatter, MPI_Ireduce_scatter, REDUCTION_V, a->comm);
    case SCAN:
        return CALL(MPI_Scan, MPI_Iscan, REDUCTION, a->comm);
    case EXSCAN:
        return CALL(MPI_Exscan, MPI_Iexscan, REDUCTION, a->comm);
    case BARRIER:
        return IN_FORM(MPI_Barrier, MPI_Ibarrier, , a->comm);
    default:
        return function.large ? IF_LARGE(MPI_Reduce_local_c(REDUCTION(_c)), MPI_ERR_OTHER)
                              : MPI_Reduce_local(REDUCTION());
    }
}

void invoke_and_complete(Function function, const Arguments *arguments)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MTEST_CALL(invoke(function, arguments, &request));
    if (function.form == PERSISTENT)
        MTEST_CALL(MPI_Start(&request));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    if (function.form == PERSISTENT)
        MTEST_CALL(MPI_Request_free(&request));
}
