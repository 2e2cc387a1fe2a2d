/* Data representations: every predefined type in the three standard ones, and registered ones. */
#include "model/mtest_data.h"
#include "registered.h"
#include "situations.h"

#include <complex.h>
#include <stddef.h>

enum { ITEMS = 3 };

static void check_extent(const File *file, MPI_Datatype type, MPI_Aint expected)
{
    static const char rule[] = "MPI-5.0 14.5.1: the extent is that in the file's representation";
    MPI_Aint extent = -1;
    MTEST_CALL(MPI_File_get_type_extent(file->handle, type, &extent));
    MTEST_CHECK_INT(extent, expected, rule);
}

static void check_native_extents(bool large)
{
    MTestType *types[] = {named(MPI_LONG), named(MPI_SHORT_INT), vector(3, 1, 4, named(MPI_LONG)),
                          resized(-8, 40, named(MPI_INT)),
                          resized(0, (MPI_Aint)1 << (4 * sizeof(MPI_Aint)), named(MPI_INT))};
    File file = old_file(MPI_COMM_SELF, 0);
    open_file(&file, MPI_MODE_RDONLY, NULL);
    for (size_t i = 0; i < MTEST_COUNT(types); i++) {
        MPI_Datatype type = MTest_CommitType(types[i]);
        if (!large)
            check_extent(&file, type, types[i]->extent);
#ifdef HAVE_MPI_FILE_READ_C
        else {
            MPI_Count extent = -1;
            MTEST_CALL(MPI_File_get_type_extent_c(file.handle, type, &extent));
            MTEST_CHECK_INT(extent, types[i]->extent,
                            "MPI-5.0 14.5.1: a native extent is as in memory");
        }
#endif
        MTest_ReleaseType(types[i], &type);
        MTest_FreeType(types[i]);
    }
    close_file(&file);
    remove_file(&file);
}

static bool open_as(File *file, MPI_Datatype etype, MPI_Datatype filetype, const char *datarep)
{
    open_file(file, MPI_MODE_RDWR, NULL);
    const bool set =
        CHECK_SUCCESS(MPI_File_set_view(file->handle, 0, etype, filetype, datarep, MPI_INFO_NULL),
                      "MPI-5.0 14.5: native, internal and external32 are supported");
    if (!set)
        close_file(file);
    return set;
}

static void move(const File *file, bool writes, void *buffer, int count, MPI_Datatype type)
{
    Access access = {
        {INDIVIDUAL, BLOCKING, .writes = writes}, file->handle, 0, buffer, count, .type = type};
    if (run_access(&access))
        MTEST_CHECK_INT(items_accessed(&access), count,
                        "MPI-5.0 14.4.1: the status gives the amount of data accessed");
}

/* Pairs are left to the tests of access. "internal" may be external32, which shortens longs. */
static void check_round_trips(const char *datarep)
{
    static const char rule[] = "MPI-5.0 14.5: values are read back as they were written";
    MTestRandom random = MTest_Random(0);
    bool supported = true;
    for (size_t i = 0; supported && MTest_BasicAt(i); i++) {
        const MTestBasic *basic = MTest_BasicAt(i);
        const bool is_long = basic->handle == MPI_LONG || basic->handle == MPI_UNSIGNED_LONG;
        if (basic->group == MTEST_PAIR || (is_long && strcmp(datarep, "native") != 0))
            continue;
        MTestType *type = MTest_NamedType(basic);
        MTestData sent = MTest_Data(type, ITEMS), got = MTest_Data(type, ITEMS);
        File file = old_file(MPI_COMM_SELF, 0);
        MTest_Detail("%s", basic->name);
        MTest_DrawData(&sent, MTEST_REPLACE, 1, &random);
        for (int writes = 1; supported && writes >= 0; writes--) {
            supported = open_as(&file, basic->handle, basic->handle, datarep);
            if (supported) {
                move(&file, writes, writes ? sent.address : got.address, ITEMS, basic->handle);
                close_file(&file);
            }
        }
        if (supported)
            MTEST_CHECK_DATA(got.memory, &sent, MTEST_REPLACE, rule);
        remove_file(&file);
        MTEST_FREE_DATA(sent, rule);
        MTEST_FREE_DATA(got, rule);
        MTest_FreeType(type);
    }
}

/* A value, and its bytes in external32. */
typedef struct {
    MPI_Datatype type;
    const void *value;
    const char *bytes;
    size_t size;
} Sample;
#define SAMPLE(handle, type, value, bytes)                                                         \
    {                                                                                              \
        handle, &(type){value}, bytes, sizeof(bytes) - 1                                           \
    }

typedef enum { WRITTEN, READ, POSITIONS, EXTENT, QUESTIONS } Question;

