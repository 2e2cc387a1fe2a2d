/* A guarded window of each kind, and epochs on it under each kind of synchronization.
 *
 *     Window w;
 *     if (!window_make(&w, kind, MPI_COMM_WORLD, bytes, 1))
 *         return;
 *     ... store to w.memory ...
 *     epoch_open(&w, sync);
 *     MPI_Put(..., target, window_disp(&w, target, offset), ..., w.win);
 *     epoch_close(&w);
 *     ... load from w.memory, store to it, open another epoch of any kind ...
 *     window_free(&w);
 *
 * Every function that takes no target is collective over the window's communicator. */
#ifndef RMA_FIXTURE_H
#define RMA_FIXTURE_H

#include "mpitest.h"

typedef enum {
    WINDOW_CREATE, /* over memory from MPI_Alloc_mem, where locks are portable */
    WINDOW_ALLOCATE,
    WINDOW_SHARED,
    WINDOW_DYNAMIC,
    WINDOW_KINDS
} WindowKind;

typedef enum {
    SYNC_FENCE,
    SYNC_FENCE_ASSERTED,
    SYNC_POST_WAIT,
    SYNC_POST_TEST,
    SYNC_POST_NOCHECK,
    /* The rest have a passive target, and so allow the request forms. */
    SYNC_LOCK_SHARED,
    SYNC_LOCK_EXCLUSIVE,
    SYNC_LOCK_NOCHECK,
    SYNC_LOCK_EXCLUSIVE_NOCHECK,
    SYNC_LOCK_ALL,
    SYNC_LOCK_ALL_NOCHECK,
    /* These two still hold their locks after epoch_close, so that the flush alone is judged. */
    SYNC_FLUSH,
    SYNC_FLUSH_ALL,
    SYNC_FLUSH_LOCAL,
    SYNC_FLUSH_LOCAL_ALL,
    SYNC_KINDS
} SyncKind;

typedef struct {
    WindowKind kind;
    MPI_Comm comm;
    size_t size;
    int unit;
    MPI_Info info;
    /* Calls the constructor's large-count form. */
    bool large;
    /* Memory that the test supplies starts this far past a 64-byte boundary. */
    size_t offset;
    /* Memory that the library allocates has just `size` bytes, and so no guard. */
    bool exact;
} WindowPlan;

typedef struct {
    MPI_Win win;
    MPI_Comm comm;
    int rank, ranks;
    /* This rank's part: displacement 0, poisoned at first, with a guard zone behind it. It starts
     * on a 64-byte boundary unless the library allocated it. */
    unsigned char *memory;
    size_t size;
    WindowKind kind;
    /* What the memory was cut from, unless the library allocated it with the window. */
    void *block;
    /* Counts the uses of the window, so that each can have data of its own. */
    int round;
    /* Set it to have an epoch completed by its own call alone, even at a crowded target. */
    bool unaided;

    /* The rest is the fixture's own. */
    bool guarded;
    struct WindowPart {
        MPI_Aint start, unit;
    } * parts;
    SyncKind sync;
    bool completed, locks_held;
} Window;

const char *window_kind_name(WindowKind kind);
const char *sync_name(SyncKind sync);
bool sync_is_passive(SyncKind sync);

/* `size` bytes and `unit` may differ by rank; a dynamic window ignores the unit. Where the kind
 * cannot be had on this communicator, skips the case and returns false. */
bool window_make(Window *w, WindowKind kind, MPI_Comm comm, size_t size, int unit);
bool window_make_with_info(Window *w, WindowKind kind, MPI_Comm comm, size_t size, int unit,
                           MPI_Info info);
bool window_make_planned(Window *w, const WindowPlan *plan);
/* Checks the guards a last time. */
void window_free(Window *w);
/* Instead of window_free, after the test has called MPI_Win_free itself. */
void window_release(Window *w);

/* One byte per unit, no hints, and all of MPI_COMM_WORLD. */
WindowPlan window_plan(WindowKind kind, size_t size);

/* The same for each constructor: the four kinds, then the three large-count forms. The size is 0.
 */
enum { WINDOW_CONSTRUCTORS = WINDOW_KINDS + 3 };
WindowPlan window_constructor_plan(int constructor);
const char *window_constructor_name(int constructor);

/* Whether the library reports that it took the hint alloc_shared_noncontig. */
bool window_is_noncontiguous(const Window *w);

/* For tests that call a constructor themselves: as window_make, but it makes nothing. */
bool window_kind_available(WindowKind kind, MPI_Comm comm);
/* Why it is not available, or null. Skips nothing. */
const char *window_kind_obstacle(WindowKind kind, MPI_Comm comm);

/* The target displacement of byte `offset` of a rank's part, a multiple of that rank's unit. */
MPI_Aint window_disp(const Window *w, int target, size_t offset);

bool window_is_unified(const Window *w);

/* Not collective. Call it between epochs. */
void window_check_guards(const Window *w);

/* MPICH 4.0 returns early from the calls that complete operations at all targets, if a third rank
 * keeps a target's queue full. One test is about that, and it must not strike the others at random,
 * so there epochs get further synchronization. No other library, kind or count gets any. */
bool window_is_aided(const Window *w);

/* Lets every rank access every rank, itself included. Under exclusive locks the ranks take
 * turns, so nothing between epoch_open and epoch_complete may wait for another rank. */
void epoch_open(Window *w, SyncKind sync);
/* Optional. Makes only the calls that complete this rank's operations at the origin: results have
 * arrived, and origin buffers may be overwritten. */
void epoch_complete(Window *w);
/* Afterwards w->memory shows every rank's operations, and may be loaded and stored. */
void epoch_close(Window *w);

/* For tests that synchronize with locks themselves, and hold none at these calls. The first makes
 * all ranks' stores visible to RMA calls; the second makes completed RMA calls visible to loads. */
void window_publish(Window *w);
void window_refresh(Window *w);

/* Runs each check on each kind of window, as the case "KIND, NAME". */
typedef struct {
    const char *name;
    void (*run)(WindowKind kind);
} WindowCheck;
void window_run_checks(const WindowCheck *checks, size_t count);

/* Lets a few milliseconds pass while MPI makes progress, so that an operation that a faulty library
 * starts too early has time to land. No correct outcome depends on it. */
void linger(void);

/* An empty message, for ordering two ranks of the window. */
void notify(const Window *w, int rank);
void await(const Window *w, int rank);

#endif
