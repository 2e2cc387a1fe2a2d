/* Runs a list of steps. Every rank follows all of them on the model, and makes its own calls. */
#include "script.h"

#include "call.h"

static const char rule[] = "MPI-5.0 12.7: completed calls have the effect of some serial order";

/* A call that was made. */
typedef struct {
    const Step *step;
    Access access;
    /* It is complete at the target; and the other ranks have met its origin since. */
    bool complete, known;
} Made;

/* One window's part in the program. */
typedef struct {
    const Script *script;
    struct Program *program;
    int number;
    Window w;
    WindowState state;
    Mode mode;
    /* The model: the windows of all ranks, one after the other. */
    char *memory;
    /* By origin and target. */
    bool *locked;
    /* Those from `calls` on belong to the current epoch. */
    Made *all_calls, *calls;
    size_t call_count;
    /* One window's worth of zeros, for races(). */
    char *marks;
} Run;

typedef struct Program {
    const Step *current, *next, *end;
    Run runs[MOST_WINDOWS];
} Program;

enum { ANY = -1 };

int script_unit(int rank)
{
    return LARGEST_UNIT >> rank * 3 % 4;
}

static MTestData view(const Run *run, int rank, size_t offset, const MTestType *type, int count)
{
    char *address = run->memory + rank * run->script->size + offset;
    return (MTestData){type, count, address, (size_t)(count * type->extent), address};
}

static bool races(const Run *run, const Step *step)
{
    bool found = false;
    step_mark(run->marks, step, 1);
    for (const Made *call = run->calls; !found && call < run->calls + run->call_count; call++) {
        const Step *earlier = call->step;
        bool settled = call->known || (call->complete && earlier->origin == step->origin);
        found = !settled && earlier->target == step->target && earlier->area == step->area &&
                !steps_may_coincide(earlier, step) && step_is_marked(run->marks, earlier);
    }
    step_mark(run->marks, step, 0);
    return found;
}

typedef enum { BY_REQUEST, AT_ORIGIN, AT_TARGET } Completion;

