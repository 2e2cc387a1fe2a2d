/* Checks of a handle against the model of its type, and the data that they move. */
#include "checks.h"

#include <limits.h>

static const char outside[] = "MPI-5.0 5.1.11: nothing outside the entries of a buffer is written";

static void check_answer(const char *query, Form form, MPI_Count got, MPI_Count expected,
                         const char *rule)
{
    if (got != expected)
        MTEST_FAIL(rule, "%s%s: expected %jd, got %jd", query, form_suffix(form),
                   (intmax_t)expected, (intmax_t)got);
}

void check_size(MPI_Datatype handle, MPI_Count size)
{
    Form form = PLAIN;
    do
        check_answer(
            "MPI_Type_size", form, size_of(handle, form),
            form == PLAIN && size > INT_MAX ? MPI_UNDEFINED : size,
            "MPI-5.0 5.1.5: the size is that of all entries, or undefined if it does not fit");
    while (next_query_form(&form));
}

void check_bounds(MPI_Datatype handle, MPI_Count lb, MPI_Count extent)
{
    static const char rule[] =
        "MPI-5.0 5.1.6: markers decide the bounds, or else the entries and their alignment";
    Form form = PLAIN;
    do {
        Bounds got = bounds_of(handle, form);
        check_answer("lb of MPI_Type_get_extent", form, got.lb, lb, rule);
        check_answer("extent of MPI_Type_get_extent", form, got.extent, extent, rule);
    } while (next_query_form(&form));
}

void check_true_bounds(MPI_Datatype handle, MPI_Count lb, MPI_Count extent)
{
    static const char rule[] = "MPI-5.0 5.1.8: the true bounds are those of the entries alone";
    Form form = PLAIN;
    do {
        Bounds got = true_bounds_of(handle, form);
        check_answer("lb of MPI_Type_get_true_extent", form, got.lb, lb, rule);
        check_answer("extent of MPI_Type_get_true_extent", form, got.extent, extent, rule);
    } while (next_query_form(&form));
}

void check_measures(MPI_Datatype handle, const MTestType *type)
{
    check_size(handle, type->size);
    check_bounds(handle, type->lb, type->extent);
    check_true_bounds(handle, type->true_lb, type->true_extent);
}

static const char decoding[] =
    "MPI-5.0 5.1.13: decoding gives back the constructor and its arguments";

bool check_envelope(MPI_Datatype handle, Form form, Envelope expected)
{
    Envelope got = envelope_of(handle, form);
    return MTEST_CHECK_INT(got.combiner, expected.combiner, decoding) &&
           MTEST_CHECK_INT(got.integers, expected.integers, decoding) &&
           MTEST_CHECK_INT(got.addresses, expected.addresses, decoding) &&
           MTEST_CHECK_INT(got.large_counts, expected.large_counts, decoding) &&
           MTEST_CHECK_INT(got.datatypes, expected.datatypes, decoding);
}

static int by_value(const void *one, const void *other)
{
    MPI_Count a = *(const MPI_Count *)one, b = *(const MPI_Count *)other;
    return (a > b) - (a < b);
}

/* Stores the integers, addresses and large counts one after the other. */
static void get_contents(MPI_Datatype handle, Envelope e, Form form, int surplus,
                         MPI_Count *numbers, MPI_Datatype *types)
{
    int *i = MTest_Buffer((size_t)(e.integers + surplus) * sizeof *i, 0);
    MPI_Aint *a = MTest_Buffer((size_t)(e.addresses + surplus) * sizeof *a, 0);
    MPI_Count *c = MTest_Buffer((size_t)(e.large_counts + surplus) * sizeof *c, 0);
    MPI_Datatype *t = MTest_Buffer((size_t)(e.datatypes + surplus) * sizeof *t, 0);
    if (form == PLAIN)
        MTEST_CALL(MPI_Type_get_contents(handle, (int)e.integers + surplus,
                                         (int)e.addresses + surplus, (int)e.datatypes + surplus, i,
                                         a, t));
#ifdef HAVE_MPI_TYPE_CONTIGUOUS_C
    else
        MTEST_CALL(MPI_Type_get_contents_c(handle, e.integers + surplus, e.addresses + surplus,
                                           e.large_counts + surplus, e.datatypes + surplus, i, a, c,
                                           t));
#endif
    for (MPI_Count j = 0; j < e.integers; j++)
        *numbers++ = i[j];
    for (MPI_Count j = 0; j < e.addresses; j++)
        *numbers++ = a[j];
    memcpy(numbers, c, (size_t)e.large_counts * sizeof *c);
    memcpy(types, t, (size_t)e.datatypes * sizeof *t);
    MTEST_FREE_BUFFER(i, decoding);
    MTEST_FREE_BUFFER(a, decoding);
    MTEST_FREE_BUFFER(c, decoding);
    MTEST_FREE_BUFFER(t, decoding);
}

