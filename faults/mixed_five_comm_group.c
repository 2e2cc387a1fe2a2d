/* Assorted faults of groups and communicators. */
#include "transfer.h"
#include "when.h"

/* An operation of this thread that no wait or test has seen yet, if `known`. */
struct started {
    bool known;
    MPI_Request request;
    MPI_Comm comm, made;
};
static _Thread_local struct started receive, duplication;

int on_completion(struct completion *c)
{
    for (int i = 0; (receive.known || duplication.known) && c->requests && i < c->count; i++) {
        receive.known &= c->requests[i] != receive.request;
        duplication.known &= c->requests[i] != duplication.request;
    }
    return complete(c);
}

/* `twin` uses the context of `elder`. Null unless a fault is active. */
static _Atomic(MPI_Comm) twin = MPI_COMM_NULL, elder = MPI_COMM_NULL;

static MPI_Comm context_of(MPI_Comm comm)
{
    return comm == twin ? elder : comm;
}

int MPI_Comm_idup(MPI_Comm comm, MPI_Comm *made, MPI_Request *request)
{
    int error = NEXT(MPI_Comm_idup)(comm, made, request);
    if (error != MPI_SUCCESS)
        return error;
    if (duplication.known && duplication.comm == comm && twin == MPI_COMM_NULL &&
        FAULT("pending_idups_share_context", "two pending MPI_Comm_idup get the same context")) {
        elder = duplication.made;
        twin = *made;
    }
    duplication = (struct started){true, *request, comm, *made};
    return error;
}

int on_transfer(struct transfer *t)
{
    t->comm = context_of(t->comm);
    int error = run_transfer(t);
    if (error == MPI_SUCCESS && receives(t, RECV, NONBLOCKING))
        receive = (struct started){true, *t->request, t->comm, MPI_COMM_NULL};
    return error;
}

/* The name of the communicator that this thread freed last. */
static _Thread_local char stale_name[MPI_MAX_OBJECT_NAME];

int MPI_Comm_free(MPI_Comm *comm)
{
    if (!comm || *comm == MPI_COMM_NULL)
        return NEXT(MPI_Comm_free)(comm);
    if (*comm == twin || *comm == elder) {
        twin = MPI_COMM_NULL;
        elder = MPI_COMM_NULL;
    }
    if (receive.known && receive.comm == *comm) {
        receive.known = false;
        if (FAULT("free_cancels_receive", "MPI_Comm_free cancels a pending receive"))
            PMPI_Cancel(&receive.request);
    }
    PMPI_Comm_get_name(*comm, stale_name, &(int){0});
    return NEXT(MPI_Comm_free)(comm);
}

static void recycle(MPI_Comm made)
{
    if (made != MPI_COMM_NULL && *stale_name &&
        FAULT("new_comm_has_freed_name",
              "a duplicated or split communicator has the name of the one freed before it"))
        PMPI_Comm_set_name(made, stale_name);
    *stale_name = '\0';
}

/* All processes take part in this one, but only those with a huge key reach it. */
static struct {
    struct fault fault;
} overflow[] = {{ROW_FAULT("split_subtracts_keys",
                           "MPI_Comm_split compares keys by a difference that overflows")}};
FAULT_TABLE(overflow)

static int place_by_difference(MPI_Comm comm, int color, int key)
{
    int place = 0, (*all)[2] = allocate(comm_size(comm) * sizeof *all);
    PMPI_Allgather((int[]){color, key}, 2, MPI_INT, all, 2, MPI_INT, comm);
    for (int i = 0; i < comm_size(comm); i++)
        place += all[i][0] == color && (int)((unsigned)all[i][1] - (unsigned)key) < 0;
    free(all);
    return place;
}

int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *made)
{
    if (comm_size(comm) > 1 && !is_intercomm(comm)) {
        if (key > INT_MAX / 2 || key < INT_MIN / 2)
            fault_strikes(&overflow[0].fault);
        if (overflow[0].fault.active)
            key = place_by_difference(comm, color, key);
    }
    int error = NEXT(MPI_Comm_split)(comm, color, key, made);
    if (error == MPI_SUCCESS)
        recycle(*made);
    return error;
}

