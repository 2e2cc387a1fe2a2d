#include "access.h"

#define OPERAND(operand) (operand).buffer, (operand).count, (operand).type
#define TARGET(a) (a)->rank, (a)->disp, (a)->target.count, (a)->target.type

int issue(const struct access *a)
{
    switch (a->call) {
    case PUT:
        return NEXT(MPI_Put)(OPERAND(a->origin), TARGET(a), a->win);
    case RPUT:
        return NEXT(MPI_Rput)(OPERAND(a->origin), TARGET(a), a->win, a->request);
    case GET:
        return NEXT(MPI_Get)(OPERAND(a->result), TARGET(a), a->win);
    case RGET:
        return NEXT(MPI_Rget)(OPERAND(a->result), TARGET(a), a->win, a->request);
    case ACC:
        return NEXT(MPI_Accumulate)(OPERAND(a->origin), TARGET(a), a->op, a->win);
    case RACC:
        return NEXT(MPI_Raccumulate)(OPERAND(a->origin), TARGET(a), a->op, a->win, a->request);
    case GET_ACC:
        return NEXT(MPI_Get_accumulate)(OPERAND(a->origin), OPERAND(a->result), TARGET(a), a->op,
                                        a->win);
    case RGET_ACC:
        return NEXT(MPI_Rget_accumulate)(OPERAND(a->origin), OPERAND(a->result), TARGET(a), a->op,
                                         a->win, a->request);
    case FETCH_OP:
        return NEXT(MPI_Fetch_and_op)(a->origin.buffer, a->result.buffer, a->target.type, a->rank,
                                      a->disp, a->op, a->win);
    default:
        return NEXT(MPI_Compare_and_swap)(a->origin.buffer, a->compare, a->result.buffer,
                                          a->target.type, a->rank, a->disp, a->win);
    }
}

int pretend(const struct access *a)
{
    if (!a->request)
        return MPI_SUCCESS;
    return PMPI_Irecv(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_SELF, a->request);
}

long access_bytes(const struct access *a)
{
    return (long)a->target.count * type_size(a->target.type);
}

static bool absent_or_alike(const struct operand *operand, const struct operand *target)
{
    return operand->count == 0 ||
           (operand->type == target->type && operand->count == target->count);
}

bool is_plain(const struct access *a)
{
    return a->target.count > 0 && type_combiner(a->target.type) == MPI_COMBINER_NAMED &&
           absent_or_alike(&a->origin, &a->target) && absent_or_alike(&a->result, &a->target);
}

#define NONE ((struct operand){NULL, 0, MPI_BYTE})
#define GIVEN(name) ((struct operand){(void *)(name), name##_count, name##_type})
#define GIVEN_UNLESS_NO_OP(name) (op == MPI_NO_OP ? NONE : GIVEN(name))

#define ORIGIN const void *origin, int origin_count, MPI_Datatype origin_type
#define RESULT void *result, int result_count, MPI_Datatype result_type
#define WHERE int rank, MPI_Aint disp, int count, MPI_Datatype type
#define ROUTE(which, from, to, ...)                                                                \
    on_access(&(struct access){.call = (which),                                                    \
                               .origin = (from),                                                   \
                               .result = (to),                                                     \
                               .target = {NULL, count, type},                                      \
                               .rank = rank,                                                       \
                               .disp = disp,                                                       \
                               .win = win,                                                         \
                               __VA_ARGS__})

int MPI_Put(ORIGIN, WHERE, MPI_Win win)
{
    return ROUTE(PUT, GIVEN(origin), NONE, .op = MPI_OP_NULL);
}

int MPI_Rput(ORIGIN, WHERE, MPI_Win win, MPI_Request *request)
{
    return ROUTE(RPUT, GIVEN(origin), NONE, .op = MPI_OP_NULL, .request = request);
}

int MPI_Get(RESULT, WHERE, MPI_Win win)
{
    return ROUTE(GET, NONE, GIVEN(result), .op = MPI_OP_NULL);
}

int MPI_Rget(RESULT, WHERE, MPI_Win win, MPI_Request *request)
{
    return ROUTE(RGET, NONE, GIVEN(result), .op = MPI_OP_NULL, .request = request);
}

int MPI_Accumulate(ORIGIN, WHERE, MPI_Op op, MPI_Win win)
{
    return ROUTE(ACC, GIVEN(origin), NONE, .op = op);
}

int MPI_Raccumulate(ORIGIN, WHERE, MPI_Op op, MPI_Win win, MPI_Request *request)
{
    return ROUTE(RACC, GIVEN(origin), NONE, .op = op, .request = request);
}

int MPI_Get_accumulate(ORIGIN, RESULT, WHERE, MPI_Op op, MPI_Win win)
{
    return ROUTE(GET_ACC, GIVEN_UNLESS_NO_OP(origin), GIVEN(result), .op = op);
}

int MPI_Rget_accumulate(ORIGIN, RESULT, WHERE, MPI_Op op, MPI_Win win, MPI_Request *request)
{
    return ROUTE(RGET_ACC, GIVEN_UNLESS_NO_OP(origin), GIVEN(result), .op = op, .request = request);
}

#define ONE(buffer) ((struct operand){(void *)(buffer), count, type})

int MPI_Fetch_and_op(const void *origin, void *result, MPI_Datatype type, int rank, MPI_Aint disp,
                     MPI_Op op, MPI_Win win)
{
    const int count = 1;
    return ROUTE(FETCH_OP, op == MPI_NO_OP ? NONE : ONE(origin), ONE(result), .op = op);
}

int MPI_Compare_and_swap(const void *origin, const void *compare, void *result, MPI_Datatype type,
                         int rank, MPI_Aint disp, MPI_Win win)
{
    const int count = 1;
    return ROUTE(CAS, ONE(origin), ONE(result), .op = MPI_OP_NULL, .compare = compare);
}
