/* A message may end anywhere in the receiver's type map, and the status says where. */
#include "families.h"

/* With two for each pair, which is as if made by a constructor. Pairs are predefined, though, so a
 * library may also count them as one. */
static MPI_Count elements_in(const MTestType *type, size_t entries)
{
    MPI_Count elements = 0;
    for (size_t i = 0; i < entries; i++)
        elements += MTest_Entry(type, i).basic->group == MTEST_PAIR ? 2 : 1;
    return elements;
}

static void check_status(const MPI_Status *status, MPI_Datatype handle, const MTestType *type,
                         size_t entries)
{
    static const char rule[] = "MPI-5.0 5.1.11: the count is of whole items or undefined, and the "
                               "elements are the basic ones received";
    MPI_Count elements = elements_in(type, entries);
    MPI_Count items = entries == 0              ? 0
                      : entries % type->entries ? MPI_UNDEFINED
                                                : (MPI_Count)(entries / type->entries);
    Form form = PLAIN;
    do {
        MPI_Count got_elements = elements_of(status, handle, form),
                  got_items = count_of(status, handle, form);
        if ((got_elements != elements && got_elements != (MPI_Count)entries) || got_items != items)
            MTEST_FAIL(rule,
                       "MPI_Get_elements%s and the count: expected %jd and %jd, got %jd and %jd",
                       form_suffix(form), (intmax_t)elements, (intmax_t)items,
                       (intmax_t)got_elements, (intmax_t)got_items);
    } while (next_query_form(&form));
}

/* The first entries of a buffer: a block of whole items, and then the rest one by one. */
static MPI_Datatype first_entries(MPI_Datatype handle, const MTestType *type, size_t entries)
{
    size_t items = entries / type->entries, whole = items * type->entries,
           members = entries - whole + (items > 0);
    MPI_Count *numbers = MTest_Zeroed(1 + 2 * members, sizeof *numbers);
    MPI_Datatype *types = MTest_Zeroed(members, sizeof *types);
    numbers[0] = (MPI_Count)members;
    for (size_t i = 0; i < members; i++) {
        MTestEntry entry = MTest_Entry(type, entries - members + i);
        bool block = i == 0 && items > 0;
        numbers[1 + i] = block ? (MPI_Count)items : 1;
        numbers[1 + members + i] = block ? 0 : entry.offset;
        types[i] = block ? handle : entry.basic->handle;
    }
    MPI_Datatype made = committed(construct(&(Call){MTEST_STRUCT, numbers, types}, PLAIN));
    free(types);
    free(numbers);
    return made;
}

static void check_partial(MPI_Datatype handle, const MTestData *own, const MTestData *sent,
                          size_t entries, bool typed)
{
    Packed unit =
        packed_buffer(room_for_entries(own, entries, MPI_COMM_WORLD), PLAIN, MPI_COMM_WORLD);
    MTestData got = MTest_Data(own->type, own->count);
    MPI_Request request;
    MPI_Status probed, status;
    if (typed && entries > 0) {
        MPI_Datatype prefix = first_entries(handle, own->type, entries);
        MTEST_CALL(MPI_Isend(own->address, 1, prefix, right_rank(), 0, MPI_COMM_WORLD, &request));
        release(prefix);
    } else {
        pack_entries(own, entries, &unit);
        MTEST_CALL(MPI_Isend(unit.bytes, (int)unit.position, MPI_PACKED, right_rank(), 0,
                             MPI_COMM_WORLD, &request));
    }
    MTEST_CALL(MPI_Probe(left_rank(), 0, MPI_COMM_WORLD, &probed));
    MTEST_CALL(MPI_Recv(got.address, got.count, handle, left_rank(), 0, MPI_COMM_WORLD, &status));
    MTEST_CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    check_status(&probed, handle, own->type, entries);
    check_status(&status, handle, own->type, entries);
    check_arrived(&got, sent, entries,
                  "MPI-5.0 5.1.11: a short message fills the first entries, and no others");
    free_packed(&unit);
}

static void receive_sample(MPI_Datatype handle, const Sample *sample)
{
    int count = sample->items;
    while (MTest_Overlaps(sample->type, (size_t)count))
        count--;
    MTestData own = drawn_data(sample->type, count, MTest_Rank(), sample->number);
    MTestData sent = drawn_data(sample->type, count, left_rank(), sample->number);
    MTestRandom random = {(uint64_t)sample->number};
    size_t item = sample->type->entries, all = entries_in(&own);
    const size_t cuts[] = {0,
                           1,
                           item - 1,
                           item,
                           item + 1,
                           all - 1,
                           all,
                           (size_t)MTest_RandomInt(&random, 0, (int)item),
                           (size_t)MTest_RandomInt(&random, 0, (int)all)};
    for (size_t i = 0; i < MTEST_COUNT(cuts); i++) {
        bool fresh = cuts[i] <= all;
        for (size_t j = 0; j < i; j++)
            fresh &= cuts[j] != cuts[i];
        if (fresh)
            check_partial(handle, &own, &sent, cuts[i], cuts[i] <= 16 && sample->number % 2);
    }
    free_data(&sent);
    free_data(&own);
}

static size_t element_size(const MTestBasic *basic, int part)
{
    return basic->group == MTEST_PAIR ? basic->part[part].size : basic->extent;
}

/* Libraries take a short cut for elements of one size, which must not assume that they have one
 * type. */
static bool is_mixed_of_one_size(const MTestType *type)
{
    for (size_t i = 0; i < type->entries; i++) {
        const MTestBasic *basic = type->map[i].basic;
        const MTestBasic *first = type->map->basic;
        if (element_size(basic, 0) != element_size(first, 0) ||
            element_size(basic, basic->parts - 1) != element_size(first, 0))
            return false;
    }
    return has_entries(type) && (is_mixed(type) || type->map->basic->group == MTEST_PAIR) &&
           !MTest_Overlaps(type, 1);
}

static bool is_usual(const MTestType *type)
{
    return !MTest_Overlaps(type, 1) && !is_mixed_of_one_size(type);
}

static void check_long_message(bool typed)
{
    MTestType *type = MTest_Type(
        (MTestRecipe){MTEST_STRUCT, .count = 3, .lengths = {3, 2, 1}, .displacements = {0, 16, 48},
                      .inner = {named(MPI_CHAR), named(MPI_DOUBLE), named(MPI_SHORT)}});
    MPI_Datatype handle = MTest_CommitType(type);
    MTestData own = drawn_data(type, 4000, MTest_Rank(), 0),
              sent = drawn_data(type, 4000, left_rank(), 0);
    for (size_t entries = 6 * 3500; entries < 6 * 3501; entries += 2)
        check_partial(handle, &own, &sent, entries, typed);
    free_data(&sent);
    free_data(&own);
    release(handle);
    MTest_FreeType(type);
}

int main(int argc, char **argv)
{
    MTest_Init(&argc, &argv);
    for (int typed = 0; typed < 2; typed++)
        if (MTest_Case("a long message, sent %s", typed ? "with a type" : "packed"))
            check_long_message(typed);
    survey_families(&(Survey){"cut short", receive_sample, is_usual, MTest_Size() == 1 ? 70 : 16,
                              .moves_data = true});
    if (MTest_Case("several types of one size"))
        survey_in_one_case(
            &(Survey){.check = receive_sample, is_mixed_of_one_size, 16, .moves_data = true});
    return MTest_Done();
}
