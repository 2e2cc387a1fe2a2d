/* General active target synchronization: groups, assertions, and who waits for whom. */
#include "exchange.h"

/* The ranks that this one accesses, or that access it, in falling order: a rank in the group is
 * then not the rank in the window. */
static MPI_Group partners(const Exchange *x, bool targets)
{
    const Window *w = x->window;
    int *ranks = MTest_Zeroed(w->ranks, sizeof *ranks), count = 0;
    MPI_Group all, group;
    for (int other = w->ranks - 1; other >= 0; other--)
        if (targets ? x->pattern(w->rank, other, w->ranks) : x->pattern(other, w->rank, w->ranks))
            ranks[count++] = other;
    MTEST_CALL(MPI_Comm_group(w->comm, &all));
    MTEST_CALL(MPI_Group_incl(all, count, ranks, &group));
    MTEST_CALL(MPI_Group_free(&all));
    free(ranks);
    return group;
}

/* The group may be freed as soon as the call returns. */
static void open_side(const Exchange *x, bool access, int assertion)
{
    MPI_Group group = partners(x, access);
    MTEST_CALL((access ? MPI_Win_start : MPI_Win_post)(group, assertion, x->window->win));
    if (group != MPI_GROUP_EMPTY)
        MTEST_CALL(MPI_Group_free(&group));
}

static void post(const Exchange *x, int assertion)
{
    open_side(x, false, assertion);
}

static void access_targets(Exchange *x, int assertion)
{
    open_side(x, true, assertion);
    exchange_issue(x);
    MTEST_CALL(MPI_Win_complete(x->window->win));
    exchange_check_origin(x);
}

static bool has_ended(const Window *w)
{
    const int unset = -77;
    int flag = unset;
    MTEST_CALL(MPI_Win_test(w->win, &flag));
    return MTEST_CHECK(flag != unset, "MPI-5.0 12.5.2: MPI_Win_test sets its flag") && flag;
}

typedef enum { BY_WAITING, BY_TESTING, BY_BOTH, ENDINGS } Ending;

static void end_exposure(Exchange *x, Ending ending)
{
    if (ending == BY_WAITING || (ending == BY_BOTH && !has_ended(x->window)))
        MTEST_CALL(MPI_Win_wait(x->window->win));
    while (ending == BY_TESTING && !has_ended(x->window))
        continue;
    exchange_finish(x);
}

static void run_epoch(Exchange *x, Window *w, int nocheck)
{
    /* Posts that come a whole epoch early have a case of their own. */
    MTEST_CALL(MPI_Barrier(w->comm));
    exchange_prepare(x, w);
    post(x, nocheck);
    if (nocheck)
        MTEST_CALL(MPI_Barrier(w->comm));
    access_targets(x, nocheck);
    end_exposure(x, (Ending)(x->round % ENDINGS));
}

static bool make(Window *w, Exchange *x, WindowKind kind, MPI_Comm comm)
{
    *x = (Exchange){.calls = calls_all(false), .count = 3, .pattern = pattern_all};
    return window_make(w, kind, comm, exchange_size(x, MTest_Size()), 1);
}

static const struct {
    const char *name;
    Pattern *pattern;
} graphs[] = {{"ring", pattern_ring},       {"fan in", pattern_fan_in},
              {"self", pattern_self},       {"fan out", pattern_fan_out},
              {"nobody", pattern_none},     {"one pair", pattern_first_to_last},
              {"upwards", pattern_upwards}, {"all", pattern_all}};

static void run_graphs(WindowKind kind, MPI_Comm comm, int nocheck)
{
    Window w;
    Exchange x;
    if (!make(&w, &x, kind, comm))
        return;
    for (size_t i = 0; i < 2 * MTEST_COUNT(graphs); i++) {
        MTest_Detail("%s", graphs[i / 2].name);
        x.pattern = graphs[i / 2].pattern;
        run_epoch(&x, &w, nocheck);
    }
    window_free(&w);
}

static void check_graphs(WindowKind kind)
{
    run_graphs(kind, MPI_COMM_WORLD, 0);
}

static void check_graphs_nocheck(WindowKind kind)
{
    run_graphs(kind, MPI_COMM_WORLD, MPI_MODE_NOCHECK);
}

static void check_rotated_ranks(WindowKind kind)
{
    MPI_Comm rotated;
    MTEST_CALL(MPI_Comm_split(MPI_COMM_WORLD, 0, (MTest_Rank() + 1) % MTest_Size(), &rotated));
    run_graphs(kind, rotated, 0);
    MTEST_CALL(MPI_Comm_free(&rotated));
}

