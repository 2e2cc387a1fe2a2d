/* A transfer acts like a send and a receive, so the receiving side may name more elements than
 * arrive, and keeps the surplus ones. The standard does not spell this out for MPI_Accumulate, and
 * for MPI_Get_accumulate says only that the data must fit. */
#include "exchange.h"

static void check(WindowKind kind, Verb verb)
{
    const int counts[] = {1, 6, 3000};
    CallList all = calls_all(true);
    Window w;
    Exchange x = {.calls = calls_one(all, 0), .count = 3000, .spare_at_target = 2};
    /* The spare room keeps a library that moves too much inside the window. */
    if (!window_make(&w, kind, MPI_COMM_WORLD, exchange_size(&x, MTest_Size()), 1))
        return;
    for (int i = 0; i < all.count; i++) {
        x.calls = calls_one(all, i);
        if (x.calls.first->verb != verb)
            continue;
        if (call_fetches(x.calls.first)) {
            x.spare_at_origin = 2;
            x.rule = "MPI-5.0 12.3.2: what is fetched must fit in the buffer, and need not fill it";
        } else {
            x.rule = "MPI-5.0 12.3.1: what is sent must fit in the target, and need not fill it";
        }
        for (size_t j = 0; j < MTEST_COUNT(counts); j++) {
            MTest_Detail("%s, %d elements into room for 2 more", x.calls.first->name, counts[j]);
            x.count = counts[j];
            exchange_run(&x, &w, x.calls.first->request ? SYNC_LOCK_ALL : SYNC_FENCE);
        }
    }
    window_free(&w);
}

int main(int argc, char **argv)
{
    const char *const names[] = {[VERB_PUT] = "put into a larger target",
                                 [VERB_GET] = "get into a larger origin",
                                 [VERB_GET_ACCUMULATE] = "get_accumulate into a larger result"};
    MTest_Init(&argc, &argv);
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++)
        for (Verb verb = 0; verb < MTEST_COUNT(names); verb++)
            if (names[verb] && MTest_Case("%s, %s", window_kind_name(kind), names[verb]))
                check(kind, verb);
    return MTest_Done();
}
