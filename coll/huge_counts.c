/* Counts and displacements past 2^31. Only a few marked bytes are written and checked, so that the
 * time goes to the library. */
#include "survey.h"

#define HUGE_COUNT (((MPI_Count)1 << 31) + 4099)
enum { STRIDE = 1048573, SLACK = 64, SMALL = 8, FAR_ITEMS = (1 << 29) + 3 };

static unsigned char *input, *output;

/* The marks lie STRIDE apart and end at the last byte, and some more cluster there. */
static MPI_Count next_mark(MPI_Count at, MPI_Count count)
{
    MPI_Count left = count - 1 - at;
    return at + (left > STRIDE ? STRIDE : left > 1 ? left / 2 : 1);
}

static void mark(unsigned char *bytes, MPI_Count count, int rank)
{
    for (MPI_Count at = 0; at < count; at = next_mark(at, count))
        bytes[at] = rank < 0 ? MTEST_POISON : MTest_PatternByte(rank, 0, (size_t)at);
}

static void poison(unsigned char *bytes, MPI_Count count)
{
    mark(bytes, count, -1);
    MTest_Poison(bytes + count, SMALL);
}

/* Expects the exclusive or of the marks of ranks `first` to `last`, and nothing after them. */
static void check_marks(const unsigned char *bytes, MPI_Count count, int first, int last, Kind kind)
{
    for (MPI_Count at = 0; at < count; at = next_mark(at, count)) {
        int expected = 0;
        for (int rank = first; rank <= last; rank++)
            expected ^= MTest_PatternByte(rank, 0, (size_t)at);
        if (bytes[at] != expected) {
            MTEST_FAIL(kind_rule(kind), "byte %lld: expected 0x%02x, got 0x%02x", (long long)at,
                       expected, bytes[at]);
            return;
        }
    }
    MTEST_CHECK_POISON(bytes + count, SMALL, kind_rule(kind));
}

/* One block, with its arguments in every form that a function may take. */
typedef struct {
    int count, displacement;
    MPI_Count count_c;
    MPI_Aint displacement_c;
    MPI_Datatype type;
} Single;

static Side side_of(unsigned char *buffer, Single *one)
{
    one->count = (int)(one->count_c % HUGE_COUNT);
    one->displacement = (int)(one->displacement_c % HUGE_COUNT);
    return (Side){buffer,        one->count_c,         &one->count, &one->displacement,
                  &one->count_c, &one->displacement_c, one->type,   &one->type};
}

/* Rank 0 sends one block to rank 1 over an intercommunicator, which needs the least memory. */
static void check_transfer(Function function, Single block, MPI_Aint width)
{
    Kind kind = function.kind;
    bool sender = MTest_Rank() == 0;
    bool displaced = kind_is(kind, VARYING) && kind_is(kind, sender ? SENDS_EACH : RECEIVES_EACH);
    Single none = {.type = block.type};
    MPI_Count bytes = block.count_c * width;
    if (!displaced)
        block.displacement_c = 0;
    unsigned char *data = input + block.displacement_c * width, spare[SMALL];
    Side used = side_of(input, &block), unused = side_of(spare, &none);
    Arguments arguments = {sender ? used : unused,
                           sender && kind != BCAST ? unused : used,
                           MPI_OP_NULL,
                           sender == kind_is(kind, FROM_ROOT) ? MPI_ROOT : 0,
                           stock(true, 0)->comm,
                           MPI_INFO_NULL};
    poison(data, bytes);
    if (sender)
        mark(data, bytes, 0);
    invoke_and_complete(function, &arguments);
    check_marks(data, bytes, 0, 0, kind);
}

static Arguments reduction(Single *block, MPI_Op op, MPI_Comm comm)
{
    *block = (Single){.count_c = HUGE_COUNT, .type = MPI_BYTE};
    mark(input, HUGE_COUNT, MTest_Rank());
    poison(output, HUGE_COUNT);
    return (Arguments){side_of(input, block), side_of(output, block), op, 0, comm, MPI_INFO_NULL};
}

