/* A case made of many independent operations, each with a target buffer of its own.
 *
 *     Batch batch;
 *     if (!batch_begin(&batch, kind, "name"))
 *         return;
 *     batch_add(&batch, operation_plain(...));
 *     batch_run(&batch);
 *
 * Every rank makes every call, on data of its own. A failure shrinks to one operation. */
#ifndef RMA_BATCH_H
#define RMA_BATCH_H

#include "access.h"

typedef struct {
    /* Depends on the seed and the name of the case alone. */
    MTestRandom random;
    /* Judges and reuses every buffer right after MPI_Wait, also where is_scattered_request holds.
     */
    bool always_waits_first;

    /* The rest is the batch's own. */
    WindowKind kind;
    SyncKind syncs[2];
    struct BatchItem *items;
    size_t count, room;
} Batch;

/* Begins the case "NAME, KIND". Returns false if it is not to be run. */
bool batch_begin(Batch *batch, WindowKind kind, const char *format, ...) MTEST_PRINTF(3, 4);
/* Each rank targets another, if there is one. The batch takes over the operation's types. */
void batch_add(Batch *batch, Operation operation);
void batch_add_to_self(Batch *batch, Operation operation);
/* Runs, checks and frees the batch. */
void batch_run(Batch *batch);

/* MTest_Done for a program of batches. */
int batches_done(void);

#endif
