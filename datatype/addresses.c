/* Addresses, arithmetic on them, and buffers given by MPI_BOTTOM. */
#include "families.h"

static const char bottom[] = "MPI-5.0 5.1.5: absolute addresses are displacements from MPI_BOTTOM";

static MPI_Aint address_of(const void *location)
{
    MPI_Aint address = UNWRITTEN;
    MTEST_CALL(MPI_Get_address(location, &address));
    return address;
}

#ifdef HAVE_MPI_AINT_ADD
static void check_arithmetic_in(const char *object, MPI_Aint size)
{
    static const char rule[] =
        "MPI-5.0 5.1.5: sums and differences of addresses are those of the pointers";
    const MPI_Aint places[] = {0, 1, 2, 7, 8, size / 2, size - 1};
    for (size_t i = 0; i < MTEST_COUNT(places); i++) {
        for (size_t j = 0; j < MTEST_COUNT(places); j++) {
            MPI_Aint from = address_of(object + places[i]), to = address_of(object + places[j]);
            MPI_Aint distance = places[j] - places[i];
            MTest_Detail("from byte %jd to byte %jd", (intmax_t)places[i], (intmax_t)places[j]);
            MTEST_CHECK_INT(MPI_Aint_diff(to, from), distance, rule);
            MTEST_CHECK_INT(MPI_Aint_add(from, distance), to, rule);
        }
    }
}
#endif

static void check_arithmetic(bool far)
{
#ifdef HAVE_MPI_AINT_ADD
    static char fixed[70000];
    char automatic[300] = "";
    /* No page of it is touched. */
    uint64_t size = far ? ((uint64_t)1 << 32) + 24 : 1 << 20;
    char *allocated = size < SIZE_MAX / 2 ? calloc(1, (size_t)size) : NULL;
    if (allocated)
        check_arithmetic_in(allocated, (MPI_Aint)size);
    else
        MTest_Skip("no object can be that large here");
    free(allocated);
    if (!far) {
        check_arithmetic_in(fixed, sizeof fixed);
        check_arithmetic_in(automatic, sizeof automatic);
    }
#else
    (void)far;
    MTest_Missing("MPI_Aint_add", 3, 1);
#endif
}

/* Whether the call counts the items at MPI_BOTTOM. Otherwise they are one block of its type. */
static bool call_counts;

/* One block at the address of the data, by each constructor that takes addresses. The large-count
 * forms must not be given any (MPI-5.0 5.1.1). */
static MPI_Datatype placed(MPI_Datatype handle, const MTestData *data, const Sample *sample)
{
    const MTestConstructor constructors[] = {MTEST_HINDEXED, MTEST_HINDEXED_BLOCK, MTEST_STRUCT};
    MPI_Count numbers[] = {1, call_counts ? 1 : data->count, address_of(data->address)};
    return committed(construct(&(Call){constructors[sample->number % 3], numbers, &handle}, PLAIN));
}

static int items_of(const Sample *sample)
{
    return MTest_Overlaps(sample->type, 2) || sample->items == 1 ? 1 : 2;
}

