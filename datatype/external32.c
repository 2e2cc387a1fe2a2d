/* Canonical packing and unpacking, against bytes worked out in plain C. */
#include "families.h"
#include "model/number.h"

#include <float.h>
#include <math.h>

static void check_counts(const MTestBasic *basic)
{
    static const int counts[] = {1, 0, 2, 3, 40, 1100};
    MTestType *type = MTest_NamedType(basic);
    for (int form = PLAIN; form < FORMS; form++) {
        show_type(type, form);
        for (size_t i = 0; i < MTEST_COUNT(counts); i++)
            check_external(basic->handle, type, counts[i], form, (int)i + form);
    }
    MTest_FreeType(type);
}

/* A round trip would not show a conversion that stops short in both directions. */
static void check_long_run(MPI_Datatype handle)
{
    MTestType *type = named(handle);
    MTestData data = drawn_data(type, 70001, MTest_Rank(), 0);
    for (int form = PLAIN; form < FORMS; form++) {
        show_type(type, form);
        check_external_data(handle, &data, form, 66000);
    }
    free_data(&data);
    MTest_FreeType(type);
}

static void check_extremes(MPI_Datatype handle, long double least, long double most,
                           long double epsilon)
{
    const long double values[] = {-0.0L, INFINITY,    -INFINITY,       least,
                                  -most, 1 + epsilon, least * epsilon, -least / 2};
    MTestType *type = named(handle);
    MTestData data = MTest_Data(type, MTEST_COUNT(values));
    for (size_t i = 0; i < MTEST_COUNT(values); i++)
        store_real(type->map->basic->part, data.address + MTest_Entry(type, i).offset, values[i]);
    for (int form = PLAIN; form < FORMS; form++)
        check_external_data(handle, &data, form, 0);
    free_data(&data);
    MTest_FreeType(type);
}

static const wchar_t wide_text[] = {L'A', 0xE9, 0x20AC, L'z'};
enum { WIDE_LENGTH = 2 * MTEST_COUNT(wide_text) };

static Packed packed_wide_text(void)
{
    Packed packed = packed_buffer(sizeof wide_text, PLAIN, MPI_COMM_NULL);
    pack(wide_text, MTEST_COUNT(wide_text), MPI_WCHAR, &packed);
    return packed;
}

static void check_wide_length(void)
{
    Packed packed = packed_wide_text();
    MTEST_CHECK_INT(packed.position, WIDE_LENGTH,
                    "MPI-5.0 14.5.2: a wide character takes two bytes in external32");
    free_packed(&packed);
}

/* The bytes are judged only where the length is right, which has its own case. */
static void check_wide_values(void)
{
    wchar_t got[MTEST_COUNT(wide_text)] = {0};
    Packed packed = packed_wide_text();
    if (packed.position == WIDE_LENGTH)
        check_counts(MTest_Basic(MPI_WCHAR));
    packed.position = 0;
    unpack(&packed, got, MTEST_COUNT(got), MPI_WCHAR);
    MTEST_CHECK_BYTES(got, wide_text, sizeof got,
                      "MPI-5.0 5.3: unpacking gives back the values that were packed");
    free_packed(&packed);
}

static void check_packed_bytes(void)
{
    MTestType *type = named(MPI_BYTE);
    for (int form = PLAIN; form < FORMS; form++)
        check_external(MPI_PACKED, type, 37, form, form);
    MTest_FreeType(type);
}

static void pack_sample(MPI_Datatype handle, const Sample *sample)
{
    check_external(handle, sample->type, 1, sample->form, sample->number);
    if (sample->items > 1)
        check_external(handle, sample->type, 2 + sample->number % 2, sample->number / 2 % FORMS,
                       sample->number + 1);
}

/* The other named types have their own cases, where a wrong conversion hides no wrong layout. */
static bool has_usual_entries(const MTestType *type)
{
    for (size_t i = 0; i < type->entries; i++) {
        MPI_Datatype handle = type->map[i].basic->handle;
        if (handle != MPI_CHAR && handle != MPI_SHORT && handle != MPI_INT &&
            handle != MPI_DOUBLE && handle != MPI_INT64_T)
            return false;
    }
    return type->recipe.constructor != MTEST_NAMED;
}

/* Counts the members of empty blocks too. */
static bool names_only(const MTestType *type, const MTestBasic **basic)
{
    bool only = true;
    if (type->recipe.constructor == MTEST_NAMED) {
        *basic = *basic ? *basic : type->recipe.basic;
        return *basic == type->recipe.basic;
    }
    for (int i = 0; i < MTEST_MAX_BLOCKS && type->recipe.inner[i]; i++)
        only &= names_only(type->recipe.inner[i], basic);
    return only;
}

/* Whether the type is empty, or is made of a part that is. */
static bool is_hollow(const MTestType *type)
{
    bool hollow = is_empty(type) || has_short_share(type);
    for (int i = 0; i < MTEST_MAX_BLOCKS && type->recipe.inner[i]; i++)
        hollow |= is_hollow(type->recipe.inner[i]);
    return hollow;
}

static bool is_of_one_type(const MTestType *type)
{
    const MTestBasic *basic = NULL;
    return !is_hollow(type) && has_usual_entries(type) && names_only(type, &basic);
}

static bool is_of_several_types(const MTestType *type)
{
    return !is_hollow(type) && has_usual_entries(type) && !is_of_one_type(type);
}

/* MPI-5.0 6.9.4 gives no constructor for MPI_LONG_DOUBLE_INT, so its format is open. */
static bool is_usual_pair(const MTestBasic *basic)
{
    return basic->group == MTEST_PAIR && basic->handle != MPI_LONG_DOUBLE_INT;
}

int main(int argc, char **argv)
{
    const MTestBasic *basic;
    MTest_Init(&argc, &argv);
    for (size_t i = 0; (basic = MTest_BasicAt(i)); i++)
        if (basic->group != MTEST_PAIR && basic->handle != MPI_WCHAR &&
            MTest_Case("%s", basic->name))
            check_counts(basic);
    if (MTest_Case("MPI_WCHAR, length"))
        check_wide_length();
    if (MTest_Case("MPI_WCHAR, values"))
        check_wide_values();
    if (MTest_Case("pairs"))
        for (size_t i = 0; (basic = MTest_BasicAt(i)); i++)
            if (is_usual_pair(basic))
                check_counts(basic);
    if (MTest_Case("MPI_PACKED"))
        check_packed_bytes();
    if (MTest_Case("long runs, far into the buffer")) {
        check_long_run(MPI_INT);
        check_long_run(MPI_DOUBLE);
    }
    if (MTest_Case("extremes of MPI_FLOAT"))
        check_extremes(MPI_FLOAT, FLT_MIN, FLT_MAX, FLT_EPSILON);
    if (MTest_Case("extremes of MPI_DOUBLE"))
        check_extremes(MPI_DOUBLE, DBL_MIN, DBL_MAX, DBL_EPSILON);
    if (MTest_Case("extremes of MPI_LONG_DOUBLE"))
        check_extremes(MPI_LONG_DOUBLE, DBL_MIN, DBL_MAX, DBL_EPSILON);
    survey_families(&(Survey){"one type", pack_sample, is_of_one_type, 100, .moves_data = true});
    if (MTest_Case("empty types and parts"))
        survey_in_one_case(&(Survey){.check = pack_sample, is_hollow, 100, .moves_data = true});
    if (MTest_Case("several types"))
        survey_in_one_case(
            &(Survey){.check = pack_sample, is_of_several_types, 100, .moves_data = true});
    return MTest_Done();
}
