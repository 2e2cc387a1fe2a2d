/* A message holds the entries of the sender's type map, and fills those of the receiver's. */
#include "families.h"

static const char rule[] = "MPI-5.0 5.1.11: entry i of the message goes to entry i of the buffer";

static MPI_Status shift(const void *from, int count, MPI_Datatype sent, void *to, int room,
                        MPI_Datatype received)
{
    MPI_Status status;
    MTEST_CALL(MPI_Sendrecv(from, count, sent, right_rank(), 0, to, room, received, left_rank(), 0,
                            MPI_COMM_WORLD, &status));
    return status;
}

static void receive_as_packed(MPI_Datatype handle, const MTestData *own, const MTestData *sent)
{
    Packed unit =
        packed_buffer(pack_size(own->count, handle, PLAIN, MPI_COMM_WORLD), PLAIN, MPI_COMM_WORLD);
    MTestData got = MTest_Data(own->type, own->count);
    MPI_Status status =
        shift(own->address, own->count, handle, unit.bytes, (int)unit.size, MPI_PACKED);
    unit.size = count_of(&status, MPI_PACKED, PLAIN);
    unpack_entries(&unit, &got, entries_in(sent));
    MTEST_CHECK_INT(unit.position, unit.size,
                    "MPI-5.0 5.2: any message can be received as MPI_PACKED and unpacked");
    check_arrived(&got, sent, entries_in(sent), rule);
    free_packed(&unit);
}

static void send_as_packed(MPI_Datatype handle, const MTestData *own, const MTestData *sent)
{
    Packed unit = packed_buffer(room_for_entries(own, entries_in(own), MPI_COMM_WORLD), PLAIN,
                                MPI_COMM_WORLD);
    MTestData got = MTest_Data(own->type, own->count);
    pack_entries(own, entries_in(own), &unit);
    shift(unit.bytes, (int)unit.position, MPI_PACKED, got.address, got.count, handle);
    check_arrived(&got, sent, entries_in(sent), rule);
    free_packed(&unit);
}

static void replace(MPI_Datatype handle, const MTestData *own, const MTestData *sent)
{
    MTestData got = arrived_data(own, entries_in(own), own->type, own->count);
    MTEST_CALL(MPI_Sendrecv_replace(got.address, got.count, handle, right_rank(), 0, left_rank(), 0,
                                    MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    check_arrived(&got, sent, entries_in(sent), rule);
}

static void send_sample(MPI_Datatype handle, const Sample *sample)
{
    int count = 1 + (sample->number + 1) % sample->items;
    MTestData own = drawn_data(sample->type, count, MTest_Rank(), sample->number);
    MTestData sent = drawn_data(sample->type, count, left_rank(), sample->number);
    receive_as_packed(handle, &own, &sent);
    if (!MTest_Overlaps(sample->type, (size_t)count)) {
        MTestData got = MTest_Data(sample->type, count);
        send_as_packed(handle, &own, &sent);
        shift(own.address, count, handle, got.address, count, handle);
        check_arrived(&got, &sent, entries_in(&sent), rule);
        /* A lone rank gets back what it has. */
        if (MTest_Size() > 1)
            replace(handle, &own, &sent);
    }
    free_data(&sent);
    free_data(&own);
}

/* The two sides have unrelated types of one signature. */
static void check_matching(MTestTypeOptions options, int rounds)
{
    MTestRandom random = MTest_Random(options.entries);
    for (int round = 0; round < rounds; round++) {
        MTestType *from = draw_nested(&random, options), *to = draw_nested(&random, options);
        Form form = round % FORMS;
        MPI_Datatype sending = committed(build(from, form)), receiving = committed(build(to, form));
        int count = (int)(options.entries / from->entries);
        MTestData own = drawn_data(from, count, MTest_Rank(), round),
                  sent = drawn_data(from, count, left_rank(), round);
        MTestData got = MTest_Data(to, (int)(options.entries / to->entries));
        char names[2][90];
        MTest_DescribeType(from, names[0], sizeof names[0]);
        MTest_DescribeType(to, names[1], sizeof names[1]);
        MTest_Detail("%s to %s", names[0], names[1]);

        if (check_reach(sending, from) && check_reach(receiving, to)) {
            MPI_Status status =
                shift(own.address, count, sending, got.address, got.count, receiving);
            MTEST_CHECK_INT(count_of(&status, receiving, form), got.count, rule);
            check_arrived(&got, &sent, options.entries, rule);
        } else {
            free_data(&got);
        }
        free_data(&sent);
        free_data(&own);
        release(sending);
        release(receiving);
        MTest_FreeType(from);
        MTest_FreeType(to);
    }
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    const MTestBasic *c = MTest_Basic(MPI_CHAR), *s = MTest_Basic(MPI_SHORT),
                     *i = MTest_Basic(MPI_INT), *d = MTest_Basic(MPI_DOUBLE);
    const unsigned any_order =
        MTEST_DISORDER | MTEST_NEGATIVE | MTEST_MARKERS | MTEST_DARRAYS | MTEST_EMPTY_BLOCKS;
    const struct {
        const char *name;
        MTestTypeOptions options;
    } signatures[] = {
        {"characters", {{c}, .features = any_order}},
        {"doubles", {{d}, .features = any_order}},
        {"mixed in rising order", {{c, d, s}, .features = MTEST_MARKERS}},
        {"mixed in any order", {{i, c, d}, .features = any_order}},
    };
    /* The long messages are cut into fragments in the middle of blocks and of elements. */
    const struct {
        int entries, rounds;
    } lengths[] = {{72, 40}, {4320, 8}, {43200, 2}};

    for (size_t j = 0; j < MTEST_COUNT(signatures); j++) {
        for (size_t k = 0; k < MTEST_COUNT(lengths); k++) {
            MTestTypeOptions options = signatures[j].options;
            options.entries = (size_t)lengths[k].entries;
            if (MTest_Case("%d entries: %s", lengths[k].entries, signatures[j].name))
                check_matching(options, lengths[k].rounds);
        }
    }
    survey_families(
        &(Survey){"send", send_sample, .most = MTest_Size() == 1 ? 150 : 50, .moves_data = true});
    return MTest_Done();
}
