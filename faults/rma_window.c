/* Windows that are laid out or described wrongly. */
#include "fault.h"

static void spoil_attribute(MPI_Win win, int key, void *value)
{
    static _Thread_local MPI_Aint size;
    static _Thread_local int number;
    int flavor = win_flavor(win);
    if (key == MPI_WIN_BASE && flavor == MPI_WIN_FLAVOR_DYNAMIC &&
        FAULT("dynamic_base_not_bottom", "MPI_WIN_BASE of a dynamic window is not MPI_BOTTOM"))
        *(void **)value = &size;
    if (key == MPI_WIN_BASE && flavor == MPI_WIN_FLAVOR_SHARED && win_rank(win) > 0 &&
        FAULT("shared_base_of_rank_0", "MPI_WIN_BASE of a shared window is that of rank 0"))
        PMPI_Win_shared_query(win, 0, &size, &number, value);
    if (key == MPI_WIN_SIZE && flavor == MPI_WIN_FLAVOR_CREATE && **(MPI_Aint **)value % 8 != 0 &&
        FAULT("size_rounded_up", "MPI_WIN_SIZE of a created window is rounded up to 8 bytes")) {
        size = (**(MPI_Aint **)value + 7) / 8 * 8;
        *(MPI_Aint **)value = &size;
    }
    if ((key == MPI_WIN_DISP_UNIT && flavor == MPI_WIN_FLAVOR_ALLOCATE && **(int **)value != 1 &&
         FAULT("allocated_unit_is_1", "MPI_WIN_DISP_UNIT of an allocated window is 1")) ||
        (key == MPI_WIN_CREATE_FLAVOR && flavor == MPI_WIN_FLAVOR_SHARED &&
         FAULT("shared_flavor_is_allocate", "a shared window has MPI_WIN_FLAVOR_ALLOCATE")) ||
        (key == MPI_WIN_MODEL && FAULT("model_is_neither", "MPI_WIN_MODEL is neither model"))) {
        number = key == MPI_WIN_DISP_UNIT ? 1 : key == MPI_WIN_MODEL ? -1 : MPI_WIN_FLAVOR_ALLOCATE;
        *(int **)value = &number;
    }
}

int MPI_Win_get_attr(MPI_Win win, int key, void *value, int *flag)
{
    int error = NEXT(MPI_Win_get_attr)(win, key, value, flag);
    if (error == MPI_SUCCESS && *flag)
        spoil_attribute(win, key, value);
    return error;
}

int MPI_Win_create(void *base, MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    if (size == 0 && !base &&
        FAULT("empty_window_refused", "MPI_Win_create refuses a null base of size 0"))
        return MPI_ERR_BASE;
    if ((unit & (unit - 1)) != 0 &&
        FAULT("unit_is_power_of_two", "MPI_Win_create rounds the unit down to a power of two"))
        while ((unit & (unit - 1)) != 0)
            unit &= unit - 1;
    return NEXT(MPI_Win_create)(base, size, unit, info, comm, win);
}

int MPI_Win_allocate(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base,
                     MPI_Win *win)
{
    /* Every rank asks, whatever its unit, because the broadcast needs them all. */
    if (FAULT("unit_of_rank_0", "MPI_Win_allocate gives all ranks the unit of rank 0"))
        PMPI_Bcast(&unit, 1, MPI_INT, 0, comm);
    return NEXT(MPI_Win_allocate)(size, unit, info, comm, base, win);
}

int MPI_Win_allocate_shared(MPI_Aint size, int unit, MPI_Info info, MPI_Comm comm, void *base,
                            MPI_Win *win)
{
    if (info != MPI_INFO_NULL ||
        !FAULT("shared_segments_apart",
               "the segments of a shared window are not adjacent by default"))
        return NEXT(MPI_Win_allocate_shared)(size, unit, info, comm, base, win);
    PMPI_Info_create(&info);
    PMPI_Info_set(info, "alloc_shared_noncontig", "true");
    int error = NEXT(MPI_Win_allocate_shared)(size, unit, info, comm, base, win);
    PMPI_Info_free(&info);
    return error;
}

int MPI_Win_shared_query(MPI_Win win, int rank, MPI_Aint *size, int *unit, void *base)
{
    if (rank == MPI_PROC_NULL &&
        FAULT("null_query_gives_rank_0",
              "MPI_Win_shared_query takes MPI_PROC_NULL for rank 0, even if that is empty"))
        rank = 0;
    int error = NEXT(MPI_Win_shared_query)(win, rank, size, unit, base);
    MPI_Aint own_size;
    void *own_base;
    if (error == MPI_SUCCESS && rank != win_rank(win) &&
        FAULT("query_gives_own_unit", "MPI_Win_shared_query returns the caller's unit"))
        PMPI_Win_shared_query(win, win_rank(win), &own_size, unit, &own_base);
    return error;
}

int MPI_Win_get_group(MPI_Win win, MPI_Group *group)
{
    int error = NEXT(MPI_Win_get_group)(win, group), size = win_size(win);
    if ((size > 1 && size == world_size() &&
         FAULT("group_in_world_order",
               "MPI_Win_get_group orders all processes as MPI_COMM_WORLD does")) ||
        (size < world_size() &&
         FAULT("subgroup_is_world",
               "MPI_Win_get_group of a part of the processes returns them all"))) {
        PMPI_Group_free(group);
        PMPI_Comm_group(MPI_COMM_WORLD, group);
    }
    return error;
}

int MPI_Win_set_name(MPI_Win win, const char *name)
{
    char cut[32];
    if (strlen(name) >= sizeof cut &&
        FAULT("name_cut_at_31", "MPI_Win_set_name keeps 31 characters")) {
        snprintf(cut, sizeof cut, "%s", name);
        name = cut;
    }
    if (*name == ' ' && FAULT("name_loses_leading_blanks", "MPI_Win_set_name drops leading blanks"))
        name += strspn(name, " ");
    return NEXT(MPI_Win_set_name)(win, name);
}

int MPI_Win_get_info(MPI_Win win, MPI_Info *info)
{
    int error = NEXT(MPI_Win_get_info)(win, info);
    if (error == MPI_SUCCESS &&
        FAULT("info_claims_no_locks", "MPI_Win_get_info reports no_locks as true, unasked"))
        PMPI_Info_set(*info, "no_locks", "true");
    return error;
}

int MPI_Win_attach(MPI_Win win, void *base, MPI_Aint size)
{
    if ((uintptr_t)base % 4 != 0 &&
        FAULT("attach_needs_alignment",
              "MPI_Win_attach refuses an address that is no multiple of 4"))
        return MPI_ERR_RMA_ATTACH;
    return NEXT(MPI_Win_attach)(win, base, size);
}

int MPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *base)
{
    if (size == 0 && FAULT("alloc_mem_refuses_0", "MPI_Alloc_mem fails for size 0"))
        return MPI_ERR_NO_MEM;
    if (size > 65536 &&
        FAULT("alloc_mem_half_size", "MPI_Alloc_mem gives half of a size over 64 KiB"))
        size /= 2;
    return NEXT(MPI_Alloc_mem)(size, info, base);
}
