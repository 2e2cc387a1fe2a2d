/* Small types, written out for every combination of a few values of their arguments. */
#include "shapes.h"

int choose(Choices *c, int least, int most)
{
    if (c->made == c->known)
        c->values[c->known++] = least;
    c->limits[c->made] = most;
    return c->values[c->made++];
}

bool next_choices(Choices *c)
{
    while (c->known > 0 && c->values[c->known - 1] == c->limits[c->known - 1])
        c->known--;
    if (c->known > 0)
        c->values[c->known - 1]++;
    c->made = 0;
    return c->known > 0;
}

MTestType *keep_if(bool wanted, MTestType *type)
{
    if (!wanted)
        MTest_FreeType(type);
    return wanted ? type : NULL;
}

MTestType *named(MPI_Datatype handle)
{
    return MTest_NamedType(MTest_Basic(handle));
}

static MTestType *with_bounds(MTestType *inner, MPI_Aint lb, MPI_Aint extent)
{
    return MTest_Type((MTestRecipe){MTEST_RESIZED, .lb = lb, .extent = extent, .inner = {inner}});
}

static MTestType *every(int stride, MTestType *inner)
{
    return MTest_Type(
        (MTestRecipe){MTEST_VECTOR, .count = 2, .length = 1, .stride = stride, .inner = {inner}});
}

MTestType *old_type(int which)
{
    const MPI_Datatype handles[] = {MPI_CHAR, MPI_INT, MPI_DOUBLE};
    switch (which) {
    case GAPPED:
        return every(3, named(MPI_SHORT));
    case SHIFTED:
    case BELOW_ZERO:
        return MTest_Type((MTestRecipe){MTEST_INDEXED, .count = 1, .lengths = {2},
                                        .displacements = {which == SHIFTED ? 3 : -1},
                                        .inner = {named(MPI_INT)}});
    case PADDED:
        return MTest_Type((MTestRecipe){MTEST_STRUCT, .count = 2, .lengths = {1, 1},
                                        .displacements = {0, sizeof(double)},
                                        .inner = {named(MPI_DOUBLE), named(MPI_CHAR)}});
    case WIDENED:
        return with_bounds(named(MPI_INT), -(MPI_Aint)sizeof(int), 4 * sizeof(int));
    case INTERLEAVING:
        return with_bounds(every(16, named(MPI_INT)), 0, sizeof(int));
    default:
        return named(handles[which]);
    }
}

MTestType *any_old_type(Choices *c)
{
    return old_type(choose(c, CHAR, INTERLEAVING));
}

static const MTestBasic *any_basic(Choices *c)
{
    int count = 0;
    while (MTest_BasicAt((size_t)count))
        count++;
    return MTest_BasicAt((size_t)choose(c, 0, count - 1));
}

static MTestType *named_if(const MTestBasic *basic, bool fortran, bool pair)
{
    return basic->fortran == fortran && (basic->group == MTEST_PAIR) == pair
               ? MTest_NamedType(basic)
               : NULL;
}

MTestType *named_c_type(Choices *c, MTestConstructor how)
{
    (void)how;
    return named_if(any_basic(c), false, false);
}

MTestType *named_fortran_type(Choices *c, MTestConstructor how)
{
    (void)how;
    return named_if(any_basic(c), true, false);
}

MTestType *named_pair(Choices *c, MTestConstructor how)
{
    const MTestBasic *basic = any_basic(c);
    (void)how;
    return named_if(basic, basic->fortran, true);
}

/* The distance from one item to the next, in the unit of the constructor's displacements. */
static MPI_Aint step_of(MTestConstructor how, const MTestType *inner)
{
    return how == MTEST_VECTOR || how == MTEST_INDEXED || how == MTEST_INDEXED_BLOCK
               ? 1
               : inner->extent;
}

