/* Predefined types that are asked for: by precision and range, by size, and as value-index pairs.
 */
#include "families.h"

typedef enum { INTEGER, REAL, COMPLEX, CLASSES } Class;

static MTestBasic number_of(Class class, size_t size, MPI_Datatype handle)
{
    const unsigned groups[CLASSES] = {MTEST_FORTRAN_INTEGER, MTEST_FLOATING, MTEST_COMPLEX};
    int parts = class == COMPLEX ? 2 : 1;
    size_t each = size / (size_t)parts;
    MTestPart first = {class == INTEGER ? MTEST_SIGNED : MTEST_REAL, each, 0},
              second = {MTEST_REAL, each, each};
    return (MTestBasic){"number", handle, groups[class], true, size, each, parts, {first, second}};
}

/* A reduction shows what kind of number the library takes the bytes for. */
static void check_behaviour(const MTestBasic *basic, MTestOp op)
{
    MTestRandom random = MTest_Random(1);
    MTestType *type = MTest_NamedType(basic);
    MTestData in = MTest_Data(type, 24), got = MTest_Data(type, 24);
    check_measures(basic->handle, type);
    check_packing(basic->handle, type, 3, PLAIN, MPI_COMM_WORLD, 1);
    MTest_DrawData(&in, op, 2, &random);
    MTest_DrawData(&got, op, 2, &random);
    MTestData expected = MTest_CopyData(&got);
    MTest_ReduceData(op, &in, &expected);
    MTEST_CALL(
        MPI_Reduce_local(in.address, got.address, in.count, basic->handle, MTest_OpHandle(op)));
    MTEST_CHECK_DATA(got.memory, &expected, op,
                     "MPI-5.0 6.9.2: the predefined reductions take these types");
    free_data(&expected);
    free_data(&got);
    free_data(&in);
    MTest_FreeType(type);
}

typedef struct {
    Class class;
    int precision, range;
    MPI_Datatype handle;
} Kind;

static const char parameterized[] =
    "MPI-5.0 19.1.9: the type matches a variable of that precision and range";

static size_t external_size(const Kind *kind)
{
    if (kind->class == INTEGER)
        return kind->range > 9 ? 8 : kind->range > 4 ? 4 : kind->range > 2 ? 2 : 1;
    bool twice = (kind->precision != MPI_UNDEFINED && kind->precision > 6) ||
                 (kind->range != MPI_UNDEFINED && kind->range > 37);
    return (size_t)(twice ? 8 : 4) * (kind->class == COMPLEX ? 2 : 1);
}

static void use_kind(const Kind *kind)
{
    MPI_Count size = size_of(kind->handle, PLAIN), needed = (MPI_Count)external_size(kind);
    /* The compiler may lack the smaller kinds. */
    if (MTEST_CHECK_RANGE(size, needed, kind->class == COMPLEX ? 16 : 8, parameterized)) {
        MTestBasic basic = number_of(kind->class, (size_t)size, kind->handle);
        check_behaviour(&basic, MTEST_SUM);
    }
}

static void pack_kind(const Kind *kind)
{
    size_t size = (size_t)size_of(kind->handle, PLAIN);
    if (size == external_size(kind)) {
        MTestBasic basic = number_of(kind->class, size, kind->handle);
        MTestType *type = MTest_NamedType(&basic);
        check_external(kind->handle, type, 5, PLAIN, 1);
        MTest_FreeType(type);
        return;
    }
    const double zero[4] = {0};
    Packed packed = packed_buffer(sizeof zero, PLAIN, MPI_COMM_NULL);
    pack(zero, 1, kind->handle, &packed);
    MTEST_CHECK_INT(packed.position, external_size(kind),
                    "MPI-5.0 19.1.9: precision and range decide the size in external32");
    free_packed(&packed);
}

static void decode_kind(const Kind *kind)
{
    static const char rule[] = "MPI-5.0 5.1.13: decoding gives back the precision and range";
    const int combiners[CLASSES] = {MPI_COMBINER_F90_INTEGER, MPI_COMBINER_F90_REAL,
                                    MPI_COMBINER_F90_COMPLEX};
    int count = kind->class == INTEGER ? 1 : 2, got[2] = {UNWRITTEN, UNWRITTEN};
    MPI_Aint no_address;
    MPI_Datatype no_type;
    for (int form = PLAIN; form < FORMS; form++)
        if (!check_envelope(kind->handle, form,
                            (Envelope){count, .combiner = combiners[kind->class]}))
            return;
    MTEST_CALL(MPI_Type_get_contents(kind->handle, count, 0, 0, got, &no_address, &no_type));
    MTEST_CHECK_INT(got[count - 1], kind->range, rule);
    if (count == 2)
        MTEST_CHECK_INT(got[0], kind->precision, rule);
}