static void check_nocheck_mixed(WindowKind kind)
{
    Pattern *const patterns[] = {pattern_self, pattern_ring, pattern_all};
    Window w;
    Exchange x;
    if (!make(&w, &x, kind, MPI_COMM_WORLD))
        return;
    for (size_t i = 0; i < 5 * MTEST_COUNT(patterns); i++) {
        bool nocheck = i % 5 == 1 || i % 5 == 2;
        MTest_Detail("epoch %zu, %s", i, nocheck ? "nocheck" : "checked");
        x.pattern = patterns[i / 5];
        run_epoch(&x, &w, nocheck ? MPI_MODE_NOCHECK : 0);
    }
    window_free(&w);
}

/* The other assertions of a post excuse no rank from waiting for it. */
static void check_late_post(WindowKind kind)
{
    const int assertions[] = {0, MPI_MODE_NOPUT, MPI_MODE_NOSTORE,
                              MPI_MODE_NOPUT | MPI_MODE_NOSTORE};
    const char *rule = "MPI-5.0 12.5.2: no call reaches a target before that target's post";
    Window w;
    Exchange x;
    if (!make(&w, &x, kind, MPI_COMM_WORLD))
        return;
    x.rule = rule;
    for (int i = 0; i < 8; i++) {
        int assertion = assertions[i % 4], late = (i + i / 4) % w.ranks;
        MTest_Detail("rank %d posts late, with %#x", late, assertion);
        x.calls = assertion & MPI_MODE_NOPUT ? calls_plain(VERB_GET) : calls_all(false);
        if (assertion & MPI_MODE_NOSTORE) {
            exchange_prepare(&x, &w);
            window_publish(&w);
        }
        if (w.rank == late)
            linger();
        if (assertion & MPI_MODE_NOSTORE)
            exchange_check_untouched(&x, rule);
        else
            exchange_prepare(&x, &w);
        post(&x, assertion);
        access_targets(&x, 0);
        end_exposure(&x, BY_WAITING);
    }
    window_free(&w);
}

static void check_late_complete(WindowKind kind)
{
    Window w;
    Exchange x;
    if (!make(&w, &x, kind, MPI_COMM_WORLD))
        return;
    x.rule = "MPI-5.0 12.5.2: an exposure epoch ends only when every origin has completed";
    for (int i = 0; i < ENDINGS * w.ranks; i++) {
        const char *const endings[ENDINGS] = {"wait", "test", "test once, then wait"};
        MTest_Detail("rank %d is late, the others %s", i / ENDINGS, endings[i % ENDINGS]);
        exchange_prepare(&x, &w);
        post(&x, 0);
        if (w.rank == i / ENDINGS)
            linger();
        access_targets(&x, 0);
        end_exposure(&x, (Ending)(i % ENDINGS));
    }
    window_free(&w);
}

/* Rank 0 is the target of all others, and lets them complete one at a time. This also shows that a
 * post waits for no start, and a complete for no wait. */
static void check_test(WindowKind kind)
{
    const char *rule = "MPI-5.0 12.5.2: MPI_Win_test is false until every origin has completed";
    Window w;
    Exchange x;
    if (!make(&w, &x, kind, MPI_COMM_WORLD))
        return;
    x.pattern = pattern_fan_in;
    for (int round = 0; round < 4; round++) {
        bool ended = false;
        exchange_prepare(&x, &w);
        if (w.rank > 0) {
            await(&w, 0);
            access_targets(&x, 0);
            notify(&w, 0);
            exchange_finish(&x);
            continue;
        }
        post(&x, 0);
        for (int i = 1; i < w.ranks; i++) {
            int origin = round < 2 ? i : w.ranks - i;
            for (int again = 0; again < 3 && !ended; again++)
                ended = !MTEST_CHECK(!has_ended(&w), rule);
            notify(&w, origin);
            await(&w, origin);
        }
        if (ended)
            exchange_finish(&x);
        else
            end_exposure(&x, (Ending)(round % ENDINGS));
    }
    window_free(&w);
}

static bool pattern_chain(int origin, int target, int ranks)
{
    (void)ranks;
    return origin + 1 == target;
}

/* Calls go only upwards, so no order of a rank's two epochs can deadlock. */
static void check_interleavings(WindowKind kind)
{
    /* Post, wait, start, issue and complete. */
    const char *const orders[] = {"pwsic", "sicpw", "pswic", "psiwc", "spwic",
                                  "sipwc", "sipcw", "spicw", "psicw"};
    Window w;
    Exchange x;
    if (!make(&w, &x, kind, MPI_COMM_WORLD))
        return;
    x.rule = "MPI-5.0 12.5: an exposure epoch may overlap with access epochs";
    x.pattern = pattern_chain;
    for (size_t i = 0; i < MTEST_COUNT(orders); i++) {
        MTest_Detail("order %s", orders[i]);
        MTEST_CALL(MPI_Barrier(w.comm));
        exchange_prepare(&x, &w);
        for (const char *step = orders[i]; *step; step++) {
            if (*step == 'p' || *step == 's')
                open_side(&x, *step == 's', 0);
            else if (*step == 'i')
                exchange_issue(&x);
            else
                MTEST_CALL((*step == 'w' ? MPI_Win_wait : MPI_Win_complete)(w.win));
            if (*step == 'c')
                exchange_check_origin(&x);
        }
        exchange_finish(&x);
    }
    window_free(&w);
}

