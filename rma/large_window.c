/* Sizes and displacements that do not fit in 32 bits. Only a few pages are ever touched. */
#include "call.h"
#include "fixture.h"

static const char rule[] = "MPI-5.0 12.2.1: sizes and displacements are address-sized integers";

enum { PAGE = 4096 };

typedef enum { CREATED, CREATED_LARGE, ATTACHED } Form;

static void issue_under_lock(const Call *call, const Arguments *a, MPI_Win win)
{
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
    if (MTest_Rank() == 0) {
        MTEST_CALL(MPI_Win_lock(MPI_LOCK_SHARED, a->target, 0, win));
        MPI_Request request = call_issue(call, a, win);
        MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
        MTEST_CALL(MPI_Win_unlock(a->target, win));
    }
    MTEST_CALL(MPI_Barrier(MPI_COMM_WORLD));
}

/* Rank 0 applies each call to one cell, which only its owner passes in. */
static void visit(MPI_Win win, int target, MPI_Aint disp, int *cell)
{
    CallList calls = calls_all(true);
    for (int i = 0, held = 0; i < calls.count; i++) {
        const Call *call = &calls.first[i];
        int operand = 100 + i, result = -1, compare = held + (call->effect == EFFECT_KEEP);
        Arguments a = call_arguments(1, MPI_INT, target, disp);
        a.origin = &operand;
        a.result = &result;
        a.compare = &compare;
        MTest_Detail("%s at displacement %jd", call->name, (intmax_t)disp);
        MTEST_CALL(MPI_Win_fence(call->request ? MPI_MODE_NOSUCCEED : 0, win));
        if (call->request)
            issue_under_lock(call, &a, win);
        else if (MTest_Rank() == 0)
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

/* Returns whether the call worked on every rank. A library may run out of resources, but the size
 * is valid. */
static bool all_succeed(int code)
{
    int class, ready = code == MPI_SUCCESS, all_ready;
    MTEST_CALL(MPI_Error_class(code, &class));
    MTEST_CHECK(class != MPI_ERR_SIZE && class != MPI_ERR_ARG, rule);
    MTEST_CALL(MPI_Allreduce(&ready, &all_ready, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD));
    return all_ready;
}

static int expose(Form form, void *base, MPI_Aint size, int unit, MPI_Win *win)
{
#ifdef HAVE_MPI_WIN_CREATE_C
    if (form == CREATED_LARGE)
        return MPI_Win_create_c(base, size, unit, MPI_INFO_NULL, MPI_COMM_WORLD, win);
#endif
    if (form != ATTACHED)
        return MPI_Win_create(base, size, unit, MPI_INFO_NULL, MPI_COMM_WORLD, win);
    int code = MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, win);
    if (code != MPI_SUCCESS || size == 0)
        return code;
    MTEST_CALL(MPI_Win_set_errhandler(*win, MPI_ERRORS_RETURN));
    return MPI_Win_attach(*win, base, size);
}

static void check(Form form, int unit)
{
    const int64_t gibibyte = INT64_C(1) << 30;
    const int64_t offsets[] = {2 * gibibyte + 64, 4 * gibibyte + 128};
    int target = MTest_Size() - 1, found = 0;
    MPI_Aint size = MTest_Rank() == target ? (MPI_Aint)(4 * gibibyte + PAGE) : 0;
    MPI_Aint start = 0, *attribute = NULL;
    char *base = NULL;
    MPI_Win win;
    bool ready = all_succeed(size > 0 ? MPI_Alloc_mem(size, MPI_INFO_NULL, &base) : MPI_SUCCESS);
    for (size_t i = 0; ready && base && i < MTEST_COUNT(offsets); i++)
        memset(base + offsets[i], 0, sizeof(int));
    if (ready && all_succeed(expose(form, base, size, unit, &win))) {
        MTEST_CALL(MPI_Win_get_attr(win, MPI_WIN_SIZE, &attribute, &found));
        if (MTEST_CHECK(found, rule))
            MTEST_CHECK_INT(*attribute, form == ATTACHED ? 0 : size, rule);
        if (form == ATTACHED && base)
            MTEST_CALL(MPI_Get_address(base, &start));
        MTEST_CALL(MPI_Bcast(&start, 1, MPI_AINT, target, MPI_COMM_WORLD));
        for (size_t i = 0; i < MTEST_COUNT(offsets); i++)
            visit(win, target, start + offsets[i] / unit, base ? (int *)(base + offsets[i]) : NULL);
        MTEST_CALL(MPI_Win_free(&win));
    } else {
        MTest_Skip("a window of 4 GiB cannot be had");
    }
    if (base)
        MTEST_CALL(MPI_Free_mem(base));
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    if (sizeof(MPI_Aint) < sizeof(int64_t)) {
        MTest_Skip("addresses have fewer than 64 bits");
        return MTest_Done();
    }
    MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN));
    if (MTest_Case("a large displacement"))
        check(CREATED, 1);
    if (MTest_Case("a large product of displacement and unit"))
        check(CREATED, 64);
    if (MTest_Case("the large-count constructor")) {
#ifdef HAVE_MPI_WIN_CREATE_C
        check(CREATED_LARGE, 8);
#else
        MTest_Missing("MPI_Win_create_c", 4, 0);
#endif
    }
    if (MTest_Case("a large attached region"))
        check(ATTACHED, 1);
    return MTest_Done();
}