/* On one process, since libraries take further buffers of the full size. */
static void check_reduction(Function function)
{
    Single block;
    Arguments arguments = reduction(&block, MPI_BXOR, MPI_COMM_SELF);
    invoke_and_complete(function, &arguments);
    check_marks(output, HUGE_COUNT, 0, 0, function.kind);
}

#ifdef HAVE_MPI_BCAST_C
/* Only the marks are combined, as long as the operand lies in the input buffer. */
static void exclusive_or_c(void *in, void *inout, MPI_Count length[], MPI_Datatype *type)
{
    const unsigned char *from = in;
    unsigned char *to = inout;
    MPI_Count first = (MPI_Count)((uintptr_t)in - (uintptr_t)input), end = first + *length;
    (void)type;
    if (*length < 0 || first < 0 || end > HUGE_COUNT) {
        for (MPI_Count at = 0; at < *length; at++)
            to[at] ^= from[at];
        return;
    }
    for (MPI_Count at = 0; at < end; at = next_mark(at, HUGE_COUNT))
        if (at >= first)
            to[at - first] ^= input[at];
}

static void exclusive_or(void *in, void *inout, int length[], MPI_Datatype *type)
{
    exclusive_or_c(in, inout, &(MPI_Count){*length}, type);
}

/* A function whose length is an int has to be called several times. */
static void check_local(int which)
{
    MPI_Op op = MPI_BXOR;
    Single block;
    if (which > 0)
        MTEST_CALL(which == 1 ? MPI_Op_create(exclusive_or, 1, &op)
                              : MPI_Op_create_c(exclusive_or_c, 1, &op));
    Arguments arguments = reduction(&block, op, MPI_COMM_SELF);
    mark(output, HUGE_COUNT, 1);
    invoke_and_complete((Function){REDUCE_LOCAL, BLOCKING, true}, &arguments);
    check_marks(output, HUGE_COUNT, 0, 1, REDUCE_LOCAL);
    if (which > 0)
        operator_free(&op);
}
#else
static void check_local(int which)
{
    (void)which;
}
#endif

/* A displacement is cheap to try in every form. The plain ones overflow only once it is in bytes.
 */
static void check_displacements(Kind kind)
{
    for (int number = 0; number < variant_count(); number++) {
        Function function = variant(kind, number);
        MTest_Detail("%s", function_name(function));
        if (function.large)
            check_transfer(
                function,
                (Single){.count_c = SMALL, .displacement_c = HUGE_COUNT, .type = MPI_BYTE}, 1);
        else if (kind != ALLTOALLW)
            check_transfer(function,
                           (Single){.count_c = 2, .displacement_c = FAR_ITEMS, .type = MPI_INT32_T},
                           sizeof(int32_t));
    }
}

/* The seed chooses the form. */
static void check_count(Kind kind)
{
    Function function = {kind, (MTest_Seed() + kind) % FORMS, true};
    if (!function_needed(function))
        return;
    MTest_Detail("%s", function_name(function));
    if (!kind_is(kind, REDUCES))
        check_transfer(function, (Single){.count_c = HUGE_COUNT, .type = MPI_BYTE}, 1);
    else if (MTest_Rank() == 0)
        check_reduction(function);
}

int main(int argc, char **argv)
{
    static const char *const locals[] = {"MPI_BXOR", "MPI_Op_create", "MPI_Op_create_c"};
    survey_begin(&argc, &argv);
    input = MTest_Zeroed((size_t)HUGE_COUNT + SLACK, 1);
    output = MTest_Zeroed((size_t)HUGE_COUNT + SLACK, 1);
    for (Kind kind = 0; kind < REDUCE; kind++)
        if (kind_is(kind, VARYING) && MTest_Case("%s, displacement", kind_name(kind)))
            check_displacements(kind);
    /* An exclusive scan on one process has no result. */
    for (Kind kind = 0; kind < EXSCAN; kind++)
        if (MTest_Case("%s, count", kind_name(kind)))
            check_count(kind);
    for (int i = 0; i < (int)MTEST_COUNT(locals); i++)
        if (MTest_Case("MPI_Reduce_local, %s", locals[i]) &&
            function_needed((Function){REDUCE_LOCAL, BLOCKING, true}) && MTest_Rank() == 0)
            check_local(i);
    free(input);
    free(output);
    return survey_end();
}
