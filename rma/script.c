/* Runs a list of steps. Every rank follows all of them on the model, and makes its own calls. */
#include "script.h"

static const char rule[] = "MPI-5.0 12.7: completed calls have the effect of some serial order";

/* A call of the current epoch. */
typedef struct {
    const Step *step;
    Access access;
    /* It is complete at the target; and the other ranks have met its origin since. */
    bool complete, known;
} Call;

typedef struct {
    const Script *script;
    const Step *current, *next, *end;
    Window w;
    Mode mode;
    /* The model: the windows of all ranks, one after the other. */
    char *memory;
    /* By origin and target. */
    bool *locked;
    Call *calls;
    size_t call_count;
    /* One window's worth of zeros, for overlap(). */
    char *marks;
} Run;

enum { ANY = -1 };

static const char *mode_name(Mode mode)
{
    static const char *const names[MODES] = {"fence", "post", "shared locks", "one lock",
                                             "lock_all"};
    return names[mode];
}

int script_unit(int rank)
{
    return 8 >> rank * 3 % 4;
}

void script_describe(const void *one, char *text, size_t size, void *context)
{
    static const char *const completions[] = {"flush",           "flush_all", "flush_local",
                                              "flush_local_all", "unlock",    "wait for requests"};
    const Step *step = one;
    (void)context;
    if (step->kind == STEP_EPOCH) {
        snprintf(text, size, "rank %d stores at byte %zu; new epoch: %s", step->target,
                 step->area->offset, mode_name(step->mode));
    } else if (step->kind == STEP_MEET) {
        snprintf(text, size, "all ranks meet: fence, post and start, or barrier");
    } else if (step->kind == STEP_CALL) {
        size_t used = (size_t)snprintf(text, size, "rank %d to %d, byte %zu: ", step->origin,
                                       step->target, step->offset);
        operation_describe(&step->operation, text + used, size - used);
    } else {
        snprintf(text, size, "rank %d to %d: %s", step->origin, step->target,
                 completions[step->kind - STEP_FLUSH]);
    }
}

static MTestData view(const Run *run, int rank, size_t offset, const MTestType *type, int count)
{
    char *address = run->memory + rank * run->script->size + offset;
    return (MTestData){type, count, address, (size_t)(count * type->extent), address};
}

static void mark(char *marks, const Step *step, char value)
{
    const Shape *shape = &step->operation.target;
    for (size_t i = 0; i < shape->count * shape->type->entries; i++)
        marks[step->offset + MTest_Entry(shape->type, i).offset] = value;
}

static bool is_marked(const char *marks, const Step *step)
{
    const Shape *shape = &step->operation.target;
    for (size_t i = 0; i < shape->count * shape->type->entries; i++)
        if (marks[step->offset + MTest_Entry(shape->type, i).offset])
            return true;
    return false;
}

/* Whether two calls on the same elements have one outcome, if neither is complete. */
static bool may_coincide(const Step *first, const Step *second)
{
    const Operation *a = &first->operation, *b = &second->operation;
    bool only_reads = a->op == MTEST_NO_OP && b->op == MTEST_NO_OP;
    if (a->call < CALL_ACCUMULATE || b->call < CALL_ACCUMULATE)
        return only_reads && a->call < CALL_ACCUMULATE && b->call < CALL_ACCUMULATE;
    bool same_op =
        a->op == b->op && (a->call == CALL_COMPARE_AND_SWAP) == (b->call == CALL_COMPARE_AND_SWAP);
    /* One origin's accumulates are ordered, within the default of accumulate_ops. */
    if (first->origin == second->origin)
        return same_op || a->op == MTEST_NO_OP || b->op == MTEST_NO_OP;
    return only_reads || (same_op && a->op != MTEST_REPLACE && !a->result.type && !b->result.type);
}

static bool races(const Run *run, const Step *step)
{
    bool found = false;
    mark(run->marks, step, 1);
    for (const Call *call = run->calls; !found && call < run->calls + run->call_count; call++) {
        const Step *earlier = call->step;
        bool settled = call->known || (call->complete && earlier->origin == step->origin);
        found = !settled && earlier->target == step->target && earlier->area == step->area &&
                !may_coincide(earlier, step) && is_marked(run->marks, earlier);
    }
    mark(run->marks, step, 0);
    return found;
}

typedef enum { BY_REQUEST, AT_ORIGIN, AT_TARGET } Completion;

