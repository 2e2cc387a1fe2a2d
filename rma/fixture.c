/* Guarded windows of each kind. */
#include "fixture.h"

enum { ALIGNMENT = 64, GUARD_SIZE = 64, GUARD_BYTE = 0x5C };

static const char guard_rule[] = "MPI-5.0 12.3: an RMA call touches only its target buffer";

const char *window_constructor_name(int constructor)
{
    static const char *const names[WINDOW_CONSTRUCTORS] = {
        "create", "allocate", "shared", "dynamic", "create_c", "allocate_c", "shared_c"};
    return names[constructor];
}

const char *window_kind_name(WindowKind kind)
{
    return window_constructor_name(kind);
}

static bool shares_memory(MPI_Comm comm)
{
    MPI_Comm node;
    int ranks, node_ranks;
    MTEST_CALL(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    MTEST_CALL(MPI_Comm_size(node, &node_ranks));
    MTEST_CALL(MPI_Comm_size(comm, &ranks));
    MTEST_CALL(MPI_Comm_free(&node));
    return node_ranks == ranks;
}

/* Open MPI can be set up, as Debian's is, without a component that serves a lone process. That is
 * its packager's choice and ends in a clean MPI_ERR_WIN. Any other refusal is a failure. */
static bool refused_to_lone_process(WindowKind kind, MPI_Comm comm)
{
#ifdef OPEN_MPI
    static double memory;
    MPI_Comm trial;
    MPI_Win win;
    int ranks, class;
    MTEST_CALL(MPI_Comm_size(comm, &ranks));
    if (ranks > 1)
        return false;
    MTEST_CALL(MPI_Comm_dup(comm, &trial));
    MTEST_CALL(MPI_Comm_set_errhandler(trial, MPI_ERRORS_RETURN));
    int code = kind == WINDOW_DYNAMIC
                   ? MPI_Win_create_dynamic(MPI_INFO_NULL, trial, &win)
                   : MPI_Win_create(&memory, sizeof memory, 1, MPI_INFO_NULL, trial, &win);
    if (code == MPI_SUCCESS)
        MTEST_CALL(MPI_Win_free(&win));
    MTEST_CALL(MPI_Comm_free(&trial));
    MTEST_CALL(MPI_Error_class(code, &class));
    return class == MPI_ERR_WIN;
#else
    (void)kind;
    (void)comm;
    return false;
#endif
}

const char *window_kind_obstacle(WindowKind kind, MPI_Comm comm)
{
    if (kind == WINDOW_SHARED && !shares_memory(comm))
        return "the processes do not all share memory";
    if ((kind == WINDOW_CREATE || kind == WINDOW_DYNAMIC) && refused_to_lone_process(kind, comm))
        return "this Open MPI is set up without windows over user memory for a lone process";
    return NULL;
}

bool window_kind_available(WindowKind kind, MPI_Comm comm)
{
    const char *obstacle = window_kind_obstacle(kind, comm);
    if (obstacle)
        MTest_Skip("%s", obstacle);
    return !obstacle;
}

static size_t round_up(size_t size)
{
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* Both guards lie outside the window. */
static void take_own_memory(Window *w, size_t offset)
{
    MPI_Aint size = ALIGNMENT + offset + w->size + 2 * GUARD_SIZE;
    MTEST_CALL(MPI_Alloc_mem(size, MPI_INFO_NULL, &w->block));
    uintptr_t address = (uintptr_t)w->block;
    w->memory = (unsigned char *)w->block + (round_up(address) - address) + GUARD_SIZE + offset;
    memset(w->memory - GUARD_SIZE, GUARD_BYTE, GUARD_SIZE);
}

static int construct(Window *w, const WindowPlan *p, MPI_Aint size)
{
    /* A rank without memory need not have an address either. */
    void *base = size == 0 && w->rank % 2 == 0 ? NULL : w->memory;
#ifdef HAVE_MPI_WIN_CREATE_C
    if (p->large && p->kind == WINDOW_CREATE)
        return MPI_Win_create_c(base, size, p->unit, p->info, p->comm, &w->win);
    if (p->large && p->kind == WINDOW_ALLOCATE)
        return MPI_Win_allocate_c(size, p->unit, p->info, p->comm, &w->memory, &w->win);
    if (p->large && p->kind == WINDOW_SHARED)
        return MPI_Win_allocate_shared_c(size, p->unit, p->info, p->comm, &w->memory, &w->win);
#endif
    if (p->kind == WINDOW_CREATE)
        return MPI_Win_create(base, size, p->unit, p->info, p->comm, &w->win);
    if (p->kind == WINDOW_ALLOCATE)
        return MPI_Win_allocate(size, p->unit, p->info, p->comm, &w->memory, &w->win);
    if (p->kind == WINDOW_SHARED)
        return MPI_Win_allocate_shared(size, p->unit, p->info, p->comm, &w->memory, &w->win);
    return MPI_Win_create_dynamic(p->info, p->comm, &w->win);
}

WindowPlan window_plan(WindowKind kind, size_t size)
{
    return (WindowPlan){
        .kind = kind, .comm = MPI_COMM_WORLD, .size = size, .unit = 1, .info = MPI_INFO_NULL};
}

WindowPlan window_constructor_plan(int constructor)
{
    WindowPlan plan = window_plan(constructor % WINDOW_KINDS, 0);
    plan.large = constructor >= WINDOW_KINDS;
    return plan;
}

bool window_make_planned(Window *w, const WindowPlan *plan)
{
    WindowKind kind = plan->kind;
    size_t exposed = plan->size;
    *w = (Window){.win = MPI_WIN_NULL, .comm = plan->comm, .size = plan->size, .kind = kind};
#ifndef HAVE_MPI_WIN_CREATE_C
    if (plan->large) {
        MTest_Missing("MPI_Win_create_c", 4, 0);
        return false;
    }
#endif
    if (!window_kind_available(kind, w->comm))
        return false;
    MTEST_CALL(MPI_Comm_rank(w->comm, &w->rank));
    MTEST_CALL(MPI_Comm_size(w->comm, &w->ranks));

    /* The size is rounded, because a part that ends at an odd address can make the next rank's
     * start at one. Odd bases have tests of their own. */
    if (kind == WINDOW_CREATE || kind == WINDOW_DYNAMIC)
        take_own_memory(w, plan->offset);
    else if (!plan->exact)
        exposed = round_up(w->size + GUARD_SIZE);
    w->guarded = w->block || !plan->exact;
    MTEST_CALL(construct(w, plan, exposed));
    if (kind == WINDOW_DYNAMIC && w->size > 0)
        MTEST_CALL(MPI_Win_attach(w->win, w->memory, w->size));
    MTest_Poison(w->memory, w->size);
    if (w->guarded)
        memset(w->memory + w->size, GUARD_BYTE, GUARD_SIZE);

    struct WindowPart own = {0, kind == WINDOW_DYNAMIC ? 1 : plan->unit};
    if (kind == WINDOW_DYNAMIC)
        MTEST_CALL(MPI_Get_address(w->memory, &own.start));
    w->parts = MTest_Zeroed(w->ranks, sizeof own);
    MTEST_CALL(MPI_Allgather(&own, 2, MPI_AINT, w->parts, 2, MPI_AINT, w->comm));
    return true;
}

bool window_make_with_info(Window *w, WindowKind kind, MPI_Comm comm, size_t size, int unit,
                           MPI_Info info)
{
    WindowPlan plan = {.kind = kind, .comm = comm, .size = size, .unit = unit, .info = info};
    return window_make_planned(w, &plan);
}

bool window_make(Window *w, WindowKind kind, MPI_Comm comm, size_t size, int unit)
{
    return window_make_with_info(w, kind, comm, size, unit, MPI_INFO_NULL);
}

MPI_Aint window_disp(const Window *w, int target, size_t offset)
{
    if (target == MPI_PROC_NULL)
        return (MPI_Aint)offset;
    return w->parts[target].start + (MPI_Aint)offset / w->parts[target].unit;
}

bool window_is_unified(const Window *w)
{
    int *model = NULL, found = 0;
    MTEST_CALL(MPI_Win_get_attr(w->win, MPI_WIN_MODEL, &model, &found));
    return found && *model == MPI_WIN_UNIFIED;
}

void window_check_guards(const Window *w)
{
    unsigned char guard[GUARD_SIZE];
    memset(guard, GUARD_BYTE, sizeof guard);
    if (w->block)
        MTEST_CHECK_BYTES(w->memory - GUARD_SIZE, guard, sizeof guard, guard_rule);
    if (w->guarded)
        MTEST_CHECK_BYTES(w->memory + w->size, guard, sizeof guard, guard_rule);
}

void window_free(Window *w)
{
    window_check_guards(w);
    if (w->locks_held)
        MTEST_CALL(MPI_Win_unlock_all(w->win));
    MTEST_CALL(MPI_Win_free(&w->win));
    window_release(w);
}

void window_release(Window *w)
{
    MTEST_CHECK(w->win == MPI_WIN_NULL, "MPI-5.0 12.2.5: freeing a window nulls its handle");
    if (w->block)
        MTEST_CALL(MPI_Free_mem(w->block));
    free(w->parts);
}

void window_run_checks(const WindowCheck *checks, size_t count)
{
    for (WindowKind kind = 0; kind < WINDOW_KINDS; kind++)
        for (size_t i = 0; i < count; i++)
            if (MTest_Case("%s, %s", window_kind_name(kind), checks[i].name))
                checks[i].run(kind);
}

bool window_is_noncontiguous(const Window *w)
{
    MPI_Info info;
    char value[8] = "";
    int found = 0;
    MTEST_CALL(MPI_Win_get_info(w->win, &info));
    MTEST_CALL(MPI_Info_get(info, "alloc_shared_noncontig", sizeof value - 1, value, &found));
    MTEST_CALL(MPI_Info_free(&info));
    return found && strcmp(value, "true") == 0;
}
