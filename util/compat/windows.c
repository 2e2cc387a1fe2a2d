/* MPICH's sequence of windows. */
#include "hooks.h"

enum { FIXED_SIZE = 1024, SIZE_PER_RANK = 64 };
enum origin { STATIC_MEMORY, MPI_MEMORY, HEAP_MEMORY };

static const struct {
    const char *name;
    enum origin origin;
    bool no_locks;
} steps[] = {
    {"active-window", STATIC_MEMORY, false},
    {"passive-window", MPI_MEMORY, false},
    {"active-all-different-win", HEAP_MEMORY, false},
    {"active-nolocks-all-different-win", HEAP_MEMORY, true},
};

/* The windows that are handed out and not yet freed. */
static struct window {
    MPI_Win win;
    void *base;
    enum origin origin;
    struct window *next;
} * windows;

static const char *last_name = "";

static MPI_Aint allocate(struct window *window)
{
    static _Alignas(64) char static_memory[FIXED_SIZE];
    MPI_Aint size = window->origin == HEAP_MEMORY ? SIZE_PER_RANK * MTest_Rank() : FIXED_SIZE;
    if (window->origin == STATIC_MEMORY)
        window->base = static_memory;
    else if (window->origin == MPI_MEMORY)
        mtest_print_if_error(MPI_Alloc_mem(size, MPI_INFO_NULL, &window->base));
    else if (size > 0)
        window->base = MTest_Zeroed(1, (size_t)size);
    return size;
}

int MTestGetWin(MPI_Win *win, int must_be_passive)
{
    static int next;
    (void)must_be_passive;
    *win = MPI_WIN_NULL;
    if (next == MTEST_COUNT(steps)) {
        next = 0;
        return 0;
    }

    MPI_Info info = MPI_INFO_NULL;
    if (steps[next].no_locks) {
        mtest_print_if_error(MPI_Info_create(&info));
        /* MPICH's spelling. The standard's no_locks would forbid what its tests may do. */
        mtest_print_if_error(MPI_Info_set(info, "nolocks", "true"));
    }
    struct window *window = MTest_Zeroed(1, sizeof *window);
    window->origin = steps[next].origin;
    MPI_Aint size = allocate(window);
    mtest_print_if_error(MPI_Win_create(window->base, size, 1, info, MPI_COMM_WORLD, win));
    if (info != MPI_INFO_NULL)
        mtest_print_if_error(MPI_Info_free(&info));

    window->win = *win;
    window->next = windows;
    windows = window;
    last_name = steps[next].name;
    return ++next;
}

const char *MTestGetWinName(void)
{
    return last_name;
}

void MTestFreeWin(MPI_Win *win)
{
    struct window **link = &windows;
    while (*link && (*link)->win != *win)
        link = &(*link)->next;
    mtest_print_if_error(MPI_Win_free(win));

    struct window *window = *link;
    if (!window)
        return;
    *link = window->next;
    if (window->origin == MPI_MEMORY)
        mtest_print_if_error(MPI_Free_mem(window->base));
    else if (window->origin == HEAP_MEMORY)
        free(window->base);
    free(window);
}
