/* The table of pitfalls. */
#include "pitfalls.h"

#define BIT(number) (1U << (number))

enum { ANY_FORM = BIT(FORMS) - 1, WITH_REQUEST = BIT(NONBLOCKING) | BIT(PERSISTENT) };

/* No fewer than a block has, whatever its shape. */
static long block_bytes(const Spec *spec)
{
    return (spec->leaves + COMMON_LEAVES) * (long)(spec->leaf ? spec->leaf->extent : 24);
}

static bool is_power_of_two(const Party *party)
{
    return !party->inter && (party->size & (party->size - 1)) == 0;
}

/* The rank of the root in its own group. */
static int root_rank(const Spec *spec)
{
    const Party *party = spec->party;
    int root = spec->root % party->members;
    return root - (is_peer(party, root) ? party->first_peer : party->me - party->rank);
}

static bool alone_and_displaced(const Spec *spec)
{
    return spec->party->members == 1 && spec->placement != PACKED;
}

static bool loaded_late(const Spec *spec)
{
    if (spec->function.kind == ALLGATHER)
        return !spec->loaded_early && spec->party->inter;
    return !spec->loaded_early && !(spec->in_place && root_rank(spec) == 0 && spec->leaves >= 1024);
}

static bool scatter_restarted(const Spec *spec)
{
    const Party *party = spec->party;
    return spec->starts > 1 && party->members > 1 + party->inter &&
           (party->inter || spec->function.kind == SCATTER);
}

static bool doubling_restarted(const Spec *spec)
{
    return spec->starts > 1 && is_power_of_two(spec->party);
}

static bool long_and_unlike_between_groups(const Spec *spec)
{
    return spec->party->inter && spec->typing != EVERYONE &&
           (spec->leaves + COMMON_LEAVES) * spec->party->members >= 2048;
}

static bool later_root_between_groups(const Spec *spec)
{
    return spec->party->inter && root_rank(spec) > 0;
}

static bool long_and_unlike(const Spec *spec)
{
    return !spec->party->inter && spec->typing == EACH_ITS_OWN && block_bytes(spec) > 8000;
}

static bool in_place_and_unlike(const Spec *spec)
{
    return spec->in_place && (!spec->one_signature || spec->typing == EACH_ITS_OWN);
}

static bool noncommutative_and_resized(const Spec *spec)
{
    bool resized = spec->shape == PADDED || spec->shape == COLUMN;
    return is_power_of_two(spec->party) &&
           (spec->op == ORDERED ? resized
                                : spec->op == LEFTMOST && spec->leaf->group == MTEST_PAIR);
}

static bool long_in_place_at_later_root(const Spec *spec)
{
    return spec->in_place && root_rank(spec) > 0 && block_bytes(spec) > 2048 && spec->op != ORDERED;
}

static bool nulls_between_groups(const Spec *spec)
{
    return spec->party->inter && spec->filler == NULLS;
}

static bool lone_column(const Spec *spec)
{
    Typing others = kind_is(spec->function.kind, FROM_ROOT) ? SENDERS : RECEIVERS;
    return !spec->no_lone_column &&
           (spec->typing == EACH_ITS_OWN || (spec->shape == COLUMN && spec->typing != others));
}

static bool short_and_unlike(const Spec *spec)
{
    return !spec->party->inter && spec->typing == EACH_ITS_OWN && !long_and_unlike(spec);
}

static bool alone_and_offset(const Spec *spec)
{
    return spec->party->members == 1 && !spec->in_place &&
           (spec->placement != PACKED || spec->shape == BELOW_ZERO || spec->typing == EACH_ITS_OWN);
}

static bool in_place_with_empty_blocks(const Spec *spec)
{
    return spec->in_place && spec->spread >= SOME_EMPTY && spec->party->members > 2;
}

static bool long_uneven_in_place(const Spec *spec)
{
    return spec->in_place && spec->spread != EVEN &&
           block_bytes(spec) * spec->party->members > 300000;
}

static bool null_at_rank_zero(const Spec *spec)
{
    return !spec->in_place && spec->filler == NULLS;
}

static bool unlike_between_groups(const Spec *spec)
{
    return spec->party->inter && (spec->function.kind == SCATTERV ? spec->typing != EVERYONE
                                                                  : spec->typing == EACH_ITS_OWN);
}

static bool empty_and_noncommutative(const Spec *spec)
{
    return spec->leaves == 0 && spec->op == ORDERED;
}

static bool has_lower_bound(const Spec *spec)
{
    return spec->shape == DISORDERED || spec->shape == BELOW_ZERO || spec->shape == SHIFTED;
}

static bool commutative_with_lower_bound(const Spec *spec)
{
    return !spec->party->inter && spec->op == COMMUTING && has_lower_bound(spec);
}

/* Between groups, the scattering kinds begin with a plain reduction. */
static bool commutative_beyond_extent(const Spec *spec)
{
    return spec->op == COMMUTING && (has_lower_bound(spec) || spec->shape == COLUMN) &&
           (spec->party->inter || !kind_is(spec->function.kind, SHARES));
}

static bool long_pairs_forwarded(const Spec *spec)
{
    const Party *party = spec->party;
    return party->inter && (party->size >= 4 || party->peers >= 4) && spec->leaf &&
           spec->leaf->handle == MPI_DOUBLE_INT && block_bytes(spec) * party->members > 8000;
}

static void close_gaps(Spec *spec)
{
    spec->leaf = MTest_Basic(MPI_2INT);
}

static void stride(Spec *spec)
{
    spec->shape = STRIDED;
}

