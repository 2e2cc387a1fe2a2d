/* Narrow kinds of call on which some library is known to break. A known defect hides its whole
 * case, so on every library the sweeps step around these, and corners.c sweeps each on its own. */
#ifndef PITFALLS_H
#define PITFALLS_H

#include "spec.h"

typedef struct {
    const char *name;
    unsigned kinds, forms; /* a bit for each */
    /* Must answer alike on all members. */
    bool (*holds)(const Spec *spec);
    /* The least change that gets out. It keeps the function and the party. */
    void (*leave)(Spec *spec);
} Pitfall;

/* The table. It ends with a null name. */
const Pitfall *pitfalls(void);
bool pitfall_concerns(const Pitfall *pitfall, Function function);
/* Leaves all but `kept`, which may be null. */
void avoid_pitfalls(Spec *spec, const Pitfall *kept);

#endif
