/* Erroneous calls that make, query and free objects. */
#include "bad_calls.h"

/* MPI_Info_get is the one way to read a value that all editions have. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static const int nine[] = {9}, twice[] = {0, 0};

static void communicators(void)
{
    BAD(ARG, MPI_Comm_split(comm, -9, 0, &o.comm));
    BAD(ARG, MPI_Comm_split_type(comm, -9, 0, info, &o.comm));
    BAD(GROUP, MPI_Comm_create(comm, MPI_GROUP_NULL, &o.comm));
    BAD(TAG, MPI_Comm_create_group(comm, group, -9, &o.comm));
    BAD(COMM, MPI_Comm_remote_size(comm, &o.number));
    BAD(KEYVAL, MPI_Comm_get_attr(comm, MPI_KEYVAL_INVALID, &o.pointer, &o.flag));
    BAD(KEYVAL, MPI_Comm_set_attr(comm, MPI_TAG_UB, out));
    BAD(KEYVAL, MPI_Comm_delete_attr(comm, MPI_KEYVAL_INVALID));
    BAD(DIMS, MPI_Cart_create(comm, -1, one, zero, 0, &o.comm));
    BAD(ARG, MPI_Cart_create(comm, 1, nine, zero, 0, &o.comm));
    BAD(ARG, MPI_Graph_create(comm, -1, one, zero, 0, &o.comm));
    BAD(TOPOLOGY, MPI_Cartdim_get(comm, &o.number));
    BAD(TOPOLOGY, MPI_Cart_shift(comm, 0, 1, &o.number, &o.flag));
    BAD(TOPOLOGY, MPI_Cart_sub(comm, one, &o.comm));
    BAD(TOPOLOGY, MPI_Graphdims_get(comm, &o.number, &o.flag));
    BAD(TOPOLOGY, MPI_Dist_graph_neighbors_count(comm, &o.number, &o.flag, out));
    BAD(SIZE, MPI_Win_create(out, -1, 1, info, comm, &o.win));
    BAD(DISP, MPI_Win_allocate(8, 0, info, comm, &o.pointer, &o.win));
    BAD(SIZE, MPI_Win_allocate_shared(-1, 1, info, comm, &o.pointer, &o.win));
}

static void grids(void)
{
    BAD(RANK, MPI_Cart_coords(grid, 9, 1, out));
    BAD(ARG, MPI_Cart_rank(grid, nine, &o.number));
    BAD(DIMS, MPI_Cart_shift(grid, -1, 1, &o.number, &o.flag));
    BAD(TOPOLOGY, MPI_Graph_neighbors_count(grid, 0, &o.number));
    BAD(COUNT, MPI_Neighbor_allgather(in, -1, MPI_INT, out, 1, MPI_INT, grid));
    BAD(TYPE, MPI_Neighbor_alltoall(in, 1, MPI_INT, out, 1, MPI_DATATYPE_NULL, grid));
}

static void groups(MPI_Group of)
{
    int beyond[][3] = {{0, 9, 1}}, no_stride[][3] = {{0, 0, 0}};
    BAD(RANK, MPI_Group_incl(of, 1, nine, &o.group));
    BAD(RANK, MPI_Group_incl(of, 2, twice, &o.group));
    BAD(RANK, MPI_Group_excl(of, 1, minus_one, &o.group));
    BAD(RANK, MPI_Group_range_incl(of, 1, beyond, &o.group));
    BAD(ARG, MPI_Group_range_excl(of, 1, no_stride, &o.group));
    BAD(RANK, MPI_Group_translate_ranks(of, 1, nine, of, out));
}

static void datatypes(void)
{
    BAD(COUNT, MPI_Type_contiguous(-1, MPI_INT, &o.type));
    BAD(TYPE, MPI_Type_contiguous(1, MPI_DATATYPE_NULL, &o.type));
    BAD(ARG, MPI_Type_vector(1, -1, 1, MPI_INT, &o.type));
    BAD(ARG, MPI_Type_indexed(1, minus_one, zero, MPI_INT, &o.type));
    BAD(ARG, MPI_Type_create_subarray(1, one, nine, zero, MPI_ORDER_C, MPI_INT, &o.type));
    BAD(ARG, MPI_Type_create_subarray(1, one, one, zero, -9, MPI_INT, &o.type));
    BAD(TYPE, MPI_Type_create_resized(MPI_DATATYPE_NULL, 0, 4, &o.type));
    BAD(TYPE, MPI_Type_dup(MPI_DATATYPE_NULL, &o.type));
    BAD(TYPE, MPI_Type_size(MPI_DATATYPE_NULL, &o.number));
    BAD(TYPE, MPI_Type_get_extent(MPI_DATATYPE_NULL, &o.address, &o.extent));
    BAD(TYPE, MPI_Type_commit(&(MPI_Datatype){MPI_DATATYPE_NULL}));
    BAD(ARG, MPI_Type_match_size(MPI_TYPECLASS_INTEGER, 3, &o.type));
    BAD(KEYVAL, MPI_Type_set_attr(uncommitted, MPI_KEYVAL_INVALID, out));
    BAD(TYPE, MPI_Get_count(&o.status, MPI_DATATYPE_NULL, &o.number));
    BAD(OP, MPI_Reduce_local(in, out, 1, MPI_INT, MPI_OP_NULL));
}

/* The string stays valid until the next call. */
static const char *of_length(size_t length)
{
    static char *text;
    free(text);
    text = MTest_Zeroed(length + 1, 1);
    return memset(text, 'x', length);
}

