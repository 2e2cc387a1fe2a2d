/* The table of communication calls. */
#include "call.h"

#include <ctype.h>

#ifdef HAVE_MPI_PUT_C
enum { COUNT_FORMS = 2 };
#else
enum { COUNT_FORMS = 1 };
#endif

static const char *const rules[] = {
    [VERB_PUT] = "MPI-5.0 12.3.1: a put copies the origin buffer to the target buffer",
    [VERB_GET] = "MPI-5.0 12.3.2: a get copies the target buffer to the origin buffer",
    [VERB_ACCUMULATE] = "MPI-5.0 12.3.4: an accumulate combines the origin into the target",
    [VERB_GET_ACCUMULATE] = "MPI-5.0 12.3.4: get-accumulate returns the target, then combines",
    [VERB_FETCH_AND_OP] = "MPI-5.0 12.3.4: fetch-and-op returns the target, then combines",
    [VERB_COMPARE_AND_SWAP] = "MPI-5.0 12.3.4: the target is returned, and replaced if it matches",
};

static const struct {
    const char *function, *variant;
    Verb verb;
    Effect effect;
} plain_calls[] = {
    {"put", "", VERB_PUT, EFFECT_REPLACE},
    {"get", "", VERB_GET, EFFECT_KEEP},
    {"accumulate", "", VERB_ACCUMULATE, EFFECT_COMBINE},
    {"accumulate", " (replace)", VERB_ACCUMULATE, EFFECT_REPLACE},
    {"get_accumulate", "", VERB_GET_ACCUMULATE, EFFECT_COMBINE},
    {"get_accumulate", " (replace)", VERB_GET_ACCUMULATE, EFFECT_REPLACE},
    {"get_accumulate", " (no-op)", VERB_GET_ACCUMULATE, EFFECT_KEEP},
    {"fetch_and_op", "", VERB_FETCH_AND_OP, EFFECT_COMBINE},
    {"fetch_and_op", " (replace)", VERB_FETCH_AND_OP, EFFECT_REPLACE},
    {"fetch_and_op", " (no-op)", VERB_FETCH_AND_OP, EFFECT_KEEP},
    {"compare_and_swap", " (equal)", VERB_COMPARE_AND_SWAP, EFFECT_REPLACE},
    {"compare_and_swap", " (unequal)", VERB_COMPARE_AND_SWAP, EFFECT_KEEP},
};

/* The request forms come last. */
static Call table[MTEST_COUNT(plain_calls) * 2 * COUNT_FORMS];
static int table_size, first_request;

static void add_forms(bool request)
{
    for (size_t i = 0; i < MTEST_COUNT(plain_calls) * COUNT_FORMS; i++) {
        size_t row = i % MTEST_COUNT(plain_calls);
        Call call = {.rule = rules[plain_calls[row].verb],
                     .verb = plain_calls[row].verb,
                     .effect = plain_calls[row].effect,
                     .request = request,
                     .large = i != row};
        if (call_is_scalar(&call) && (call.request || call.large))
            continue;
        snprintf(call.name, sizeof call.name, "MPI_%s%s%s%s", request ? "r" : "",
                 plain_calls[row].function, call.large ? "_c" : "", plain_calls[row].variant);
        call.name[strlen("MPI_")] = (char)toupper(call.name[strlen("MPI_")]);
        table[table_size++] = call;
    }
}

CallList calls_all(bool with_requests)
{
    if (table_size == 0) {
        add_forms(false);
        first_request = table_size;
        add_forms(true);
    }
    return (CallList){table, with_requests ? table_size : first_request};
}

CallList calls_with_requests(void)
{
    CallList all = calls_all(true);
    return (CallList){all.first + first_request, all.count - first_request};
}

CallList calls_one(CallList list, int index)
{
    return (CallList){list.first + index % list.count, 1};
}

CallList calls_plain(Verb verb)
{
    const Call *call = calls_all(false).first;
    while (call->verb != verb)
        call++;
    return (CallList){call, 1};
}

bool call_fetches(const Call *call)
{
    return call->verb != VERB_PUT && call->verb != VERB_ACCUMULATE;
}

bool call_is_atomic(const Call *call)
{
    return call->verb != VERB_PUT && call->verb != VERB_GET;
}

bool call_is_scalar(const Call *call)
{
    return call->verb == VERB_FETCH_AND_OP || call->verb == VERB_COMPARE_AND_SWAP;
}

Arguments call_arguments(int count, MPI_Datatype type, int target, MPI_Aint disp)
{
    Arguments a = {.target = target, .disp = disp, .op = MPI_SUM};
    a.origin_count = a.result_count = a.target_count = count;
    a.origin_type = a.result_type = a.target_type = type;
    return a;
}

#define ORIGIN a->origin, a->origin_count, a->origin_type
#define RESULT a->result, a->result_count, a->result_type
#define TARGET a->target, a->disp, a->target_count, a->target_type

#ifdef HAVE_MPI_PUT_C
#define SIZED(function, ...) (call->large ? function##_c(__VA_ARGS__) : function(__VA_ARGS__))
#else
#define SIZED(function, ...) function(__VA_ARGS__)
#endif
#define ANY_FORM(plain, with_request, ...)                                                         \
    (call->request ? SIZED(with_request, __VA_ARGS__, request) : SIZED(plain, __VA_ARGS__))

static int issue(const Call *call, const Arguments *a, MPI_Win win, MPI_Request *request)
{
    MPI_Op op = call->effect == EFFECT_COMBINE   ? a->op
                : call->effect == EFFECT_REPLACE ? MPI_REPLACE
                                                 : MPI_NO_OP;
    switch (call->verb) {
    case VERB_PUT:
        return ANY_FORM(MPI_Put, MPI_Rput, ORIGIN, TARGET, win);
    case VERB_GET:
        return ANY_FORM(MPI_Get, MPI_Rget, RESULT, TARGET, win);
    case VERB_ACCUMULATE:
        return ANY_FORM(MPI_Accumulate, MPI_Raccumulate, ORIGIN, TARGET, op, win);
    case VERB_GET_ACCUMULATE:
        return ANY_FORM(MPI_Get_accumulate, MPI_Rget_accumulate, ORIGIN, RESULT, TARGET, op, win);
    case VERB_FETCH_AND_OP:
        return MPI_Fetch_and_op(a->origin, a->result, a->target_type, a->target, a->disp, op, win);
    default:
        return MPI_Compare_and_swap(a->origin, a->compare, a->result, a->target_type, a->target,
                                    a->disp, win);
    }
}

MPI_Request call_issue(const Call *call, const Arguments *arguments, MPI_Win win)
{
    MPI_Request request = MPI_REQUEST_NULL;
    if (call->request)
        MTest_Poison(&request, sizeof request);
    mtest_call(__FILE__, __LINE__, call->name, issue(call, arguments, win, &request));
    return request;
}