/* Records what a synchronization has completed, and checks the results that are now due. */
static void completed(Run *run, int origin, int target, Completion how)
{
    for (Made *call = run->calls; call < run->calls + run->call_count; call++) {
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
            char text[200], cause[80] = "the end";
            if (run->program->current)
                script_describe(run->program->current, cause, sizeof cause, NULL);
            script_describe(step, text, sizeof text, NULL);
            MTest_Detail("%s, at <%s>, %s", mode_name(run->mode), cause, text);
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

/* A rank that waited for others, or for a lock, with an exclusive lock in hand could deadlock. */
static void give_up_lone_locks(Run *run, bool own_too)
{
    for (Run *other = run->program->runs; other < run->program->runs + run->script->windows;
         other++)
        if (other->mode == MODE_ONE_LOCK && (own_too || other != run))
            unlock_everything(other);
}

/* A rank that may take an exclusive lock holds no other, so that none can deadlock. */
static void lock_for(Run *run, const Step *step)
{
    bool alone = run->mode == MODE_ONE_LOCK;
    if (*lock_of(run, step->origin, step->target))
        return;
    if (alone)
        give_up_lone_locks(run, false);
    for (int other = 0; alone && other < run->w.ranks; other++)
        unlock(run, step->origin, other);
    *lock_of(run, step->origin, step->target) = true;
    if (step->origin == run->w.rank)
        MTEST_CALL(MPI_Win_lock(alone && step->exclusive ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED,
                                step->target, 0, run->w.win));
}

/* The latest call of this rank that has ended, and still has the buffers that `step` shares. */
static Access *predecessor(const Run *run, const Step *step)
{
    for (int i = 0; i < run->script->windows; i++) {
        const Run *other = &run->program->runs[(run->number + i) % run->script->windows];
        for (Made *call = other->calls + other->call_count; call > other->all_calls;) {
            Access *access = &(--call)->access;
            if (access->operation->target.type == step->operation.target.type && !access->pending &&
                (access->given_origin.type || access->result.type))
                return access;
        }
    }
    return NULL;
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
    Made *call = &run->calls[run->call_count++];
    *call = (Made){step, .access = access_model(operation, MTest_Random(step->stream), &target)};
    if (step->origin != run->w.rank)
        return;
    Access *earlier = step->repeats ? predecessor(run, step) : NULL;
    if (earlier)
        access_inherit(&call->access, earlier);
    access_start(&call->access, &run->w, step->target, step->offset);
}

static void call_nobody(const Run *run, const Step *step)
{
    static const int origin = 1, compare = 0;
    static int result;
    CallList calls = calls_all(false);
    Arguments a = call_arguments(1, MPI_INT, MPI_PROC_NULL, 0);
    bool needs_lock = run->mode == MODE_SHARED_LOCKS || run->mode == MODE_ONE_LOCK;
    if (step->origin != run->w.rank || (needs_lock && !*lock_of(run, step->origin, step->target)))
        return;
    a.origin = &origin;
    a.compare = &compare;
    a.result = &result;
    call_issue(&calls.first[step->stream % calls.count], &a, run->w.win);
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
    } else if (step->kind == STEP_SYNC) {
        if (step->origin == run->w.rank)
            MTEST_CALL(MPI_Win_sync(run->w.win));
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
    for (const Step *step = run->program->next; step < run->program->end; step++) {
        if (step->window != run->number)
            continue;
        if (step->kind == STEP_EPOCH || step->kind == STEP_RENEW || step->kind == STEP_MEET)
            break;
        if (step->kind == STEP_CALL && (as_origin ? step->origin : step->target) == run->w.rank)
            ranks[as_origin ? step->target : step->origin] = true;
    }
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
    run->calls += run->call_count;
    run->call_count = 0;
    if (run->mode > MODE_POST)
        window_refresh(&run->w);

    for (size_t i = 0; i < run->script->area_count; i++) {
        const Area *area = &run->script->areas[i];
        const unsigned char *window = run->w.memory + area->offset;
        MTestData expected = view(run, run->w.rank, area->offset, area->type, area->count);
        MTest_Detail("window %d after %s, area at byte %zu", run->number, mode_name(run->mode),
                     area->offset);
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

/* `variant` is 0 for a lone window. */
static void open_window(Run *run, uint64_t variant)
{
    const Script *script = run->script;
    WindowKind kind = variant % 3 == 2 ? (WindowKind)(variant / 3 % WINDOW_KINDS) : script->kind;
    int ranks = MTest_Size(), rank = (MTest_Rank() + (int)(variant % ranks)) % ranks;
    MPI_Comm comm;
    MTEST_CALL(MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &comm));
    window_make(&run->w, script->has_kind[kind] ? kind : script->kind, comm, script->size,
                script_unit(rank + (int)(variant % 4)));
    state_begin(&run->state, &run->w);
    for (size_t i = 0; i < ranks * script->area_count; i++)
        store(run, (int)(i % ranks), &script->areas[i / ranks], i + variant);
}

static void close_window(Run *run)
{
    state_end(&run->state);
    window_free(&run->w);
    MTEST_CALL(MPI_Comm_free(&run->w.comm));
}

static void take(Run *run, const Step *step)
{
    if (step->kind == STEP_EPOCH || step->kind == STEP_RENEW || step->kind == STEP_MEET ||
        (step->kind == STEP_ASIDE && step->aside >= ASIDE_HINTS))
        give_up_lone_locks(run, true);
    if (step->kind == STEP_CALL) {
        make_call(run, step);
    } else if (step->kind == STEP_MEET) {
        meet(run);
    } else if (step->kind == STEP_IDLE) {
        call_nobody(run, step);
    } else if (step->kind == STEP_ASIDE) {
        state_change(&run->state, step->aside);
    } else if (step->kind == STEP_EPOCH || step->kind == STEP_RENEW) {
        end_epoch(run);
        if (step->kind == STEP_RENEW) {
            close_window(run);
            open_window(run, step->stream);
        }
        store(run, step->target, step->area, step->stream);
        begin_epoch(run, step->mode);
    } else {
        complete_calls(run, step);
    }
}

static void finish(Run *run)
{
    give_up_lone_locks(run, true);
    end_epoch(run);
    close_window(run);
    while (run->calls > run->all_calls)
        access_free(&(--run->calls)->access);
    run->mode = MODE_FENCE;
    free(run->memory);
    free(run->marks);
    free(run->locked);
    free(run->all_calls);
}

void script_run(const void *steps, size_t count, void *context)
{
    const Script *script = context;
    size_t ranks = (size_t)MTest_Size();
    Program program = {.next = steps, .end = (const Step *)steps + count};
    for (int i = 0; i < (int)MTEST_COUNT(program.runs); i++)
        program.runs[i] = (Run){.script = script, .program = &program, .number = i};
    for (int i = 0; i < script->windows; i++) {
        Run *run = &program.runs[i];
        run->memory = MTest_Zeroed(ranks, script->size);
        run->marks = MTest_Zeroed(1, script->size);
        run->locked = MTest_Zeroed(ranks * ranks, sizeof *run->locked);
        run->calls = run->all_calls = MTest_Zeroed(count, sizeof *run->calls);
        open_window(run, i);
        begin_epoch(run, script->first_modes[i]);
    }
    while (program.next < program.end) {
        const Step *step = program.current = program.next++;
        take(&program.runs[step->window], step);
        MTest_Detail("after step %td", program.next - (const Step *)steps);
        for (int i = 0; i < script->windows && script->windows > 1; i++)
            state_check(&program.runs[(step->window + i) % script->windows].state);
    }
    program.current = NULL;
    for (int i = 0; i < script->windows; i++)
        finish(&program.runs[i]);
}
