/* Faults in start-up, shutdown and the environment, each confined to one path. */
#include "fault.h"

#include <pthread.h>
#include <unistd.h>

enum { TRACKED = 32, POOL_LIMIT = 256, HEADER = 8, ALIGNMENT = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool started, running; /* of the World Model */

/* Info objects that were made before MPI_Init. */
static MPI_Info early[TRACKED];
static int early_count;

#if MPI_VERSION >= 4
int MPI_Info_create(MPI_Info *info)
{
    int error = NEXT(MPI_Info_create)(info);
    if (error != MPI_SUCCESS || started)
        return error;
    pthread_mutex_lock(&lock);
    if (early_count < TRACKED)
        early[early_count++] = *info;
    pthread_mutex_unlock(&lock);
    return error;
}

int MPI_Info_free(MPI_Info *info)
{
    if (info && !started) {
        pthread_mutex_lock(&lock);
        for (int i = 0; i < early_count; i++)
            if (early[i] == *info)
                early[i] = early[--early_count];
        pthread_mutex_unlock(&lock);
    }
    return NEXT(MPI_Info_free)(info);
}
#endif

static void empty(MPI_Info info)
{
    char key[MPI_MAX_INFO_KEY + 1];
    int keys;
    PMPI_Info_get_nkeys(info, &keys);
    while (keys-- > 0) {
        PMPI_Info_get_nthkey(info, 0, key);
        PMPI_Info_delete(info, key);
    }
}

static int start(int error)
{
    if (error != MPI_SUCCESS)
        return error;
    pthread_mutex_lock(&lock);
#if MPI_VERSION >= 4
    bool resets = early_count > 0 && FAULT("init_empties_infos",
                                           "initialization empties the info objects made before");
#else
    bool resets = false;
#endif
    for (int i = 0; resets && i < early_count; i++)
        empty(early[i]);
    started = running = true;
    pthread_mutex_unlock(&lock);
    return error;
}

int MPI_Init(int *argc, char ***argv)
{
    return start(NEXT(MPI_Init)(argc, argv));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    return start(NEXT(MPI_Init_thread)(argc, argv, required, provided));
}

int MPI_Is_thread_main(int *flag)
{
    int error = NEXT(MPI_Is_thread_main)(flag);
    if (error == MPI_SUCCESS && (*flag != 0) != (gettid() == getpid()) &&
        FAULT("main_is_first_thread",
              "the main thread is the first of the process, not the one that initialized MPI"))
        *flag = !*flag;
    return error;
}

/* The keys set on MPI_COMM_SELF, oldest first. */
static int hooks[TRACKED], hook_count;

static void note_hook(int keyval, bool is_set)
{
    int kept = 0;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < hook_count; i++)
        if (hooks[i] != keyval)
            hooks[kept++] = hooks[i];
    if (is_set && kept < TRACKED)
        hooks[kept++] = keyval;
    hook_count = kept;
    pthread_mutex_unlock(&lock);
}

static int read_hooks(int keys[TRACKED])
{
    pthread_mutex_lock(&lock);
    int count = hook_count;
    memcpy(keys, hooks, sizeof hooks);
    pthread_mutex_unlock(&lock);
    return count;
}

static void run_hooks(const int keys[], int count)
{
    while (count-- > 0) {
        note_hook(keys[count], false);
        PMPI_Comm_delete_attr(MPI_COMM_SELF, keys[count]);
    }
}

static int changed(MPI_Comm comm, int keyval, bool is_set, int error)
{
    if (error == MPI_SUCCESS && comm == MPI_COMM_SELF)
        note_hook(keyval, is_set);
    return error;
}

int MPI_Comm_set_attr(MPI_Comm comm, int keyval, void *value)
{
    return changed(comm, keyval, true, NEXT(MPI_Comm_set_attr)(comm, keyval, value));
}

int MPI_Comm_delete_attr(MPI_Comm comm, int keyval)
{
    return changed(comm, keyval, false, NEXT(MPI_Comm_delete_attr)(comm, keyval));
}

int MPI_Attr_put(MPI_Comm comm, int keyval, void *value)
{
    return changed(comm, keyval, true, NEXT(MPI_Attr_put)(comm, keyval, value));
}

int MPI_Attr_delete(MPI_Comm comm, int keyval)
{
    return changed(comm, keyval, false, NEXT(MPI_Attr_delete)(comm, keyval));
}

