/* One RMA call of any kind, with a model of what it does.
 *
 * Every call is treated as a get-accumulate: `result` receives the old target data, and then
 * `origin` is combined into it. A put has no result and MTEST_REPLACE; a get has no origin and
 * MTEST_NO_OP. */
#ifndef RMA_ACCESS_H
#define RMA_ACCESS_H

#include "fixture.h"
#include "model/mtest_data.h"

#ifdef HAVE_MPI_PUT_C
enum { HAVE_LARGE_COUNTS = true };
#else
enum { HAVE_LARGE_COUNTS = false };
#endif

typedef enum {
    CALL_PUT,
    CALL_RPUT,
    CALL_GET,
    CALL_RGET,
    CALL_ACCUMULATE,
    CALL_RACCUMULATE,
    CALL_GET_ACCUMULATE,
    CALL_RGET_ACCUMULATE,
    /* These take one element, so an operation calls them once for each. */
    CALL_FETCH_AND_OP,
    CALL_COMPARE_AND_SWAP,
    CALL_KINDS
} CallKind;

typedef struct {
    const char *name;
    bool sends, fetches, has_request;
    const char *rule;
} CallTraits;

extern const CallTraits call_traits[CALL_KINDS];

bool call_takes(CallKind call, MTestOp op, const MTestBasic *basic);
/* The call must take the type. Never one for which is_integer_logic holds. */
MTestOp call_draw_op(CallKind call, const MTestBasic *basic, MTestRandom *random);

typedef struct {
    /* Null if the call has no such buffer. */
    MTestType *type;
    int count;
    /* Passed as MPI_BOTTOM and a type that holds the address. A target needs a unit of 1. */
    bool absolute;
} Shape;

/* The arguments of a call, but for where it goes. It owns its types. */
typedef struct {
    CallKind call;
    MTestOp op;
    Shape origin, target, result;
    /* The arguments of MTest_Draw for its data. */
    MTestOp values;
    int parties;
    /* Uses the _c form, where there is one. */
    bool large_count;
    /* Waits for its request only after a flush or the end of the epoch has completed it. */
    bool waits_late;
    /* Keeps its datatypes until access_free, instead of freeing them right after the call. */
    bool keeps_types;
} Operation;

/* Things that some libraries get wrong throughout. Each has cases of its own, and is kept out
 * of the others so as not to hide what they find. */
bool orders_unsigned(MTestOp op, const MTestBasic *basic);
/* Logical operations on integers, and bitwise ones on 64 bits. */
bool is_integer_logic(MTestOp op, const MTestBasic *basic);
/* MPI_Rput or MPI_Rget with a type that may have gaps. */
bool is_scattered_request(const Operation *operation);

/* On `count` elements of a predefined type, with data for one application of `op`. Where
 * orders_unsigned holds, the highest bit is clear. */
Operation operation_plain(CallKind call, MTestOp op, const MTestBasic *basic, int count);
/* Gives a buffer, which the call must have, a random type with `options->entries` entries. */
void shape_draw(Shape *shape, MTestRandom *random, const MTestTypeOptions *options);
void operation_describe(const Operation *operation, char *text, size_t size);
void operation_free(Operation *operation);

/* An operation's buffers at one origin. */
typedef struct {
    const Operation *operation;
    MTestData origin, compare, expected;
    /* The copies that the library is given. */
    MTestData given_origin, given_compare, result;
    /* Of origin, result and target; valid if `has_types`. */
    MPI_Datatype types[3];
    bool has_types;
    MPI_Request request;
    /* Started, and not yet ended. */
    bool pending;
} Access;

/* Draws the operands and applies the operation to `target`, a model of the target buffer. Ranks
 * that give the same `random` agree on the outcome. */
Access access_model(const Operation *operation, MTestRandom random, MTestData *target);
/* Before access_start: takes over the buffers and datatypes of an access with the same shapes that
 * has ended, none of them absolute. */
void access_inherit(Access *access, Access *earlier);
/* Makes the call; `offset` is in bytes. */
void access_start(Access *access, const Window *w, int target, size_t offset);
/* Waits for the request, if any; other calls must have been completed at the origin. Then checks
 * the buffers, and overwrites them. Only for a pending access. */
void access_end(Access *access);
/* After the epoch, since a library that completes a call too early still uses its buffers. */
void access_free(Access *access);

#endif
