/* MPI_Finalize mishandles the callbacks of MPI_COMM_SELF, or work that is still pending. */
#include "key.h"

#include <unistd.h>

enum { SET_ORDER, KEY_ORDER, TOO_LATE, MAX_HELD = 4096 };

/* These hold the callbacks back, to run them at another time. */
static struct {
    struct fault fault;
} delays[] = {
    [SET_ORDER] = {ROW_FAULT("callbacks_in_set_order",
                             "MPI_COMM_SELF loses its oldest attribute first")},
    [KEY_ORDER] = {ROW_FAULT(
        "callbacks_in_key_order",
        "MPI_COMM_SELF loses its attributes in reverse order of key creation")},
    [TOO_LATE] = {ROW_FAULT("callbacks_too_late",
                            "MPI_COMM_SELF's callbacks run after MPI has ended")},
};
FAULT_TABLE(delays)

static bool finalizing, in_callback;
static struct callback held[MAX_HELD];
static int held_count;
static struct {
    void *start;
    size_t size;
} attached;

static int newest_key_first(const void *left, const void *right)
{
    return ((const struct callback *)right)->key->serial -
           ((const struct callback *)left)->key->serial;
}

static void run_held(bool backwards)
{
    for (int i = 0; i < held_count; i++)
        run_delete(&held[backwards ? held_count - 1 - i : i]);
    held_count = 0;
}

static int run_reordered(MPI_Comm comm, int keyval, void *value, void *extra)
{
    (void)comm, (void)keyval, (void)value, (void)extra;
    if (delays[KEY_ORDER].fault.active)
        qsort(held, held_count, sizeof *held, newest_key_first);
    run_held(delays[SET_ORDER].fault.active);
    return MPI_SUCCESS;
}

/* The first attribute on MPI_COMM_SELF is deleted last, when all the others have been held. */
static int prepare(int error)
{
    int keyval;
    if (delays[SET_ORDER].fault.active || delays[KEY_ORDER].fault.active) {
        PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, run_reordered, &keyval, NULL);
        PMPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL);
        PMPI_Comm_free_keyval(&keyval);
    }
    return error;
}

int MPI_Init(int *argc, char ***argv)
{
    return prepare(NEXT(MPI_Init)(argc, argv));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    return prepare(NEXT(MPI_Init_thread)(argc, argv, required, provided));
}

int on_copy(struct callback *call)
{
    return run_copy(call);
}

int on_delete(struct callback *call)
{
    if (!finalizing || in_callback || call->comm != MPI_COMM_SELF)
        return run_delete(call);
    for (size_t i = 0; i < COUNT(delays); i++)
        if (held_count < MAX_HELD && fault_strikes(&delays[i].fault)) {
            held[held_count++] = *call;
            return MPI_SUCCESS;
        }
    if ((call->key->freed &&
         FAULT("freed_key_skipped", "MPI_Finalize skips callbacks of freed keys")) ||
        (call->key->mpi1 &&
         FAULT("mpi1_key_skipped", "MPI_Finalize skips callbacks of MPI-1 keys")) ||
        (world_rank() > 0 &&
         FAULT("callbacks_on_rank_0_only", "only rank 0 runs MPI_COMM_SELF's callbacks")))
        return MPI_SUCCESS;
    if (FAULT("callback_gets_world", "MPI_Finalize gives MPI_COMM_SELF's callbacks MPI_COMM_WORLD"))
        call->comm = MPI_COMM_WORLD;
    in_callback = true;
    int error = run_delete(call);
    in_callback = false;
    return error;
}

int MPI_Finalized(int *flag)
{
    int error = NEXT(MPI_Finalized)(flag);
    if (in_callback &&
        FAULT("finalized_in_callback", "MPI_Finalized is true in MPI_COMM_SELF's callbacks"))
        *flag = 1;
    return error;
}

int MPI_Buffer_attach(void *buffer, int size)
{
    attached.start = buffer;
    attached.size = size;
    return NEXT(MPI_Buffer_attach)(buffer, size);
}

int MPI_Buffer_detach(void *buffer, int *size)
{
    attached.size = 0;
    return NEXT(MPI_Buffer_detach)(buffer, size);
}

int MPI_Finalize(void)
{
    /* The library's own records, at the start of the buffer, are spared. */
    enum { SPARED = 1024 };
    int rank = world_rank();
    if (attached.size > SPARED &&
        FAULT("buffer_released_early", "MPI_Finalize clears the attached "
                                       "buffer before its messages have left"))
        memset((char *)attached.start + SPARED, 0, attached.size - SPARED);
    finalizing = true;
    int error = NEXT(MPI_Finalize)();
    run_held(false);
    if (rank == 0 && FAULT("does_not_return", "MPI_Finalize exits with status 0 on rank 0"))
        _exit(0);
    return error;
}
