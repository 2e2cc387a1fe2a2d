/* Questions about communicators, groups and datatypes. None of them minds a null handle. */
#ifndef OBJECTS_H
#define OBJECTS_H

#include "fault.h"

#include <limits.h>

#define QUESTION(name, Handle, null, function, otherwise)                                          \
    static inline int name(Handle handle)                                                          \
    {                                                                                              \
        int answer = otherwise;                                                                    \
        if (handle != (null))                                                                      \
            function(handle, &answer);                                                             \
        return answer;                                                                             \
    }
QUESTION(comm_rank, MPI_Comm, MPI_COMM_NULL, PMPI_Comm_rank, MPI_UNDEFINED)
QUESTION(comm_size, MPI_Comm, MPI_COMM_NULL, PMPI_Comm_size, 0)
QUESTION(remote_size, MPI_Comm, MPI_COMM_NULL, PMPI_Comm_remote_size, 0)
QUESTION(topology, MPI_Comm, MPI_COMM_NULL, PMPI_Topo_test, MPI_UNDEFINED)
QUESTION(cart_dimensions, MPI_Comm, MPI_COMM_NULL, PMPI_Cartdim_get, 0)
QUESTION(group_size, MPI_Group, MPI_GROUP_NULL, PMPI_Group_size, 0)
QUESTION(commutes, MPI_Op, MPI_OP_NULL, PMPI_Op_commutative, 1)

static inline int compare_groups(MPI_Group first, MPI_Group second)
{
    int relation;
    PMPI_Group_compare(first, second, &relation);
    return relation;
}

/* The rank in MPI_COMM_WORLD of a process of an intracommunicator, or else the rank given. */
static inline int rank_in_world(MPI_Comm comm, int rank)
{
    MPI_Group group, world;
    int translated;
    if (comm == MPI_COMM_WORLD || rank < 0 || rank >= comm_size(comm) || world_size() < 0 ||
        is_intercomm(comm))
        return rank;
    PMPI_Comm_group(comm, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_translate_ranks(group, 1, &rank, world, &translated);
    PMPI_Group_free(&group);
    PMPI_Group_free(&world);
    return translated == MPI_UNDEFINED ? rank : translated;
}

struct bounds {
    MPI_Aint lower, extent;
};

static inline struct bounds bounds_of(MPI_Datatype type)
{
    struct bounds bounds = {0, 0};
    if (type != MPI_DATATYPE_NULL)
        PMPI_Type_get_extent(type, &bounds.lower, &bounds.extent);
    return bounds;
}

static inline struct bounds true_bounds_of(MPI_Datatype type)
{
    struct bounds bounds = {0, 0};
    if (type != MPI_DATATYPE_NULL)
        PMPI_Type_get_true_extent(type, &bounds.lower, &bounds.extent);
    return bounds;
}

static inline bool is_derived(MPI_Datatype type)
{
    return type_combiner(type) != MPI_COMBINER_NAMED;
}

/* Whether the elements of an array of the type are further apart than their size. */
static inline bool has_gaps(MPI_Datatype type)
{
    return type_size(type) > 0 && bounds_of(type).extent > type_size(type);
}

/* A committed type with the same data and other bounds. */
static inline MPI_Datatype with_bounds(MPI_Datatype type, MPI_Aint lower, MPI_Aint extent)
{
    PMPI_Type_create_resized(type, lower, extent, &type);
    PMPI_Type_commit(&type);
    return type;
}

/* An element of an array of int, MPI_Aint or MPI_Count. */
static inline MPI_Count integer_at(const void *array, size_t width, MPI_Count i)
{
    return width == sizeof(int) ? ((const int *)array)[i] : ((const MPI_Count *)array)[i];
}

static inline void *duplicate(const void *memory, size_t size)
{
    return size ? memcpy(allocate(size), memory, size) : allocate(0);
}

static inline bool ascends(const int *values, int count)
{
    for (int i = 1; i < count; i++)
        if (values[i] < values[i - 1])
            return false;
    return true;
}

static inline void exchange(int *first, int *second)
{
    int kept = *first;
    *first = *second;
    *second = kept;
}

static inline int *sort(int *values, int count)
{
    for (int i = 1; i < count; i++)
        for (int j = i; j > 0 && values[j] < values[j - 1]; j--)
            exchange(&values[j], &values[j - 1]);
    return values;
}

#endif