static void build_on_kind(const Kind *kind)
{
    Call call = {MTEST_VECTOR, (MPI_Count[]){3, 1, 2}, &kind->handle};
    MPI_Count size = size_of(kind->handle, PLAIN);
    MPI_Datatype vector = committed(construct(&call, PLAIN));
    MPI_Datatype *inner = check_contents(vector, &call, PLAIN, PLAIN, 0);
    check_size(vector, 3 * size);
    check_bounds(vector, 0, 5 * size);
    if (inner)
        MTEST_CHECK(*inner == kind->handle,
                    "MPI-5.0 5.1.13: a predefined type is returned as itself");
    free(inner);
    release(vector);
    check_size(kind->handle, size);
}

/* All are made before any is checked, so that one taken for another shows. Single and double
 * precision and 64-bit integers are what every Fortran compiler has. They are few, since these
 * types cannot be freed and a library may limit their number. */
static void for_kinds(Class class, void (*check)(const Kind *))
{
    const int precisions[] = {MPI_UNDEFINED, 6, 7, 15}, ranges[] = {MPI_UNDEFINED, 6, 37, 38, 307};
    const int digits[] = {0, 1, 2, 3, 4, 5, 9, 10, 18};
    Kind kinds[MTEST_COUNT(precisions) * MTEST_COUNT(ranges)];
    size_t last = class == INTEGER ? MTEST_COUNT(digits) - 1 : MTEST_COUNT(kinds) - 1;
    for (size_t i = 1; i <= last; i++) {
        Kind *kind = &kinds[i];
        *kind = (Kind){class, precisions[i % MTEST_COUNT(precisions)],
                       class == INTEGER ? digits[i] : ranges[i / MTEST_COUNT(precisions)],
                       MPI_DATATYPE_NULL};
        if (class == INTEGER)
            MTEST_CALL(MPI_Type_create_f90_integer(kind->range, &kind->handle));
        else if (class == REAL)
            MTEST_CALL(MPI_Type_create_f90_real(kind->precision, kind->range, &kind->handle));
        else
            MTEST_CALL(MPI_Type_create_f90_complex(kind->precision, kind->range, &kind->handle));
    }
    for (size_t i = 1; i <= last; i++) {
        MTest_Detail("precision %d, range %d", class == INTEGER ? 0 : kinds[i].precision,
                     kinds[i].range);
        if (MTEST_CHECK(kinds[i].handle != MPI_DATATYPE_NULL, parameterized))
            check(&kinds[i]);
    }
}

/* Asks for each size that a named Fortran type of the class has. */
static void check_match_size(Class class)
{
    static const char rule[] = "MPI-5.0 19.1.9: the match is a named type of that class and size";
    const int classes[CLASSES] = {MPI_TYPECLASS_INTEGER, MPI_TYPECLASS_REAL, MPI_TYPECLASS_COMPLEX};
    const MTestBasic *like;
    for (size_t i = 0; (like = MTest_BasicAt(i)); i++) {
        MTestBasic basic = number_of(class, like->extent, MPI_DATATYPE_NULL);
        if (!like->fortran || like->group != basic.group)
            continue;
        MTest_Detail("%zu bytes", like->extent);
        MTEST_CALL(MPI_Type_match_size(classes[class], (int)like->extent, &basic.handle));
        const MTestBasic *found = MTest_Basic(basic.handle);
        if (MTEST_CHECK(found && found->parts == basic.parts &&
                            found->part->kind == basic.part->kind,
                        rule) &&
            MTEST_CHECK_INT(size_of(basic.handle, PLAIN), like->extent, rule))
            check_behaviour(&basic, MTEST_SUM);
    }
}

#ifdef HAVE_MPI_TYPE_GET_VALUE_INDEX
static const char pairing[] =
    "MPI-5.0 6.9.4: the pair type is the predefined one for that value and index, or null";

static MPI_Datatype pair_of(MPI_Datatype value, MPI_Datatype index)
{
    MPI_Datatype pair = MPI_PACKED;
    MTEST_CALL(MPI_Type_get_value_index(value, index, &pair));
    return pair;
}