static void check_sample(const Sample *sample, Question question)
{
    static const char rule[] = "MPI-5.0 14.5.2: external32 is big-endian, in the sizes of Table 13";
    const MTestBasic *basic = MTest_Basic(sample->type);
    const MPI_Offset size = (MPI_Offset)sample->size;
    File file = old_file(MPI_COMM_SELF, 0);
    _Alignas(max_align_t) char memory[ITEMS * 64], stored[64];
    MTest_Detail("%s", basic->name);
    MTest_Poison(memory, sizeof memory);
    /* The end of the file has cases of its own, so a read stays well short of it. */
    for (int i = 0; question == READ && i < 3 * ITEMS; i++)
        store_bytes(&file, i * size, sample->bytes, sample->size);
    for (size_t i = 0; question != READ && i < ITEMS; i++)
        memcpy(memory + i * basic->extent, sample->value, basic->extent);
    if (!open_as(&file, sample->type, sample->type, "external32"))
        return;
    if (question == EXTENT)
        check_extent(&file, sample->type, size);
    else if (question == POSITIONS)
        MTEST_CHECK_INT(get_byte_offset(&file, 5), 5 * size, rule);
    else {
        move(&file, question == WRITTEN, memory, ITEMS, sample->type);
        MTEST_CHECK_INT(get_position(&file), ITEMS, "MPI-5.0 14.4.1: the pointer counts etypes");
    }
    close_file(&file);
    if (question == WRITTEN && MTEST_CHECK_INT(stored_size(&file), ITEMS * size, rule)) {
        load_bytes(&file, (ITEMS - 1) * size, stored, sample->size);
        MTEST_CHECK_BYTES(stored, sample->bytes, sample->size, rule);
    }
    for (size_t i = 0; question == READ && i < ITEMS; i++)
        MTEST_CHECK(MTest_Same(basic, MTEST_REPLACE, memory + i * basic->extent, sample->value),
                    rule);
    remove_file(&file);
}

static void check_samples(const char *name, const Sample *samples, size_t count)
{
    static const char *const questions[QUESTIONS] = {"written", "read", "positions", "extent"};
    for (Question question = 0; question < QUESTIONS; question++)
        if (MTest_Case("external32 %s: %s", questions[question], name))
            for (size_t i = 0; i < count; i++)
                if (MTest_Basic(samples[i].type))
                    check_sample(&samples[i], question);
}

#define CHECK_SAMPLES(name, ...)                                                                   \
    check_samples(name, (Sample[]){__VA_ARGS__}, MTEST_COUNT(((Sample[]){__VA_ARGS__})))

static void check_external32_types(void)
{
#define EIGHT "\x01\x02\x03\x04\x05\x06\x07\x08"
#define ZEROS "\0\0\0\0\0\0\0\0\0\0\0\0"
    CHECK_SAMPLES("integers", SAMPLE(MPI_CHAR, char, 'A', "A"),
                  SAMPLE(MPI_BYTE, unsigned char, 0xF1, "\xF1"),
                  SAMPLE(MPI_C_BOOL, bool, false, "\0"), SAMPLE(MPI_SHORT, short, -2, "\xFF\xFE"),
                  SAMPLE(MPI_UINT16_T, uint16_t, 0xF102, "\xF1\x02"),
                  SAMPLE(MPI_INT, int, -0x01020305, "\xFE\xFD\xFC\xFB"),
                  SAMPLE(MPI_UNSIGNED, unsigned, 0xF1020304, "\xF1\x02\x03\x04"),
                  SAMPLE(MPI_LONG_LONG_INT, long long, 0x0102030405060708, EIGHT),
                  SAMPLE(MPI_UINT64_T, uint64_t, 0x0102030405060708, EIGHT),
                  SAMPLE(MPI_OFFSET, MPI_Offset, 0x0102030405060708, EIGHT),
                  SAMPLE(MPI_COUNT, MPI_Count, 0x0102030405060708, EIGHT),
                  SAMPLE(MPI_AINT, MPI_Aint, 0x0102, "\0\0\0\0\0\0\x01\x02"));
    CHECK_SAMPLES("floating point", SAMPLE(MPI_FLOAT, float, -1.5F, "\xBF\xC0\0\0"),
                  SAMPLE(MPI_DOUBLE, double, 0x1.2030405060708p-1007, EIGHT));
    CHECK_SAMPLES("complex",
                  SAMPLE(MPI_C_FLOAT_COMPLEX, float complex, 1 - 2 * I, "\x3F\x80\0\0\xC0\0\0\0"),
                  SAMPLE(MPI_C_DOUBLE_COMPLEX, double complex, 1 - 2 * I,
                         "\x3F\xF0\0\0\0\0\0\0\xC0\0\0\0\0\0\0\0"));
    CHECK_SAMPLES("long", SAMPLE(MPI_LONG, long, -0x01020305, "\xFE\xFD\xFC\xFB"),
                  SAMPLE(MPI_UNSIGNED_LONG, unsigned long, 0xF1020304, "\xF1\x02\x03\x04"));
    CHECK_SAMPLES("long double",
                  SAMPLE(MPI_LONG_DOUBLE, long double, -2.75L, "\xC0\0\x60\0" ZEROS));
    CHECK_SAMPLES("wide character", SAMPLE(MPI_WCHAR, wchar_t, 0x20AC, "\x20\xAC"));
}