/* Records what a synchronization has completed, and checks the results that are now due. */
static void completed(Run *run, int origin, int target, Completion how)
{
    for (Call *call = run->calls; call < run->calls + run->call_count; call++) {
        const Step *step = call->step;
        bool waits = call_traits[step->operation.call].has_request && !step->operation.waits_late;
        if ((origin != ANY && step->origin != origin) ||
            (target != ANY && step->target != target) || (how == BY_REQUEST && !waits))
            continue;
        if (how == AT_ORIGIN && !call_traits[step->operation.call].sends &&
            !run->script->flushes_gets_locally)
            continue;
        call->complete |= how == AT_TARGET || step->operation.op == MTEST_NO_OP;
        if (call->access.pending) {
            char text[200], cause[80] = "";
            if (run->current)
                script_describe(run->current, cause, sizeof cause, NULL);
            script_describe(step, text, sizeof text, NULL);
            MTest_Detail("%s, at <%s>, %s", mode_name(run->mode), run->current ? cause : "the end",
                         text);
            access_end(&call->access);
        }
    }
}

static bool *lock_of(const Run *run, int origin, int target)
{
    return &run->locked[origin * run->w.ranks + target];
}

static void unlock(Run *run, int origin, int target)
{
    if (!*lock_of(run, origin, target))
        return;
    *lock_of(run, origin, target) = false;
    if (origin == run->w.rank)
        MTEST_CALL(MPI_Win_unlock(target, run->w.win));
    completed(run, origin, target, AT_TARGET);
}

static void unlock_everything(Run *run)
{
    for (int pair = 0; pair < run->w.ranks * run->w.ranks; pair++)
        unlock(run, pair / run->w.ranks, pair % run->w.ranks);
}

/* A rank that may take an exclusive lock holds no other, so that none can deadlock. */
static void lock_for(Run *run, const Step *step)
{
    bool alone = run->mode == MODE_ONE_LOCK;
    if (*lock_of(run, step->origin, step->target))
        return;
    for (int other = 0; alone && other < run->w.ranks; other++)
        unlock(run, step->origin, other);
    *lock_of(run, step->origin, step->target) = true;
    if (step->origin == run->w.rank)
        MTEST_CALL(MPI_Win_lock(alone && step->exclusive ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED,
                                step->target, 0, run->w.win));
}

static void make_call(Run *run, const Step *step)
{
    const Operation *operation = &step->operation;
    if ((run->mode <= MODE_POST && call_traits[operation->call].has_request) || races(run, step))
        return;
    if (run->mode == MODE_SHARED_LOCKS || run->mode == MODE_ONE_LOCK)
        lock_for(run, step);
    MTestData target =
        view(run, step->target, step->offset, operation->target.type, operation->target.count);
    Call *call = &run->calls[run->call_count++];
    *call = (Call){step, .access = access_model(operation, MTest_Random(step->stream), &target)};
    if (step->origin == run->w.rank)
        access_start(&call->access, &run->w, step->target, step->offset);
}

static void complete_calls(Run *run, const Step *step)
{
    bool all = step->kind == STEP_FLUSH_ALL || step->kind == STEP_FLUSH_LOCAL_ALL;
    bool local = step->kind == STEP_FLUSH_LOCAL || step->kind == STEP_FLUSH_LOCAL_ALL;
    if (run->mode != MODE_LOCK_ALL && !*lock_of(run, step->origin, step->target))
        return;
    if (step->kind == STEP_UNLOCK) {
        unlock(run, step->origin, step->target);
    } else if (step->kind == STEP_WAIT) {
        completed(run, step->origin, step->target, BY_REQUEST);
    } else {
        if (step->origin == run->w.rank && all)
            MTEST_CALL((local ? MPI_Win_flush_local_all : MPI_Win_flush_all)(run->w.win));
        else if (step->origin == run->w.rank)
            MTEST_CALL((local ? MPI_Win_flush_local : MPI_Win_flush)(step->target, run->w.win));
        completed(run, step->origin, all ? ANY : step->target, local ? AT_ORIGIN : AT_TARGET);
    }
}

/* The ranks that this one targets, or is targeted by, in the round that begins. It may be empty. */
static MPI_Group partners(const Run *run, bool as_origin)
{
    int *ranks = MTest_Zeroed(run->w.ranks, sizeof *ranks), count = 0;
    MPI_Group everyone, group;
    for (const Step *step = run->next;
         step < run->end && step->kind != STEP_EPOCH && step->kind != STEP_MEET; step++)
        if (step->kind == STEP_CALL && (as_origin ? step->origin : step->target) == run->w.rank)
            ranks[as_origin ? step->target : step->origin] = true;
    for (int rank = 0; rank < run->w.ranks; rank++)
        if (ranks[rank])
            ranks[count++] = rank;
    MTEST_CALL(MPI_Win_get_group(run->w.win, &everyone));
    MTEST_CALL(MPI_Group_incl(everyone, count, ranks, &group));
    MTEST_CALL(MPI_Group_free(&everyone));
    free(ranks);
    return group;
}

