/* Draws and describes specs. */
#include "spec.h"

MTestRandom spec_random(const Spec *spec, int purpose, int one, int other)
{
    MTestRandom random = {spec->salt + (uint64_t)purpose};
    random.state = MTest_RandomBits(&random) + (uint64_t)one;
    random.state = MTest_RandomBits(&random) + (uint64_t)other;
    random.state = MTest_RandomBits(&random);
    return random;
}

static void append(char *text, size_t size, bool wanted, const char *words)
{
    size_t used = strlen(text);
    if (wanted && *words)
        snprintf(text + used, size - used, ", %s", words);
}

void spec_describe(const Spec *spec, char *text, size_t size)
{
    static const char *const spreads[] = {"", "uneven", "some empty", "most empty"};
    static const char *const placements[] = {"", "gapped", "reversed", "shuffled", "around zero"};
    static const char *const typings[] = {
        "", "at senders", "at receivers", "at even ranks", "at odd ranks", "types differ by rank"};
    static const char *const fillers[] = {"", "unrelated arguments", "null arguments"};
    static const char *const addressings[] = {"", "from MPI_BOTTOM", "to MPI_BOTTOM",
                                              "null buffers"};
    const Party *party = spec->party;
    Kind kind = spec->function.kind;
    char group[32], root[32];
    if (party->inter)
        snprintf(group, sizeof group, "%d+%d", party->size, party->peers);
    else
        snprintf(group, sizeof group, "%d", party->size);
    snprintf(root, sizeof root, "root %d", spec->root % party->members);
    snprintf(text, size, "%s on %s, %d x %s", function_name(spec->function), group, spec->leaves,
             spec->leaf ? spec->leaf->name : "structure");
    append(text, size, kind_is(kind, ROOTED), root);
    append(text, size, spec->in_place, "in place");
    append(text, size, kind_is(kind, REDUCES), operator_name(spec->op));
    append(text, size, spec->shape != BARE && spec->typing != EACH_ITS_OWN,
           shape_name(spec->shape));
    append(text, size, true, typings[spec->typing]);
    append(text, size, kind_is(kind, VARYING) || party->inter, spreads[spec->spread]);
    append(text, size, kind_is(kind, VARYING) && kind < REDUCE, placements[spec->placement]);
    append(text, size, true, fillers[spec->filler]);
    append(text, size, true, addressings[spec->addressing]);
}

bool has_setting(Kind kind, Setting setting)
{
    if (setting == INTER)
        return MTest_Size() > 1 && !kind_is(kind, PREFIX) && kind != REDUCE_LOCAL;
    return setting == APART || (kind != BCAST && kind < KINDS);
}

#define DRAW_FROM(random, array) ((array)[MTest_RandomInt(random, 0, MTEST_COUNT(array) - 1)])

static void draw_reduction(Spec *spec, int content, MTestRandom *random)
{
    const MPI_Datatype types[] = {MPI_INT,    MPI_LONG, MPI_SHORT,     MPI_FLOAT,
                                  MPI_DOUBLE, MPI_2INT, MPI_DOUBLE_INT};
    if (content >= 2) {
        spec->leaf = MTest_Basic(MPI_UINT32_T);
        spec->op = content % 2 ? ORDERED : COMMUTING;
        spec->shape = content < 4 ? BARE : spec->shape;
        return;
    }
    spec->shape = BARE;
    do {
        spec->leaf = MTest_Basic(DRAW_FROM(random, types));
        spec->op = content == 0 ? MTEST_SUM : MTest_RandomInt(random, MTEST_MAX, MTEST_MINLOC);
    } while (!MTest_OpTakes(spec->op, spec->leaf));
}

void draw_content(Spec *spec, int content, MTestRandom *random)
{
    static const Typing typings[CONTENTS] = {EVERYONE,  EVERYONE,     SENDERS,
                                             RECEIVERS, EACH_ITS_OWN, EACH_ITS_OWN};
    const MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_DOUBLE, MPI_SHORT, MPI_BYTE};
    spec->shape = MTest_RandomInt(random, BARE + 1, SHAPES - 1);
    spec->typing = EVERYONE;
    spec->op = MTEST_SUM;
    if (kind_is(spec->function.kind, REDUCES)) {
        draw_reduction(spec, content, random);
        return;
    }
    spec->shape = content == 0 ? BARE : spec->shape;
    spec->typing = typings[content];
    spec->leaf = content == CONTENTS - 1 ? NULL : MTest_Basic(DRAW_FROM(random, types));
}

void draw_length(Spec *spec, int length, MTestRandom *random)
{
    static const int least[LENGTHS] = {1, 2, 9, 1025}, most[LENGTHS] = {1, 8, 300, 1400};
    spec->leaves = MTest_RandomInt(random, least[length], most[length]);
    if (length == 2 && spec->leaves % 2 == 0)
        spec->leaves = 1 << MTest_RandomInt(random, 4, 10);
}

Spec draw_spec(Function function, Setting setting, MTestRandom *random)
{
    Spec spec = {.function = function, .in_place = setting == IN_PLACE};
    spec.party = stock(setting == INTER, MTest_RandomInt(random, 0, 59));
    spec.root = MTest_RandomInt(random, 0, 1 << 20);
    spec.spread = MTest_RandomInt(random, EVEN, SPREADS - 1);
    spec.placement = MTest_RandomInt(random, PACKED, PLACEMENTS - 1);
    spec.filler = MTest_RandomInt(random, AS_IF_SIGNIFICANT, UNRELATED);
    spec.starts = MTest_RandomInt(random, 0, 5) ? 2 : 4;
    spec.salt = MTest_RandomBits(random);
    draw_content(&spec, MTest_RandomInt(random, 0, CONTENTS - 1), random);
    draw_length(&spec, MTest_RandomInt(random, 0, LENGTHS - 1), random);
    return spec;
}