MPI_Datatype *check_contents(MPI_Datatype handle, const Call *call, Form made, Form asked,
                             int surplus)
{
    Envelope envelope = plain_envelope(call);
    size_t count = (size_t)(envelope.integers + envelope.addresses);
    /* The standard does not say where the arguments of a large-count constructor go. */
    if (made == LARGE) {
        Envelope got = envelope_of(handle, asked);
        if (!MTEST_CHECK_RANGE(got.integers, 0, count, decoding) ||
            !MTEST_CHECK_RANGE(got.addresses, 0, count - got.integers, decoding))
            return NULL;
        envelope.integers = got.integers;
        envelope.addresses = got.addresses;
        envelope.large_counts = (MPI_Count)count - got.integers - got.addresses;
    }
    if (!check_envelope(handle, asked, envelope))
        return NULL;

    MPI_Datatype *types = MTest_Zeroed((size_t)envelope.datatypes, sizeof *types);
    MPI_Count *got = MTest_Zeroed(2 * count, sizeof *got), *expected = got + count;
    memcpy(expected, call->numbers, count * sizeof *expected);
    get_contents(handle, envelope, asked, surplus, got, types);
    if (made == LARGE) {
        qsort(got, count, sizeof *got, by_value);
        qsort(expected, count, sizeof *expected, by_value);
    }
    for (size_t i = 0; i < count; i++)
        if (got[i] != expected[i])
            MTEST_FAIL(decoding, "number %zu%s of the %s: expected %jd, got %jd", i,
                       made == LARGE ? " by value" : "", MTest_ConstructorName(call->constructor),
                       (intmax_t)expected[i], (intmax_t)got[i]);
    free(got);
    return types;
}

int left_rank(void)
{
    return (MTest_Rank() + MTest_Size() - 1) % MTest_Size();
}

int right_rank(void)
{
    return (MTest_Rank() + 1) % MTest_Size();
}

size_t entries_in(const MTestData *data)
{
    return (size_t)data->count * data->type->entries;
}

MTestData drawn_data(const MTestType *type, int count, int rank, int round)
{
    MTestRandom random = MTest_Random((uint64_t)(rank + 1) << 32 | (uint32_t)round);
    MTestData data = MTest_Data(type, count);
    memset(data.memory, MTest_PatternByte(rank, round, 0), data.size);
    MTest_DrawData(&data, MTEST_REPLACE, 1, &random);
    return data;
}

MTestData arrived_data(const MTestData *sent, size_t entries, const MTestType *type, int count)
{
    MTestData data = MTest_Data(type, count);
    for (size_t i = 0; i < entries; i++) {
        MTestEntry from = MTest_Entry(sent->type, i), to = MTest_Entry(type, i);
        MTest_Reduce(to.basic, MTEST_REPLACE, sent->address + from.offset,
                     data.address + to.offset);
    }
    return data;
}

void check_arrived(MTestData *got, const MTestData *sent, size_t entries, const char *rule)
{
    MTestData expected = arrived_data(sent, entries, got->type, got->count);
    MTEST_CHECK_DATA(got->memory, &expected, MTEST_REPLACE, rule);
    free_data(&expected);
    free_data(got);
}

void free_data(MTestData *data)
{
    MTEST_FREE_DATA(*data, outside);
}

MPI_Count room_for_entries(const MTestData *data, size_t entries, MPI_Comm comm)
{
    const MTestBasic *last = NULL;
    MPI_Count room = 0, each = 0;
    for (size_t i = 0; i < entries; i++, room += each) {
        const MTestBasic *basic = MTest_Entry(data->type, i).basic;
        if (basic != last)
            each = pack_size(1, basic->handle, PLAIN, comm);
        last = basic;
    }
    return room;
}

