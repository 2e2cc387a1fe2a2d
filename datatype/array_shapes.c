/* The shapes of subarrays and distributed arrays. */
#include "shapes.h"

MTestType *subarray(Choices *c, MTestConstructor how)
{
    MTestRecipe r = {how, .count = choose(c, 1, 2)};
    r.inner[0] = r.count == 1 ? any_old_type(c) : old_type(INT);
    r.fortran_order = choose(c, 0, 1);
    for (int i = 0; i < r.count; i++) {
        r.sizes[i] = choose(c, 1, 3);
        r.subsizes[i] = choose(c, 1, r.sizes[i]);
        r.starts[i] = choose(c, 0, r.sizes[i] - r.subsizes[i]);
    }
    return MTest_Type(r);
}

/* Tries the default argument and `others` more. */
static void distribute(Choices *c, MTestRecipe *r, int i, int others)
{
    const int distributions[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_NONE};
    int how = r->distributions[i] = distributions[choose(c, 0, r->grid[i] == 1 ? 2 : 1)];
    int even = (r->sizes[i] + r->grid[i] - 1) / r->grid[i], argument = choose(c, 0, others);
    r->dargs[i] = argument == 0                 ? MPI_DISTRIBUTE_DFLT_DARG
                  : how == MPI_DISTRIBUTE_BLOCK ? even + others - argument
                                                : argument + 1;
}

bool has_short_share(const MTestType *type)
{
    const MTestRecipe *r = &type->recipe;
    bool found = false;
    for (int i = r->count - 1, rest = r->rank; r->constructor == MTEST_DARRAY && i >= 0; i--) {
        found |= r->distributions[i] == MPI_DISTRIBUTE_CYCLIC &&
                 r->dargs[i] != MPI_DISTRIBUTE_DFLT_DARG &&
                 (rest % r->grid[i] + 1) * r->dargs[i] > r->sizes[i];
        rest /= r->grid[i];
    }
    for (int i = 0; i < MTEST_MAX_BLOCKS && r->inner[i]; i++)
        found |= has_short_share(r->inner[i]);
    return found;
}

static MTestType *line(Choices *c, int old, bool empty, bool is_short)
{
    static const int sizes[] = {1, 2, 5, 6, 13};
    MTestRecipe r = {MTEST_DARRAY, .count = 1, .inner = {old_type(old)}};
    r.sizes[0] = CHOOSE_FROM(c, sizes);
    r.grid[0] = choose(c, 1, 4);
    r.rank = choose(c, 0, r.grid[0] - 1);
    distribute(c, &r, 0, 2);
    MTestType *type = MTest_Type(r);
    return keep_if(type->entries == 0 ? empty : !empty && has_short_share(type) == is_short, type);
}

MTestType *darray_line(Choices *c, MTestConstructor how)
{
    (void)how;
    return line(c, INT, false, false);
}

MTestType *empty_darray(Choices *c, MTestConstructor how)
{
    (void)how;
    return line(c, INT, true, false);
}

MTestType *short_darray(Choices *c, MTestConstructor how)
{
    (void)how;
    return line(c, choose(c, 0, 1) ? SHIFTED : INT, false, true);
}

MTestType *darray_plane(Choices *c, MTestConstructor how)
{
    MTestRecipe r = {how, .count = 2, .sizes = {5, 7}, .inner = {named(MPI_SHORT)}};
    r.fortran_order = choose(c, 0, 1);
    for (int i = 0; i < r.count; i++) {
        r.grid[i] = choose(c, 0, 1) ? 2 + i : 1;
        distribute(c, &r, i, 1);
    }
    r.rank = choose(c, 0, r.grid[0] * r.grid[1] - 1);
    return MTest_Type(r);
}