static int ascending(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

int MPI_Finalize(void)
{
    int keys[TRACKED], count = read_hooks(keys);
    bool sorted = true;
    for (int i = 1; i < count; i++)
        sorted = sorted && keys[i - 1] < keys[i];
    running = false;
    if (!sorted &&
        FAULT("self_hooks_by_key", "MPI_Finalize deletes the attributes of MPI_COMM_SELF "
                                   "by falling key, not in reverse order of setting")) {
        qsort(keys, count, sizeof *keys, ascending);
        run_hooks(keys, count);
    }
    return NEXT(MPI_Finalize)();
}

int MPI_Get_processor_name(char *name, int *length)
{
    static atomic_bool cached;
    char copy[MPI_MAX_PROCESSOR_NAME];
    if (!name || !length || !atomic_exchange(&cached, true) ||
        !FAULT("cached_name_unterminated",
               "MPI_Get_processor_name stores the null character on its first call only"))
        return NEXT(MPI_Get_processor_name)(name, length);
    int error = NEXT(MPI_Get_processor_name)(copy, length);
    if (error == MPI_SUCCESS)
        memcpy(name, copy, *length);
    return error;
}

static atomic_bool pooled;

int MPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *base)
{
    if (size < ALIGNMENT || size > POOL_LIMIT || info != MPI_INFO_NULL ||
        !FAULT("small_alloc_misaligned",
               "MPI_Alloc_mem aligns blocks up to 256 bytes to 8, too little for long double"))
        return NEXT(MPI_Alloc_mem)(size, info, base);
    pooled = true;
    int error = NEXT(MPI_Alloc_mem)(size + HEADER, info, base);
    if (error == MPI_SUCCESS)
        *(char **)base += HEADER;
    return error;
}

int MPI_Free_mem(void *base)
{
    if (pooled && (uintptr_t)base % ALIGNMENT == HEADER)
        base = (char *)base - HEADER;
    return NEXT(MPI_Free_mem)(base);
}

#ifdef HAVE_MPI_SESSION_INIT
static atomic_bool timed, joined; /* joined: a session began while the World Model ran */
static _Atomic double clock_origin;

int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *session)
{
    int error = NEXT(MPI_Session_init)(info, handler, session);
    if (error != MPI_SUCCESS || !running)
        return error;
    joined = true;
    if (timed && FAULT("session_restarts_clock", "MPI_Session_init restarts MPI_Wtime from zero"))
        clock_origin = PMPI_Wtime();
    return error;
}

double MPI_Wtime(void)
{
    if (!timed)
        timed = true;
    return NEXT(MPI_Wtime)() - clock_origin;
}

int MPI_Query_thread(int *provided)
{
    int error = NEXT(MPI_Query_thread)(provided);
    if (error == MPI_SUCCESS && joined && *provided != MPI_THREAD_MULTIPLE &&
        FAULT("session_raises_level",
              "MPI_Query_thread reports MPI_THREAD_MULTIPLE once a session has been opened"))
        *provided = MPI_THREAD_MULTIPLE;
    return error;
}

int MPI_Session_finalize(MPI_Session *session)
{
    int keys[TRACKED], count = read_hooks(keys);
    if (running && count > 0 &&
        FAULT("session_runs_self_hooks",
              "MPI_Session_finalize deletes the attributes of the World Model's MPI_COMM_SELF"))
        run_hooks(keys, count);
    return NEXT(MPI_Session_finalize)(session);
}

int MPI_Session_get_nth_pset(MPI_Session session, MPI_Info info, int n, int *length, char *name)
{
    int room = length ? *length : 0;
    int error = NEXT(MPI_Session_get_nth_pset)(session, info, n, length, name);
    if (error != MPI_SUCCESS || room <= 0 || !name)
        return error;
    int needed = 0;
    char full[MPI_MAX_PSET_NAME_LEN + 1];
    PMPI_Session_get_nth_pset(session, info, n, &needed, full);
    if (room < needed && needed <= (int)sizeof full &&
        FAULT("cut_pset_unterminated", "a truncated process set name has no null character")) {
        PMPI_Session_get_nth_pset(session, info, n, &needed, full);
        memcpy(name, full, room);
    }
    return error;
}
#endif
