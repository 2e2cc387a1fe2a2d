/* The user-defined operations. */
#include "operators.h"

#include <pthread.h>

/* A library may call the functions from a thread of its own. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Announcement *announced;

void announce(Announcement *announcement)
{
    pthread_mutex_lock(&lock);
    announcement->next = announced;
    announced = announcement;
    pthread_mutex_unlock(&lock);
}

void withdraw(Announcement *announcement)
{
    pthread_mutex_lock(&lock);
    Announcement **link = &announced;
    while (*link != announcement)
        link = &(*link)->next;
    *link = announcement->next;
    pthread_mutex_unlock(&lock);
}

static const MTestType *layout_of(MPI_Datatype handle)
{
    pthread_mutex_lock(&lock);
    const Announcement *found = announced;
    while (found && found->handle != handle && found->handle != MPI_DATATYPE_NULL)
        found = found->next;
    pthread_mutex_unlock(&lock);
    return found ? found->type : NULL;
}

bool is_user_defined(Operator op)
{
    return op >= LEFTMOST;
}

const char *operator_name(Operator op)
{
    return op == LEFTMOST    ? "the leftmost operand"
           : op == COMMUTING ? "a commutative user operation"
           : op == ORDERED   ? "a noncommutative user operation"
                             : MTest_OpName(op);
}

/* The halves of a number stand for the map x -> (2 * high + 1) * x + low, modulo 2^16. */
static uint32_t compose(uint32_t outer, uint32_t inner)
{
    uint32_t a = outer >> 16, b = inner >> 16;
    return (a + b + 2 * a * b) << 16 | (((2 * a + 1) * inner + outer) & 0xFFFF);
}

void operator_apply(Operator op, const MTestBasic *basic, const void *in, void *inout)
{
    uint32_t a, b;
    if (op < COMMUTING) {
        MTest_Reduce(basic, op, in, inout);
        return;
    }
    memcpy(&a, in, sizeof a);
    memcpy(&b, inout, sizeof b);
    b = op == COMMUTING ? a + b + 2 * a * b : compose(a, b);
    memcpy(inout, &b, sizeof b);
}

static void apply_to_items(Operator op, const char *in, char *inout, MPI_Count length,
                           MPI_Datatype handle)
{
    const MTestType *type = layout_of(handle);
    if (!type) {
        MTEST_FAIL("MPI-5.0 6.9.5: the function gets the datatype that the reduction was given",
                   "datatype: expected the handle of the call, got another");
        return;
    }
    for (MPI_Count item = 0; item < length; item++)
        for (const MTestEntry *entry = type->map; entry < type->map + type->entries; entry++) {
            MPI_Aint at = (MPI_Aint)item * type->extent + entry->offset;
            operator_apply(op, entry->basic, in + at, inout + at);
        }
}

#define USER_FUNCTION(name, op, Length)                                                            \
    static void name(void *in, void *inout, Length length[], MPI_Datatype *type)                   \
    {                                                                                              \
        apply_to_items(op, in, inout, *length, *type);                                             \
    }
USER_FUNCTION(leftmost, LEFTMOST, int)
USER_FUNCTION(commuting, COMMUTING, int)
USER_FUNCTION(ordered, ORDERED, int)
#ifdef HAVE_MPI_BCAST_C
USER_FUNCTION(leftmost_c, LEFTMOST, MPI_Count)
USER_FUNCTION(commuting_c, COMMUTING, MPI_Count)
USER_FUNCTION(ordered_c, ORDERED, MPI_Count)
#endif

static int create(Operator op, int commute, bool large, MPI_Op *handle)
{
#ifdef HAVE_MPI_BCAST_C
    MPI_User_function_c *function_c = op == COMMUTING ? commuting_c : ordered_c;
    if (large)
        return MPI_Op_create_c(op == LEFTMOST ? leftmost_c : function_c, commute, handle);
#else
    (void)large;
#endif
    MPI_User_function *function = op == COMMUTING ? commuting : ordered;
    return MPI_Op_create(op == LEFTMOST ? leftmost : function, commute, handle);
}

MPI_Op operator_create(Operator op, int commute, bool large)
{
    MPI_Op handle = MPI_OP_NULL;
    MTEST_CALL(create(op, commute, large, &handle));
    MTEST_CHECK(handle != MPI_OP_NULL, "MPI-5.0 6.9.5: the function is bound to a handle");
    return handle;
}

void operator_free(MPI_Op *handle)
{
    if (*handle == MPI_OP_NULL)
        return;
    MTEST_CALL(MPI_Op_free(handle));
    MTEST_CHECK(*handle == MPI_OP_NULL, "MPI-5.0 6.9.5: MPI_Op_free sets the handle to null");
    *handle = MPI_OP_NULL;
}
