/* MPI_Pack reads, and MPI_Unpack writes, exactly the entries of a type map and in its order. */
#include "families.h"

#include "model/mtest_comms.h"

static void pack_sample(MPI_Datatype handle, const Sample *sample)
{
    int round = sample->number;
    check_packing(handle, sample->type, 1, sample->form, MPI_COMM_WORLD, round);
    if (sample->items > 1)
        check_packing(handle, sample->type, 2 + round % 2, round / 2 % FORMS, MPI_COMM_WORLD,
                      round + 1);
    if (round % 4 == 0)
        check_packing(handle, sample->type, 0, sample->form, MPI_COMM_WORLD, round);
}

static void pack_nothing(MPI_Datatype handle, const Sample *sample)
{
    MPI_Count bound = pack_size(3, handle, sample->form, MPI_COMM_WORLD);
    Packed unit = packed_buffer(bound, sample->form, MPI_COMM_WORLD);
    pack("", 3, handle, &unit);
    MTEST_CHECK_RANGE(unit.position, 0, bound,
                      "MPI-5.0 5.2: MPI_Pack_size bounds the advance of the position");
    free_packed(&unit);
}

static void check_counts(Form form, MPI_Comm comm)
{
    static const int counts[] = {0, 1, 2, 7, 64, 255, 256, 1025, 20000};
    MTestType *types[] = {named(MPI_CHAR), named(MPI_DOUBLE), named(MPI_SHORT_INT),
                          MTest_Type((MTestRecipe){MTEST_VECTOR, .count = 2, .length = 1,
                                                   .stride = 3, .inner = {named(MPI_INT)}})};
    for (size_t i = 0; i < MTEST_COUNT(types); i++) {
        MPI_Datatype handle = MTest_CommitType(types[i]);
        show_type(types[i], form);
        for (size_t j = 0; j < MTEST_COUNT(counts) - (comm != MPI_COMM_WORLD); j++)
            check_packing(handle, types[i], counts[j], form, comm, (int)(i + j));
        MTest_ReleaseType(types[i], &handle);
        MTest_FreeType(types[i]);
    }
}

static void check_other_communicators(Form form)
{
    const char *const kinds[] = {"self", "reversed", "inter"};
    for (size_t i = 0; i < MTEST_COUNT(kinds); i++) {
        if (!MTest_HasComm(MTest_CommKind(kinds[i])))
            continue;
        MPI_Comm comm = MTest_MakeComm(MTest_CommKind(kinds[i]));
        check_counts(form, comm);
        MTest_FreeComm(&comm);
    }
}

/* Ints with gaps and ints without are packed one after the other, and unpacked the other way. */
static void check_megabytes(Form form, MPI_Comm comm)
{
    static const char rule[] = "MPI-5.0 5.2, 5.3: unpacking gives back the values that were packed";
    enum { COUNT = 300007, INTS = 3 * COUNT };
    int *from = MTest_Buffer(INTS * sizeof *from, 0), *to = MTest_Buffer(INTS * sizeof *to, 0);
    MPI_Datatype spaced = committed(construct(
        &(Call){MTEST_VECTOR, (MPI_Count[]){COUNT, 1, 2}, (MPI_Datatype[]){MPI_INT}}, form));
    Packed unit = packed_buffer(
        pack_size(1, spaced, form, comm) + pack_size(COUNT, MPI_INT, form, comm), form, comm);
    for (int i = 0; i < INTS; i++)
        from[i] = i;
    pack(from, 1, spaced, &unit);
    pack(from + 2 * COUNT, COUNT, MPI_INT, &unit);
    MPI_Count end = unit.position;
    unit.position = 0;
    unpack(&unit, to + 2 * COUNT, COUNT, MPI_INT);
    unpack(&unit, to, 1, spaced);
    MTEST_CHECK_INT(unit.position, end, rule);

    MTest_Poison(from, INTS * sizeof *from);
    for (int i = 0; i < COUNT; i++) {
        from[2 * COUNT + i] = 2 * i;
        from[2 * i] = 2 * COUNT + i;
    }
    MTEST_CHECK_BYTES(to, from, INTS * sizeof *to, rule);
    free_packed(&unit);
    release(spaced);
    MTEST_FREE_BUFFER(to, rule);
    MTEST_FREE_BUFFER(from, rule);
}

