/* Questions that the conditions of faults often ask. */
#include "fault.h"

bool before_init(void)
{
    int started;
    PMPI_Initialized(&started);
    return !started;
}

bool after_finalize(void)
{
    int finished;
    PMPI_Finalized(&finished);
    return finished;
}

int world_rank(void)
{
    static atomic_int known = -1;
    int rank;
    if (known < 0 && !before_init() && !after_finalize()) {
        PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
        known = rank;
    }
    return known;
}

int world_size(void)
{
    int size = -1;
    if (!before_init() && !after_finalize())
        PMPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}

bool is_intercomm(MPI_Comm comm)
{
    int inter = 0;
    if (comm != MPI_COMM_NULL)
        PMPI_Comm_test_inter(comm, &inter);
    return inter;
}

int type_combiner(MPI_Datatype type)
{
    int combiner = MPI_COMBINER_NAMED;
    if (type == MPI_DATATYPE_NULL)
        return combiner;
#ifdef HAVE_MPI_PUT_C
    /* The small form refuses a type that a large-count constructor made. */
    MPI_Count integers, addresses, counts, types;
    PMPI_Type_get_envelope_c(type, &integers, &addresses, &counts, &types, &combiner);
#else
    int integers, addresses, types;
    PMPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner);
#endif
    return combiner;
}

int *integers_of(MPI_Datatype type, int combiner, MPI_Datatype *element)
{
    int count, addresses, types;
    MPI_Aint none[1];
    if (type_combiner(type) != combiner)
        return NULL;
#ifdef HAVE_MPI_PUT_C
    MPI_Count sizes[4];
    PMPI_Type_get_envelope_c(type, &sizes[0], &sizes[1], &sizes[2], &sizes[3], &combiner);
    if (sizes[2] > 0)
        return NULL;
#endif
    PMPI_Type_get_envelope(type, &count, &addresses, &types, &combiner);
    int *integers = allocate(count * sizeof *integers);
    PMPI_Type_get_contents(type, count, 0, 1, integers, none, element);
    if (type_combiner(*element) == MPI_COMBINER_NAMED)
        return integers;
    combiner = type_combiner(*element);
    if (combiner != MPI_COMBINER_F90_REAL && combiner != MPI_COMBINER_F90_COMPLEX &&
        combiner != MPI_COMBINER_F90_INTEGER)
        PMPI_Type_free(element);
    free(integers);
    return NULL;
}

int type_size(MPI_Datatype type)
{
    int size = 0;
    if (type != MPI_DATATYPE_NULL)
        PMPI_Type_size(type, &size);
    return size;
}

int win_flavor(MPI_Win win)
{
    int *flavor, found = 0;
    if (win != MPI_WIN_NULL)
        PMPI_Win_get_attr(win, MPI_WIN_CREATE_FLAVOR, &flavor, &found);
    return found ? *flavor : MPI_UNDEFINED;
}

static int ask_group(MPI_Win win, int (*question)(MPI_Group, int *))
{
    MPI_Group group;
    int answer;
    PMPI_Win_get_group(win, &group);
    question(group, &answer);
    PMPI_Group_free(&group);
    return answer;
}

int win_rank(MPI_Win win)
{
    return ask_group(win, PMPI_Group_rank);
}

int win_size(MPI_Win win)
{
    return ask_group(win, PMPI_Group_size);
}

void *allocate(size_t size)
{
    void *memory = calloc(size ? size : 1, 1);
    if (!memory)
        abort();
    return memory;
}
