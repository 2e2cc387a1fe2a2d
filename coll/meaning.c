/* The meaning of the collectives, in plain C. Each member works out the others' inputs itself. */
#include "meaning.h"

enum { ANYONE = -1 };
enum { FOR_LENGTH, FOR_SHAPE, FOR_LEAF, FOR_PLACES, FOR_VALUES };

/* A block on its way. If every receiver gets the same, it is addressed to ANYONE. */
typedef struct {
    int from, to;
} Message;

static bool is(const Spec *spec, unsigned traits)
{
    return kind_is(spec->function.kind, traits);
}

static int pick(const Spec *spec, int purpose, int one, int other, int choices)
{
    MTestRandom random = spec_random(spec, purpose, one, other);
    return MTest_RandomInt(&random, 0, choices - 1);
}

static int root_of(const Spec *spec)
{
    return spec->root % spec->party->members;
}

static Message outgoing(const Spec *spec, int block)
{
    const Party *party = spec->party;
    return (Message){party->me, is(spec, SENDS_EACH) ? party->first_peer + block : ANYONE};
}

static Message incoming(const Spec *spec, int block)
{
    const Party *party = spec->party;
    return (Message){is(spec, FROM_ROOT) ? root_of(spec) : party->first_peer + block,
                     is(spec, SENDS_EACH) ? party->me : ANYONE};
}

/* What is exchanged in place has the same length and signature in both directions. */
static Message as_pair(const Spec *spec, Message message)
{
    bool mutual = spec->in_place && is(spec, SENDS_EACH) && is(spec, RECEIVES_EACH);
    return mutual && message.from > message.to ? (Message){message.to, message.from} : message;
}

/* The leaves of a block come in multiples of this. */
static int unit_of(const Spec *spec)
{
    return spec->typing == EVERYONE && spec->shape != HOLLOW ? shape_leaves(spec->shape)
                                                             : COMMON_LEAVES;
}

static int even_units(const Spec *spec)
{
    return (spec->leaves + unit_of(spec) - 1) / unit_of(spec);
}

static int spread_units(const Spec *spec, Message message)
{
    int units = even_units(spec), members = spec->party->members;
    if (spec->spread == EVEN || units == 0)
        return units;
    /* Blocks are left empty by position, so that neighbours never all are. */
    int position = message.from + message.to + 1 + pick(spec, FOR_LENGTH, ANYONE, ANYONE, 60);
    if (spec->spread == SOME_EMPTY ? position % 3 == 0
                                   : spec->spread == MOST_EMPTY && position % members != 0)
        return 0;
    return units + pick(spec, FOR_LENGTH, message.from, message.to, 4 + units / 4);
}

static int leaves_of(const Spec *spec, Message message)
{
    const Party *party = spec->party;
    if (is(spec, VARYING))
        return unit_of(spec) * spread_units(spec, as_pair(spec, message));
    if (!party->inter || is(spec, ROOTED))
        return unit_of(spec) * even_units(spec);
    /* The two groups need not send the same amount. */
    int group = is_peer(party, message.from) == (party->first_peer > 0);
    if (spec->spread == MOST_EMPTY)
        return group == root_of(spec) % 2 ? unit_of(spec) * even_units(spec) : 0;
    return unit_of(spec) * spread_units(spec, (Message){group, ANYONE});
}

static Shape shape_of(const Spec *spec, bool sending, int block)
{
    int me = spec->party->me;
    const bool shaped[] = {true, sending, !sending, me % 2 == 0, me % 2 == 1};
    Shape shape = spec->typing == EACH_ITS_OWN
                      ? (Shape)pick(spec, FOR_SHAPE, 2 * me + sending, block, SHAPES)
                  : shaped[spec->typing] ? spec->shape
                                         : BARE;
    bool lone = !is(spec, sending ? SENDS_EACH : RECEIVES_EACH);
    bool no_column = spec->leaves > MAX_COLUMN_LEAVES || (lone && spec->no_lone_column);
    return shape == COLUMN && no_column ? BELOW_ZERO : shape;
}

/* Only MPI_Alltoallw can give each pair a signature of its own. */
static const MTestBasic *leaf_of(const Spec *spec, Message message)
{
    const MTestBasic *leaves[] = {spec->leaf, MTest_Basic(MPI_SHORT), spec->leaf,
                                  MTest_Basic(MPI_INT)};
    if (spec->function.kind != ALLTOALLW || spec->one_signature)
        return spec->leaf;
    message = as_pair(spec, message);
    return leaves[pick(spec, FOR_LEAF, message.from, message.to, MTEST_COUNT(leaves))];
}

