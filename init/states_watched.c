/* A thread that keeps asking, while another initializes and finalizes, sees each state turn true
 * once, and only during the call that changes it. */
#include "support.h"

#include <stdatomic.h>

static const char rule[] = "MPI-5.0 11.2.3: the state queries are always thread-safe";

/* How far the main thread has come. */
enum { NOT_STARTED, INIT_CALLED, INIT_RETURNED, CALLBACK_RETURNED, FINALIZE_RETURNED };
static atomic_int progress;
static atomic_long readings;

/* A state may turn true from step `earliest` on, and is true from step `latest` on. */
static bool read_state(const char *name, int (*query)(int *), int earliest, int latest, bool seen)
{
    int before = progress, flag = before >= latest ? 0 : UNSET;
    MTEST_CALL(query(&flag));
    int after = progress;
    if (flag && after < earliest)
        MTEST_FAIL(rule, "%s: expected false at step %d, got true", name, after);
    if (!flag && (seen || before >= latest))
        MTEST_FAIL(rule, "%s: expected true at step %d, got false", name, before);
    return flag;
}

static void watch(void)
{
    bool initialized = false, finalized = false, last = false;
    while (!last) {
        last = progress == FINALIZE_RETURNED;
        initialized =
            read_state("MPI_Initialized", MPI_Initialized, INIT_CALLED, INIT_RETURNED, initialized);
        finalized = read_state("MPI_Finalized", MPI_Finalized, CALLBACK_RETURNED, FINALIZE_RETURNED,
                               finalized);
        readings++;
        pause_for(50e-6);
    }
}

static void await_whole_reading(void)
{
    for (long enough = readings + 2; readings < enough;)
        pause_for(50e-6);
}

static void in_callback(void)
{
    await_whole_reading();
    progress = CALLBACK_RETURNED;
}

static void live(void)
{
    int provided;
    await_whole_reading();
    progress = INIT_CALLED;
    MTEST_CALL(MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided));
    progress = INIT_RETURNED;
    await_whole_reading();
    at_finalize(in_callback);
    MTest_Stop();
    progress = FINALIZE_RETURNED;
    check_finalize_action_ran();
}

static void take_part(int thread)
{
    if (thread == 0)
        live();
    else
        watch();
}

int main(void)
{
    if (MTest_Case("states during MPI_Init_thread and MPI_Finalize"))
        MTest_InThreads(2, take_part);
    else
        MTest_Init(NULL, NULL);
    return MTest_Done();
}