/* MPI_BOTTOM is on one side at a time, so that two wrongs cannot make a right. */
static void send_at_bottom(MPI_Datatype handle, const Sample *sample)
{
    int count = items_of(sample), items = call_counts ? count : 1;
    bool sends = sample->number % 2;
    MTestData own = drawn_data(sample->type, count, MTest_Rank(), sample->number),
              got = MTest_Data(sample->type, count);
    MTestData sent = drawn_data(sample->type, count, left_rank(), sample->number);
    MPI_Datatype absolute = placed(handle, sends ? &own : &got, sample);
    if (sends)
        MTEST_CALL(MPI_Sendrecv(MPI_BOTTOM, items, absolute, right_rank(), 0, got.address, count,
                                handle, left_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    else
        MTEST_CALL(MPI_Sendrecv(own.address, count, handle, right_rank(), 0, MPI_BOTTOM, items,
                                absolute, left_rank(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    check_arrived(&got, &sent, entries_in(&sent), bottom);
    release(absolute);
    free_data(&sent);
    free_data(&own);
}

static void pack_at_bottom(MPI_Datatype handle, const Sample *sample)
{
    int count = items_of(sample), items = call_counts ? count : 1;
    bool packs = sample->number % 2;
    MTestData own = drawn_data(sample->type, count, MTest_Rank(), sample->number),
              got = MTest_Data(sample->type, count);
    MPI_Datatype absolute = placed(handle, packs ? &own : &got, sample);
    Packed unit = packed_buffer(
        pack_size(packs ? items : count, packs ? absolute : handle, sample->form, MPI_COMM_WORLD),
        sample->form, MPI_COMM_WORLD);
    pack(packs ? MPI_BOTTOM : own.address, packs ? items : count, packs ? absolute : handle, &unit);
    unit.position = 0;
    unpack(&unit, packs ? got.address : MPI_BOTTOM, packs ? count : items,
           packs ? handle : absolute);
    check_arrived(&got, &own, entries_in(&own), bottom);
    free_packed(&unit);
    release(absolute);
    free_data(&own);
}

/* Disorder among mixed types and backward steps have their cases in the other programs. */
static bool is_ordinary(const MTestType *type)
{
    for (size_t i = 1; i < type->entries && (is_mixed(type) || type->alignment == 1); i++)
        if (type->map[i].offset < type->map[i - 1].offset)
            return false;
    return type->entries > 0 && type->extent > 0 && !MTest_Overlaps(type, 1);
}

typedef enum { SEND, BROADCAST, PACK, PACK_EXTERNAL, ROUTES } Route;

/* Variables in static, automatic and allocated storage lie more than 2^32 bytes apart. */
static void check_separate_variables(Route route, Form form)
{
    static int fixed[2];
    int automatic[2], *allocated = MTest_Zeroed(2, sizeof *allocated), flat[6];
    int *const variables[] = {automatic, fixed, allocated};
    MPI_Count numbers[] = {
        3, 2, 2, 2, address_of(automatic), address_of(fixed), address_of(allocated)};
    MPI_Datatype type = committed(construct(
        &(Call){MTEST_STRUCT, numbers, (MPI_Datatype[]){MPI_INT, MPI_INT, MPI_INT}}, PLAIN));
    MPI_Comm comm = route == PACK ? MPI_COMM_WORLD : MPI_COMM_NULL;
    int origin = route == SEND ? left_rank() : route == BROADCAST ? 0 : MTest_Rank();
    for (int i = 0; i < 6; i++) {
        variables[i / 2][i % 2] = 100 * MTest_Rank() + i;
        flat[i] = -1;
    }

    if (route == SEND) {
        MTEST_CALL(MPI_Sendrecv_replace(MPI_BOTTOM, 1, type, right_rank(), 0, left_rank(), 0,
                                        MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    } else if (route == BROADCAST) {
        MTEST_CALL(MPI_Bcast(MPI_BOTTOM, 1, type, 0, MPI_COMM_WORLD));
    } else {
        Packed unit = packed_buffer(pack_size(1, type, form, comm), form, comm);
        pack(MPI_BOTTOM, 1, type, &unit);
        unit.position = 0;
        unpack(&unit, flat, 6, MPI_INT);
        for (int i = 0; i < 6; i++) {
            MTEST_CHECK_INT(flat[i], 100 * origin + i, bottom);
            variables[i / 2][i % 2] = -1;
        }
        unit.position = 0;
        unpack(&unit, MPI_BOTTOM, 1, type);
        free_packed(&unit);
    }
    for (int i = 0; i < 6; i++)
        MTEST_CHECK_INT(variables[i / 2][i % 2], 100 * origin + i, bottom);
    release(type);
    free(allocated);
}

int main(int argc, char **argv)
{
    const char *const routes[ROUTES] = {"send", "broadcast", "pack", "external32"};
    MTest_Init(&argc, &argv);
    if (MTest_Case("arithmetic"))
        check_arithmetic(false);
    if (MTest_Case("arithmetic past 32 bits"))
        check_arithmetic(true);

    for (Route route = 0; route < ROUTES; route++)
        if (MTest_Case("separate variables, %s", routes[route]))
            for (int form = PLAIN; form < FORMS; form++)
                check_separate_variables(route, form);
    for (int several = 0; several <= 1; several++) {
        const char *what = several ? "several items" : "families";
        call_counts = several;
        if (MTest_Case("%s at MPI_BOTTOM, send", what))
            survey_in_one_case(
                &(Survey){.check = send_at_bottom, is_ordinary, 8, .moves_data = true});
        if (MTest_Case("%s at MPI_BOTTOM, pack", what))
            survey_in_one_case(
                &(Survey){.check = pack_at_bottom, is_ordinary, 8, .moves_data = true});
    }
    return MTest_Done();
}
