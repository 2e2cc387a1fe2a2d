/* The start-up and environment faults of the eleventh mixed batch. */
#include "key.h"

#include <strings.h>

enum { MOST_KEYS = 64 };

/* This one prepares before it strikes. */
static struct {
    struct fault fault;
} rows[] = {
    {ROW_FAULT("level_is_lowest_of_all",
               "MPI_Query_thread gives the lowest level that any process was provided")},
};
FAULT_TABLE(rows)

static atomic_bool finalizing, session_closed;
static atomic_int lowest_level, duplicates;
static _Atomic double new_origin;
static _Thread_local int deleting;

/* The keys that this thread has set on MPI_COMM_SELF, in order of their first time. */
static _Thread_local struct {
    int count, keyvals[MOST_KEYS];
    bool deleted[MOST_KEYS], moved;
} self;

int on_copy(struct callback *call)
{
    return run_copy(call);
}

int on_delete(struct callback *call)
{
    if (finalizing && call->comm == MPI_COMM_SELF && deleting == 0 &&
        FAULT("finalize_passes_no_key", "MPI_Finalize gives the callbacks MPI_KEYVAL_INVALID"))
        call->keyval = MPI_KEYVAL_INVALID;
    deleting++;
    int error = run_delete(call);
    deleting--;
    return error;
}

static int place_of(int keyval)
{
    int i = 0;
    while (i < self.count && self.keyvals[i] != keyval)
        i++;
    return i;
}

int MPI_Comm_set_attr(MPI_Comm comm, int keyval, void *value)
{
    int i = comm == MPI_COMM_SELF ? place_of(keyval) : MOST_KEYS;
    if (i < MOST_KEYS) {
        self.moved |= self.deleted[i] && i < self.count - 1;
        self.count += i == self.count;
        self.keyvals[i] = keyval;
        self.deleted[i] = false;
    }
    return NEXT(MPI_Comm_set_attr)(comm, keyval, value);
}

int MPI_Comm_delete_attr(MPI_Comm comm, int keyval)
{
    if (comm == MPI_COMM_SELF && place_of(keyval) < self.count)
        self.deleted[place_of(keyval)] = true;
    return NEXT(MPI_Comm_delete_attr)(comm, keyval);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *dup)
{
    int error = NEXT(MPI_Comm_dup)(comm, dup);
    duplicates += error == MPI_SUCCESS;
    return error;
}

int MPI_Comm_free(MPI_Comm *comm)
{
    duplicates--;
    return NEXT(MPI_Comm_free)(comm);
}

int MPI_Comm_disconnect(MPI_Comm *comm)
{
    duplicates--;
    return NEXT(MPI_Comm_disconnect)(comm);
}

int MPI_Finalize(void)
{
    finalizing = true;
    if (self.moved &&
        FAULT("finalize_keeps_first_place",
              "an attribute deleted and set again keeps its old place in MPI_Finalize's order"))
        for (int i = self.count - 1; i >= 0; i--)
            if (!self.deleted[i])
                PMPI_Comm_delete_attr(MPI_COMM_SELF, self.keyvals[i]);
    int error = NEXT(MPI_Finalize)();
    finalizing = false;
    if (duplicates > 0 && FAULT("finalize_refuses_live_comm",
                                "MPI_Finalize returns an error if a duplicate was not freed"))
        return MPI_ERR_OTHER;
    return error;
}

static bool lacks_requests(MPI_Comm comm)
{
    if (!finalizing || deleting == 0 || comm == MPI_COMM_NULL ||
        !FAULT("no_requests_in_finalize",
               "MPI_Isend and MPI_Irecv fail in MPI_COMM_SELF's callbacks"))
        return false;
    PMPI_Comm_call_errhandler(comm, MPI_ERR_INTERN);
    return true;
}

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    if (lacks_requests(comm))
        return MPI_ERR_INTERN;
    return NEXT(MPI_Isend)(buffer, count, type, dest, tag, comm, request);
}

int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    if (lacks_requests(comm))
        return MPI_ERR_INTERN;
    return NEXT(MPI_Irecv)(buffer, count, type, source, tag, comm, request);
}

static int started(int error)
{
    int level, lowest;
    if (error == MPI_SUCCESS && rows[0].fault.active) {
        PMPI_Query_thread(&level);
        PMPI_Allreduce(&level, &lowest, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
        lowest_level = lowest;
    }
    return error;
}

int MPI_Init(int *argc, char ***argv)
{
    return started(NEXT(MPI_Init)(argc, argv));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    return started(NEXT(MPI_Init_thread)(argc, argv, required, provided));
}

int MPI_Query_thread(int *provided)
{
    int error = NEXT(MPI_Query_thread)(provided);
    if (error == MPI_SUCCESS && *provided != MPI_THREAD_SINGLE && world_size() > 1 &&
        fault_strikes(&rows[0].fault))
        *provided = lowest_level;
    return error;
}

int MPI_Initialized(int *flag)
{
    int error = NEXT(MPI_Initialized)(flag);
    if (error == MPI_SUCCESS && *flag && session_closed &&
        FAULT("session_uninitializes",
              "MPI_Initialized is false after a session that ends while the world runs"))
        *flag = 0;
    return error;
}

double MPI_Wtime(void)
{
    double time = NEXT(MPI_Wtime)();
    if (new_origin > 0 &&
        FAULT("session_resets_clock", "MPI_Wtime starts anew when a session joins the world"))
        time -= new_origin;
    return time;
}

#if MPI_VERSION >= 4
int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session)
{
    int error = NEXT(MPI_Session_init)(info, handler, session);
    if (error == MPI_SUCCESS && world_size() > 0)
        new_origin = PMPI_Wtime();
    return error;
}

int MPI_Session_finalize(MPI_Session *session)
{
    if (world_size() > 0)
        session_closed = true;
    return NEXT(MPI_Session_finalize)(session);
}

int MPI_Info_set(MPI_Info info, const char *key, const char *value)
{
    char other[MPI_MAX_INFO_KEY + 1];
    int count = 0;
    if (info != MPI_INFO_NULL && key && before_init())
        PMPI_Info_get_nkeys(info, &count);
    for (int i = 0; i < count; i++) {
        PMPI_Info_get_nthkey(info, i, other);
        if (strcasecmp(other, key) == 0 && strcmp(other, key) != 0 &&
            FAULT("early_keys_ignore_case",
                  "before MPI_Init, MPI_Info_set overwrites a key that differs only in case"))
            return NEXT(MPI_Info_set)(info, other, value);
    }
    return NEXT(MPI_Info_set)(info, key, value);
}

/* This thread's latest object from MPI_Info_create_env, until it is freed. */
static _Thread_local struct {
    int holders;
    MPI_Info info;
} env;

int MPI_Info_create_env(int argc, char *argv[], MPI_Info *info)
{
    if (info && env.holders > 0 &&
        FAULT("create_env_is_cached",
              "a second MPI_Info_create_env returns the first one's object")) {
        env.holders++;
        *info = env.info;
        return MPI_SUCCESS;
    }
    int error = NEXT(MPI_Info_create_env)(argc, argv, info);
    if (error == MPI_SUCCESS && info) {
        env.holders = 1;
        env.info = *info;
    }
    return error;
}

int MPI_Info_free(MPI_Info *info)
{
    if (info && env.holders > 0 && *info == env.info && --env.holders > 0) {
        *info = MPI_INFO_NULL;
        return MPI_SUCCESS;
    }
    return NEXT(MPI_Info_free)(info);
}
#endif