/* Equal blocks by any constructor up to MTEST_STRUCT, of copies of the old type `which`. */
static MTestRecipe blocks(MTestConstructor how, int count, int length, MPI_Aint stride, int which)
{
    MTestRecipe r = {how, .count = count, .length = length, .stride = stride};
    for (int i = 0; i < count; i++) {
        r.lengths[i] = length;
        r.displacements[i] = (i + 1) * stride;
    }
    for (int i = 0; i < (how == MTEST_STRUCT ? count : 1); i++)
        r.inner[i] = old_type(which);
    return r;
}

/* The same with one block of `inner`, or two where the constructor has a stride. */
static MTestType *around(MTestConstructor how, int length, MTestType *inner)
{
    bool strides = how == MTEST_VECTOR || how == MTEST_HVECTOR;
    MPI_Aint step = step_of(how, inner);
    return MTest_Type((MTestRecipe){how, .count = how == MTEST_CONTIGUOUS ? length : 1 + strides,
                                    .length = length, .lengths = {length},
                                    .stride = (length + 1) * step, .displacements = {step},
                                    .inner = {inner}});
}

MTestType *over_named_types(Choices *c, MTestConstructor how)
{
    MTestType *inner = named_c_type(c, how);
    return inner ? around(choose(c, MTEST_DUP, MTEST_STRUCT), 2, inner) : NULL;
}

MTestType *one_block(Choices *c, MTestConstructor how)
{
    MTestType *inner = any_old_type(c);
    return around(how, how == MTEST_DUP ? 1 : choose(c, 1, 5), inner);
}

MTestType *strided(Choices *c, MTestConstructor how)
{
    MTestRecipe r = {how, .inner = {any_old_type(c)}};
    r.count = choose(c, 1, 3);
    r.length = choose(c, 1, 3);
    r.stride = choose(c, -3, 4) * step_of(how, r.inner[0]);
    if (how == MTEST_HVECTOR && r.stride == 4 * r.inner[0]->extent)
        r.stride += r.inner[0]->alignment;
    return keep_if(r.stride != -1 || r.inner[0]->extent != 1, MTest_Type(r));
}

MTestType *backward_bytes(Choices *c, MTestConstructor how)
{
    how = choose(c, MTEST_VECTOR, MTEST_HVECTOR);
    return MTest_Type(blocks(how, choose(c, 1, 4), 1, -1, CHAR));
}

MTestType *listed(Choices *c, MTestConstructor how)
{
    static const int places[] = {-2, 0, 1, 3};
    MTestRecipe r = {how, .inner = {any_old_type(c)}};
    bool one_length = how == MTEST_INDEXED_BLOCK || how == MTEST_HINDEXED_BLOCK;
    r.count = choose(c, 1, 2);
    r.length = one_length ? choose(c, 1, 2) : 0;
    for (int i = 0; i < r.count; i++) {
        r.lengths[i] = one_length ? 0 : choose(c, 1, 2);
        r.displacements[i] = CHOOSE_FROM(c, places) * step_of(how, r.inner[0]);
    }
    return MTest_Type(r);
}

/* Libraries copy with a loop of its own for each size of element and short length of block. */
MTestType *long_blocks(Choices *c, MTestConstructor how)
{
    static const int lengths[] = {1, 2, 4, 5, 8, 9, 16, 33, 260};
    const MPI_Datatype handles[] = {MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE};
    MTestRecipe r = {how, .inner = {named(CHOOSE_FROM(c, handles))}};
    r.length = CHOOSE_FROM(c, lengths);
    r.count = 2 + 300 / r.length;
    r.stride = r.length + 1;
    return MTest_Type(r);
}

/* The stride is aligned, but is not a whole number of elements. */
MTestType *half_apart(Choices *c, MTestConstructor how)
{
    MTestRecipe r = {
        how, .count = 4,
        .inner = {named(choose(c, 0, 1) ? MPI_C_DOUBLE_COMPLEX : MPI_C_FLOAT_COMPLEX)}};
    r.length = choose(c, 1, 3);
    r.stride = (2 * r.length + 2 * choose(c, 0, 2) + 1) * r.inner[0]->extent / 2;
    return MTest_Type(r);
}