/* Messages of many types go into one unit, which another process unpacks with other types. */
static void check_unit(Form form)
{
    static const char rule[] = "MPI-5.0 5.2: a packing unit is the concatenation of its messages";
    enum { MESSAGES = 24, ENTRIES = 12 };
    MTestRandom random = MTest_Random(100);
    MTestType *types[MESSAGES][2];
    MPI_Datatype handles[MESSAGES][2];
    MPI_Count room = 0;
    for (int i = 0; i < MESSAGES; i++) {
        MTestTypeOptions options = {{MTest_BasicAt((size_t)i)},
                                    .features = MTEST_DISORDER | MTEST_MARKERS,
                                    .entries = ENTRIES};
        for (int side = 0; side < 2; side++) {
            types[i][side] = draw_nested(&random, options);
            handles[i][side] = MTest_CommitType(types[i][side]);
        }
        room += pack_size(ENTRIES / (int)types[i][0]->entries, handles[i][0], form, MPI_COMM_WORLD);
    }

    Packed out = packed_buffer(room, form, MPI_COMM_WORLD),
           in = packed_buffer(room, form, MPI_COMM_WORLD);
    MPI_Status status;
    for (int i = 0; i < MESSAGES; i++) {
        MTestData data =
            drawn_data(types[i][0], ENTRIES / (int)types[i][0]->entries, MTest_Rank(), i);
        pack(data.address, data.count, handles[i][0], &out);
        free_data(&data);
    }
    MTEST_CALL(MPI_Sendrecv(out.bytes, (int)out.position, MPI_PACKED, right_rank(), 0, in.bytes,
                            (int)room, MPI_PACKED, left_rank(), 0, MPI_COMM_WORLD, &status));
    in.size = count_of(&status, MPI_PACKED, PLAIN);
    for (int i = 0; i < MESSAGES; i++) {
        MTestData sent =
            drawn_data(types[i][0], ENTRIES / (int)types[i][0]->entries, left_rank(), i);
        MTestData got = MTest_Data(types[i][1], ENTRIES / (int)types[i][1]->entries);
        show_type(types[i][1], PLAIN);
        unpack(&in, got.address, got.count, handles[i][1]);
        check_arrived(&got, &sent, ENTRIES, rule);
        free_data(&sent);
        for (int side = 0; side < 2; side++) {
            MTest_ReleaseType(types[i][side], &handles[i][side]);
            MTest_FreeType(types[i][side]);
        }
    }
    MTEST_CHECK_INT(in.position, in.size, rule);
    free_packed(&in);
    free_packed(&out);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    for (Form form = PLAIN; form <= LARGE; form++) {
        if (MTest_Case("MPI_Pack%s, counts", form_suffix(form)) && require_form(form))
            check_counts(form, MPI_COMM_WORLD);
        if (MTest_Case("MPI_Pack%s, other communicators", form_suffix(form)) && require_form(form))
            check_other_communicators(form);
        if (MTest_Case("MPI_Pack%s, a unit of many messages", form_suffix(form)) &&
            require_form(form))
            check_unit(form);
        if (MTest_Case("MPI_Pack%s, megabytes", form_suffix(form)) && require_form(form))
            check_megabytes(form, MPI_COMM_WORLD);
        if (MTest_Case("MPI_Pack_external%s, megabytes", form_suffix(form)) && require_form(form))
            check_megabytes(form, MPI_COMM_NULL);
    }
    survey_families(&(Survey){"pack", pack_sample, has_entries, 400, .moves_data = true});
    if (MTest_Case("empty types, packed"))
        survey_in_one_case(&(Survey){.check = pack_nothing, is_empty, 100, .moves_data = true});
    if (MTest_Case("empty types, unpacked"))
        survey_in_one_case(&(Survey){.check = pack_sample, is_empty, 100, .moves_data = true});
    return MTest_Done();
}
