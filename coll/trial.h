/* One collective operation, carried out as a spec says and checked against its meaning. */
#ifndef TRIAL_H
#define TRIAL_H

#include "meaning.h"

typedef struct {
    Model model;
    Arguments arguments;
    MPI_Request request;
    MPI_Op own_op;
    Announcement announcement;
    MPI_Count *shares_c;
    int round;
    char text[160];
} Trial;

/* For programs that go where libraries are known to break. A call that went wrong may have left
 * messages behind or corrupted the heap, so the driver had better start the next case afresh. */
void end_at_first_failure(void);

/* Collective if the function is persistent, since this makes the request. */
Trial *trial_new(const Spec *spec);
/* Loads the buffers for another round. */
void trial_load(Trial *trial);
/* Loads them and makes the call, or starts the request. */
void trial_start(Trial *trial);
/* After completion: checks the request and the buffers. */
void trial_check(Trial *trial);
/* Waits if there is a request, and checks. */
void trial_finish(Trial *trial);
/* Frees the operation, or the datatypes, ahead of the rest. */
void trial_free_op(Trial *trial);
void trial_free_types(Trial *trial);
void trial_free(Trial *trial);

/* How often the spec wants its operation started. */
int trial_rounds(const Trial *trial);
/* From trial_new to trial_free. */
void trial_run(const Spec *spec);

#endif