MTestType *unaligned(Choices *c, MTestConstructor how)
{
    int which = choose(c, INT, DOUBLE);
    if (how != MTEST_STRUCT) {
        const MTestConstructor in_bytes[] = {MTEST_HVECTOR, MTEST_HINDEXED, MTEST_HINDEXED_BLOCK};
        how = CHOOSE_FROM(c, in_bytes);
    }
    return MTest_Type(blocks(how, 2, 1, choose(c, 9, 15), which));
}

/* Lays two members out in either order, with or without a gap. */
static MTestType *structure(Choices *c, MTestType *one, int length, MTestType *other)
{
    MTestRecipe r = {MTEST_STRUCT, .count = 2, .lengths = {length, 1}, .inner = {one, other}};
    int low = choose(c, 0, 1), high = 1 - low;
    const MTestType *first = r.inner[low];
    MPI_Aint end = first->true_lb + first->true_extent + (r.lengths[low] - 1) * first->extent;
    MPI_Aint unit = r.inner[high]->alignment;
    r.displacements[high] =
        ((end + unit - 1) / unit + choose(c, 0, 1)) * unit - r.inner[high]->true_lb;
    return MTest_Type(r);
}

static MTestType *old_members(Choices *c, bool alike)
{
    MTestType *one = any_old_type(c), *other = any_old_type(c);
    MTestType *type = structure(c, one, choose(c, 1, 2), other);
    /* Off its alignment, a type is padded differently by the standard and by its members' bounds.
     */
    return keep_if((one->marked == other->marked) == alike && type->lb % type->alignment == 0,
                   type);
}

MTestType *two_members(Choices *c, MTestConstructor how)
{
    (void)how;
    return old_members(c, true);
}

MTestType *partly_marked(Choices *c, MTestConstructor how)
{
    (void)how;
    return old_members(c, false);
}

MTestType *padded_members(Choices *c, MTestConstructor how)
{
    MTestType *member = named_c_type(c, how);
    return member ? structure(c, member, 1, named(MPI_CHAR)) : NULL;
}

MTestType *three_members(Choices *c, MTestConstructor how)
{
    static const MPI_Aint places[][3] = {{0, 8, 10}, {0, 10, 8}, {8, 0, 16},
                                         {8, 16, 0}, {16, 0, 6}, {16, 6, 0}};
    const MPI_Aint *at = CHOOSE_FROM(c, places);
    return MTest_Type(
        (MTestRecipe){how, .count = 3, .lengths = {1, 1, 2}, .displacements = {at[0], at[1], at[2]},
                      .inner = {named(MPI_DOUBLE), named(MPI_SHORT), named(MPI_CHAR)}});
}

MTestType *inner_struct(Choices *c, MTestConstructor how)
{
    MTestType *first = around(choose(c, MTEST_DUP, MTEST_CONTIGUOUS), 1, old_type(DOUBLE));
    MTestType *second = around(how, 2, old_type(choose(c, CHAR, INT)));
    return MTest_Type((MTestRecipe){how, .count = 2, .lengths = {2, choose(c, 1, 2)},
                                    .displacements = {0, 24}, .inner = {first, second}});
}

MTestType *resized(Choices *c, MTestConstructor how)
{
    MTestType *inner = any_old_type(c);
    const MPI_Aint lbs[] = {inner->lb, -3, 0, 40};
    const MPI_Aint extents[] = {inner->extent, 0, 1, inner->size, inner->true_extent + 5, 200};
    MPI_Aint lb = CHOOSE_FROM(c, lbs);
    (void)how;
    return with_bounds(inner, lb, CHOOSE_FROM(c, extents));
}

/* Markers are not rounded for alignment, and may lie inside the data or beside it. */
MTestType *resized_repeated(Choices *c, MTestConstructor how)
{
    static const MPI_Aint bounds[][2] = {{-3, 9}, {0, 5}, {0, 2}, {2, 4}, {16, 8}, {-24, 8}};
    const MPI_Aint *chosen = CHOOSE_FROM(c, bounds);
    how = choose(c, MTEST_DUP, MTEST_STRUCT);
    return around(how, choose(c, 1, 3), with_bounds(old_type(INT), chosen[0], chosen[1]));
}