static void lay_out(const Spec *spec, Area *area, bool sending, bool displaced)
{
    MTestRandom random = spec_random(spec, FOR_PLACES, spec->party->me, sending);
    area_lay_out(area, displaced ? spec->placement : PACKED, &random);
}

static Area transfer_area(const Spec *spec, bool sending)
{
    bool each = is(spec, sending ? SENDS_EACH : RECEIVES_EACH);
    Area area = area_new(each ? spec->party->peers : 1, spec->function.kind == ALLTOALLW);
    for (int i = 0; i < area.count; i++) {
        Message message = sending ? outgoing(spec, i) : incoming(spec, i);
        area.blocks[i] = (Block){.leaf = leaf_of(spec, message),
                                 .shape = shape_of(spec, sending, area.own_types ? i : 0),
                                 .leaves = leaves_of(spec, message)};
    }
    lay_out(spec, &area, sending, each && is(spec, VARYING));
    return area;
}

/* One datatype describes both buffers, so it has to suit the whole input. */
static Area reduction_area(const Spec *spec, bool sending, int items, int input_items)
{
    Area area = area_new(1, false);
    area.least_span = input_items;
    area.blocks[0] =
        (Block){.leaf = spec->leaf, .shape = spec->shape, .leaves = items * unit_of(spec)};
    lay_out(spec, &area, sending, false);
    return area;
}

/* Sets the shares, and returns the items of an input. Both groups must have as many. */
static int divide_result(Model *model)
{
    const Spec *spec = &model->spec;
    const Party *party = spec->party;
    int own = 0, remote = 0;
    for (int rank = 0; rank < party->size; rank++) {
        int *share = &model->shares[rank];
        if (is(spec, VARYING))
            *share = spread_units(spec, (Message){ANYONE, party->me - party->rank + rank});
        else
            *share = even_units(spec) * (party->inter && is(spec, SHARES) ? party->peers : 1);
        own += *share;
    }
    if (!is(spec, SHARES))
        return even_units(spec);
    for (int peer = 0; is(spec, VARYING) && peer < party->peers; peer++)
        remote += spread_units(spec, (Message){ANYONE, party->first_peer + peer});
    if (remote <= own)
        return own;
    model->shares[spec->root % party->size] += remote - own;
    return remote;
}

static void plan_reduction(Model *model)
{
    const Spec *spec = &model->spec;
    int rank = spec->party->rank, items = divide_result(model), share = model->shares[rank];
    /* Whoever gets nothing need not have a receive buffer to be in place in. */
    if (spec->function.kind == REDUCE_SCATTER && spec->filler == NULLS && share == 0)
        model->in_place = model->receives = false;
    if (spec->function.kind == EXSCAN && rank == 0)
        model->receives = false;
    model->send = reduction_area(spec, true, items, items);
    model->receive = reduction_area(spec, false, model->in_place ? items : share, items);

    size_t each = model->send.blocks->type->entries;
    model->entries = model->receives ? share * each : 0;
    for (int lower = 0; is(spec, SHARES) && lower < rank; lower++)
        model->first_entry += model->shares[lower] * each;
}

Model model_new(const Spec *spec)
{
    const Party *party = spec->party;
    Model model = {.spec = *spec, .shares = MTest_Zeroed(party->size, sizeof(int))};
    bool faces_root = is_peer(party, root_of(spec));
    model.is_root = is(spec, ROOTED) && root_of(spec) == party->me;
    model.sends = is(spec, FROM_ROOT) ? model.is_root : !is(spec, TO_ROOT) || faces_root;
    model.receives = is(spec, TO_ROOT) ? model.is_root : !is(spec, FROM_ROOT) || faces_root;
    model.in_place = spec->in_place && (model.is_root || !is(spec, ROOTED));
    if (model.is_root && is(spec, FROM_ROOT) && (model.in_place || spec->function.kind == BCAST))
        model.receives = false;
    if (spec->function.kind == BARRIER)
        model.sends = model.receives = false;

    if (is(spec, REDUCES)) {
        plan_reduction(&model);
    } else {
        model.send = transfer_area(spec, true);
        model.receive = transfer_area(spec, false);
    }
    return model;
}

