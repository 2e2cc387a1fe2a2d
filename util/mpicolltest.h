/* Collectives that block, or start and wait. For tests written against MPICH's mpitest.h.
 *
 * MTest_X takes the arguments of MPI_X, and then USE_MTEST_NBC chooses the nonblocking form, as in
 * MPICH 3.2 and 4.0; or it takes `int is_blocking` before them, as in 5.0. */
#ifndef MPICOLLTEST_H
#define MPICOLLTEST_H

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The calling thread's request, and a wait for it unless the call that started it failed. */
MPI_Request *mtest_coll_request(void);
int mtest_coll_wait(int start_code);

#ifdef __cplusplus
}
#endif

#define MTEST_COLL_TOLD(call, start, is_blocking, ...)                                             \
    ((is_blocking) ? call(__VA_ARGS__) : mtest_coll_wait(start(__VA_ARGS__, mtest_coll_request())))

#ifdef USE_MTEST_NBC
#define MTEST_COLL_UNTOLD(call, start, ...) MTEST_COLL_TOLD(call, start, 0, __VA_ARGS__)
#else
#define MTEST_COLL_UNTOLD(call, start, ...) call(__VA_ARGS__)
#endif

/* An argument more than MPI's number moves MTEST_COLL_TOLD into the place that is picked. */
#define MTEST_COLL(number, call, start, ...)                                                       \
    MTEST_COLL_PICK_##number(__VA_ARGS__, MTEST_COLL_TOLD, MTEST_COLL_UNTOLD, 0)(call, start,      \
                                                                                 __VA_ARGS__)
#define MTEST_COLL_PICK_1(a, b, form, ...) form
#define MTEST_COLL_PICK_5(a, b, c, d, e, f, form, ...) form
#define MTEST_COLL_PICK_6(a, b, c, d, e, f, g, form, ...) form
#define MTEST_COLL_PICK_7(a, b, c, d, e, f, g, h, form, ...) form
#define MTEST_COLL_PICK_8(a, b, c, d, e, f, g, h, i, form, ...) form
#define MTEST_COLL_PICK_9(a, b, c, d, e, f, g, h, i, j, form, ...) form

#define MTest_Barrier(...) MTEST_COLL(1, MPI_Barrier, MPI_Ibarrier, __VA_ARGS__)
#define MTest_Bcast(...) MTEST_COLL(5, MPI_Bcast, MPI_Ibcast, __VA_ARGS__)
#define MTest_Gather(...) MTEST_COLL(8, MPI_Gather, MPI_Igather, __VA_ARGS__)
#define MTest_Gatherv(...) MTEST_COLL(9, MPI_Gatherv, MPI_Igatherv, __VA_ARGS__)
#define MTest_Scatter(...) MTEST_COLL(8, MPI_Scatter, MPI_Iscatter, __VA_ARGS__)
#define MTest_Scatterv(...) MTEST_COLL(9, MPI_Scatterv, MPI_Iscatterv, __VA_ARGS__)
#define MTest_Allgather(...) MTEST_COLL(7, MPI_Allgather, MPI_Iallgather, __VA_ARGS__)
#define MTest_Allgatherv(...) MTEST_COLL(8, MPI_Allgatherv, MPI_Iallgatherv, __VA_ARGS__)
#define MTest_Alltoall(...) MTEST_COLL(7, MPI_Alltoall, MPI_Ialltoall, __VA_ARGS__)
#define MTest_Alltoallv(...) MTEST_COLL(9, MPI_Alltoallv, MPI_Ialltoallv, __VA_ARGS__)
#define MTest_Alltoallw(...) MTEST_COLL(9, MPI_Alltoallw, MPI_Ialltoallw, __VA_ARGS__)
#define MTest_Reduce(...) MTEST_COLL(7, MPI_Reduce, MPI_Ireduce, __VA_ARGS__)
#define MTest_Allreduce(...) MTEST_COLL(6, MPI_Allreduce, MPI_Iallreduce, __VA_ARGS__)
#define MTest_Reduce_scatter(...)                                                                  \
    MTEST_COLL(6, MPI_Reduce_scatter, MPI_Ireduce_scatter, __VA_ARGS__)
#define MTest_Reduce_scatter_block(...)                                                            \
    MTEST_COLL(6, MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, __VA_ARGS__)
#define MTest_Scan(...) MTEST_COLL(6, MPI_Scan, MPI_Iscan, __VA_ARGS__)
#define MTest_Exscan(...) MTEST_COLL(6, MPI_Exscan, MPI_Iexscan, __VA_ARGS__)

#endif
