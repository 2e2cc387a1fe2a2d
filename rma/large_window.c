/* Sizes and displacements that do not fit in 32 bits. Only a few pages are ever touched. */
#include "call.h"
#include "fixture.h"

static const char rule[] = "MPI-5.0 12.2.1: sizes and displacements are address-sized integers";

enum { PAGE = 4096 };

/* Rank 0 applies each call to one cell, which only its owner passes in. */
static void visit(MPI_Win win, int target, MPI_Aint disp, int *cell)
{
    CallList calls = calls_all(false);
    for (int i = 0, held = 0; i < calls.count; i++) {
        const Call *call = &calls.first[i];
        int operand = 100 + i, result = -1, compare = held + (call->effect == EFFECT_KEEP);
        Arguments a = call_arguments(1, MPI_INT, target, disp);
        a.origin = &operand;
        a.result = &result;
        a.compare = &compare;
        MTest_Detail("%s at displacement %jd", call->name, (intmax_t)disp);
        MTEST_CALL(MPI_Win_fence(0, win));
        if (MTest_Rank() == 0)
            call_issue(call, &a, win);
        MTEST_CALL(MPI_Win_fence(0, win));
        if (MTest_Rank() == 0 && call_fetches(call))
            MTEST_CHECK_INT(result, held, rule);
        if (call->effect != EFFECT_KEEP)
            held = operand + (call->effect == EFFECT_COMBINE ? held : 0);
        if (cell)
            MTEST_CHECK_INT(*cell, held, rule);
    }
}

/* Returns whether every rank has the window. A library may well refuse to register that much. */
static bool create(void *base, MPI_Aint size, int unit, MPI_Win *win)
{
    MPI_Comm comm;
    int ready = size == 0 || base, all_ready;
    MTEST_CALL(MPI_Allreduce(&ready, &all_ready, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD));
    if (!all_ready)
        return false;
    MTEST_CALL(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
    MTEST_CALL(MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN));
    int class;
    MTEST_CALL(MPI_Error_class(MPI_Win_create(base, size, unit, MPI_INFO_NULL, comm, win), &class));
    /* A library may run out of resources, but the size is valid. */
    MTEST_CHECK(class != MPI_ERR_SIZE && class != MPI_ERR_ARG, rule);
    ready = class == MPI_SUCCESS;
    MTEST_CALL(MPI_Allreduce(&ready, &all_ready, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD));
    MTEST_CALL(MPI_Comm_free(&comm));
    return all_ready;
}

static void check(int unit)
{
    const int64_t gibibyte = INT64_C(1) << 30;
    const int64_t offsets[] = {2 * gibibyte + 64, 4 * gibibyte + 128};
    int target = MTest_Size() - 1, found = 0;
    MPI_Aint size = MTest_Rank() == target ? (MPI_Aint)(4 * gibibyte + PAGE) : 0, *attribute = NULL;
    void *base = NULL;
    MPI_Win win;
    if (size > 0 && posix_memalign(&base, PAGE, size) != 0)
        base = NULL;
    for (size_t i = 0; base && i < MTEST_COUNT(offsets); i++)
        memset((char *)base + offsets[i], 0, sizeof(int));
    if (create(base, size, unit, &win)) {
        MTEST_CALL(MPI_Win_get_attr(win, MPI_WIN_SIZE, &attribute, &found));
        if (MTEST_CHECK(found, rule))
            MTEST_CHECK_INT(*attribute, size, rule);
        for (size_t i = 0; i < MTEST_COUNT(offsets); i++)
            visit(win, target, offsets[i] / unit, base ? (int *)((char *)base + offsets[i]) : NULL);
        MTEST_CALL(MPI_Win_free(&win));
    } else {
        MTest_Skip("a window of 4 GiB cannot be had");
    }
    free(base);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    if (sizeof(MPI_Aint) < sizeof(int64_t)) {
        MTest_Skip("addresses have fewer than 64 bits");
        return MTest_Done();
    }
    if (MTest_Case("a large displacement"))
        check(1);
    if (MTest_Case("a large product of displacement and unit"))
        check(64);
    return MTest_Done();
}