static bool pattern_first_two(int origin, int target, int ranks)
{
    (void)ranks;
    return origin + target == 1;
}

/* Rank 1 is exposed to rank 0, whose own window is not exposed and so may be locked. */
static void check_lock_while_exposed(WindowKind kind)
{
    Window w;
    Exchange x;
    MPI_Group all, other;
    if (MTest_Size() < 2) {
        MTest_Skip("needs two processes");
        return;
    }
    if (!make(&w, &x, kind, MPI_COMM_WORLD))
        return;
    x.rule = "MPI-5.0 12.5: an exposure epoch may overlap with access epochs";
    x.pattern = pattern_first_two;
    MTEST_CALL(MPI_Comm_group(w.comm, &all));
    MTEST_CALL(MPI_Group_incl(all, 1, &(int){w.rank == 0}, &other));
    exchange_prepare(&x, &w);
    window_publish(&w);
    if (w.rank == 0) {
        MTEST_CALL(MPI_Win_start(other, 0, w.win));
        await(&w, 1);
        exchange_issue(&x);
        MTEST_CALL(MPI_Win_complete(w.win));
        exchange_check_origin(&x);
    } else if (w.rank == 1) {
        MTEST_CALL(MPI_Win_post(other, 0, w.win));
        MTEST_CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w.win));
        exchange_issue(&x);
        MTEST_CALL(MPI_Win_unlock(0, w.win));
        exchange_check_origin(&x);
        notify(&w, 0);
        MTEST_CALL(MPI_Win_wait(w.win));
    }
    window_refresh(&w);
    exchange_finish(&x);
    MTEST_CALL(MPI_Group_free(&other));
    MTEST_CALL(MPI_Group_free(&all));
    window_free(&w);
}

static bool pattern_first_to_second(int origin, int target, int ranks)
{
    return origin == 0 && target == 1 % ranks;
}

/* Rank 0 accesses rank 1 and then the last rank, whose post is the first to arrive. Rank 1 holds
 * its own back for a while, or until rank 0 has shown that it does not wait for it. */
static void check_early_post(void)
{
    Window w;
    Exchange first, second;
    if (MTest_Size() < 3) {
        MTest_Skip("needs three processes");
        return;
    }
    if (!make(&w, &first, WINDOW_ALLOCATE, MPI_COMM_WORLD))
        return;
    int last = w.ranks - 1;
    first.rule = "MPI-5.0 12.5.2: a start is matched by the posts of its own group only";
    second = first;
    first.pattern = pattern_first_to_second;
    second.pattern = pattern_first_to_last;
    if (w.rank == 0) {
        await(&w, last);
        notify(&w, 1);
        for (Exchange *x = &first; x; x = x == &first ? &second : NULL) {
            w.round = 0;
            exchange_prepare(x, &w);
            access_targets(x, 0);
            exchange_finish(x);
            if (x == &first)
                notify(&w, 1);
        }
    } else if (w.rank == 1) {
        await(&w, 0);
        for (int i = 0, done = 0; i < 40 && !done; i++) {
            linger();
            MTEST_CALL(MPI_Iprobe(0, MPI_ANY_TAG, w.comm, &done, MPI_STATUS_IGNORE));
        }
        MTEST_CHECK_POISON(w.memory, w.size, first.rule);
        exchange_prepare(&first, &w);
        post(&first, 0);
        end_exposure(&first, BY_WAITING);
        await(&w, 0);
    } else if (w.rank == last) {
        exchange_prepare(&second, &w);
        post(&second, 0);
        notify(&w, 0);
        end_exposure(&second, BY_WAITING);
    }
    window_free(&w);
}

int main(int argc, char **argv)
{
    const WindowCheck checks[] = {{"graphs", check_graphs},
                                  {"graphs with nocheck", check_graphs_nocheck},
                                  {"graphs on rotated ranks", check_rotated_ranks},
                                  {"checked and nocheck epochs mixed", check_nocheck_mixed},
                                  {"late post", check_late_post},
                                  {"late complete", check_late_complete},
                                  {"test before the end", check_test},
                                  {"the four calls in every order", check_interleavings},
                                  {"a lock while exposed", check_lock_while_exposed}};
    MTest_Init(&argc, &argv);
    window_run_checks(checks, MTEST_COUNT(checks));
    if (MTest_Case("a post for a later epoch comes first"))
        check_early_post();
    return MTest_Done();
}