static void environment(void)
{
    BAD(INFO_KEY, MPI_Info_set(info, of_length(MPI_MAX_INFO_KEY + 1), "value"));
    BAD(INFO_VALUE, MPI_Info_set(info, "key", of_length(MPI_MAX_INFO_VAL + 1)));
    BAD(INFO_NOKEY, MPI_Info_delete(info, "absent"));
    BAD(INFO_KEY, MPI_Info_get(info, of_length(MPI_MAX_INFO_KEY + 1), 8, o.text, &o.flag));
    BAD(ARG, MPI_Info_get_nthkey(info, 9, o.text));
    BAD(INFO, MPI_Info_get_nkeys(MPI_INFO_NULL, &o.number));
    BAD(INFO, MPI_Info_dup(MPI_INFO_NULL, &o.info));
    BAD(INFO, MPI_Info_free(&(MPI_Info){MPI_INFO_NULL}));
    BAD(DIMS, MPI_Dims_create(4, 1, &(int){3}));
    BAD(DIMS, MPI_Dims_create(4, -1, out));
    BAD(ARG, MPI_Alloc_mem(-1, info, &o.pointer));
    BAD(KEYVAL, MPI_Comm_free_keyval(&(int){MPI_KEYVAL_INVALID}));
    BAD(ARG, MPI_Add_error_string(MPI_ERR_ARG, "not the user's to set"));
    BAD(COUNT, MPI_Waitall(-1, &o.request, &o.status));
}

static void sessions(void)
{
#ifdef HAVE_SESSIONS
    BAD(ARG, MPI_Session_get_pset_info(session, "mpitest://none", &o.info));
    BAD(ARG, MPI_Session_get_nth_pset(session, info, -1, &(int){8}, o.text));
#endif
}

static void null_handles(void)
{
    BAD(COMM, MPI_Comm_size(MPI_COMM_NULL, &o.number));
    BAD(COMM, MPI_Comm_dup(MPI_COMM_NULL, &o.comm));
    BAD(COMM, MPI_Comm_free(&(MPI_Comm){MPI_COMM_NULL}));
    BAD(COMM, MPI_Send(in, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_NULL));
    BAD(COMM, MPI_Barrier(MPI_COMM_NULL));
    BAD(COMM, MPI_Comm_get_errhandler(MPI_COMM_NULL, &o.handler));
    BAD(COMM, MPI_Comm_call_errhandler(MPI_COMM_NULL, MPI_ERR_OTHER));
    BAD(GROUP, MPI_Group_size(MPI_GROUP_NULL, &o.number));
    BAD(GROUP, MPI_Group_union(group, MPI_GROUP_NULL, &o.group));
    BAD(GROUP, MPI_Group_free(&(MPI_Group){MPI_GROUP_NULL}));
    BAD(REQUEST, MPI_Start(&(MPI_Request){MPI_REQUEST_NULL}));
    BAD(REQUEST, MPI_Cancel(&(MPI_Request){MPI_REQUEST_NULL}));
    BAD(REQUEST, MPI_Request_free(&(MPI_Request){MPI_REQUEST_NULL}));
    BAD(REQUEST, MPI_Mrecv(out, 1, MPI_INT, &(MPI_Message){MPI_MESSAGE_NULL}, &o.status));
    BAD(WIN, MPI_Win_fence(0, MPI_WIN_NULL));
    BAD(WIN, MPI_Win_free(&(MPI_Win){MPI_WIN_NULL}));
    BAD(OP, MPI_Op_commutative(MPI_OP_NULL, &o.flag));
#ifdef HAVE_SESSIONS
    if (MTest_Claims(4, 0))
        BAD(SESSION, MPI_Session_get_info(MPI_SESSION_NULL, &o.info));
#endif
}

