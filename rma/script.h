/* An RMA program as a list of steps, run on the library and on a sequential model of the windows.
 *
 * Any list is a correct program: a call that would race with an earlier one is left out. */
#ifndef RMA_SCRIPT_H
#define RMA_SCRIPT_H

#include "access.h"
#include "state.h"

enum { MOST_WINDOWS = 3, LARGEST_UNIT = 8 };

typedef enum {
    MODE_FENCE,
    MODE_POST,
    /* The rest have a passive target. */
    MODE_SHARED_LOCKS, /* taken as needed, and several held at once */
    MODE_ONE_LOCK,     /* shared or exclusive, and one held at a time */
    MODE_LOCK_ALL,
    MODES
} Mode;

typedef enum {
    STEP_CALL,
    /* Ends the epoch, checks all memory, has the target store to the area, and begins an epoch. */
    STEP_EPOCH,
    /* The same, but in between the window is freed, and another takes its place. */
    STEP_RENEW,
    STEP_ASIDE,
    /* The origin makes a call to MPI_PROC_NULL. */
    STEP_IDLE,
    /* Lets ranks build on each other's completed calls: one fence, a new round of post and start,
     * or a barrier between passive targets. */
    STEP_MEET,
    /* The rest are made by the origin, and only with a passive target. */
    STEP_FLUSH,
    STEP_FLUSH_ALL,
    STEP_FLUSH_LOCAL,
    STEP_FLUSH_LOCAL_ALL,
    STEP_UNLOCK,
    STEP_WAIT,
    STEP_SYNC,
    STEP_KINDS
} StepKind;

/* A stretch of each window that holds one type. */
typedef struct {
    MTestType *type;
    int count;
    size_t offset;
    /* The argument of MTest_Draw for all its values. */
    MTestOp values;
} Area;

typedef struct {
    StepKind kind;
    int window, origin, target;
    const Area *area;
    uint64_t stream;
    /* STEP_CALL: the byte offset in the window, and the lock that it takes under MODE_ONE_LOCK. */
    Operation operation;
    size_t offset;
    bool exclusive;
    /* It shares the types of an earlier step, and takes over its buffers if that has ended. */
    bool repeats;
    /* STEP_EPOCH and STEP_RENEW */
    Mode mode;
    Aside aside;
} Step;

typedef struct {
    WindowKind kind;
    /* With several, each has ranks and units of its own, and a new one may be of another kind.
     * Their states are checked after every step. */
    int windows;
    bool has_kind[WINDOW_KINDS];
    Mode first_modes[MOST_WINDOWS];
    /* Judges a get right after a local flush, which some libraries pass only by luck. */
    bool flushes_gets_locally;
    const Area *areas;
    size_t area_count, size;
    /* No cell is the sum of more values than this. */
    int parties;
} Script;

/* Of a lone window. It differs by rank, and divides LARGEST_UNIT. */
int script_unit(int rank);

/* For MTestProgram, with a Script as context. */
void script_run(const void *steps, size_t count, void *context);

/* step.c */

const char *mode_name(Mode mode);
void script_describe(const void *step, char *text, size_t size, void *context);
/* `marks` has a byte for each of the window's; these concern the elements that a call touches. */
void step_mark(char *marks, const Step *step, char value);
bool step_is_marked(const char *marks, const Step *step);
/* Whether two calls on the same elements have one outcome, if neither is complete. */
bool steps_may_coincide(const Step *first, const Step *second);

/* draw.c */

typedef struct {
    const char *name;
    /* MODES stands for a mixture. */
    Mode mode;
    bool several_windows;
    /* The _all flushes also in epochs of MPI_Win_lock, where some libraries ignore them. */
    bool always_flushes_all;
    /* As in Script. */
    bool flushes_gets_locally;
} Style;

/* Draws and runs programs as the cases "NAME, KIND", one for each kind of window. */
void run_drawn_programs(const Style *style);

#endif
