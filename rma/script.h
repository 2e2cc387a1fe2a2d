/* An RMA program as a list of steps, run on the library and on a sequential model of the windows.
 *
 * Any list is a correct program: a call that would race with an earlier one is left out. */
#ifndef RMA_SCRIPT_H
#define RMA_SCRIPT_H

#include "access.h"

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
    int origin, target;
    const Area *area;
    uint64_t stream;
    /* STEP_CALL: the byte offset in the window, and the lock that it takes under MODE_ONE_LOCK. */
    Operation operation;
    size_t offset;
    bool exclusive;
    /* STEP_EPOCH */
    Mode mode;
} Step;

typedef struct {
    WindowKind kind;
    Mode first_mode;
    /* Judges a get right after a local flush, which some libraries pass only by luck. */
    bool flushes_gets_locally;
    const Area *areas;
    size_t area_count, size;
    /* No cell is the sum of more values than this. */
    int parties;
} Script;

/* Differs by rank; at most 8. */
int script_unit(int rank);

/* For MTestProgram, with a Script as context. */
void script_run(const void *steps, size_t count, void *context);
void script_describe(const void *step, char *text, size_t size, void *context);

#endif
