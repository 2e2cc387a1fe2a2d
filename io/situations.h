/* Runs every data access routine in each of a table of situations. */
#ifndef IO_SITUATIONS_H
#define IO_SITUATIONS_H

#include "transfer.h"

/* Which routines a situation is for. With ONE_CASE, their families do not get a case each. */
enum {
    READS = 1,
    WRITES = 2,
    IN_ONE_STEP = 4,
    IN_TWO_STEPS = 8,
    WITH_REQUESTS = 16,
    NO_REQUESTS = 32,
    ONE_CASE = 64
};

typedef struct {
    const char *name;
    /* Changes the transfer that `usual` gives. All variants run in one case. */
    void (*arrange)(Transfer *transfer, int variant);
    int variants;
    unsigned only;
} Situation;

void run_situations(const Situation *situations, size_t count);

/* Two accesses of a few ints, in a view without holes. */
Transfer usual(Call call);
void use_view(Transfer *transfer, MTestType *etype, MTestType *filetype);
void use_memory(Transfer *transfer, MTestType *memory);
/* Bit 0 of `where` puts holes in the file, and bit 1 in memory. */
void holes(Transfer *transfer, int where);

#endif