static Values draw_values(const Spec *spec, Message message, int round, const Block *block)
{
    MTestRandom random = spec_random(spec, FOR_VALUES + round, message.from, message.to);
    Values values = values_new(block, block_entries(block));
    bool predefined = is(spec, REDUCES) && !is_user_defined(spec->op);
    bool any_bits = !block->leaf || (block->leaf->group & (MTEST_C_INTEGER | MTEST_BYTE));
    for (size_t i = 0; i < values.count; i++) {
        char *cell = values.cells + i * values.width;
        uint64_t bits = MTest_RandomBits(&random);
        double number = (double)(bits >> 11);
        if (!predefined && any_bits)
            memcpy(cell, &bits, values.width);
        else if (!predefined && block->leaf->handle == MPI_DOUBLE)
            memcpy(cell, &number, sizeof number);
        else
            MTest_Draw(block->leaf, predefined ? spec->op : MTEST_REPLACE, spec->party->members + 1,
                       &random, cell);
        for (size_t byte = 0; spec->signless && byte < values.width; byte++)
            cell[byte] &= 0x7F;
    }
    return values;
}

static void store(const Spec *spec, Message message, int round, const Block *block, char *base)
{
    Values values = draw_values(spec, message, round, block);
    block_store(block, base, &values, 0, block_entries(block));
    free(values.cells);
}

/* MPI_Reduce_local is a reduction over two members, of which the second is in place. */
static void load_inputs(Model *model, int round)
{
    const Spec *spec = &model->spec;
    bool local = spec->function.kind == REDUCE_LOCAL;
    Area *area = model->in_place && !is(spec, FROM_ROOT) ? &model->receive : &model->send;
    int blocks = is(spec, SENDS_EACH) ? area->count : 1;
    int first = area->count > blocks ? spec->party->rank : 0;
    for (int i = 0; i < blocks; i++)
        store(spec, local ? (Message){0, ANYONE} : outgoing(spec, i), round,
              &area->blocks[first + i], area->memory + area->origin);
    if (local)
        store(spec, (Message){1, ANYONE}, round, model->receive.blocks,
              model->receive.memory + model->receive.origin);
}

static void expect_reduction(Model *model, int round)
{
    const Spec *spec = &model->spec;
    const Party *party = spec->party;
    const Block *input = model->send.blocks;
    Kind kind = spec->function.kind;
    int last = kind == REDUCE_LOCAL ? 1
               : is(spec, PREFIX)   ? party->rank - (kind == EXSCAN)
                                    : party->first_peer + party->peers - 1;
    Values result = draw_values(spec, (Message){last, ANYONE}, round, input);
    for (int member = last - 1; member >= party->first_peer; member--) {
        Values left = draw_values(spec, (Message){member, ANYONE}, round, input);
        for (size_t at = 0; at < left.count * left.width; at += left.width)
            operator_apply(spec->op, spec->leaf, left.cells + at, result.cells + at);
        free(left.cells);
    }
    block_store(model->receive.blocks, model->receive.expected + model->receive.origin, &result,
                model->first_entry, model->entries);
    free(result.cells);
}

void model_load(Model *model, int round)
{
    const Spec *spec = &model->spec;
    Area *send = &model->send, *receive = &model->receive;
    MTest_Poison(receive->memory, receive->size);
    load_inputs(model, round);
    memcpy(send->expected, send->memory, send->size);
    memcpy(receive->expected, receive->memory, receive->size);
    if (model->receives && is(spec, REDUCES))
        expect_reduction(model, round);
    else if (model->receives)
        for (int i = 0; i < receive->count; i++)
            store(spec, incoming(spec, i), round, &receive->blocks[i],
                  receive->expected + receive->origin);
}

bool model_check(Model *model)
{
    const Spec *spec = &model->spec;
    Kind kind = spec->function.kind;
    bool computed = is(spec, REDUCES) && model->receives && !is_user_defined(spec->op);
    /* Undefined: the input past a scattered result, and what rank 0 gets from an exclusive scan. */
    if (model->in_place ? is(spec, SHARES) : kind == EXSCAN)
        area_tolerate(&model->receive, model->entries);
    area_check(&model->send, "send buffer", MTEST_REPLACE,
               "MPI-5.0 2.3: a call does not update its input arguments");
    return area_check(&model->receive, model->receives ? "receive buffer" : "unused receive buffer",
                      computed ? (MTestOp)spec->op : MTEST_REPLACE, kind_rule(kind));
}

void model_free(Model *model)
{
    area_free(&model->send, kind_rule(model->spec.function.kind));
    area_free(&model->receive, kind_rule(model->spec.function.kind));
    free(model->shares);
}
