/* MPICH's two sequences of communicators. */
#include "hooks.h"

enum intra_step {
    WORLD,
    WORLD_COPY,
    REVERSED,
    LOWER_HALF_REVERSED,
    SELF,
    MERGED_HALVES,
    EVEN_RANKS,
    UPPER_HALF,
    ALL_BUT_ONE,
    INTRA_STEPS = ALL_BUT_ONE + 4
};

static const char *const intra_names[INTRA_STEPS] = {
    "MPI_COMM_WORLD",
    "duplicate of MPI_COMM_WORLD",
    "MPI_COMM_WORLD in reverse order",
    "lower half in reverse order",
    "MPI_COMM_SELF",
    "merged halves, the upper one first",
    "even ranks, by MPI_Comm_create_group",
    "upper half, by MPI_Comm_create",
    "all but the last rank",
    "all but the last 2 ranks",
    "all but the last 3 ranks",
    "all but the last 4 ranks",
};

enum { HALF = -1, BRIDGE_TAG = 12345 };

/* The left group is the world ranks from `first` to below `border`; the right one is the rest. */
static const struct inter_step {
    const char *name;
    int least_world, first, border;
    enum { AS_BUILT, DUPLICATED, SPLIT, WITHOUT_LEADERS } treatment;
} inter_steps[] = {
    {"lower half and upper half", 2, 0, HALF, AS_BUILT},
    {"rank 0 and the rest", 2, 0, 1, AS_BUILT},
    {"ranks 0 and 1, and the rest", 4, 0, 2, AS_BUILT},
    {"duplicate of the halves", 2, 0, HALF, DUPLICATED},
    {"the halves, split with one colour", 2, 0, HALF, SPLIT},
    {"the halves without world rank 0", 4, 1, HALF, AS_BUILT},
    {"the halves without their first ranks, by MPI_Comm_create", 4, 0, HALF, WITHOUT_LEADERS},
};

static const char no_name[] = "MPI_COMM_NULL";
static const char *intra_name = no_name, *inter_name = no_name;

void MTestFreeComm(MPI_Comm *comm)
{
    if (*comm != MPI_COMM_WORLD && *comm != MPI_COMM_SELF && *comm != MPI_COMM_NULL)
        mtest_print_if_error(MPI_Comm_free(comm));
}

static MPI_Comm duplicate(MPI_Comm parent)
{
    MPI_Comm comm = MPI_COMM_NULL;
    mtest_print_if_error(MPI_Comm_dup(parent, &comm));
    return comm;
}

static MPI_Comm split(MPI_Comm parent, int colour, int key)
{
    MPI_Comm comm = MPI_COMM_NULL;
    mtest_print_if_error(MPI_Comm_split(parent, colour, key, &comm));
    return comm;
}

/* Every `stride`th rank of the parent's local group, from `first` on. */
static MPI_Comm subset(MPI_Comm parent, int first, int stride, bool only_members_call)
{
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Group all, members;
    int size, member_rank = MPI_UNDEFINED;
    mtest_print_if_error(MPI_Comm_size(parent, &size));
    int range[1][3] = {{first, size - 1, stride}};
    mtest_print_if_error(MPI_Comm_group(parent, &all));
    mtest_print_if_error(MPI_Group_range_incl(all, 1, range, &members));
    mtest_print_if_error(MPI_Group_rank(members, &member_rank));
    if (!only_members_call)
        mtest_print_if_error(MPI_Comm_create(parent, members, &comm));
    else if (member_rank != MPI_UNDEFINED)
        mtest_print_if_error(MPI_Comm_create_group(parent, members, 0, &comm));
    mtest_print_if_error(MPI_Group_free(&members));
    mtest_print_if_error(MPI_Group_free(&all));
    return comm;
}

static MPI_Comm bridge(int first, int border)
{
    int rank = MTest_Rank();
    bool left = rank < border;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm side = split(MPI_COMM_WORLD, rank < first ? MPI_UNDEFINED : left, rank);
    if (side != MPI_COMM_NULL)
        mtest_print_if_error(MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, left ? border : first,
                                                  BRIDGE_TAG, &comm));
    MTestFreeComm(&side);
    return comm;
}

static MPI_Comm merged_halves(void)
{
    int half = MTest_Size() / 2;
    MPI_Comm comm = MPI_COMM_NULL, halves = bridge(0, half);
    mtest_print_if_error(MPI_Intercomm_merge(halves, MTest_Rank() < half, &comm));
    MTestFreeComm(&halves);
    return comm;
}

