/* A model of all that can be asked of a window, and calls that move no data and end no epoch. */
#ifndef RMA_STATE_H
#define RMA_STATE_H

#include "fixture.h"

typedef enum {
    ASIDE_NAME,
    ASIDE_ATTRIBUTE,
    ASIDE_HANDLER,
    ASIDE_MEMORY,
    /* The rest wait for other ranks. */
    ASIDE_HINTS,
    ASIDE_MESSAGES,
    ASIDES
} Aside;

typedef struct {
    const Window *w;
    /* Differs between the windows of a process. */
    int serial, changes;
    /* What the library said at first, and other tests judge. */
    struct Fixed {
        void *base, *segment;
        MPI_Aint size, segment_size;
        int unit, flavor, model, segment_unit;
        char ordering[32];
    } fixed;
    char name[MPI_MAX_OBJECT_NAME];
    int key;
    /* Null if there is none. */
    void *attribute;
    /* Which of the test's own handlers is set, counted from 1; 0 for the default. */
    int handler;
} WindowState;

const char *aside_name(Aside aside);

void state_begin(WindowState *state, const Window *w);
/* Every rank of the window calls it, in or between epochs. */
void state_change(WindowState *state, Aside aside);
/* Local. */
void state_check(const WindowState *state);
/* Just before the window is freed. */
void state_end(WindowState *state);

#endif
