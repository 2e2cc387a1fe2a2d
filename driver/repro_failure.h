/* The failure that `runtests repro` is about, as the record tells it. */
#ifndef REPRO_FAILURE_H
#define REPRO_FAILURE_H

#include "record.h"
#include "setup.h"

typedef struct {
    json_t *header, *result, *troubles;
    Entry *entry;      /* of the suite, with the recorded count and environment */
    const char *name;  /* of the case; "" for the entry as a whole */
    json_t *trouble;   /* its member of `troubles` */
    unsigned outcomes; /* more than one bit only if the record does not say which */
    List rules;        /* of its failed checks */
    long long seed;
} Failure;

/* Finds the one entry and case that the options name. Prints why not, and returns false. */
bool failure_find(Failure *failure, Setup *setup);
/* Whether it is a case that can run without the others. */
bool failure_has_case(const Failure *failure);
/* The text of the record's header at library.`key`. */
const char *failure_library(const Failure *failure, const char *key);
void failure_free(Failure *failure);

#endif
