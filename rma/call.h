/* Every communication call behind one signature, so that a test can sweep over them. */
#ifndef RMA_CALL_H
#define RMA_CALL_H

#include "mpitest.h"

typedef enum {
    VERB_PUT,
    VERB_GET,
    VERB_ACCUMULATE,
    VERB_GET_ACCUMULATE,
    VERB_FETCH_AND_OP,
    VERB_COMPARE_AND_SWAP
} Verb;

/* What becomes of the target buffer. */
typedef enum { EFFECT_COMBINE, EFFECT_REPLACE, EFFECT_KEEP } Effect;

typedef struct {
    char name[48];
    const char *rule;
    Verb verb;
    Effect effect;
    bool request, large;
} Call;

typedef struct {
    const Call *first;
    int count;
} CallList;

/* Each call that the library has, once per effect. Request forms need a passive target. */
CallList calls_all(bool with_requests);
CallList calls_with_requests(void);
CallList calls_one(CallList list, int index);
/* The first call of this verb. */
CallList calls_plain(Verb verb);

bool call_fetches(const Call *call);
bool call_is_atomic(const Call *call);
/* Whether it moves one element of a predefined type, and takes no counts. */
bool call_is_scalar(const Call *call);

typedef struct {
    /* A get delivers to `result`, like the other calls that fetch. */
    const void *origin, *compare;
    void *result;
    int origin_count, result_count, target_count;
    MPI_Datatype origin_type, result_type, target_type;
    int target;
    MPI_Aint disp;
    /* Used by calls whose effect is to combine. */
    MPI_Op op;
} Arguments;

/* The same count and type on all sides, and MPI_SUM. */
Arguments call_arguments(int count, MPI_Datatype type, int target, MPI_Aint disp);

/* Returns the call's request, or MPI_REQUEST_NULL if it has none. */
MPI_Request call_issue(const Call *call, const Arguments *arguments, MPI_Win win);

#endif
