#include "support.h"

const char *const window_names[WINDOW_KINDS] = {"create", "allocate", "shared", "dynamic"};

static bool uses_own_memory(WindowKind kind)
{
    return kind == CREATED || kind == DYNAMIC;
}

static bool on_one_node(void)
{
    MPI_Comm node;
    int size;
    MTEST_CALL(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    MTEST_CALL(MPI_Comm_size(node, &size));
    MTEST_CALL(MPI_Comm_free(&node));
    return size == MTest_Size();
}

/* Some builds of a library have no transport for a window of one process, and say so. Whether they
 * may is for the conformance tests to judge. */
static bool lone_window_refused(WindowKind kind)
{
    static _Alignas(64) char memory[64];
    MPI_Win win;
    MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    int code = kind == DYNAMIC
                   ? MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win)
                   : MPI_Win_create(memory, sizeof memory, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MTEST_CALL(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL));
    if (code == MPI_SUCCESS)
        MTEST_CALL(MPI_Win_free(&win));
    return code != MPI_SUCCESS;
}

bool window_is_possible(WindowKind kind)
{
    if (kind == SHARED && !on_one_node())
        MTest_Skip("the ranks share no memory");
    else if (uses_own_memory(kind) && MTest_Size() == 1 && lone_window_refused(kind))
        MTest_Skip("the library refuses this kind of window to a lone process");
    else
        return true;
    return false;
}

void window_get_memory(Window *window)
{
    if (uses_own_memory(window->kind))
        MTEST_CALL(MPI_Alloc_mem(window->size ? window->size : 1, MPI_INFO_NULL, &window->memory));
}

void window_free_memory(Window *window)
{
    if (uses_own_memory(window->kind))
        MTEST_CALL(MPI_Free_mem(window->memory));
}

void window_create(Window *w)
{
    MPI_Comm world = MPI_COMM_WORLD;
    switch (w->kind) {
    case CREATED:
        MTEST_CALL(MPI_Win_create(w->memory, w->size, 1, MPI_INFO_NULL, world, &w->win));
        break;
    case ALLOCATED:
        MTEST_CALL(MPI_Win_allocate(w->size, 1, MPI_INFO_NULL, world, &w->memory, &w->win));
        break;
    case SHARED:
        MTEST_CALL(MPI_Win_allocate_shared(w->size, 1, MPI_INFO_NULL, world, &w->memory, &w->win));
        break;
    default:
        MTEST_CALL(MPI_Win_create_dynamic(MPI_INFO_NULL, world, &w->win));
        if (w->size > 0)
            MTEST_CALL(MPI_Win_attach(w->win, w->memory, w->size));
    }
}

void window_free(Window *window)
{
    if (window->kind == DYNAMIC && window->size > 0)
        MTEST_CALL(MPI_Win_detach(window->win, window->memory));
    MTEST_CALL(MPI_Win_free(&window->win));
}

MPI_Aint window_start(const Window *window)
{
    MPI_Aint address = 0;
    if (window->kind == DYNAMIC)
        MTEST_CALL(MPI_Get_address(window->memory, &address));
    return address;
}