static void post_and_start(Run *run)
{
    /* Some libraries take a post from a rank that has run ahead for one of the current round. That
     * depends on timing, and would make every program here unreliable. */
    MTEST_CALL(MPI_Barrier(run->w.comm));
    for (int as_origin = 0; as_origin <= 1; as_origin++) {
        MPI_Group group = partners(run, as_origin);
        MTEST_CALL((as_origin ? MPI_Win_start : MPI_Win_post)(group, 0, run->w.win));
        if (group != MPI_GROUP_EMPTY)
            MTEST_CALL(MPI_Group_free(&group));
    }
}

static void complete_and_wait(Run *run)
{
    MTEST_CALL(MPI_Win_complete(run->w.win));
    completed(run, ANY, ANY, AT_TARGET);
    MTEST_CALL(MPI_Win_wait(run->w.win));
}

static void meet(Run *run)
{
    if (run->mode == MODE_FENCE) {
        MTEST_CALL(MPI_Win_fence(0, run->w.win));
        completed(run, ANY, ANY, AT_TARGET);
    } else if (run->mode == MODE_POST) {
        complete_and_wait(run);
        post_and_start(run);
    } else {
        if (run->mode == MODE_ONE_LOCK)
            unlock_everything(run);
        MTEST_CALL(MPI_Barrier(run->w.comm));
    }
    for (size_t i = 0; i < run->call_count; i++)
        run->calls[i].known = run->calls[i].complete;
}

static void begin_epoch(Run *run, Mode mode)
{
    run->mode = mode;
    if (mode == MODE_FENCE)
        MTEST_CALL(MPI_Win_fence(MPI_MODE_NOPRECEDE, run->w.win));
    else if (mode == MODE_POST)
        post_and_start(run);
    else
        window_publish(&run->w);
    if (mode == MODE_LOCK_ALL)
        MTEST_CALL(MPI_Win_lock_all(0, run->w.win));
}

static void end_epoch(Run *run)
{
    if (run->mode == MODE_FENCE)
        MTEST_CALL(MPI_Win_fence(MPI_MODE_NOSUCCEED, run->w.win));
    else if (run->mode == MODE_POST)
        complete_and_wait(run);
    else if (run->mode == MODE_LOCK_ALL)
        MTEST_CALL(MPI_Win_unlock_all(run->w.win));
    else
        unlock_everything(run);
    completed(run, ANY, ANY, AT_TARGET);
    while (run->call_count > 0)
        access_free(&run->calls[--run->call_count].access);
    if (run->mode > MODE_POST)
        window_refresh(&run->w);

    for (size_t i = 0; i < run->script->area_count; i++) {
        const Area *area = &run->script->areas[i];
        const unsigned char *window = run->w.memory + area->offset;
        MTestData expected = view(run, run->w.rank, area->offset, area->type, area->count);
        MTest_Detail("after %s, area at byte %zu", mode_name(run->mode), area->offset);
        MTEST_CHECK_DATA(window, &expected, MTEST_REPLACE, rule);
    }
}

static void store(Run *run, int rank, const Area *area, uint64_t stream)
{
    MTestRandom random = MTest_Random(stream);
    MTestData data = view(run, rank, area->offset, area->type, area->count);
    MTest_DrawData(&data, area->values, run->script->parties, &random);
    if (rank == run->w.rank)
        memcpy(run->w.memory + area->offset, data.memory, data.size);
}

static void take(Run *run, const Step *step)
{
    if (step->kind == STEP_CALL) {
        make_call(run, step);
    } else if (step->kind == STEP_MEET) {
        meet(run);
    } else if (step->kind == STEP_EPOCH) {
        end_epoch(run);
        store(run, step->target, step->area, step->stream);
        begin_epoch(run, step->mode);
    } else {
        complete_calls(run, step);
    }
}

void script_run(const void *steps, size_t count, void *context)
{
    const Script *script = context;
    size_t ranks = (size_t)MTest_Size();
    Run run = {.script = script, .next = steps, .end = (const Step *)steps + count};
    run.memory = MTest_Zeroed(ranks, script->size);
    run.marks = MTest_Zeroed(1, script->size);
    run.locked = MTest_Zeroed(ranks * ranks, sizeof *run.locked);
    run.calls = MTest_Zeroed(count, sizeof *run.calls);
    window_make(&run.w, script->kind, MPI_COMM_WORLD, script->size, script_unit(MTest_Rank()));
    for (size_t i = 0; i < ranks * script->area_count; i++)
        store(&run, (int)(i % ranks), &script->areas[i / ranks], i);

    begin_epoch(&run, script->first_mode);
    while (run.next < run.end)
        take(&run, run.current = run.next++);
    run.current = NULL;
    end_epoch(&run);

    window_free(&run.w);
    free(run.memory);
    free(run.marks);
    free(run.locked);
    free(run.calls);
}
