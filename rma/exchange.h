/* One epoch's worth of traffic whose outcome is known: each origin makes each of some calls to each
 * of its targets, in a slot of its own. Every byte on both sides is checked, gaps included. */
#ifndef RMA_EXCHANGE_H
#define RMA_EXCHANGE_H

#include "call.h"
#include "fixture.h"

/* Who accesses whom. */
typedef bool Pattern(int origin, int target, int ranks);
Pattern pattern_all, pattern_none, pattern_self, pattern_ring, pattern_first_to_last,
    pattern_fan_in, pattern_fan_out, pattern_upwards;

typedef struct {
    CallList calls;
    /* Elements per call: unsigned ints, or unsigned chars with `bytes`. */
    int count;
    bool bytes;

    /* The rest of what a test sets is optional. */
    Pattern *pattern; /* all to all */
    const char *rule; /* the rule of the call */
    /* Slots begin at `first` and at multiples of `grain` after it. */
    size_t first, grain;
    /* Extra elements in the receiving buffer, which must keep their values. */
    int spare_at_target, spare_at_origin;
    /* Requests are left to the epoch's end to complete. */
    bool wait_late;

    Window *window;
    int round, transfer_count;
    struct Transfer *transfers;
    MPI_Request *requests;
} Exchange;

/* The bytes that a window needs for this exchange. The last slot ends at its last byte. */
size_t exchange_size(const Exchange *x, int ranks);

/* All of the steps below, in an epoch of the fixture. */
void exchange_run(Exchange *x, Window *w, SyncKind sync);
/* The same, with an epoch for each call, so that no call can complete another. */
void exchange_run_singly(Exchange *x, Window *w, SyncKind sync);
/* Makes a window of just the size needed, runs the exchange and frees the window. */
void exchange_run_fresh(Exchange *x, WindowKind kind, SyncKind sync);

/* Stores fresh values to the window. Every rank calls it, but it does not synchronize. */
void exchange_prepare(Exchange *x, Window *w);
void exchange_issue(Exchange *x);
/* Transfer `index` is complete at the origin: checks its result and overwrites its origin buffer.
 */
void exchange_check_transfer(Exchange *x, int index);
/* The same for all transfers. Afterwards waits for the requests that are left. */
void exchange_check_origin(Exchange *x);
/* The window must still hold what exchange_prepare stored. */
void exchange_check_untouched(const Exchange *x, const char *rule);
/* Checks the window and releases the exchange's buffers. */
void exchange_finish(Exchange *x);

#endif