static void null_pointers(void)
{
    BAD(ARG, MPI_Comm_rank(comm, NULL));
    BAD(ARG, MPI_Comm_get_name(comm, NULL, &o.number));
    BAD(ARG, MPI_Comm_create_errhandler(NULL, &o.handler));
    BAD(ARG, MPI_Group_rank(group, NULL));
    BAD(ARG, MPI_Type_size(MPI_INT, NULL));
    BAD(ARG, MPI_Info_create(NULL));
    BAD(INFO_KEY, MPI_Info_set(info, NULL, "value"));
    BAD(ARG, MPI_Iprobe(0, 0, comm, NULL, &o.status));
    BAD(ARG, MPI_Test(&(MPI_Request){MPI_REQUEST_NULL}, NULL, &o.status));
    BAD(ARG, MPI_Win_get_group(win, NULL));
    BAD(BUFFER, MPI_Send(NULL, 1, MPI_INT, MPI_PROC_NULL, 0, comm));
}

static void doubtful(void)
{
    DOUBTFUL(MPI_Info_set(info, "empty", ""));
    DOUBTFUL(MPI_Info_set(info, "longest", of_length(MPI_MAX_INFO_VAL)));
    if (!MTest_Claims(5, 0))
        DOUBTFUL(MPI_Info_set(info, of_length(MPI_MAX_INFO_KEY), "value"));
#ifdef HAVE_MPI_INFO_GET_STRING
    DOUBTFUL(MPI_Info_get_string(info, "key", &(int){0}, NULL, &o.flag));
#endif
    DOUBTFUL(MPI_Error_class(MPI_ERR_LASTCODE, &o.number));
}

/* MPI 4.1 gave the mistakes with handlers a class. */
#if !defined MPI_ERR_ERRHANDLER && (MPI_VERSION < 4 || (MPI_VERSION == 4 && MPI_SUBVERSION == 0))
#define MPI_ERR_ERRHANDLER MPI_ERR_ARG
#endif

/* These come last, since one that goes undetected does lasting harm or ends the job. */
static void destructive(void)
{
    BAD(ERRHANDLER, MPI_Errhandler_free(&(MPI_Errhandler){MPI_ERRHANDLER_NULL}));
    BAD(TYPE, MPI_Type_free(&(MPI_Datatype){MPI_SHORT}));
    BAD(OP, MPI_Op_free(&(MPI_Op){MPI_PROD}));
    BAD(ERRHANDLER, MPI_Comm_set_errhandler(grid, MPI_ERRHANDLER_NULL));
    BAD(ERRHANDLER, MPI_Comm_set_errhandler(grid, get_handler((Object){WINDOW, .win = win})));
    BAD(ERRHANDLER, MPI_Win_set_errhandler(win, get_handler(COMM_OBJECT(comm))));
    BAD(COMM, MPI_Comm_remote_group(comm, &o.group));
    BAD(COMM, MPI_Intercomm_merge(comm, 0, &o.comm));
    BAD(COMM, MPI_Comm_free(&(MPI_Comm){MPI_COMM_SELF}));
    BAD(COUNT, MPI_Allgatherv(in, 0, MPI_INT, out, minus_one, zero, MPI_INT, comm));
    BAD(COUNT, MPI_Scan(in, out, -1, MPI_INT, MPI_SUM, comm));
}

void bad_objects(void)
{
    if (raised(ON_COMM))
        communicators();
    if (raised(ON_GRID))
        grids();
    if (raised(ON_NO_OBJECT)) {
        groups(group);
        datatypes();
        environment();
    }
    if (raised(ON_SESSION))
        sessions();
    if (raised(ON_SESSION_GROUP))
        groups(session_group);
    if (raised(ON_ANY)) {
        doubtful();
        null_handles();
        null_pointers();
        destructive();
    }
}