MTestType *backward_extent(Choices *c, MTestConstructor how)
{
    MTestType *inner = old_type(choose(c, INT, PADDED));
    (void)how;
    MPI_Aint lb = choose(c, 0, 1) * inner->extent;
    return with_bounds(inner, lb, -choose(c, 1, 2) * inner->extent);
}

MTestType *backward_extent_repeated(Choices *c, MTestConstructor how)
{
    MTestType *inner = with_bounds(old_type(INT), 0, -choose(c, 1, 2) * (MPI_Aint)sizeof(int));
    how = choose(c, MTEST_DUP, MTEST_STRUCT);
    return around(how, choose(c, 1, 3), inner);
}

MTestType *no_blocks(Choices *c, MTestConstructor how)
{
    how = choose(c, MTEST_CONTIGUOUS, MTEST_STRUCT);
    return MTest_Type(blocks(how, 0, 2, 8, choose(c, CHAR, INTERLEAVING)));
}

/* Of a vector or hvector if that is asked for, and otherwise of the constructors that list them. */
MTestType *only_empty_blocks(Choices *c, MTestConstructor how)
{
    how = how == MTEST_VECTOR ? choose(c, MTEST_VECTOR, MTEST_HVECTOR)
                              : choose(c, MTEST_INDEXED, MTEST_STRUCT);
    int count = choose(c, 1, 3);
    return MTest_Type(blocks(how, count, 0, 8, choose(c, CHAR, INTERLEAVING)));
}

MTestType *of_empty_type(Choices *c, MTestConstructor how)
{
    how = choose(c, MTEST_DUP, MTEST_STRUCT);
    return around(how, choose(c, 1, 2), MTest_Type(blocks(MTEST_CONTIGUOUS, 0, 0, 0, INT)));
}

/* The empty blocks lie outside the others. In a structure they have another type. */
MTestType *some_empty_blocks(Choices *c, MTestConstructor how)
{
    if (how != MTEST_STRUCT)
        how = choose(c, MTEST_INDEXED, MTEST_HINDEXED);
    MTestRecipe r = blocks(how, 3, 1, 16, INT);
    int empties = choose(c, 1, 6), place = choose(c, 0, 1) ? 160 : -160;
    int unused = how == MTEST_STRUCT ? choose(c, CHAR, INTERLEAVING) : INT;
    for (int i = 0; i < r.count; i++) {
        if (!(empties >> i & 1))
            continue;
        r.lengths[i] = 0;
        r.displacements[i] = place;
        if (how == MTEST_STRUCT) {
            MTest_FreeType(r.inner[i]);
            r.inner[i] = old_type(unused);
        }
    }
    return MTest_Type(r);
}

/* The member has no blocks, or if a vector is asked for, blocks without length. */
static MTestType *with_empty_member(Choices *c, MTestConstructor how, MPI_Aint place)
{
    MTestRecipe r = {MTEST_STRUCT, .count = 2, .lengths = {1, 1}};
    int empty = choose(c, 0, 1);
    r.inner[1 - empty] = old_type(INT);
    r.inner[empty] = MTest_Type(
        how == MTEST_VECTOR ? blocks(choose(c, MTEST_VECTOR, MTEST_HINDEXED_BLOCK), 3, 0, 8, INT)
                            : blocks(choose(c, MTEST_CONTIGUOUS, MTEST_STRUCT), 0, 1, 8, INT));
    r.displacements[empty] = place;
    return MTest_Type(r);
}

MTestType *empty_member(Choices *c, MTestConstructor how)
{
    return with_empty_member(c, how, 0);
}

MTestType *empty_member_apart(Choices *c, MTestConstructor how)
{
    return with_empty_member(c, how, choose(c, 0, 1) ? 64 : -64);
}
