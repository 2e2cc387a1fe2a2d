/* The start-up and environment faults of the eighth mixed batch. */
#include "key.h"

#include <pthread.h>

enum { MOST = 64, EAGER_LIMIT = 64 << 10, COPY_BUDGET = 256 << 20 };

/* These prepare before they strike. */
enum { FREED_SEND, GLOBAL_CLOCK };
static struct {
    struct fault fault;
} rows[] = {
    {ROW_FAULT("finalize_spoils_freed_send",
               "MPI_Finalize releases the data of a large MPI_Isend whose request was freed")},
    {ROW_FAULT("clocks_claim_to_be_global",
               "MPI_WTIME_IS_GLOBAL is true, though each process's clock has its own origin")},
};
FAULT_TABLE(rows)

static atomic_bool finalizing, session_after_init;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The info objects created while MPI runs. */
static MPI_Info infos[MOST];
static int info_count;

/* The keys that this thread set on MPI_COMM_SELF. The first `cut` are older than `blocker`. */
static _Thread_local struct {
    const struct key *keys[MOST], *blocker;
    int count, cut;
} self;

/* This thread's latest large MPI_Isend. */
static _Thread_local struct {
    bool valid, freed;
    MPI_Request request;
    void *copy;
    size_t bytes, total;
} sent;

static bool running(void)
{
    return !before_init() && !after_finalize();
}

int on_copy(struct callback *call)
{
    return run_copy(call);
}

int on_delete(struct callback *call)
{
    if (finalizing && call->comm == MPI_COMM_SELF)
        for (int i = 0; i < self.cut; i++)
            if (self.keys[i] == call->key &&
                FAULT("finalize_stops_at_null_callback",
                      "MPI_Finalize runs no callback after a key with MPI_COMM_NULL_DELETE_FN"))
                return MPI_SUCCESS;
    return run_delete(call);
}

int MPI_Comm_set_attr(MPI_Comm comm, int keyval, void *value)
{
    const struct key *key = comm == MPI_COMM_SELF ? find_key(COMM, keyval) : NULL;
    if (key && !(key->delete)) {
        self.blocker = key;
        self.cut = self.count;
    } else if (key && self.count < MOST) {
        self.keys[self.count++] = key;
    }
    return NEXT(MPI_Comm_set_attr)(comm, keyval, value);
}

int MPI_Comm_delete_attr(MPI_Comm comm, int keyval)
{
    if (comm == MPI_COMM_SELF && self.blocker && self.blocker->keyval == keyval)
        self.cut = 0;
    return NEXT(MPI_Comm_delete_attr)(comm, keyval);
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    int error = NEXT(MPI_Init_thread)(argc, argv, required, provided);
    if (error == MPI_SUCCESS &&
        FAULT("self_handler_returns", "after MPI_Init_thread, MPI_COMM_SELF has MPI_ERRORS_RETURN"))
        PMPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    return error;
}

int MPI_Query_thread(int *provided)
{
    int error = NEXT(MPI_Query_thread)(provided);
    if (error != MPI_SUCCESS)
        return error;
    if (finalizing && *provided != MPI_THREAD_SINGLE &&
        FAULT("single_in_finalize",
              "MPI_Query_thread says MPI_THREAD_SINGLE in MPI_COMM_SELF's callbacks"))
        *provided = MPI_THREAD_SINGLE;
    if (session_after_init && *provided != MPI_THREAD_MULTIPLE &&
        FAULT("session_sets_thread_level",
              "MPI_Query_thread says MPI_THREAD_MULTIPLE once a session has been opened"))
        *provided = MPI_THREAD_MULTIPLE;
    return error;
}

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    size_t bytes = count > 1 && type_size(type) > 0 ? (size_t)count * type_size(type) : 0;
    bool large = bytes > EAGER_LIMIT && dest != MPI_PROC_NULL && !sent.freed &&
                 type_combiner(type) == MPI_COMBINER_NAMED;
    if (large)
        sent.copy = NULL;
    if (large && rows[FREED_SEND].fault.active && sent.total + bytes <= COPY_BUDGET) {
        MPI_Aint lower, extent;
        PMPI_Type_get_extent(type, &lower, &extent);
        if (extent == type_size(type))
            buffer = sent.copy = memcpy(allocate(bytes), buffer, bytes);
        sent.bytes = bytes;
        sent.total += bytes;
    }
    int error = NEXT(MPI_Isend)(buffer, count, type, dest, tag, comm, request);
    sent.valid = large && error == MPI_SUCCESS;
    if (sent.valid)
        sent.request = *request;
    return error;
}