static void even_out(Spec *spec)
{
    spec->spread = EVEN;
}

static void pack(Spec *spec)
{
    spec->placement = PACKED;
}

static void pack_bare(Spec *spec)
{
    spec->placement = PACKED;
    spec->shape = BARE;
    spec->typing = EVERYONE;
}

static void replace_column(Spec *spec)
{
    spec->no_lone_column = true;
}

static void fill_blocks(Spec *spec)
{
    spec->spread = UNEVEN;
}

static void start_once(Spec *spec)
{
    spec->starts = 1;
}

static void load_early(Spec *spec)
{
    spec->loaded_early = true;
    spec->starts = 1;
}

static void type_alike(Spec *spec)
{
    spec->typing = EVERYONE;
    spec->one_signature = true;
}

static void root_at_zero(Spec *spec)
{
    spec->root = spec->root % spec->party->members - root_rank(spec);
}

static void commute(Spec *spec)
{
    spec->op = spec->op == ORDERED ? COMMUTING : MTEST_MAXLOC;
}

static void fill_with_buffers(Spec *spec)
{
    spec->filler = UNRELATED;
}

const Pitfall *pitfalls(void)
{
    static const Pitfall table[] = {
        {"allgatherv alone and displaced", BIT(ALLGATHERV), ANY_FORM, alone_and_displaced, pack},
        {"gather of data written after the request was made", BIT(GATHER) | BIT(ALLGATHER),
         BIT(PERSISTENT), loaded_late, load_early},
        {"scatter restarted", BIT(SCATTER) | BIT(REDUCE_SCATTER_BLOCK), BIT(PERSISTENT),
         scatter_restarted, start_once},
        {"allgather restarted on a power of two", BIT(ALLGATHER), BIT(PERSISTENT),
         doubling_restarted, start_once},
        {"long gather and scatter between groups with unlike types", BIT(GATHER) | BIT(SCATTER),
         ANY_FORM, long_and_unlike_between_groups, type_alike},
        {"broadcast between groups from a later root", BIT(BCAST), WITH_REQUEST,
         later_root_between_groups, root_at_zero},
        {"long allgatherv with unlike types", BIT(ALLGATHERV), ANY_FORM, long_and_unlike,
         type_alike},
        {"alltoallw in place with unlike types", BIT(ALLTOALLW), WITH_REQUEST, in_place_and_unlike,
         type_alike},
        {"long reduce in place at a later root", BIT(REDUCE), BIT(BLOCKING),
         long_in_place_at_later_root, root_at_zero},
        {"reduce between groups with nulls", BIT(REDUCE), ANY_FORM, nulls_between_groups,
         fill_with_buffers},
        {"short allgatherv with unlike types", BIT(ALLGATHERV), BIT(BLOCKING), short_and_unlike,
         type_alike},
        {"alltoallv and alltoallw in place with empty blocks", BIT(ALLTOALLV) | BIT(ALLTOALLW),
         WITH_REQUEST, in_place_with_empty_blocks, fill_blocks},
        {"a single block of interleaved items", BIT(ALLTOALL) - BIT(GATHER), BIT(BLOCKING),
         lone_column, replace_column},
        {"long uneven reduce-scatter in place", BIT(REDUCE_SCATTER), ANY_FORM, long_uneven_in_place,
         even_out},
        {"exscan with a null buffer at rank 0", BIT(EXSCAN), ANY_FORM, null_at_rank_zero,
         fill_with_buffers},
        {"empty noncommutative reductions", BIT(SCAN) - BIT(REDUCE), BIT(BLOCKING),
         empty_and_noncommutative, commute},
        {"long reduce-scatter of padded pairs between groups", BIT(REDUCE_SCATTER_BLOCK), ANY_FORM,
         long_pairs_forwarded, close_gaps},
        /* Last, since they can corrupt the heap unnoticed. */
        {"vectors between groups with unlike types", BIT(GATHERV) | BIT(SCATTERV) | BIT(ALLGATHERV),
         BIT(BLOCKING), unlike_between_groups, type_alike},
        {"commutative reduce of types with a lower bound", BIT(REDUCE), WITH_REQUEST,
         commutative_with_lower_bound, stride},
        {"blocking commutative reductions of irregular types", BIT(SCAN) - BIT(REDUCE),
         BIT(BLOCKING), commutative_beyond_extent, stride},
        {"alltoallw alone and displaced", BIT(ALLTOALLW), BIT(BLOCKING), alone_and_offset,
         pack_bare},
        {"noncommutative reduce-scatter of resized types",
         BIT(REDUCE_SCATTER_BLOCK) | BIT(REDUCE_SCATTER), ANY_FORM, noncommutative_and_resized,
         commute},
        {NULL, 0, 0, NULL, NULL},
    };
    return table;
}

bool pitfall_concerns(const Pitfall *pitfall, Function function)
{
    return (pitfall->kinds & BIT(function.kind)) && (pitfall->forms & BIT(function.form));
}

/* The way out of one pitfall may lead into another. */
void avoid_pitfalls(Spec *spec, const Pitfall *kept)
{
    if (spec->shape == COLUMN && spec->leaves > MAX_COLUMN_LEAVES)
        spec->shape = PADDED;
    for (int pass = 0; pass < 2; pass++)
        for (const Pitfall *pitfall = pitfalls(); pitfall->name; pitfall++)
            if (pitfall != kept && pitfall_concerns(pitfall, spec->function) &&
                pitfall->holds(spec))
                pitfall->leave(spec);
}
