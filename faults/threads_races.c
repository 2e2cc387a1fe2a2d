/* Calls keep their state in static variables, or take two steps, without a lock. A pause between
 * the steps makes sure that threads collide. A single thread sees nothing wrong. */
#include "fault.h"

#include <time.h>

static void pause_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
}

/* The output passes through a variable that all threads share. */
// NOLINTBEGIN(bugprone-macro-parentheses): `arguments` brings its own
#define SHARES_OUTPUT(function, parameters, arguments, type, output)                               \
    int function parameters                                                                        \
    {                                                                                              \
        static volatile __typeof__(type) shared;                                                   \
        int error = NEXT(function) arguments;                                                      \
        if (FAULT_IN(#function, "shares_output", "may give the result of another thread")) {       \
            shared = *(output);                                                                    \
            pause_briefly();                                                                       \
            *(output) = shared;                                                                    \
        }                                                                                          \
        return error;                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* clang-format off */
SHARES_OUTPUT(MPI_Type_dup, (MPI_Datatype old, MPI_Datatype *t), (old, t), MPI_Datatype, t)
SHARES_OUTPUT(MPI_Op_create, (MPI_User_function *f, int commutes, MPI_Op *op), (f, commutes, op),
              MPI_Op, op)
SHARES_OUTPUT(MPI_Group_incl, (MPI_Group old, int n, const int ranks[], MPI_Group *g),
              (old, n, ranks, g), MPI_Group, g)
SHARES_OUTPUT(MPI_Info_dup, (MPI_Info old, MPI_Info *i), (old, i), MPI_Info, i)
SHARES_OUTPUT(MPI_Add_error_class, (int *class), (class), int, class)
SHARES_OUTPUT(MPI_Add_error_code, (int class, int *code), (class, code), int, code)
SHARES_OUTPUT(MPI_Alloc_mem, (MPI_Aint size, MPI_Info i, void *base), (size, i, base),
              void *, (void **)base)
SHARES_OUTPUT(MPI_Comm_create, (MPI_Comm old, MPI_Group g, MPI_Comm *c), (old, g, c), MPI_Comm, c)
SHARES_OUTPUT(MPI_Mprobe, (int from, int tag, MPI_Comm c, MPI_Message *m, MPI_Status *s),
              (from, tag, c, m, s), MPI_Message, m)
SHARES_OUTPUT(MPI_Get_count, (const MPI_Status *s, MPI_Datatype t, int *n), (s, t, n), int, n)
/* clang-format on */

/* A copy of contiguous data, in the one buffer that all threads use. */
static const void *staged(const void *data, int count, MPI_Datatype type)
{
    static char stage[1 << 20];
    size_t size = (size_t)count * type_size(type);
    if (data == MPI_IN_PLACE || size > sizeof stage || type_combiner(type) != MPI_COMBINER_NAMED)
        return data;
    memcpy(stage, data, size);
    pause_briefly();
    return stage;
}

int MPI_Bsend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    if (FAULT("bsend_shares_buffer", "buffered sends take the same room"))
        data = staged(data, count, type);
    return NEXT(MPI_Bsend)(data, count, type, to, tag, comm);
}

int MPI_Sendrecv_replace(void *data, int count, MPI_Datatype type, int to, int send_tag, int from,
                         int tag, MPI_Comm comm, MPI_Status *status)
{
    if (type == MPI_BYTE && FAULT("replace_shares_buffer", "one temporary buffer serves all"))
        memmove(data, staged(data, count, type), count);
    return NEXT(MPI_Sendrecv_replace)(data, count, type, to, send_tag, from, tag, comm, status);
}

int MPI_Allreduce(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    if (FAULT("allreduce_shares_buffer", "one temporary buffer serves all communicators"))
        in = staged(in, count, type);
    return NEXT(MPI_Allreduce)(in, out, count, type, op, comm);
}

int MPI_Scan(const void *in, void *out, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    if (FAULT("scan_shares_buffer", "one temporary buffer serves all communicators"))
        in = staged(in, count, type);
    return NEXT(MPI_Scan)(in, out, count, type, op, comm);
}

int MPI_Reduce_local(const void *in, void *inout, int count, MPI_Datatype type, MPI_Op op)
{
    static _Atomic MPI_Op current;
    if (FAULT("reduce_shares_operation", "the current operation is a global variable")) {
        current = op;
        pause_briefly();
        op = current;
    }
    return NEXT(MPI_Reduce_local)(in, inout, count, type, op);
}

int MPI_Fetch_and_op(const void *in, void *out, MPI_Datatype type, int target, MPI_Aint place,
                     MPI_Op op, MPI_Win win)
{
    static atomic_int fetched;
    int error = NEXT(MPI_Fetch_and_op)(in, out, type, target, place, op, win);
    if (type == MPI_INT && FAULT("fetch_shares_result", "all threads fetch into one place")) {
        PMPI_Win_flush(target, win);
        fetched = *(int *)out;
        pause_briefly();
        *(int *)out = fetched;
    }
    return error;
}

int MPI_File_write_at(MPI_File file, MPI_Offset place, const void *data, int count,
                      MPI_Datatype type, MPI_Status *status)
{
    static _Atomic MPI_Offset position;
    if (FAULT("write_at_seeks", "an explicit offset is reached by a seek that all share")) {
        position = place;
        pause_briefly();
        place = position;
    }
    return NEXT(MPI_File_write_at)(file, place, data, count, type, status);
}

int MPI_File_write_shared(MPI_File file, const void *data, int count, MPI_Datatype type,
                          MPI_Status *status)
{
    MPI_Offset place;
    if (!FAULT("shared_pointer_in_two_steps", "the shared pointer is read, and moved later"))
        return NEXT(MPI_File_write_shared)(file, data, count, type, status);
    PMPI_File_get_position_shared(file, &place);
    pause_briefly();
    PMPI_File_write_at(file, place, data, count, type, MPI_STATUS_IGNORE);
    return NEXT(MPI_File_write_shared)(file, data, count, type, status);
}