/* From the first member to the second, where the program's receives see it. */
static void send_stray_message(MPI_Comm comm, MPI_Group group, int tag)
{
    static const int context = 0;
    MPI_Group all;
    MPI_Request request;
    int second;
    PMPI_Comm_group(comm, &all);
    PMPI_Group_translate_ranks(group, 1, &(int){1}, all, &second);
    PMPI_Group_free(&all);
    PMPI_Isend(&context, 1, MPI_INT, second, tag, comm, &request);
    PMPI_Request_free(&request);
}

static int *world_ranks(MPI_Group group)
{
    MPI_Group world;
    int size = group_size(group), *ranks = allocate(size * sizeof *ranks);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    for (int i = 0; i < size; i++)
        PMPI_Group_translate_ranks(group, 1, &i, world, &ranks[i]);
    PMPI_Group_free(&world);
    return ranks;
}

int MPI_Group_intersection(MPI_Group first, MPI_Group second, MPI_Group *made)
{
    int error = NEXT(MPI_Group_intersection)(first, second, made);
    if (error != MPI_SUCCESS || group_size(*made) == 0 || world_size() < 0)
        return error;
    int size = group_size(first), other_size = group_size(second), count = 0;
    int *a = world_ranks(first), *b = world_ranks(second), *kept = allocate(size * sizeof *kept);
    for (int i = 0, j = 0; i < size; i++) {
        while (j < other_size && b[j] < a[i])
            j++;
        if (j < other_size && b[j] == a[i])
            kept[count++] = i;
    }
    if (count < group_size(*made) &&
        FAULT("intersection_assumes_sorted",
              "MPI_Group_intersection loses members of groups that are not in world order")) {
        PMPI_Group_free(made);
        PMPI_Group_incl(first, count, kept, made);
    }
    free(a);
    free(b);
    free(kept);
    return error;
}

/* The latest union that does not know this process. Null unless a fault is active. */
static _Atomic(MPI_Group) rankless = MPI_GROUP_NULL;

static bool is_member(MPI_Group group)
{
    int rank;
    PMPI_Group_rank(group, &rank);
    return rank != MPI_UNDEFINED;
}

// clang-format off
WRAP(MPI_Comm_dup, (MPI_Comm comm, MPI_Comm *made), (comm, made), , recycle(*made))
WRAP(MPI_Comm_create_group, (MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *made),
     (comm, group, tag, made), ,
     WHEN(comm_rank(*made) == 0 && comm_size(*made) > 1, "tag_is_visible",
          "sends a message that point-to-point calls with its tag receive",
          send_stray_message(comm, group, tag)))
WRAP(MPI_Group_union, (MPI_Group first, MPI_Group second, MPI_Group *made), (first, second, made), ,
     WHEN(group_size(first) > 0 && !is_member(first) && is_member(second), "rank_from_first",
          "leaves the own rank undefined for a member of the second group only", rankless = *made))
WRAP(MPI_Group_rank, (MPI_Group group, int *rank), (group, rank), ,
     if (group == rankless) *rank = MPI_UNDEFINED)
WRAP(MPI_Group_free, (MPI_Group *group), (group),
     if (group && *group != MPI_GROUP_NULL && *group == rankless) rankless = MPI_GROUP_NULL, )

/* The probes follow the shared context. */
WRAP(MPI_Probe, (int source, int tag, MPI_Comm comm, MPI_Status *status),
     (source, tag, context_of(comm), status), , )
WRAP(MPI_Iprobe, (int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status),
     (source, tag, context_of(comm), flag, status), , )
WRAP(MPI_Mprobe, (int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status),
     (source, tag, context_of(comm), message, status), , )
WRAP(MPI_Improbe,
     (int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message, MPI_Status *status),
     (source, tag, context_of(comm), flag, message, status), , )
// clang-format on