static void check_named_pairs(void)
{
    const MPI_Datatype pairs[][3] = {{MPI_FLOAT, MPI_INT, MPI_FLOAT_INT},
                                     {MPI_DOUBLE, MPI_INT, MPI_DOUBLE_INT},
                                     {MPI_LONG, MPI_INT, MPI_LONG_INT},
                                     {MPI_INT, MPI_INT, MPI_2INT},
                                     {MPI_SHORT, MPI_INT, MPI_SHORT_INT},
                                     {MPI_LONG_DOUBLE, MPI_INT, MPI_LONG_DOUBLE_INT},
                                     {MPI_INT, MPI_DOUBLE, MPI_DATATYPE_NULL},
                                     {MPI_C_DOUBLE_COMPLEX, MPI_INT, MPI_DATATYPE_NULL}};
    for (size_t i = 0; i < MTEST_COUNT(pairs); i++) {
        MTest_Detail("%s and %s", MTest_Basic(pairs[i][0])->name, MTest_Basic(pairs[i][1])->name);
        MTEST_CHECK(pair_of(pairs[i][0], pairs[i][1]) == pairs[i][2], pairing);
    }
}

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static void check_pair(const MTestBasic *value, const MTestBasic *index)
{
    MPI_Datatype handle = pair_of(value->handle, index->handle), types[2];
    size_t offset = round_up(value->extent, index->alignment);
    size_t alignment = value->alignment > index->alignment ? value->alignment : index->alignment;
    MTestBasic pair = {"pair",
                       handle,
                       MTEST_PAIR,
                       false,
                       round_up(offset + index->extent, alignment),
                       alignment,
                       2,
                       {*value->part, {index->part->kind, index->extent, offset}}};
    MTest_Detail("%s and %s", value->name, index->name);
    MTEST_CHECK(pair_of(value->handle, index->handle) == handle, pairing);
    if (handle == MPI_DATATYPE_NULL)
        return;
    check_behaviour(&pair, MTEST_MAXLOC);
    if (!MTest_Basic(handle) &&
        check_envelope(handle, PLAIN, (Envelope){.datatypes = 2, MPI_COMBINER_VALUE_INDEX})) {
        MTEST_CALL(MPI_Type_get_contents(handle, 0, 0, 2, &(int){0}, &(MPI_Aint){0}, types));
        MTEST_CHECK(types[0] == value->handle && types[1] == index->handle,
                    "MPI-5.0 5.1.13: decoding a pair gives its value and index types");
    }
}

static void check_any_pairs(void)
{
    const MTestBasic *value, *index;
    for (size_t i = 0; (value = MTest_BasicAt(i)); i++)
        for (size_t j = 0; (index = MTest_BasicAt(j)); j++)
            if (!value->fortran && MTest_OpTakes(MTEST_MAX, value) &&
                index->group == MTEST_C_INTEGER)
                check_pair(value, index);
}
#endif

static bool require_fortran(void)
{
    if (!MTest_Basic(MPI_INTEGER))
        MTest_Skip("the library was built without Fortran");
    return MTest_Basic(MPI_INTEGER);
}

int main(int argc, char **argv)
{
    const char *const classes[CLASSES] = {"integer", "real", "complex"};
    const struct {
        const char *name;
        void (*check)(const Kind *);
    } uses[] = {{"values", use_kind},
                {"decoded", decode_kind},
                {"as an old type", build_on_kind},
                {"external32", pack_kind}};
    MTest_Init(&argc, &argv);
    for (Class class = 0; class < CLASSES; class ++) {
        if (MTest_Case("match size, %s", classes[class]) && require_fortran())
            check_match_size(class);
        for (size_t i = 0; i < MTEST_COUNT(uses); i++)
            if (MTest_Case("f90 %s, %s", classes[class], uses[i].name) && require_fortran())
                for_kinds(class, uses[i].check);
    }
#ifdef HAVE_MPI_TYPE_GET_VALUE_INDEX
    if (MTest_Case("value and index, named pairs"))
        check_named_pairs();
    if (MTest_Case("value and index, any pair"))
        check_any_pairs();
#else
    if (MTest_Case("value and index"))
        MTest_Missing("MPI_Type_get_value_index", 4, 1);
#endif
    return MTest_Done();
}
