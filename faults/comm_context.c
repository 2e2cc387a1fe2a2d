/* Communicators whose messages are not kept apart from those of their parent. */
#include "transfer.h"

/* Empty unless a fault is active. */
static _Thread_local struct alias {
    MPI_Comm comm, parent;
    struct alias *next;
} * aliases;

static void share_context(MPI_Comm comm, MPI_Comm parent)
{
    struct alias *alias = allocate(sizeof *alias);
    *alias = (struct alias){comm, parent, aliases};
    aliases = alias;
}

static MPI_Comm context_of(MPI_Comm comm)
{
    for (const struct alias *alias = aliases; alias; alias = alias->next)
        if (alias->comm == comm)
            comm = alias->parent;
    return comm;
}

int MPI_Comm_free(MPI_Comm *comm)
{
    for (struct alias *alias = aliases; alias; alias = alias->next)
        if (alias->comm == *comm || alias->parent == *comm)
            alias->comm = alias->parent = MPI_COMM_NULL;
    return NEXT(MPI_Comm_free)(comm);
}

int on_transfer(struct transfer *t)
{
    t->comm = context_of(t->comm);
    return run_transfer(t);
}

int MPI_Probe(int source, int tag, MPI_Comm comm, MPI_Status *status)
{
    return NEXT(MPI_Probe)(source, tag, context_of(comm), status);
}

int MPI_Iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status)
{
    return NEXT(MPI_Iprobe)(source, tag, context_of(comm), flag, status);
}

int MPI_Mprobe(int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status)
{
    return NEXT(MPI_Mprobe)(source, tag, context_of(comm), message, status);
}

int MPI_Improbe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                MPI_Status *status)
{
    return NEXT(MPI_Improbe)(source, tag, context_of(comm), flag, message, status);
}

static bool are_congruent(MPI_Comm parent, MPI_Comm made)
{
    int relation = MPI_UNEQUAL;
    if (made != MPI_COMM_NULL)
        PMPI_Comm_compare(parent, made, &relation);
    return relation == MPI_CONGRUENT;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments come in parentheses
#define SHARES(function, parameters, arguments, condition, text)                                   \
    int function parameters                                                                        \
    {                                                                                              \
        int error = NEXT(function) arguments;                                                      \
        if (error == MPI_SUCCESS && (condition) &&                                                 \
            FAULT_IN(__func__, "shares_context", "keeps the parent's context " text))              \
            share_context(*made, comm);                                                            \
        return error;                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
SHARES(MPI_Comm_dup, (MPI_Comm comm, MPI_Comm *made), (comm, made),
       is_intercomm(comm), "between groups")
SHARES(MPI_Comm_idup, (MPI_Comm comm, MPI_Comm *made, MPI_Request *request), (comm, made, request),
       true, "always")
SHARES(MPI_Comm_split, (MPI_Comm comm, int color, int key, MPI_Comm *made), (comm, color, key, made),
       are_congruent(comm, *made), "if it keeps the group")
SHARES(MPI_Comm_create_group, (MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made),
       (comm, group, tag, made), are_congruent(comm, *made), "if it keeps the group")
SHARES(MPI_Cart_create,
       (MPI_Comm comm, int count, const int dims[], const int periods[], int reorder, MPI_Comm *made),
       (comm, count, dims, periods, reorder, made), are_congruent(comm, *made), "if it keeps the group")
// clang-format on