static int kept_ranks(int step)
{
    return MTest_Size() - (step - ALL_BUT_ONE + 1);
}

static MPI_Comm make_intracomm(int step, int min_size, bool allow_smaller)
{
    int rank = MTest_Rank(), size = MTest_Size(), half = size / 2;
    bool half_will_do = allow_smaller && size - half >= min_size;
    switch (step) {
    case WORLD:
        return MPI_COMM_WORLD;
    case WORLD_COPY:
        return duplicate(MPI_COMM_WORLD);
    case REVERSED:
        return split(MPI_COMM_WORLD, 0, size - rank);
    case LOWER_HALF_REVERSED:
        return split(MPI_COMM_WORLD, rank < half ? 0 : MPI_UNDEFINED, size - rank);
    case SELF:
        return MPI_COMM_SELF;
    case MERGED_HALVES:
        return size > 1 ? merged_halves() : MPI_COMM_NULL;
    case EVEN_RANKS:
        return half_will_do ? subset(MPI_COMM_WORLD, 0, 2, true) : MPI_COMM_NULL;
    case UPPER_HALF:
        return half_will_do ? subset(MPI_COMM_WORLD, half, 1, false) : MPI_COMM_NULL;
    default:
        return split(MPI_COMM_WORLD, rank < kept_ranks(step) ? 0 : MPI_UNDEFINED, rank);
    }
}

static MPI_Comm make_intercomm(const struct inter_step *step, int *is_left_group)
{
    int border = step->border == HALF ? MTest_Size() / 2 : step->border;
    *is_left_group = 0;
    if (MTest_Size() < step->least_world)
        return MPI_COMM_NULL;
    *is_left_group = MTest_Rank() < border;
    MPI_Comm comm, built = bridge(step->first, border);
    if (step->treatment == AS_BUILT)
        return built;
    if (step->treatment == DUPLICATED)
        comm = duplicate(built);
    else if (step->treatment == SPLIT)
        comm = split(built, 0, MTest_Rank());
    else
        comm = subset(built, 1, 1, false);
    MTestFreeComm(&built);
    return comm;
}

/* Frees the communicator and returns false if that of any rank has too few members. */
static bool keep_if_large_enough(MPI_Comm *comm, int min_size)
{
    int too_small = 0, any_too_small = 0;
    if (*comm != MPI_COMM_NULL) {
        int inter, size, remote_size = 0;
        PMPI_Comm_size(*comm, &size);
        PMPI_Comm_test_inter(*comm, &inter);
        if (inter)
            PMPI_Comm_remote_size(*comm, &remote_size);
        too_small = size + remote_size < min_size;
    }
    PMPI_Allreduce(&too_small, &any_too_small, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    if (any_too_small)
        MTestFreeComm(comm);
    return !any_too_small;
}

int MTestGetIntracommGeneral(MPI_Comm *comm, int min_size, int allow_smaller)
{
    static int next;
    while (next < INTRA_STEPS) {
        int step = next++;
        if (step >= ALL_BUT_ONE && (!allow_smaller || kept_ranks(step) < min_size))
            break;
        *comm = make_intracomm(step, min_size, allow_smaller);
        intra_name = intra_names[step];
        if (keep_if_large_enough(comm, min_size))
            return next;
    }
    *comm = MPI_COMM_NULL;
    intra_name = no_name;
    next = 0;
    return 0;
}

int MTestGetIntracomm(MPI_Comm *comm, int min_size)
{
    return MTestGetIntracommGeneral(comm, min_size, 0);
}

int MTestGetIntercomm(MPI_Comm *comm, int *is_left_group, int min_size)
{
    static int next;
    while (next < (int)MTEST_COUNT(inter_steps)) {
        const struct inter_step *step = &inter_steps[next++];
        *comm = make_intercomm(step, is_left_group);
        inter_name = step->name;
        if (keep_if_large_enough(comm, min_size))
            return next;
    }
    *comm = MPI_COMM_NULL;
    inter_name = no_name;
    next = 0;
    return 0;
}

int MTestGetComm(MPI_Comm *comm, int min_size)
{
    static bool past_intracomms;
    int is_left_group, step = past_intracomms ? 0 : MTestGetIntracomm(comm, min_size);
    if (step == 0) {
        step = MTestGetIntercomm(comm, &is_left_group, min_size);
        past_intracomms = step != 0;
    }
    return step;
}

const char *MTestGetIntracommName(void)
{
    return intra_name;
}

const char *MTestGetIntercommName(void)
{
    return inter_name;
}