/* Two longs with a hole between them. The hole scales only if it is counted in items. Otherwise
 * the bounds must be explicit too, or the layout is up to the library. */
static void check_scaling(bool portable)
{
    static const char rule[] =
        "MPI-5.0 14.5.1: displacements in items are scaled to the file, and those in bytes are not";
    File file = old_file(MPI_COMM_SELF, 0);
    MTestType *type =
        portable ? vector(2, 1, 3, named(MPI_LONG))
                 : resized(0, 40,
                           MTest_Type((MTestRecipe){MTEST_HVECTOR, .count = 2, .length = 1,
                                                    .stride = 24, .inner = {named(MPI_LONG)}}));
    MPI_Datatype filetype = MTest_CommitType(type);
    if (open_as(&file, MPI_LONG, filetype, "external32")) {
        MTEST_CHECK_INT(get_byte_offset(&file, 1), portable ? 12 : 24, rule);
        MTEST_CHECK_INT(get_byte_offset(&file, 2), portable ? 16 : 40, rule);
        close_file(&file);
    }
    MTest_ReleaseType(type, &filetype);
    MTest_FreeType(type);
    remove_file(&file);
}

/* The file has no padding between the members. */
static void check_structure(void)
{
    static const char rule[] = "MPI-5.0 14.5.2: each entry is converted, and stored byte aligned";
    struct {
        short first;
        int second;
    } data[] = {{0x0102, 0x03040506}, {0x0708, 0x090A0B0C}}, got[2] = {{0}};
    MTestType *type = record((char *)&data->second - (char *)data);
    MTestType *packed = resized(0, 6, record(2));
    MPI_Datatype memory = MTest_CommitType(type), etype = MTest_CommitType(packed);
    File file = old_file(MPI_COMM_SELF, 0);
    char stored[12];
    for (int writes = 1; writes >= 0 && open_as(&file, etype, etype, "external32"); writes--) {
        move(&file, writes, writes ? data : got, 2, memory);
        close_file(&file);
    }
    load_bytes(&file, 0, stored, sizeof stored);
    MTEST_CHECK_BYTES(stored, EIGHT "\x09\x0A\x0B\x0C", sizeof stored, rule);
    MTEST_CHECK(got[1].first == data[1].first && got[1].second == data[1].second, rule);
    remove_file(&file);
    MTest_ReleaseType(type, &memory);
    MTest_ReleaseType(packed, &etype);
    MTest_FreeType(type);
    MTest_FreeType(packed);
}

/* A later view must not convert what an earlier one did. */
static void check_back_to_native(void)
{
    File file = old_file(MPI_COMM_SELF, 0);
    int value = 0x01020304, stored;
    if (!open_as(&file, MPI_INT, MPI_INT, "external32"))
        return;
    MTEST_CALL(MPI_File_set_view(file.handle, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    move(&file, true, &value, 1, MPI_INT);
    check_extent(&file, MPI_LONG, sizeof(long));
    close_file(&file);
    load_bytes(&file, 0, &stored, sizeof stored);
    MTEST_CHECK_INT(stored, value, "MPI-5.0 14.5: native data is stored as it is in memory");
    remove_file(&file);
}

static void converted(Transfer *transfer, int variant)
{
    holes(transfer, variant);
    transfer->external32 = true;
}

int main(int argc, char **argv)
{
    /* Last, since libraries that fail the nonblocking case may spoil their heap. */
    static const Situation situations[] = {
        {"external32 access", converted, 4, NO_REQUESTS},
        {"external32 access, nonblocking", converted, 4, WITH_REQUESTS | ONE_CASE}};
    if (!start_io(&argc, &argv))
        return MTest_Done();
    if (MTest_Case("native extents"))
        check_native_extents(false);
    if (MTest_Case("native extents, large count") && need_call((Call){.large = true}))
        check_native_extents(true);
    if (MTest_Case("round trips: native"))
        check_round_trips("native");
    if (MTest_Case("round trips: internal"))
        check_round_trips("internal");
    check_external32_types();
    for (int portable = 0; portable < 2; portable++)
        if (MTest_Case("external32 filetype: stride in %s", portable ? "items" : "bytes"))
            check_scaling(portable);
    if (MTest_Case("external32 structure"))
        check_structure();
    if (MTest_Case("back to native"))
        check_back_to_native();
    check_registered();
    run_situations(situations, MTEST_COUNT(situations));
    return MTest_Done();
}