int MPI_Request_free(MPI_Request *request)
{
    sent.freed |= sent.valid && request && *request == sent.request;
    return NEXT(MPI_Request_free)(request);
}

int MPI_Info_create(MPI_Info *info)
{
    int error = NEXT(MPI_Info_create)(info);
    if (error != MPI_SUCCESS || !running())
        return error;
    pthread_mutex_lock(&lock);
    if (info_count < MOST)
        infos[info_count++] = *info;
    pthread_mutex_unlock(&lock);
    return error;
}

int MPI_Info_free(MPI_Info *info)
{
    pthread_mutex_lock(&lock);
    for (int i = 0; info && i < info_count; i++)
        if (infos[i] == *info)
            infos[i] = infos[--info_count];
    pthread_mutex_unlock(&lock);
    return NEXT(MPI_Info_free)(info);
}

static void empty(MPI_Info info)
{
    char key[MPI_MAX_INFO_KEY + 1];
    int count;
    for (PMPI_Info_get_nkeys(info, &count); count > 0; count--) {
        PMPI_Info_get_nthkey(info, 0, key);
        PMPI_Info_delete(info, key);
    }
}

int MPI_Finalize(void)
{
    if (sent.freed && fault_strikes(&rows[FREED_SEND].fault) && sent.copy)
        memset(sent.copy, 0, sent.bytes);
    finalizing = true;
    int error = NEXT(MPI_Finalize)();
    finalizing = false;
    pthread_mutex_lock(&lock);
    for (int i = 0; MPI_VERSION >= 4 && i < info_count; i++)
        if (FAULT("finalize_empties_info", "MPI_Finalize empties the info objects made meanwhile"))
            empty(infos[i]);
    pthread_mutex_unlock(&lock);
    return error;
}

int MPI_Comm_get_attr(MPI_Comm comm, int keyval, void *value, int *flag)
{
    static int yes = 1;
    int error = NEXT(MPI_Comm_get_attr)(comm, keyval, value, flag);
    if (error == MPI_SUCCESS && keyval == MPI_WTIME_IS_GLOBAL && *flag && world_size() > 1 &&
        fault_strikes(&rows[GLOBAL_CLOCK].fault))
        *(int **)value = &yes;
    return error;
}

double MPI_Wtime(void)
{
    const double stagger = 0.25;
    double time = NEXT(MPI_Wtime)();
    return rows[GLOBAL_CLOCK].fault.active ? time + stagger * world_rank() : time;
}

int MPI_Error_string(int code, char *text, int *length)
{
    int error = NEXT(MPI_Error_string)(code, text, length);
    if (error == MPI_SUCCESS && before_init() &&
        FAULT("early_error_string_unterminated",
              "before MPI_Init, MPI_Error_string stores a blank, not a null, after the text"))
        text[*length] = ' ';
    return error;
}

#if MPI_VERSION >= 4
int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session)
{
    int error = NEXT(MPI_Session_init)(info, handler, session);
    if (error == MPI_SUCCESS && running())
        session_after_init = true;
    return error;
}

int MPI_Info_create_env(int argc, char *argv[], MPI_Info *info)
{
    int error = NEXT(MPI_Info_create_env)(argc, argv, info);
    if (error != MPI_SUCCESS || argc < 1 || !argv ||
        !FAULT("env_argv_has_command", "MPI_Info_create_env counts the command among argv"))
        return error;
    char line[MPI_MAX_INFO_VAL];
    size_t used = 0;
    for (int i = 0; i < argc && used < sizeof line; i++)
        used += snprintf(line + used, sizeof line - used, "%s%s", i ? " " : "", argv[i]);
    return PMPI_Info_set(*info, "argv", line);
}
#endif