void pack_entries(const MTestData *data, size_t entries, Packed *to)
{
    for (size_t i = 0; i < entries; i++) {
        MTestEntry entry = MTest_Entry(data->type, i);
        pack(data->address + entry.offset, 1, entry.basic->handle, to);
    }
}

void unpack_entries(Packed *from, MTestData *data, size_t entries)
{
    for (size_t i = 0; i < entries; i++) {
        MTestEntry entry = MTest_Entry(data->type, i);
        unpack(from, data->address + entry.offset, 1, entry.basic->handle);
    }
}

Packed packed_buffer(MPI_Count size, Form form, MPI_Comm comm)
{
    if (!MTEST_CHECK(size >= 0, "MPI-5.0 5.2: a packed size is not negative"))
        size = 0;
    return (Packed){MTest_Buffer((size_t)size, 1), size, 0, form, comm};
}

void free_packed(Packed *packed)
{
    MTEST_FREE_BUFFER(packed->bytes, "MPI-5.0 5.2: packing writes only to the buffer given");
}

static const char packing[] =
    "MPI-5.0 5.2: unpacking gives back the values that were packed, in their order";
static const char advancing[] = "MPI-5.0 5.2: the position moves past the packed message";
static const char label[] = "labelled";

/* Characters around the message vary its alignment, and show where it starts and ends. */
static void pack_label(Packed *to, int length)
{
    if (length > 0)
        pack(label, length, MPI_CHAR, to);
}

static void unpack_label(Packed *from, int length)
{
    char got[sizeof label] = "";
    if (length > 0)
        unpack(from, got, length, MPI_CHAR);
    MTEST_CHECK_BYTES(got, label, (size_t)length, packing);
}

/* One side uses the handle, and the other the entries. */
static void check_unit(MPI_Datatype handle, const MTestData *sent, bool handle_packs, Packed unit,
                       int round)
{
    static const int leads[] = {0, 7, 3, 7, 1};
    int before = leads[round % 5], after = round % 3;
    size_t entries = entries_in(sent);
    MPI_Count bound = handle_packs ? pack_size(sent->count, handle, unit.form, unit.comm)
                                   : room_for_entries(sent, entries, unit.comm);
    unit = packed_buffer(pack_size(before, MPI_CHAR, unit.form, unit.comm) + bound +
                             pack_size(after, MPI_CHAR, unit.form, unit.comm),
                         unit.form, unit.comm);
    pack_label(&unit, before);
    MPI_Count start = unit.position;
    if (handle_packs)
        pack(sent->address, sent->count, handle, &unit);
    else
        pack_entries(sent, entries, &unit);
    if (MTEST_CHECK_RANGE(
            unit.position - start, entries > 0, bound,
            "MPI-5.0 5.2: the position advances, by at most what MPI_Pack_size says")) {
        MTestData got = MTest_Data(sent->type, sent->count);
        pack_label(&unit, after);
        MPI_Count end = unit.position;
        char *copy = memcpy(MTest_Zeroed((size_t)unit.size, 1), unit.bytes, (size_t)unit.size);
        unit.position = 0;
        unpack_label(&unit, before);
        if (handle_packs)
            unpack_entries(&unit, &got, entries);
        else
            unpack(&unit, got.address, got.count, handle);
        unpack_label(&unit, after);
        MTEST_CHECK_INT(unit.position, end, advancing);
        MTEST_CHECK_BYTES(unit.bytes, copy, (size_t)unit.size,
                          "MPI-5.0 2.3: a call does not update an IN argument");
        check_arrived(&got, sent, entries, packing);
        free(copy);
    }
    free_packed(&unit);
}

void check_packing(MPI_Datatype handle, const MTestType *type, int count, Form form, MPI_Comm comm,
                   int round)
{
    MTestData sent = drawn_data(type, count, MTest_Rank(), round), copy = MTest_CopyData(&sent);
    Packed unit = {.form = form, .comm = comm};
    check_unit(handle, &sent, true, unit, round);
    if (!MTest_Overlaps(type, (size_t)count))
        check_unit(handle, &sent, false, unit, round);
    MTEST_CHECK_BYTES(sent.memory, copy.memory, sent.size,
                      "MPI-5.0 2.3: a call does not update an IN argument");
    free_data(&copy);
    free_data(&sent);
}
